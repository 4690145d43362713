package testcase

import (
	"bytes"
	"io"
	"strings"

	"stressgate/tools/internal/junit"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// GoOutput makes a report from what a Go test prints under -test.v=test2json.
type GoOutput struct {
	// Class is the classname of the cases.
	Class string
	// Log gets the output, without the marks of its framing.
	Log io.Writer

	partial []byte
	cases   []*goCase
	// latest has the last case of each name, and current the one that is printing.
	latest  map[string]*goCase
	current *goCase
}

type goCase struct {
	name, status, seconds string
	output                strings.Builder
}

// frameMark starts each line that the testing package prints about a test.
const frameMark = "\x16"

var (
	goTurn   = lazy.Regexp(`^=== (RUN|CONT|NAME|PAUSE) *(.*)`)
	goResult = lazy.Regexp(`^\s*--- (PASS|FAIL|SKIP): (.*) \(([\d.]+)s\)`)
	// errorMarks surround the text of t.Error in later releases.
	errorMarks = strings.NewReplacer("\x0e", "", "\x0f", "")
)

func (g *GoOutput) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		if g.partial = append(g.partial, line...); line[len(line)-1] == '\n' || len(g.partial) > proc.MaxOutput {
			g.flush()
		}
	}
	return len(p), nil
}

func (g *GoOutput) flush() {
	// A frame also follows output that did not end its line.
	for i, text := range strings.Split(errorMarks.Replace(string(g.partial)), frameMark) {
		_, _ = io.WriteString(g.Log, text) // The report does not depend on the log.
		if (i == 0 || !g.frame(text)) && g.current != nil && g.current.output.Len() < proc.MaxOutput {
			g.current.output.WriteString(text)
		}
	}
	g.partial = g.partial[:0]
}

// frame takes in a line of the testing package's, and reports whether it was one.
func (g *GoOutput) frame(text string) bool {
	if m := goTurn().FindStringSubmatch(text); m != nil {
		if m[1] == "RUN" {
			if g.latest == nil {
				g.latest = map[string]*goCase{}
			}
			g.latest[m[2]] = &goCase{name: m[2]}
			g.cases = append(g.cases, g.latest[m[2]])
		}
		g.current = g.latest[m[2]]
		return true
	}
	m := goResult().FindStringSubmatch(text)
	if text == "PASS\n" || text == "FAIL\n" {
		g.current = nil
	}
	if m == nil || g.latest[m[2]] == nil {
		return false
	}
	g.current = g.latest[m[2]]
	g.current.status, g.current.seconds = m[1], m[3]
	return true
}

// Report returns the cases, as rules_go would report them.
func (g *GoOutput) Report() *junit.Suite {
	g.flush()
	suite := &junit.Suite{}
	for _, c := range g.cases {
		one, message := junit.Case{Name: c.name, Classname: g.Class, Time: c.seconds}, &junit.Message{Text: c.output.String()}
		switch c.status {
		case "FAIL":
			one.Failure = message
		case "SKIP":
			one.Skipped = message
		case "":
			one.Error = message
		}
		suite.Cases = append(suite.Cases, one)
	}
	return suite
}
