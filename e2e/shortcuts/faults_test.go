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

// faultyLLC puts testdata/faulty.sh in a workspace, and returns the arguments that run its cases with that as llc.
func faultyLLC(d *harness.Dir) []string {
	d.T.Helper()
	d.Write(harness.Files{"llc": harness.Repo(d.T, "e2e/shortcuts/testdata/faulty.sh")})
	d.Exec("chmod", "+x", "llc").Exits(0)
	return []string{"--toolchain", llvm(d.T, 22), "--tool", "llc=llc", "cases"}
}

// compiled returns how often that llc has been given a case.
func compiled(d *harness.Dir, name string) int { return strings.Count(d.Read("log"), "/"+name+"\n") }

func TestFaultsLandOnTheirOwnCases(t *testing.T) {
	t.Parallel()
	outcomes := map[string]string{
		"abort": "compiler-crash", "flood": "compiler-crash", "hang": "timeout", "killed": "compiler-crash",
		"reject": "compile-error",
		"segv":   "compiler-crash", "silent": "compiler-crash", "warn": "pass",
	}
	files := harness.Files{}
	for fault := range outcomes {
		add(files, fault, ".ll", helloIR)
		add(files, fault[:3]+"~next", ".ll", helloIR)
	}
	add(files, "x-rejected.last", ".ll", "this is not IR")
	d := harness.New(t, files)
	r := bothWays(d, nil, "run", append(faultyLLC(d), "--timeout", "10s")...).Exits(1)
	for fault, want := range outcomes {
		if got := r.Cell("cases/"+fault+".ll", "default").Outcome; got != want {
			t.Errorf("%s is %s, want %s", fault, got, want)
		}
		if got := compiled(d, fault+".ll"); got != 2 {
			t.Errorf("%s was compiled %d times, want once each way", fault, got)
		}
		r.Has("cases/"+fault[:3]+"~next.ll", "default", "pass", "pass")
	}
	if left := d.Exec("pgrep", "-af", filepath.Join(d.Path, "llc")).Stdout; left != "" {
		t.Errorf("still running:\n%s", left)
	}
}

func TestRealCrashesAndDiagnostics(t *testing.T) {
	t.Parallel()
	const hello = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n"
	files, outcomes := harness.Files{}, map[string]string{}
	for stem, test := range map[string]struct{ source, outcome string }{
		"assembly":  {"int main(void) { __asm__(\"nonsense\"); }\n", "compile-error"},
		"crash":     {"#pragma clang __debug crash\n", "compiler-crash"},
		"defines":   {"#define LEFT\nint twice;\n" + hello, "pass"},
		"expects":   {"#ifdef LEFT\n#error left\n#endif\nfloat twice;\n" + hello, "pass"},
		"fatal":     {"#pragma clang __debug llvm_fatal_error\n", "compiler-crash"},
		"flagged":   {hello, "pass"},
		"flagged2":  {hello, "compile-error"},
		"typo":      {"int main(void) { return nothing; }\n", "compile-error"},
		"undefined": {"int nowhere(void);\nint main(void) { return nowhere(); }\n", "compile-error"},
		"warning":   {"#warning mine\n" + hello, "pass"},
		"wrong":     {strings.Replace(hello, "hello", "goodbye", 1), "wrong-output"},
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
	add(files, "full", ".ll", helloIR)
	d := harness.New(t, files)
	d.Cells("run", append(faultyLLC(d), "-j1")...).Exits(2).Complains("no space left")
}

func TestOnlySelectedCasesAreCompiled(t *testing.T) {
	t.Parallel()
	files := harness.Files{}
	for _, stem := range []string{"filtered", "kept", "skipped"} {
		add(files, stem, ".ll", helloIR)
	}
	files["policies/p.yaml"] = "known_issues:\n" + entry("skip", "cases/skipped.ll", "action: skip")
	d := harness.New(t, files)
	d.Cells("run", append(faultyLLC(d), "-j1", "--filter", `kept|skipped`)...).Exits(0)
	for name, want := range map[string]int{"filtered.ll": 0, "kept.ll": 1, "skipped.ll": 0} {
		if got := compiled(d, name); got != want {
			t.Errorf("%s was compiled %d times, want %d", name, got, want)
		}
	}
}

func TestACrashThatHappensOnceIsNotForgiven(t *testing.T) {
	t.Parallel()
	files := harness.Files{}
	add(files, "flaky", ".ll", helloIR)
	d := harness.New(t, files)
	args := append(faultyLLC(d), "-j1")
	d.Cells("run", args...).Exits(1).Has("cases/flaky.ll", "default", "compiler-crash", "fail")

	d.Shell("rm -r log failed-once").Exits(0)
	d.Write(harness.Files{"policies/p.yaml": "known_issues:\n" + entry("once", "cases/flaky.ll", "action: flaky, failure: {outcome: compiler-crash}")})
	d.Cells("run", args...).Exits(0).Has("cases/flaky.ll", "default", "pass", "pass")
	if got := compiled(d, "flaky.ll"); got != 2 {
		t.Errorf("the case was compiled %d times, want 2", got)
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
