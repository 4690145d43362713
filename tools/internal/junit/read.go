package junit

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"

	"stressgate/tools/internal/fileio"
)

// Limits on a report that is read.
const (
	MaxBytes    = 256 << 20
	MaxElements = 2_000_000
	MaxDepth    = 64
)

var sizeLimit = fileio.Limit{Bytes: MaxBytes, Remedy: "shard the test"}

// Read reads a report.
func Read(path string) (*Suite, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > MaxBytes {
		return nil, sizeLimit.Exceeded(path)
	}
	return Decode(path, f)
}

// Decode reads a report from a stream, which messages call path. It returns every case or an error,
// since one that was passed over could be the failure.
func Decode(path string, r io.Reader) (*Suite, error) {
	input := &io.LimitedReader{R: r, N: MaxBytes + 1}
	tokens := &counter{decoder: xml.NewDecoder(input)}
	// Producers declare "utf8" or "us-ascii" too. Bytes that are not UTF-8 are still refused.
	tokens.decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var root Suite
	err := xml.NewTokenDecoder(tokens).Decode(&root)
	if err == nil {
		err = tokens.finish()
	}
	switch name := root.XMLName.Local; {
	case input.N == 0:
		return nil, sizeLimit.Exceeded(path)
	case tokens.elements > MaxElements:
		return nil, fmt.Errorf("%s has more than %d elements; %s", path, MaxElements, sizeLimit.Remedy)
	case err != nil:
		return nil, fmt.Errorf("%s is not JUnit XML: %w", path, err)
	case name != "testsuites" && name != "testsuite":
		return nil, fmt.Errorf("%s is not JUnit XML: its root is <%s>", path, name)
	case root.count() != tokens.cases:
		return nil, fmt.Errorf("%s is not JUnit XML: it has a <testcase> that is not directly in a <testsuite>", path)
	}
	return &root, nil
}

func (s *Suite) count() int {
	n := len(s.Cases)
	for i := range s.Suites {
		n += s.Suites[i].count()
	}
	return n
}

// counter passes on a report's tokens until they pass a limit.
type counter struct {
	decoder                *xml.Decoder
	depth, elements, cases int
}

// Token implements xml.TokenReader. An inner <testsuites> becomes a <testsuite>.
func (c *counter) Token() (xml.Token, error) {
	token, err := c.decoder.Token()
	switch t := token.(type) {
	case xml.StartElement:
		if c.depth, c.elements = c.depth+1, c.elements+1; c.depth > MaxDepth || c.elements > MaxElements {
			line, _ := c.decoder.InputPos()
			return nil, fmt.Errorf("line %d is past the limit of %d levels or %d elements", line, MaxDepth, MaxElements)
		}
		if t.Name.Local == "testcase" {
			c.cases++
		} else if t.Name.Local == "testsuites" && c.depth > 1 {
			t.Name.Local = "testsuite"
			return t, err
		}
	case xml.EndElement:
		if c.depth--; t.Name.Local == "testsuites" && c.depth > 0 {
			t.Name.Local = "testsuite"
			return t, err
		}
	}
	return token, err
}

// finish reads what follows the root.
func (c *counter) finish() error {
	for {
		token, err := c.Token()
		if _, ok := token.(xml.StartElement); ok {
			line, _ := c.decoder.InputPos()
			return fmt.Errorf("line %d starts a second root; put both in one <testsuites>", line)
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
