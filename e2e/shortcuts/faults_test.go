//go:build e2e

package shortcuts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// faulty puts testdata/faulty.sh in a workspace, and returns the arguments that run its cases with that as a tool.
func faulty(d *harness.Dir, tool string) []string {
	d.T.Helper()
	d.Write(harness.Files{tool: harness.Repo(d.T, "e2e/shortcuts/testdata/faulty.sh")})
	return []string{"--toolchain", llvm(d.T, 22), "--tool", tool + "=" + tool, "cases"}
}

// compiled returns how that tool has been given a case, in order: each time "alone" or in a "batch".
func compiled(d *harness.Dir, name string) string {
	var ways []string
	for line := range strings.Lines(d.Read("log")) {
		if given := strings.Fields(line); slices.Contains(given, name) {
			ways = append(ways, map[bool]string{true: "alone", false: "batch"}[len(given) == 1])
		}
	}
	return strings.Join(ways, " ")
}

// Each fault gets a batch of its own, between two sound cases, since only equal flags share one.
func TestFaultsInABatchLandOnTheirOwnCases(t *testing.T) {
	t.Parallel()
	outcomes := map[string]string{
		"company": "pass", "flood": "compiler-crash", "hang": "timeout", "killed": "compiler-crash", "late": "compiler-crash",
		"reject": "compile-error", "segv": "compiler-crash", "silent": "compiler-crash", "warn": "pass",
	}
	files := harness.Files{}
	for fault := range outcomes {
		for _, stem := range []string{"a-" + fault, fault, "z-" + fault} {
			add(files, stem, ".c", helloC)
			files["cases/"+stem+".case.yaml"] = "flags: [-D" + fault + "]"
		}
	}
	d := harness.New(t, files)
	r := bothWays(d, nil, "run", append(faulty(d, "clang"), "--timeout", "10s")...).Exits(1)
	for fault, outcome := range outcomes {
		want := "batch alone alone" // The last is the run with no shortcuts.
		if fault == "warn" {
			want = "batch alone"
		}
		for stem, outcome := range map[string]string{"a-" + fault: "pass", fault: outcome, "z-" + fault: "pass"} {
			if got := r.Cell("cases/"+stem+".c", "default").Outcome; got != outcome {
				t.Errorf("%s is %s, want %s", stem, got, outcome)
			}
			if got := compiled(d, stem+".c"); got != want {
				t.Errorf("%s was compiled %q, want %q", stem, got, want)
			}
		}
	}
}

func TestRealCrashesAndDiagnostics(t *testing.T) {
	t.Parallel()
	files, outcomes := harness.Files{}, map[string]string{}
	for stem, test := range map[string]struct{ source, outcome string }{
		"assembly":  {"int main(void) { __asm__(\"nonsense\"); }\n", "compile-error"},
		"crash":     {"#pragma clang __debug crash\n", "compiler-crash"},
		"defines":   {"#define LEFT\nint twice;\n" + helloC, "pass"},
		"expects":   {"#ifdef LEFT\n#error left\n#endif\nfloat twice;\n" + helloC, "pass"},
		"fatal":     {"#pragma clang __debug llvm_fatal_error\n", "compiler-crash"},
		"flagged":   {helloC, "pass"},
		"flagged2":  {helloC, "compile-error"},
		"typo":      {"int main(void) { return nothing; }\n", "compile-error"},
		"undefined": {"int nowhere(void);\nint main(void) { return nowhere(); }\n", "compile-error"},
		"warning":   {"#warning mine\n" + helloC, "pass"},
		"wrong":     {strings.Replace(helloC, "hello", "goodbye", 1), "wrong-output"},
	} {
		add(files, stem, ".c", test.source)
		outcomes["cases/"+stem+".c"] = test.outcome
	}
	// LLVM keeps such options in global variables. Any later case would be compiled wrongly or not at all.
	files["cases/flagged.case.yaml"] = "flags: [-mllvm, -x86-asm-syntax=intel, -mllvm, -print-after-all]"
	files["cases/flagged2.case.yaml"] = "flags: [-mllvm, -no-such-option]"
	d := harness.New(t, files)
	for _, major := range []int{16, 22} {
		for _, c := range bothWays(d, nil, "run", "--toolchain", llvm(t, major), "--config", "default,x86-tailcall", "cases").Cells {
			if want, ok := outcomes[c.Case]; ok && c.Outcome != want {
				t.Errorf("%s under %s is %s on LLVM %d, want %s", c.Case, c.Config, c.Outcome, major, want)
			}
		}
	}
}

func TestAFullDiskIsNotTheCompilersFault(t *testing.T) {
	t.Parallel()
	files := harness.Files{}
	add(files, "a", ".c", helloC)
	add(files, "full", ".c", helloC)
	d := harness.New(t, files)
	d.Cells("run", append(faulty(d, "clang"), "-j1")...).Exits(2).Complains("no space left")
}

