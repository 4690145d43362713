//go:build e2e

package matrix

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// in returns a directory of a workspace, to run commands in.
func in(d *harness.Dir, name string) *harness.Dir {
	return &harness.Dir{T: d.T, Path: filepath.Join(d.Path, name)}
}

// under runs a command under a configuration. Options for exec may follow the configuration's name.
func under(d *harness.Dir, config string, command ...string) *harness.Result {
	d.T.Helper()
	return d.Cells("exec", slices.Concat([]string{"--config"}, strings.Fields(config), []string{"--"}, command)...)
}

const with19 = " --compiler llvm --toolchain " + llvm19

func TestExecGo(t *testing.T) {
	t.Parallel()
	const config = "x86-tailcall"
	root := harness.New(t, harness.Files{
		"policies/gate.yaml": "max_days: 36500\n", "go.mod": "module example.com/m\n\ngo 1.24\n",
		"a/a_test.go": `package a
import ("runtime"; "testing")
func TestSame(t *testing.T) {}
func TestArch(t *testing.T) { if runtime.GOARCH != "amd64" { t.Error("this is", runtime.GOARCH) } }
`,
		"b/b_test.go": "package b\nimport \"testing\"\nfunc TestSame(t *testing.T) {}\n",
	})
	r := under(root, config, "go", "test", "./...").Exits(1).
		Has("a.TestArch", config, "run-failure", "fail").Has("a.TestSame", config, "pass", "pass").Has("b.TestSame", config, "pass", "pass")
	root.Shell(r.Cell("a.TestArch", config).Reproduce).Exits(1).Prints("this is 386", "FAIL: 1 failed\n")

	// The second run finds the build cache warm, and must still run every test.
	root.Write(policy(`cases: a.TestArch, when: {config: x86-tailcall}, failure: {matches: this is 386}`, `cases: b.TestSame, action: skip`))
	under(root, config, "go", "test", "./...").Exits(0).
		Has("a.TestArch", config, "run-failure", "known").Has("a.TestSame", config, "pass", "pass").Has("b.TestSame", config, "not-run", "skipped")
	under(root, "default", "go", "test", "./a").Exits(0).Has("a.TestArch", "default", "pass", "pass")
	under(root, "arm64-apple", "go", "test", "./a").Exits(0).Has("example.com/m/a", "arm64-apple", "compiled", "pass")
	under(root, config, "go", "test", "-run=Nothing", "./a").Exits(1).Prints("nothing ran")

	inert(under(root, config, "go", "test", "-gcflags=-N", "./a"), "replaces the configuration's")
	inert(under(root, config+" --compiler go", "env", "GOFLAGS=", "go", "test", "./b"), "never reached go")
	inert(under(root, "x86 --compiler go", "env", "GOARCH=amd64", "go", "test", "./a"), "not built for linux/x86")
	inert(under(root, config, "go", "vet", "./a"), "never reached go")

	// A package that does not build is not hidden by another's known failure.
	root.Write(harness.Files{"b/b.go": "package b\nvar x int = \"\"\n"})
	under(root, config, "go", "test", "./...").Exits(1).Has("go test ./...", config, "compile-error", "fail").Has("a.TestArch", config, "run-failure", "known")
	root.Stressgate("exec", "--config", config, "--", "true").Exits(2).Complains("--compiler")
	root.Stressgate("exec", "--config", config, "--compiler", "go", "--", "no-such-command").Exits(2).Complains("no-such-command")
}

