//go:build e2e

// Package goroot_test checks the Go modes against Go's own test suite and its real bugs.
package goroot_test

import (
	"fmt"
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// realFailures are the cells that should fail. Three cases are not valid on 32 bits, and two expect
// what Go 1.26 made of a relative //line directive.
var realFailures = map[string]string{
	"printbig.go x86-tailcall":             "compile-error",
	"fixedbugs/bug114.go x86-tailcall":     "compile-error",
	"fixedbugs/issue23305.go x86-tailcall": "compile-error",
	"fixedbugs/issue18149.go x86-tailcall": "run-failure",
	"fixedbugs/issue22662.go x86-tailcall": "run-failure",
}

// TestNoFalseAlarm runs every twelfth case and the real failures. With STRESSGATE_TEST_ALL=1 it runs them all.
// The Go on PATH may have no test directory, so it is given the cases of an earlier release.
func TestNoFalseAlarm(t *testing.T) {
	names, all := harness.PlainGoCases(t, harness.FaultyGo(t))
	if len(names) < 800 {
		t.Fatalf("found only %d cases", len(names))
	}
	args := []string{"--toolchain", harness.HostGo(t), "--config", "x86-tailcall,arm64-apple-no-r2r"}
	for i, name := range names {
		if i%12 == 0 || harness.Everything() || realFailures[name+" x86-tailcall"] != "" {
			args = append(args, name)
		}
	}
	r := harness.New(t, all).Cells("run", args...).Exits(1)
	failures := 0
	for _, c := range r.Cells {
		want := realFailures[fmt.Sprint(c.Case, " ", c.Config)]
		if want != "" {
			failures++
		}
		if want != "" && c.Outcome != want || want == "" && c.Verdict != "pass" {
			t.Errorf("%s under %s: %s, want %q\n%s\n%s", c.Case, c.Config, c.Outcome, want, c.Detail, c.Output)
		}
	}
	if failures != len(realFailures) {
		t.Errorf("saw %d of the %d real failures", failures, len(realFailures))
	}
	t.Logf("%d cells of %d cases", len(r.Cells), len(names))
}
