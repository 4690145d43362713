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

func (n noting) Batch(_ context.Context, cases []*compiler.Case, _ string) {
	*n.built = append(*n.built, fmt.Sprintf("(%s to %s)", cases[0].Name, cases[len(cases)-1].Name))
}

func (n noting) Build(_ context.Context, c *compiler.Case, _ string) (*compiler.Program, error) {
	*n.built = append(*n.built, c.Name)
	return &compiler.Program{Executed: result.NotExecuted}, nil
}

// build runs cases numbered from 10, and returns the cases in the order built and the cells in the order reported.
func build(t *testing.T, count int, configs []config.Config, o Options) (built, reported []string) {
	t.Helper()
	var cases []*compiler.Case
	for i := range count {
		cases = append(cases, &compiler.Case{Name: fmt.Sprint(10 + i), Expected: new(string)})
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
	const half = maxBatch/2 + 1
	built, reported := build(t, 2*half, []config.Config{{Name: "a"}, {Name: "b"}}, Options{})
	var want, cells []string
	for first := 10; first < 10+2*half; first += half {
		var block []string
		for i := range half {
			block, cells = append(block, fmt.Sprint(first+i)), append(cells, fmt.Sprint("a", first+i), fmt.Sprint("b", first+i))
		}
		batch := fmt.Sprintf("(%d to %d)", first, first+half-1)
		want = slices.Concat(want, []string{batch, batch}, block, block)
	}
	if !slices.Equal(built, want) {
		t.Errorf("built %s, want %s", built, want)
	}
	if slices.Sort(cells); !slices.Equal(reported, cells) {
		t.Errorf("reported %s, want %s", reported, cells)
	}
}

func TestEveryJobGetsABatch(t *testing.T) {
	for _, test := range []struct {
		cases, jobs int
		want        string
	}{{0, 2, "[]"}, {1, 8, "[[1]]"}, {7, 4, "[[2 2 2 1]]"}, {64, 2, "[[32 32]]"}, {66, 2, "[[17 17] [17 15]]"}} {
		var tasks []Task
		for i := range test.cases {
			tasks = append(tasks, Task{Case: fmt.Sprint(i), Compiles: &compiler.Case{}})
		}
		blocks, _ := schedule(tasks, test.jobs, func(int) bool { return false })
		sizes := make([][]int, len(blocks))
		for i, block := range blocks {
			for _, b := range block.batches {
				sizes[i] = append(sizes[i], len(b.cases))
			}
		}
		if got := fmt.Sprint(sizes); got != test.want {
			t.Errorf("%d cases on %d jobs make the batches %s, want %s", test.cases, test.jobs, got, test.want)
		}
	}
}

func TestOnlyTheShardsOwnCasesAreBuilt(t *testing.T) {
	built, _ := build(t, 10, []config.Config{{Name: "a"}}, Options{Shard: 1, Shards: 3, Filter: regexp.MustCompile("[^0]$")})
	if got, want := fmt.Sprint(built), "[(12 to 18) 12 15 18]"; got != want {
		t.Errorf("built %s, want %s", got, want)
	}
}
