//go:build e2e

package dotnet

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

const checkedModes = "jitstress1,jitstress2,jitstress1-tiered,jitstress2-tiered,jitstress-regs,tailcallstress"

func allInert(t *testing.T, r *harness.Result, why string) {
	t.Helper()
	for config := range strings.SplitSeq(checkedModes, ",") {
		if c := r.Exits(1).Cell("a.cs", config); c.Outcome != "inert" || !strings.Contains(c.Detail, why) {
			r.Fatalf("%s is %s (%s), want inert (%s)", config, c.Outcome, c.Detail, why)
		}
	}
}

func TestAReleaseJITIsNeverGreenUnderJITStress(t *testing.T) {
	d := workspace(t, hello())
	allInert(t, d.Cells("run", "--config", "default,"+checkedModes, "a.cs"), "needs a checked JIT")
	d.Stressgate("run", "--config", "all", "a.cs").Exits(0).Prints("left out jitstress1: mode jitstress1 needs a checked JIT")
}

// A JIT that only looks checked gets the knobs and ignores them, which the witnesses must notice.
func TestAJITThatIgnoresItsKnobsIsInert(t *testing.T) {
	for _, version := range []string{"7.0.0", sdkRuntime} {
		d := workspace(t, hello())
		d.Write(harness.Files{
			"jit.so":    string(harness.Must(os.ReadFile(jit(t, version)))(t)) + "JitStressRegs",
			"knobs.cs":  prints(`System.Environment.GetEnvironmentVariable("DOTNET_TailcallStress")`),
			"knobs.out": "1\n",
		})
		run := func(configs, file string) *harness.Result {
			return d.Cells("run", "--toolchain", root(t, version), "--tool", "jit=jit.so", "--config", configs, file)
		}
		allInert(t, run(checkedModes, "a.cs"), "does nothing")
		run("tailcall", "knobs.cs").Exits(0)
	}
}

func TestModesCompose(t *testing.T) {
	workspace(t, hello()).Cells("run", "--config", "osr+no-r2r,tailcall+gcstress,no-intrinsics+tiered,fullopts+osr,minopts+fullopts,minopts+inline-stress", "a.cs").
		Exits(1).
		Has("a.cs", "osr+no-r2r", "pass", "pass").Has("a.cs", "tailcall+gcstress", "pass", "pass").Has("a.cs", "no-intrinsics+tiered", "pass", "pass").
		Has("a.cs", "fullopts+osr", "inert", "fail").Has("a.cs", "minopts+fullopts", "inert", "fail").Has("a.cs", "minopts+inline-stress", "inert", "fail")
}

func TestTailCallsAreForcedUnlessTheProgramLooksAtItsStack(t *testing.T) {
	const noInlining = "[System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]"
	workspace(t, harness.Files{
		"deep.cs":   prints("Down(10_000_000)") + noInlining + "static int Down(int n) { if (n == 0) return 7; return Down(n - 1); }",
		"deep.out":  "7\n",
		"trace.cs":  prints("P.Outer()") + "class P { " + noInlining + "public static string Outer() => Inner(); " + noInlining + "static string Inner() => new System.Diagnostics.StackFrame(1).GetMethod().Name; }",
		"trace.out": "Outer\n",
	}).Cells("run", "--config", "tailcall,fullopts", ".").
		Has("deep.cs", "tailcall", "pass", "pass").Has("deep.cs", "fullopts", "run-failure", "fail").Has("trace.cs", "tailcall", "pass", "pass")
}

// Past some sizes, the indexes in an assembly's metadata take four bytes.
func TestTailCallsInALargeAssembly(t *testing.T) {
	const methods = 3000
	name := func(i int) string { return fmt.Sprint("AMethodWithQuiteALongName", i) }
	source := prints("P."+name(0)+"(0)") + "class P {\n"
	for i := range methods {
		source += fmt.Sprintf("public static int %s<T>(T n) => %s(n);\n", name(i), name(i+1))
	}
	source += "static int " + name(methods) + "<T>(T n) => 7; }\n"
	r := workspace(t, harness.Files{"a.cs": source, "a.out": "7\n"}).Cells("run", "--config", "tailcall", "a.cs").Exits(0)
	if got := r.Cell("a.cs", "tailcall").Evidence["tail calls"]; got < methods {
		r.Fatalf("%d tail calls, want at least %d", got, methods)
	}
}

func TestOnlyTheConfigurationSetsKnobs(t *testing.T) {
	d := workspace(t, harness.Files{
		"a.cs": prints(`System.Environment.GetEnvironmentVariable("DOTNET_JITMinOpts") ?? "unset"`), "a.out": "unset\n",
		"own.cs": prints("1"), "own.case.yaml": "env: {DOTNET_TieredCompilation: 0}\n",
	})
	d.Env = append(d.Env, "DOTNET_JITMinOpts=1")
	d.Cells("run", "--config", "fullopts,osr", ".").Exits(0).
		Has("a.cs", "fullopts", "pass", "pass").Has("own.cs", "fullopts", "pass", "pass").Has("own.cs", "osr", "not-run", "skipped")
}

func TestWhatCannotBeDoneIsNotGreen(t *testing.T) {
	d := workspace(t, hello())
	d.Cells("run", "--config", "x86-tailcall,arm64-apple-no-r2r", "a.cs").Exits(1).
		Has("a.cs", "x86-tailcall", "not-run", "skipped").Has("a.cs", "arm64-apple-no-r2r", "not-run", "skipped").
		Prints("needs a .NET runtime for linux/x86")
	d.Cells("verify", "a.cs").Exits(1).Has("a.cs", "default", "not-run", "skipped").Prints("has no IR verifier")
}
