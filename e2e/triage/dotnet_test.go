//go:build e2e

package triage_test

import (
	"os"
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
