//go:build e2e

package triage_test

import (
	"os"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

const tailStackArgs = "tail_stack_args.cs"

// dotnet returns a workspace with the case and the SDK, and the runtimes that have and lack its bug.
func dotnet(t *testing.T) (d *harness.Dir, faulty, fixed string) {
	t.Helper()
	d, fixed = withCase(t, "examples/dotnet/"+tailStackArgs), harness.Installed(t, "dotnet-sdk/lib/dotnet")
	d.Env = []string{"PATH=" + fixed + ":" + os.Getenv("PATH")}
	return d, harness.Installed(t, "dotnet-10.0.0/lib/dotnet"), fixed
}

// Each candidate prints something else under stress. Only with the last is the knob to blame.
func TestReduceKeepsToOneCause(t *testing.T) {
	t.Parallel()
	d, faulty, fixed := dotnet(t)
	smaller := strings.Replace(d.Read(tailStackArgs), ` + " " + credit`, "", 1)
	reducer := offering(d, ".cs", finish, `System.Console.WriteLine(System.Environment.GetEnvironmentVariable("DOTNET_JITMinOpts"));`, smaller)
	r := d.Stressgate("reduce", "-o", "report", "--config", "fullopts", "--toolchain", faulty, "--tool", "cvise="+reducer, tailStackArgs).Exits(0)
	states(t, r, "refused", `it no longer passes with DOTNET_FastTailCalls=0 \(1\)`)
	if got := d.Read("report/case/tail_stack_args.out"); got != "41\n" {
		t.Errorf("the result should print %q", got)
	}
	script(t, d, fixed).Exits(0)
}

func TestBisectDotnetKnob(t *testing.T) {
	t.Parallel()
	d, faulty, fixed := dotnet(t)
	r := d.Stressgate("bisect", "-o", "report", "--config", "fullopts", "--toolchain", fixed, "--toolchain", faulty, tailStackArgs).Exits(0)
	states(t, r, "settings", "DOTNET_TieredCompilation=0", "optimisation", "fast tail calls; it passes with DOTNET_FastTailCalls=0",
		"first fails", "dotnet 10.0.0", "first fixed", "dotnet 10.0.12")
	script(t, d, "").Exits(1).Prints("1 73", "WRONG: the output")
	script(t, d, fixed).Exits(0).Prints("41 73")
	becomesKnown(t, d, "run", "--config", "fullopts", "--toolchain", faulty, tailStackArgs)
}
