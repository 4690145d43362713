package runner

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
)

// noting is a compiler that notes what it is asked to build.
type noting struct {
	compiler.Plan
	built *[]string
}

type notingCompiler struct{ built []string }

func (*notingCompiler) Name() string                    { return "noting" }
func (*notingCompiler) Version() string                 { return "1.0.0" }
func (*notingCompiler) Needs([]*compiler.Case) []string { return nil }

func (c *notingCompiler) Plan(config.Config, []string) (compiler.Plan, error) {
	return noting{built: &c.built}, nil
}

func (noting) Prepare(context.Context) error { return nil }

func (n noting) Build(_ context.Context, c *compiler.Case, _ string) (*compiler.Program, error) {
	*n.built = append(*n.built, c.Name)
	return &compiler.Program{Executor: compiler.Executor{Executed: result.NotExecuted}}, nil
}

// build runs numbered cases, and returns the cases in the order built and the cells in the order reported.
func build(t *testing.T, count int, configs []config.Config, o Options) (built, reported []string) {
	t.Helper()
	var cases []*compiler.Case
	for i := range count {
		cases = append(cases, &compiler.Case{Name: fmt.Sprint(i)})
	}
	c := &notingCompiler{}
	o.Jobs, o.Reproduce = 1, func(result.Cell) string { return "" }
	report, err := Run(t.Context(), Stress(c, configs, cases, compiler.Store{}), o)
	if err != nil {
		t.Fatal(err)
	}
	for _, cell := range report.Cells {
		reported = append(reported, cell.Config+cell.Case)
	}
	return c.built, reported
}

func TestCasesRunInBlocksAndAreReportedByConfiguration(t *testing.T) {
	built, reported := build(t, 10, []config.Config{{Name: "a"}, {Name: "b"}}, Options{})
	if got, want := fmt.Sprint(built), "[0 1 2 3 0 1 2 3 4 5 6 7 4 5 6 7 8 9 8 9]"; got != want {
		t.Errorf("built %s, want %s", got, want)
	}
	if len(reported) != 20 || !slices.IsSorted(reported) {
		t.Errorf("reported %s", reported)
	}
}

func TestOnlyTheShardsOwnCasesAreBuilt(t *testing.T) {
	built, _ := build(t, 10, []config.Config{{Name: "a"}}, Options{Shard: 1, Shards: 3, Filter: regexp.MustCompile("[^0]")})
	if got, want := fmt.Sprint(built), "[2 5 8]"; got != want {
		t.Errorf("built %s, want %s", got, want)
	}
}
