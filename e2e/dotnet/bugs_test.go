//go:build e2e

package dotnet

import (
	"testing"

	"stressgate/e2e/harness"
)

func example(stem string) string { return "examples/dotnet/" + stem + ".cs" }

// inRepository runs cases of this repository, whose policy must cover whatever fails.
func inRepository(t *testing.T, version, configs string, paths ...string) *harness.Result {
	d := workspace(t, nil)
	d.Path = harness.Root
	return d.Cells("run", append([]string{"--toolchain", root(t, version), "--config", configs}, paths...)...).Exits(0)
}

// Each runtime is run once, since its witnesses cost more than its cases.
func TestStockConfigurationsFindRealBugs(t *testing.T) {
	bugs := []struct{ file, config, faulty, sound string }{
		{example("tail_stack_args"), "fullopts", "10.0.0", "10.0.12"},
		{example("length_minus_length"), "fullopts", "8.0.0", "8.0.14"},
		{example("osr_aliased_struct"), "osr", "7.0.0", "8.0.0"},
		{example("pgo_peeled_switch"), "pgo", "10.0.12", "9.0.3"},
	}
	paths := map[string][]string{}
	for _, bug := range bugs {
		paths[bug.faulty], paths[bug.sound] = append(paths[bug.faulty], bug.file), append(paths[bug.sound], bug.file)
	}
	paths["10.0.0"] = []string{"examples/dotnet"}
	runs := map[string]*harness.Result{}
	for version := range paths {
		runs[version] = inRepository(t, version, "all", paths[version]...)
		for _, c := range runs[version].Cells {
			if c.Compiler != "dotnet "+version || c.Outcome != "pass" && c.Outcome != "wrong-output" {
				t.Errorf("%s under %s is %s on %s", c.Case, c.Config, c.Outcome, c.Compiler)
			}
		}
	}
	for _, bug := range bugs {
		for _, c := range runs[bug.sound].Has(bug.file, bug.config, "pass", "pass").Cells {
			if c.Case == bug.file && c.Outcome != "pass" {
				t.Errorf("%s under %s is %s on %s", c.Case, c.Config, c.Outcome, c.Compiler)
			}
		}
		r := runs[bug.faulty].Has(bug.file, "minopts", "pass", "pass")
		// The optimiser's thread can lose its race on a busy machine.
		for try := 0; try < 5 && bug.config == "pgo" && r.Cell(bug.file, "pgo").Outcome == "pass"; try++ {
			r = inRepository(t, bug.faulty, "pgo", bug.file)
		}
		r.Has(bug.file, bug.config, "wrong-output", "known")
	}
	delegates := example("tail_delegate_interface")
	if got := runs["10.0.0"].Has(delegates, "tailcall", "pass", "pass").Cell(delegates, "tailcall").Evidence["tail calls"]; got != 5 {
		t.Errorf("%d tail calls, want the three through delegates and the two to base constructors", got)
	}
}

func TestTheExamplesRunOnTheOldestRuntime(t *testing.T) {
	inRepository(t, "7.0.0", "osr,tailcall", "examples/dotnet").Has(example("osr_aliased_struct"), "osr", "wrong-output", "known")
}
