package testcase

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/junit"
)

// LitSuite is the name of a report that was made from lit's.
const LitSuite = "lit results"

// ReadLit makes one report of all that some runs of lit wrote for --output, or returns nil if they
// wrote nothing. The type of each failure is lit's word for it. lit's own JUnit changes the tests'
// names, and calls an expected failure a pass.
func ReadLit(r io.Reader) (*junit.Suite, error) {
	var suite *junit.Suite
	for decoder := json.NewDecoder(r); ; {
		var run struct {
			Tests []struct {
				Name, Code, Output string
				Elapsed            float64
			}
		}
		if err := decoder.Decode(&run); errors.Is(err, io.EOF) {
			if suite != nil { // lit runs the slowest first.
				slices.SortStableFunc(suite.Cases, func(a, b junit.Case) int { return strings.Compare(a.Name, b.Name) })
			}
			return suite, nil
		} else if err != nil {
			return nil, fmt.Errorf("lit's results are not JSON: %w", err)
		}
		if suite == nil {
			suite = &junit.Suite{Name: LitSuite}
		}
		for _, t := range run.Tests {
			c := junit.Case{Name: t.Name, Time: strconv.FormatFloat(t.Elapsed, 'f', 3, 64)}
			switch t.Code {
			case "PASS", "FLAKYPASS":
			case "UNSUPPORTED", "XFAIL":
				c.Skipped = &junit.Message{Type: t.Code}
			default:
				c.Failure = &junit.Message{Type: t.Code, Text: t.Output}
			}
			suite.Cases = append(suite.Cases, c)
		}
	}
}
