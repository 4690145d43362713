// Package ordinary runs a test that was not written for stressgate, and applies the policy to what
// it reports.
package ordinary

import (
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"time"

	"stressgate/tools/internal/bazel/testcase"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// Spec is what a rule says of a test.
type Spec struct {
	// Label is empty outside Bazel.
	Label      string `json:"label"`
	Executable string `json:"executable"`
	// Declared is the target's "args", as the BUILD file has them.
	Declared []string `json:"args"`
	// GoPackage is the import path of a Go test, and empty for any other test.
	GoPackage    string `json:"go_package"`
	Bazel        string `json:"bazel"`
	NoPolicyFlag string `json:"no_policy_flag"`
}

// Test is the test that is being run.
type Test struct {
	Spec
	testenv.Test
	Args     []string
	Policy   testenv.Policy
	NoPolicy bool
	// Name, if set, is the case that stands for the test as a whole, which entries may then name.
	Name string
	// Qualified puts the package in the names of Go tests, for a run that has several.
	Qualified bool
	// Log takes the test's output. The default is standard output.
	Log io.Writer
	// Stress is nil for a test that runs as it is.
	Stress *Stress
	// Reproduce, if set, replaces the Bazel command that runs a cell again. Its filter may be empty.
	Reproduce func(c result.Cell, filter string) string

	// googleTest and lit are set once a report has shown the framework.
	googleTest, lit bool
}

// Stress is how a test runs under a configuration.
type Stress struct {
	// Config, Compiler and Seed go into each cell.
	Config, Compiler string
	Seed             int
	Executed         result.Executed
	// Prefix goes before the test on the command line.
	Prefix, Env []string
	// Limit, if not 0, is how long one run may take.
	Limit time.Duration
	// Harness is for a test that calls the compiler, and nil for one that the compiler built.
	Harness Harness `json:"-"`
}

// Harness watches a test that calls the compiler.
type Harness interface {
	// Around runs the test once with some more variables, and may supply its report.
	Around(run func(env []string) (Ending, error)) (Ending, error)
	// Review corrects that run's cases by what the compiler did in it.
	Review(ctx context.Context, e Ending, cases []testcase.Case) ([]testcase.Case, error)
}

func (t *Test) harness() Harness {
	if t.Stress == nil {
		return nil
	}
	return t.Stress.Harness
}

func (t *Test) name() string { return cmp.Or(t.Name, t.Label) }

func (t *Test) log() io.Writer { return cmp.Or[io.Writer](t.Log, os.Stdout) }

// wholeRules returns the rules for the whole test. No other can explain how the process ended.
func (t *Test) wholeRules() policy.Rules {
	return slices.DeleteFunc(slices.Clone(t.Policy.Rules), func(r *policy.Rule) bool {
		return len(r.Cases) > 0 && (t.Name == "" || !r.NamesCase(t.Name))
	})
}

// Report runs the test and judges it.
func (t *Test) Report(ctx context.Context) (*result.Report, error) {
	// Bazel's own time-out fails the test whatever we report, so one that is expected must come first.
	if slices.ContainsFunc(t.wholeRules(), func(r *policy.Rule) bool { return slices.Contains(r.Failure.Outcomes, result.Timeout) }) {
		var cancel context.CancelFunc
		ctx, cancel = testenv.BeforeTimeout(ctx)
		defer cancel()
	}
	return t.report(func(report *result.Report) error { return t.judge(ctx, report) })
}

// Instead judges something that was observed of the whole test in place of running it.
func (t *Test) Instead(o result.Observation) (*result.Report, error) {
	return t.report(func(report *result.Report) error {
		cell := t.cell(t.name())
		_ = t.wholeRules().Apply(&cell, func() (result.Observation, error) { return o, nil })
		cell.Reproduce, cell.Output = t.reproduce(cell, testcase.Case{}), result.Clip(cell.Output, result.MaxKept)
		if t.Shard == 0 {
			report.Cells = []result.Cell{cell}
		}
		return testenv.AcceptSharding()
	})
}

func (t *Test) report(fill func(*result.Report) error) (*result.Report, error) {
	report := &result.Report{Filtered: t.filtered(), NoPolicy: t.NoPolicy}
	var err error
	if r := t.wholeRules().Skips(); r != nil {
		report.Cells, err = []result.Cell{t.skipped(t.name(), r)}, testenv.AcceptSharding()
	} else {
		err = fill(report)
	}
	if err != nil {
		return nil, err
	}
	if t.Stress == nil && t.Settles(report) { // A harness may have more cells to add.
		policy.Settle(report.Cells)
	}
	return report, nil
}

// Settles reports whether a report is of the whole test, and so can refute an entry for all of it.
func (t *Test) Settles(report *result.Report) bool {
	return t.Shards <= 1 && !report.Filtered && report.Problems == nil
}

func (t *Test) cell(name string) result.Cell {
	cell := result.Cell{Case: name, Target: t.Label, Facts: t.Policy.Facts}
	if s := t.Stress; s != nil {
		cell.Config, cell.Compiler, cell.Seed = s.Config, s.Compiler, s.Seed
	}
	return cell
}

func (t *Test) skipped(name string, r *policy.Rule) result.Cell {
	cell := t.cell(name)
	_ = policy.Rules{r}.Apply(&cell, nil) // A rule that skips observes nothing, so it cannot fail.
	return cell
}

func (t *Test) reproduce(c result.Cell, o testcase.Case) string {
	return t.Command(c, t.only(o))
}

// Command returns the command that runs a cell again, given the filter that selects it, if any.
func (t *Test) Command(c result.Cell, filter string) string {
	if len(c.Awaits) > 0 { // An entry for a whole target is judged only by a whole run.
		filter = ""
	}
	if t.Reproduce != nil {
		return t.Reproduce(c, filter)
	}
	args := []string{t.Bazel, "test", t.Label, "--test_output=all"}
	if filter != "" {
		args = append(args, "--test_sharding_strategy=disabled", "--test_filter="+filter)
	}
	if t.NoPolicy || c.Verdict == result.Known {
		args = append(args, t.NoPolicyFlag)
	}
	return proc.ShellLine(args...)
}
