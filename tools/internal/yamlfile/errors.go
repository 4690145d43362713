package yamlfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Pos is a place in a file. Line and Column count from 1; 0 means unknown.
type Pos struct {
	File         string
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

// Errors collects every mistake in a set of files, so that one run reports them all.
type Errors struct {
	list []mistake
	// more counts those past MaxMistakes.
	more int
}

// MaxMistakes is how many mistakes are listed.
const MaxMistakes = 1000

// maxMessage bounds a message, which may quote any amount of the file.
const maxMessage = 4 << 10

type mistake struct {
	pos  Pos
	text string
}

// Add records a mistake.
func (e *Errors) Add(pos Pos, format string, args ...any) {
	if len(e.list) == MaxMistakes {
		e.more++
		return
	}
	text := fmt.Sprintf(format, args...)
	if len(text) > maxMessage { // The remedy is at its end.
		text = strings.ToValidUTF8(text[:maxMessage/2]+" ... "+text[len(text)-maxMessage/2:], "")
	}
	e.list = append(e.list, mistake{pos, text})
}

// Err returns the mistakes in file order, one a line, or nil if there are none.
func (e *Errors) Err() error {
	if len(e.list) == 0 {
		return nil
	}
	slices.SortStableFunc(e.list, func(a, b mistake) int {
		return cmp.Or(cmp.Compare(a.pos.File, b.pos.File), a.pos.Line-b.pos.Line, a.pos.Column-b.pos.Column)
	})
	var lines []string
	seen := map[mistake]bool{} // An anchor's mistake is met once for each alias.
	for _, m := range e.list {
		if !seen[m] {
			seen[m] = true
			lines = append(lines, m.pos.String()+": "+m.text)
		}
	}
	if e.more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more mistakes", e.more))
	}
	return fmt.Errorf("%s", strings.Join(lines, "\n"))
}

// Unknown is the error for a name that is not among the options. It offers the nearest
// option if one is close, and lists them all otherwise.
func Unknown(what, name string, options []string) error {
	options = slices.Compact(slices.Sorted(slices.Values(options)))
	best, least := "", min(len(name)/3+2, 4)
	for _, option := range options {
		if len(name) > len(option)+least {
			continue
		}
		d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(option))
		if d < least {
			best, least = option, d
		}
	}
	switch {
	case best != "":
		return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, best)
	case len(options) == 0:
		return fmt.Errorf("unknown %s %q; none is declared", what, name)
	}
	return fmt.Errorf("unknown %s %q; use one of: %s", what, name, strings.Join(options, ", "))
}
