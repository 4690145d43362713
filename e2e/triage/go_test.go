//go:build e2e

package triage_test

import (
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestBisectGoPosition(t *testing.T) {
	t.Parallel()
	const name = "stale_field_pointer.go"
	d, faulty := withCase(t, "examples/go/"+name), harness.FaultyGo(t)
	r := d.Stressgate("bisect", "-o", "report", "--toolchain", faulty, "--toolchain", harness.OlderGo(t), name).Exits(0).Complains("variablemakehash=y: fails")
	states(t, r, "optimisation", ".*on the stack; it passes with -d=variablemakehash=n", "position", name+":10:6 together with "+name+":15:7",
		"toolchains", `go 1.24.13 passes; go 1.26.2 fails`, "first fails", `go 1.26.2`, "first fixed", "none of those given")
	script(t, d, "").Exits(1).Prints("false false", "WRONG: the output")
	for file, want := range map[string]string{"expected.txt": "true true\n", "actual.txt": "false false\n", "case/" + name: d.Read(name), "README.md": "go 1.24.13, go 1.26."} {
		if got := d.Read("report/" + file); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", file, want, got)
		}
	}
	becomesKnown(t, d, "run", "--toolchain", faulty, name)

	r = d.Stressgate("bisect", "--toolchain", faulty, "--tool", "bisect=false", name).Exits(1)
	states(t, r, "stopped", ".*found no position.*", "report", "stale_field_pointer-bisect/README.md")
}

func TestReduceGo(t *testing.T) {
	t.Parallel()
	original := hiddenInGo(padded(27))
	if !harness.Everything() { // The one function uses only one of them.
		original = strings.Replace(original, "\t\"strconv\"\n", "", 1)
	}
	d := harness.New(t, files{"a.go": original})
	r := d.Stressgate("reduce", "-o", "report", "--budget", "1h", "--toolchain", harness.FaultyGo(t), "a.go").Exits(0)
	reducedTo(t, d, r, "a.go", 30)
	states(t, r, "still passes", "with -d=variablemakehash=n; with -d=checkptr")
	d.Stressgate("run", "--toolchain", harness.FaultyGo(t), "report/case").Exits(1)
	d.Stressgate("run", "--toolchain", harness.OlderGo(t), "report/case").Exits(0)
	if d.Read("a.go") != original {
		t.Error("the original has changed")
	}
}