func TestExecMake(t *testing.T) {
	t.Parallel()
	root := harness.New(t, suites(t))
	d := in(root, "native")
	d.Exec("make", "check").Exits(0)
	r := under(d, "x86,x86-tailcall,arm64"+with19, "make", "check").Exits(1).
		Has("make check", "x86", "pass", "pass").Has("make check", "x86-tailcall", "run-failure", "fail")
	if passes(r, "arm64", "emulated") != 1 {
		r.Fatalf("arm64 code was not emulated")
	}
	d.Exec("make", "check").Exits(0).Prints("range.c", "range_test.cc") // Nothing that was stressed is kept.
	root.Write(policy(`cases: make check, when: {config: x86-tailcall}, failure: {matches: Segmentation fault}`))
	under(d, "x86-tailcall"+with19, "make", "check").Exits(0).Has("make check", "x86-tailcall", "run-failure", "known")

	d.Exec("make").Exits(0)
	inert(under(d, "jitstress1"+with19, "env", "MAKEFLAGS=", "make", "check"), "never reached llvm")
	inert(under(d, "jitstress1"+with19, "env", "MAKEFLAGS=", "make", "-W", "range.c"), "range_test.o was linked, but is left from an earlier build")
	inert(under(d, "jitstress1"+with19, "make", "CC=gcc", "CXX=g++"), "never reached llvm")
	inert(under(d, "x86"+with19, "clang", "-m64", "-c", "range.c"), "its code is for x86_64")

	d.Write(harness.Files{"crash.c": "#pragma clang __debug crash\n"})
	const swallowed = "clang -c crash.c || true"
	under(d, "jitstress1"+with19, "sh", "-c", swallowed).Exits(1).Has("sh -c '"+swallowed+"'", "jitstress1", "compiler-crash", "fail")

	// A mode that cannot reach an existing test fails only if it is asked for by name.
	under(d, "memprof"+with19, "clang", "-c", "range.c").Exits(1).Prints("nothing ran under memprof")
	under(d, "all"+with19, "true").Exits(1).Prints("left out memprof").Has("true", "x86-tailcall", "inert", "fail")

	// Emulated code has four times as long.
	under(d, "arm64 --timeout 500s"+with19, "sh", "-c", "clang -c range.c && echo limit $TEST_TIMEOUT").Exits(0).Complains("limit 2001")
}

func TestExecGoogleTest(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{
		"unit.c": "int unit;\n",
		"sum_test.cc": `#include <gtest/gtest.h>
TEST(Sum, Right) { EXPECT_EQ(1 + 1, 2); }
TEST(Sum, Wrong) { EXPECT_FALSE(getenv("SUM")); }
TEST(Other, Wrong) { EXPECT_FALSE(getenv("OTHER")); }
`,
	})
	d.Exec("c++", "sum_test.cc", "-lgtest_main", "-lgtest", "-o", "sum").Exits(0)
	d.Write(policy(`cases: Sum.Wrong, when: {mode: minopts}, action: quarantine, failure: {outcome: run-failure}`))
	run := func(script string) *harness.Result {
		return under(d, "minopts"+with19, "sh", "-c", "cc -c unit.c; "+script)
	}
	run("SUM=1 ./sum").Exits(0).Has("Sum.Right", "minopts", "pass", "pass").Has("Sum.Wrong", "minopts", "run-failure", "known")

	// A known failure hides no program before it or after it, and no step that has no report.
	run("OTHER=1 ./sum; SUM=1 ./sum").Exits(1).Prints("FAIL Other.Wrong")
	run("SUM=1 ./sum && OTHER=1 ./sum").Exits(1).Prints("FAIL Other.Wrong")
	run("SUM=1 ./sum && false").Exits(1).Prints("which no failing case accounts for")
	run("SUM=1 ./sum '--gtest_filter=*'").Exits(1).Prints("Sum.Wrong ran though GTEST_FILTER left it out")
	d.Write(policy(`cases: "*.Wrong", action: quarantine, failure: {outcome: run-failure}`))
	run("SUM=1 ./sum && OTHER=1 ./sum").Exits(0).Prints("2 known")
	d.Write(harness.Files{"Makefile": "check:\n\tSUM=1 ./sum\n"})
	run("make").Exits(0).Prints("1 known")
	run("make || kill -SEGV $$").Exits(1).Prints("segmentation fault")
}