func TestOnlySelectedCasesAreCompiled(t *testing.T) {
	t.Parallel()
	files := harness.Files{}
	for _, stem := range []string{"filtered", "kept", "kept2", "skipped"} {
		add(files, stem, ".c", helloC)
	}
	files["policies/p.yaml"] = "known_issues:\n" + entry("skip", "cases/skipped.c", "action: skip")
	d := harness.New(t, files)
	d.Cells("run", append(faulty(d, "clang"), "-j1", "--filter", `kept|skipped`)...).Exits(0)
	for name, want := range map[string]string{"filtered.c": "", "kept.c": "batch", "skipped.c": ""} {
		if got := compiled(d, name); got != want {
			t.Errorf("%s was compiled %q, want %q", name, got, want)
		}
	}
}

func TestACrashThatHappensOnceIsNotForgiven(t *testing.T) {
	t.Parallel()
	files := harness.Files{}
	add(files, "flaky", ".ll", helloIR)
	d := harness.New(t, files)
	args := append(faulty(d, "llc"), "-j1")
	d.Cells("run", args...).Exits(1).Has("cases/flaky.ll", "default", "compiler-crash", "fail")

	d.Shell("rm -r log failed-once").Exits(0)
	d.Write(harness.Files{"policies/p.yaml": "known_issues:\n" + entry("once", "cases/flaky.ll", "action: flaky, failure: {outcome: compiler-crash}")})
	d.Cells("run", args...).Exits(0).Has("cases/flaky.ll", "default", "pass", "pass")
	if got := compiled(d, "flaky.ll"); got != "alone alone" {
		t.Errorf("the case was compiled %q, want a real retry", got)
	}
}

// counting appends to the file that its argument names. It fails if that was shorter than FAILURES, or if BREAK is set.
const counting = `#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  FILE *f = fopen(argv[1], "a");
  long before = ftell(f);
  fputc('x', f);
  puts("hello");
  return before < atoi(getenv("FAILURES")) || getenv("BREAK");
}
`

// These modes change the probe, and do nothing to a program with no call of its own to inline.
const alike = `
modes: {one: Inlines, two: Inlines too, broken: Inlines and sets a variable}
recipes:
  llvm:
    one: {options: {opt: -inline-threshold=5000}, witnesses: [{probe: bulky.ll}]}
    two: {options: {opt: -inline-threshold=5001}, witnesses: [{probe: bulky.ll}]}
    broken: {options: {opt: -inline-threshold=5002}, env: {BREAK: "1"}, witnesses: [{probe: bulky.ll}]}
`

func TestIdenticalProgramsRunOnce(t *testing.T) {
	t.Parallel()
	files := harness.Files{"platforms/stressgate.yaml": alike}
	add(files, "a", ".c", counting)
	d := harness.New(t, files)
	flaky := "known_issues:\n" + entry("flaky", "cases/a.c", "action: flaky, failure: {outcome: run-failure}")
	for i, test := range []struct {
		what, configs, flag, policy string
		failures, runs              int
		verdicts                    []string
	}{
		{what: "the same program", configs: "one,two", runs: 1, verdicts: []string{"pass", "pass"}},
		{what: "no shortcuts", configs: "one,two", flag: off, runs: 2, verdicts: []string{"pass", "pass"}},
		{what: "another environment", configs: "one,broken", runs: 2, verdicts: []string{"pass", "fail"}},
		{what: "another object", configs: "one,minopts", runs: 2, verdicts: []string{"pass", "pass"}},
		{what: "a failure", configs: "one,two", failures: 1, runs: 2, verdicts: []string{"fail", "pass"}},
		{what: "retries", configs: "one,two", policy: flaky, failures: 2, runs: 4, verdicts: []string{"pass", "pass"}},
	} {
		count := filepath.Join(d.Path, fmt.Sprint(i))
		d.Write(harness.Files{"policies/p.yaml": test.policy, "cases/a.case.yaml": fmt.Sprintf("{args: [%q], env: {FAILURES: '%d'}}", count, test.failures)})
		r := d.Cells("run", append(strings.Fields(test.flag), "-j1", "--toolchain", llvm(t, 22), "--config", test.configs, "cases")...)
		var verdicts []string
		for _, c := range r.Cells {
			verdicts = append(verdicts, c.Verdict)
		}
		if marks, _ := os.ReadFile(count); len(marks) != test.runs || !slices.Equal(verdicts, test.verdicts) {
			r.Fatalf("%s: %d runs and %q, want %d and %q", test.what, len(marks), verdicts, test.runs, test.verdicts)
		}
	}
}

// Only a configuration with the verifiers on objects to this, though opt reads the file alike for both.
func TestASharedStepIsStillVerified(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{"a.out": "", "a.txt": `define i32 @main() !dbg !0 {
  ret i32 0
}
!0 = distinct !DISubprogram(spFlags: DISPFlagDefinition)
!llvm.module.flags = !{!1}
!1 = !{i32 2, !"Debug Info Version", i32 3}
`})
	d.Exec(llvm(t, 22)+"/bin/llvm-as", "-disable-verify", "a.txt", "-o", "a.bc").Exits(0)
	bothWays(d, nil, "run", "--toolchain", llvm(t, 22), "--config", "default,tailcall", "a.bc").
		Has("a.bc", "default", "pass", "pass").Has("a.bc", "tailcall", "verifier-failure", "fail")
}
