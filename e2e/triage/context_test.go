//go:build e2e

package triage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// recorded replaces some files of a workspace with their collection, a.sgc.
func recorded(t *testing.T, d *harness.Dir, sources []string, args ...string) {
	t.Helper()
	d.Stressgate(append([]string{"record", "-o", "a.sgc"}, args...)...).Exits(0)
	for _, name := range sources {
		if err := os.Remove(filepath.Join(d.Path, name)); err != nil {
			t.Fatal(err)
		}
	}
}

// nestedDefer trips the SSA checker, as Go's own test/range4.go does.
const nestedDefer = `package main

func yield2(yield func(int) bool) { _ = yield(1) && yield(2) }

func yield3(yield func(int) bool) { _ = yield(1) && yield(2) && yield(3) }

func save(n int) { println(n) }

func unrelated(n int) int { return n * 3 }

func nested() {
	n := 0
	for range yield2 {
		for range yield3 {
			n++
			defer save(n)
		}
	}
}

func main() { nested() }
`

func TestGoContext(t *testing.T) {
	t.Parallel()
	goroot := harness.FaultyGo(t)
	d := harness.New(t, files{"a.go": nestedDefer})
	recorded(t, d, []string{"a.go"}, "--toolchain", goroot, "a.go")
	args := []string{"--config", "jitstress1", "--toolchain", goroot, "a.sgc"}
	d.Stressgate(append([]string{"bisect"}, append(args, "b.go")...)...).Exits(2).Complains(`unknown context "b.go"`)
	d.Stressgate("bisect", "--config", "x86", "--toolchain", goroot, "a.sgc").Exits(2).Complains("was recorded only for")
	r := d.Stressgate(append([]string{"reduce", "-o", "report"}, args...)...).Exits(0)
	states(t, r, "failure", ".* is verifier-failure: .*", "script", "run.sh shows the failure")
	if text := d.Read("report/case/a.go"); strings.Contains(text, "unrelated") || !strings.Contains(text, "defer") {
		t.Errorf("the result is:\n%s", text)
	}
	script(t, d, "").Prints("two live memory values")
	becomesKnown(t, d, "replay", args...)
}

func TestDotnetContext(t *testing.T) {
	t.Parallel()
	d, faulty, fixed := dotnet(t)
	// A replay looks at the exit status, and not at the output.
	d.Replace(tailStackArgs, "Console.WriteLine(", "Check(")
	d.Replace(tailStackArgs, "class Ledger {", `class Ledger { static void Check(string s) { if (s != "41 73") throw new InvalidOperationException(s); }`)
	recorded(t, d, []string{tailStackArgs}, "--toolchain", fixed, tailStackArgs)
	args := []string{"--config", "fullopts", "--toolchain", faulty, "a.sgc"}
	name := d.Cells("replay", append(args, "--filter", ":Main")...).Exits(1).Cells[0].Case
	d.Stressgate(append([]string{"bisect"}, args...)...).Exits(2).Complains("name the one that fails")
	d.Stressgate(append([]string{"reduce"}, append(args, name)...)...).Exits(2).Complains("recorded as a binary")
	r := d.Stressgate(append([]string{"bisect", "-o", "report"}, append(args, name)...)...).Exits(0)
	states(t, r, "optimisation", "fast tail calls; .*")
	script(t, d, "").Exits(1).Prints("InvalidOperationException: 1 73")
	becomesKnown(t, d, "replay", append(args, "--filter", ":Main")...)
}