func TestExecLit(t *testing.T) {
	t.Parallel()
	const config, lit = "x86-tailcall", "lit/lit_test.sh"
	d := harness.New(t, suites(t))
	d.Write(harness.Files{"lit/calls/other.ll": "; RUN: llc -mtriple=aarch64 %s -o %t\n", "lit/calls/direct.ll": "; RUN: " + llvm19 + "/bin/llc %s -o %t\n"})
	r := under(d, config+with19, lit, "lit/calls", "lit/add/0.ll").Exits(1).Has(litBug, config, "run-failure", "fail").Has("codegen :: add/0.ll", config, "pass", "pass").
		Has("codegen :: calls/other.ll", config, "not-run", "skipped").Has("codegen :: calls/direct.ll", config, "not-run", "skipped")
	d.Shell(r.Cell(litBug, config).Reproduce).Exits(1).Prints("FAIL: 1 failed\n")

	// No entry can match the test's own commands, which lit prints however it fails.
	if c := r.Cell(litBug, config); strings.Contains(c.Output, "-no-pie") || !strings.Contains(c.Output, "Exit Code: -11") || c.Detail != "its RUN at line 3 failed" {
		r.Fatalf("got %+v", c)
	}

	// The first run's failure is not lost to the second's results.
	under(d, config+with19, "sh", "-c", lit+" lit/calls; "+lit+" lit/add/0.ll").Exits(1).Has(litBug, config, "run-failure", "fail")

	// A known failure stops neither lit nor the harness, and explains no other failure of the harness.
	d.Write(policy(`cases: "` + litBug + `", failure: {outcome: run-failure}`))
	under(d, config+with19, "sh", "-c", lit+" -j1 --order=lexical --max-failures=1 lit/calls lit/or/2.ll && "+lit+" lit/add/0.ll").Exits(0).
		Has(litBug, config, "run-failure", "known").Has("codegen :: or/2.ll", config, "pass", "pass").Has("codegen :: add/0.ll", config, "pass", "pass")
	under(d, config+with19, "sh", "-c", lit+" lit/calls; false").Exits(1).Has(litBug, config, "run-failure", "known").Prints("no failing case accounts for")

	// A compilation between two pipes counts for the suite, and for no test.
	d.Write(harness.Files{"lit/piped.ll": "; RUN: cat %s | llc | grep ret\ndefine void @f() {\n  ret void\n}\n"})
	under(d, config+with19, lit, "lit/piped.ll", "lit/calls/direct.ll").Exits(0).
		Has(lit+" lit/piped.ll lit/calls/direct.ll", config, "pass", "pass").Has("codegen :: calls/direct.ll", config, "not-run", "skipped")

	d.Write(policy(`cases: "codegen :: calls/s*", action: skip`))
	under(d, config+with19, lit, "lit/calls", "lit/add/0.ll").Exits(0).Has("codegen :: calls/s*", config, "not-run", "skipped")
	under(d, "arm64-apple-tailcall"+with19, lit, "lit/and/3.ll", "lit/calls/other.ll").Has("codegen :: calls/other.ll", "arm64-apple-tailcall", "compiled", "pass")

	inert(under(d, config+with19, lit, "lit/calls/direct.ll"), "never reached llvm")
	inert(under(d, config+with19, lit, "lit/calls/other.ll"), "its code is for aarch64")
	inert(under(d, config+with19, lit, "--no-execute", "lit/add"), "never reached llvm")
	inert(under(d, config+with19, "env", "-i", "PATH=/usr/bin:/bin", lit, "lit/add/0.ll"), "never reached llvm")
	inert(under(d, "inline-stress"+with19, lit, "lit/add/0.ll"), "mode inline-stress does nothing") // It acts in opt, and the suite runs only llc.
}

func TestCrashesOnly(t *testing.T) {
	t.Parallel()
	const config, lit = "arm64-apple-no-r2r", "lit/lit_test.sh"
	const options = config + " --crashes-only --compiler llvm --toolchain /usr/lib/llvm-16"
	const sound = "define i32 @f() {\n  ret i32 4242\n}\n"
	files := suites(t)
	d := harness.New(t, harness.Files{
		lit: files[lit], "lit/lit.cfg.py": files["lit/lit.cfg.py"],
		"lit/sound.ll":     "; RUN: llc < %s | FileCheck %s\n; CHECK: 4242\n" + sound,
		"lit/changed.ll":   "; RUN: llc < %s | FileCheck %s\n; CHECK: something else\n" + sound,
		"lit/missing.ll":   "; RUN: llc %s -o %t\n; RUN: no-such-tool %t\n" + sound,
		"lit/unrelated.ll": "; RUN: false\n",
		// The pipeline's status is FileCheck's, or grep's.
		"lit/silent.ll": "; RUN: llc %s -o %t\n; RUN: sh -c 'kill -SEGV $$' | FileCheck %s\n; CHECK: 4242\n" + sound,
		"lit/hidden.ll": "; RUN: llc %s -o %t\n; RUN: sh -c 'kill -SEGV $$' | grep 4242\n" + sound,
		// Only the second command meets the bug, and the first has failed its check by then.
		"lit/invalid.ll": "; RUN: llc -version | FileCheck %s\n; RUN: llc < %s 2>&1 | FileCheck %s\n; CHECK: something else\n" +
			harness.Repo(t, "e2e/llvm/testdata/objc_bundle_undefined.ll"),
	})
	r := under(d, options, lit, "lit").Exits(1)
	for name, want := range map[string]string{
		"sound": "compiled pass", "changed": "compiled pass", "invalid": "verifier-failure fail", "missing": "run-failure fail", "unrelated": "run-failure fail",
		"silent": "run-failure fail", "hidden": "run-failure fail",
	} {
		outcome, verdict, _ := strings.Cut(want, " ")
		r.Has("codegen :: "+name+".ll", config, outcome, verdict)
	}
	under(d, options, lit, "lit/sound.ll", "lit/changed.ll").Exits(0)
	under(d, options, lit, "lit/changed.ll").Exits(1).Prints("no test passed at all")
	under(d, strings.Replace(options, "--crashes-only", "", 1), lit, "lit/sound.ll", "lit/changed.ll").Exits(1).Has("codegen :: changed.ll", config, "run-failure", "fail")

	// Without lit's report, a check that was let through still keeps the run from being a pass.
	const bare = "llc <lit/changed.ll | FileCheck lit/changed.ll"
	under(d, "jitstress-regs --crashes-only"+with19, "sh", "-c", bare).Exits(0).Has("sh -c '"+bare+"'", "jitstress-regs", "compiled", "pass")
	inert(under(d, options, lit, "lit/unrelated.ll"), "never reached llvm")
}

