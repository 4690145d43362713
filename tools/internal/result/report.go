package result

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"stressgate/tools/internal/fileio"
)

// Version is the version of the result format.
const Version = 1

// Limit bounds a file of results that is read.
var Limit = fileio.Limit{Bytes: 512 << 20, Remedy: "split the run"}

// Report is the result of a run.
type Report struct {
	Version int     `json:"version"`
	Verdict Verdict `json:"verdict"`
	// Problems fail the run as a whole, whatever its cells say.
	Problems []string `json:"problems,omitempty"`
	// Notes do not affect the verdict.
	Notes []string `json:"notes,omitempty"`
	// Filtered and NoPolicy mark runs that the gate refuses.
	Filtered bool   `json:"filtered,omitempty"`
	NoPolicy bool   `json:"no_policy,omitempty"`
	Cells    []Cell `json:"cells"`
}

// Conclude sets the verdict from the cells and problems.
func (r *Report) Conclude() {
	r.Version, r.Verdict = Version, Pass
	if r.Cells == nil {
		r.Cells = []Cell{}
	}
	if len(r.Problems) > 0 || slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Verdict.Blocks() }) {
		r.Verdict = Fail
	}
}

// Decode reads a report.
func Decode(data []byte) (*Report, error) {
	var r Report
	if err := fileio.DecodeJSON(data, &r); err != nil {
		return nil, err
	}
	if err := r.Supported(); err != nil {
		return nil, err
	}
	return &r, nil
}

// Supported returns an error if the report is in a format that this release does not read.
func (r *Report) Supported() error {
	if r.Version != Version {
		return fmt.Errorf("result format %d is not supported; use the stressgate that wrote it", r.Version)
	}
	return nil
}

// WriteJSON writes a value to a file, as fileio.Write does.
func WriteJSON(path string, value any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return fileio.Write(path, data.Bytes())
}

// ReadJSON reads a file that WriteJSON wrote.
func ReadJSON(path string, value any) error {
	data, err := Limit.Read(path)
	if err != nil {
		return err
	}
	if err := fileio.DecodeJSON(data, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// MaxKept is how much of an output a cell keeps once it has been judged.
const MaxKept = 8 << 10

// Clip shortens text to about limit bytes, keeping its start and its end.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	half := limit / 2
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", text[:half], len(text)-2*half, text[len(text)-half:])
}
