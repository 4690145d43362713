package testcase

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func summary(cases []Case) (lines []string) {
	for _, c := range cases {
		lines = append(lines, fmt.Sprintf("%s %s %q", c.Name, c.Outcome, c.Output))
	}
	return lines
}

func TestGoOutput(t *testing.T) {
	output := strings.ReplaceAll(`^=== RUN   TestA
^=== PAUSE TestA
^=== RUN   TestB
--- PASS: TestDies (0.00s)
no newline^--- FAIL: TestB (0.10s)
^=== CONT  TestA
^--- PASS: TestA (0.00s)
^=== RUN   TestDies
panic: no`, "^", frameMark)
	// The line that TestB printed itself is not the result of another test.
	want := []string{`TestA pass ""`, `TestB run-failure "--- PASS: TestDies (0.00s)\nno newline"`, `TestDies not-run ""`}
	for _, size := range []int{1, 7, len(output)} {
		g := &GoOutput{Log: io.Discard}
		for rest := output; rest != ""; rest = rest[min(size, len(rest)):] {
			_, _ = g.Write([]byte(rest[:min(size, len(rest))]))
		}
		if diff := cmp.Diff(want, summary(List(g.Report(), true))); diff != "" {
			t.Errorf("in pieces of %d: %s", size, diff)
		}
	}
}

func TestReadLit(t *testing.T) {
	const runs = `{"tests": [{"name": "s :: b", "code": "XFAIL"}, {"name": "s :: c", "code": "NOVEL", "output": "why"}]}
{"tests": [{"name": "s :: a", "code": "PASS"}]}`
	report, err := ReadLit(strings.NewReader(runs))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{`s :: a pass ""`, `s :: b not-run ""`, `s :: c run-failure "why"`}, summary(List(report, false))); diff != "" {
		t.Error(diff)
	}
	if _, err := ReadLit(strings.NewReader(runs[:len(runs)-1])); err == nil {
		t.Error("results that were cut off were accepted")
	}
}