func TestExecDotnet(t *testing.T) {
	t.Parallel()
	d := harness.New(t, suites(t))
	runtime, sdk := harness.Installed(t, "dotnet-8.0.0/lib/dotnet"), harness.Installed(t, "dotnet-sdk/lib/dotnet")
	with := " --compiler dotnet --toolchain " + runtime + " --tool sdk=" + sdk
	// The check passes only if a call in a library takes no stack.
	d.Write(harness.Files{"app/Checks.cs": `public static class Checks {
    [System.Runtime.CompilerServices.MethodImpl(8)] static int Down(int n) { if (n == 0) return 0; return Down(n - 1); }
    public static int Expect(string got, string want) => System.Environment.GetEnvironmentVariable("DEEP") != null ? Down(50_000_000) : got == want ? 0 : 1;
}`})
	d.Exec("app/build.sh", harness.Cache(), "app", "app").Exits(0)
	const name = "dotnet app/Tests.dll"
	under(d, "default,fullopts"+with, "dotnet", "app/Tests.dll").Exits(1).Has(name, "default", "pass", "pass").Has(name, "fullopts", "run-failure", "fail")
	d.Env = []string{"DEEP=1"}
	under(d, "tailcall"+with, "dotnet", "app/Tests.dll").Exits(0).Has(name, "tailcall", "pass", "pass")
	d.Env = nil

	d.Write(harness.Files{"app/Broken.dll": "MZ BSJB"})
	inert(under(d, "tailcall"+with, "dotnet", "app/Tests.dll"), "cannot be forced in Broken.dll")
	inert(under(d, "tailcall"+with, "env", runtime+"/dotnet", "app/Tests.dll"), "without tail calls in its IL")
	inert(under(d, "fullopts"+with, "env", "-u", "DOTNET_TieredCompilation", "dotnet", "app/Tests.dll"), "ran without DOTNET_TieredCompilation=0")
	inert(under(d, "fullopts"+with, "env", "DOTNET_JITMinOpts=1", "dotnet", "app/Tests.dll"), "mode fullopts does nothing")
	inert(under(d, "fullopts"+with, "env", harness.Installed(t, "dotnet-8.0.14/lib/dotnet/dotnet"), "app/Tests.dll"), "another JIT")
	inert(under(d, "jitstress1"+with, "dotnet", "app/Tests.dll"), "needs a checked JIT")
}

func TestExecOwnCompiler(t *testing.T) {
	t.Parallel()
	root := harness.New(t, suites(t))
	root.Write(harness.Files{"platforms/stressgate.yaml": harness.Repo(t, "e2e/custom/testdata/platforms/stressgate.yaml")})
	d := in(root, "native")
	d.Write(harness.Files{"main.c": "int main(void) { return sizeof(void *) != 4; }\n"})
	const command = "gcc main.c -o main && ./main"
	under(d, "x86-tailcall --compiler gcc", "sh", "-c", command).Exits(0).Has("sh -c '"+command+"'", "x86-tailcall", "pass", "pass")
	inert(under(d, "x86-tailcall --compiler gcc", "env", "PATH="+os.Getenv("PATH"), "gcc", "-c", "main.c"), "never reached gcc")
}
