package harness

import (
	"strings"
	"syscall"
	"testing"
)

// Report is the JSON format as its documentation gives it, apart from the code that writes it.
type Report struct {
	Version  int
	Verdict  string
	Problems []string
	Cells    []Cell
}

// Cell is one cell of a Report.
type Cell struct {
	Case, Config, Compiler, Check, Target string
	Outcome, Verdict, Entry, Executed     string
	Detail, Output, Expected, Reproduce   string
	Seed, Attempts                        int
	Seconds                               float64
	Evidence                              map[string]int
}

// Result is how a command ended. Its methods fail the test, showing all that it printed.
type Result struct {
	Code           int
	Stdout, Stderr string
	// Usage covers the command and the descendants that it waited for.
	Usage *syscall.Rusage
	Report

	t       testing.TB
	command string
}

// Fatalf fails the test.
func (r *Result) Fatalf(format string, args ...any) {
	r.t.Helper()
	tail := func(s string) string { return s[max(0, len(s)-6000):] }
	r.t.Fatalf("%s\n"+format+"\n--- stdout\n%s\n--- stderr\n%s", append(append([]any{r.command}, args...), tail(r.Stdout), tail(r.Stderr))...)
}

// Exits checks the exit code.
func (r *Result) Exits(code int) *Result {
	r.t.Helper()
	if r.Code != code {
		r.Fatalf("exit code %d, want %d", r.Code, code)
	}
	return r
}

// Prints checks that each text is in stdout.
func (r *Result) Prints(texts ...string) *Result {
	r.t.Helper()
	return r.holds("stdout", r.Stdout, texts)
}

// Complains checks that each text is in stderr.
func (r *Result) Complains(texts ...string) *Result {
	r.t.Helper()
	return r.holds("stderr", r.Stderr, texts)
}

func (r *Result) holds(name, stream string, texts []string) *Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(stream, text) {
			r.Fatalf("%s lacks %q", name, text)
		}
	}
	return r
}

// Omits checks that no text is in stdout or stderr.
func (r *Result) Omits(texts ...string) *Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Stdout+r.Stderr, text) {
			r.Fatalf("the output has %q", text)
		}
	}
	return r
}

// Cell returns the cell of a case under a configuration, given by its name or its Bazel target.
func (r *Result) Cell(name, config string) Cell {
	r.t.Helper()
	for _, c := range r.Cells {
		if c.Case == name && (c.Config == config || c.Target == config) {
			return c
		}
	}
	r.Fatalf("no cell for %s under %s", name, config)
	return Cell{}
}

// Has checks a cell's outcome and verdict.
func (r *Result) Has(name, config, outcome, verdict string) *Result {
	r.t.Helper()
	if c := r.Cell(name, config); c.Outcome != outcome || c.Verdict != verdict {
		r.Fatalf("%s under %s is %s/%s, want %s/%s", name, config, c.Outcome, c.Verdict, outcome, verdict)
	}
	return r
}
