// Package runner observes cells in parallel and applies the policy to them. The command and the
// Bazel tests both run through it.
package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// Task is a cell that has not been observed yet.
type Task struct {
	Case  string
	Check string
	Stage *Stage
	// Compiles, if set, is a case that Observe builds or verifies with the stage's plan.
	Compiles *compiler.Case
	// Observe is called once the stage is ready, with a new, empty directory.
	Observe func(ctx context.Context, dir string) (result.Observation, error)
}

// Options control a run.
type Options struct {
	// Rules is the policy, sliced for this run.
	Rules    policy.Rules
	NoPolicy bool
	// Facts holds the settings and variables that "when" can ask about.
	Facts policy.Facts
	// Target is the Bazel label, if there is one.
	Target string
	// Filter selects cases by name.
	Filter *regexp.Regexp
	// Shard, from 0, is this run's share of Shards.
	Shard, Shards int
	// Jobs is how many cells run at once; 0 means one for each CPU.
	Jobs int
	// Reproduce returns the command that runs one cell again.
	Reproduce func(result.Cell) string
	// Progress, if set, is told of each finished cell, one at a time.
	Progress func(cell result.Cell, done, total int)
}

// Run observes and judges the tasks. If ctx ends first, the report has what was finished, and
// fails. An error is a fault of stressgate or the machine.
func Run(ctx context.Context, tasks []Task, o Options) (*result.Report, error) {
	report := &result.Report{Filtered: o.Filter != nil, NoPolicy: o.NoPolicy}
	if o.NoPolicy {
		o.Rules = nil
	}
	if o.Filter != nil {
		tasks = slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return !o.Filter.MatchString(t.Case) })
	}
	if len(tasks) == 0 && o.Filter != nil {
		report.Problems = append(report.Problems, fmt.Sprintf("no case matches the filter %#q", o.Filter))
	} else if len(tasks) == 0 {
		report.Problems = append(report.Problems, "there is no cell to run")
	}
	var mine []Task
	for i := o.Shard; i < len(tasks); i += max(o.Shards, 1) {
		mine = append(mine, tasks[i])
	}

	var err error
	if report.Cells, err = observeAll(ctx, mine, o); ctx.Err() != nil {
		report.Problems = append(report.Problems, fmt.Sprintf("the run was cut short: %v", context.Cause(ctx)))
	} else if err != nil {
		return nil, err
	}
	for i, c := range report.Cells {
		report.Cells[i].Reproduce = o.Reproduce(c)
	}
	if o.Target != "" && o.Shards <= 1 && o.Filter == nil {
		policy.Settle(report.Cells)
	}
	if i := slices.IndexFunc(report.Cells, func(c result.Cell) bool { return c.Entry == "" }); i >= 0 && !result.AnyRan(report.Cells) {
		report.Problems = append(report.Problems, "nothing ran: "+report.Cells[i].Detail)
	}
	report.Conclude()
	return report, nil
}

func observeAll(ctx context.Context, tasks []Task, o Options) ([]result.Cell, error) {
	cells, rules := newCells(tasks, o)
	jobs := cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	skipped := func(i int) bool { return rules[i].Skips() != nil }
	// Left to its first cell, each stage's set-up would keep all other jobs waiting in turn.
	begun := map[*Stage]bool{}
	for i, t := range tasks {
		if !begun[t.Stage] && !skipped(i) && ctx.Err() == nil {
			begun[t.Stage] = true
			group.Go(func() error {
				_ = t.Stage.Ready(ctx) // Its cells report the error.
				return nil
			})
		}
	}
	var mu sync.Mutex
	done := 0
	finish := func(i int) error {
		cell := &cells[i]
		if err := rules[i].Apply(cell, func() (result.Observation, error) { return observe(ctx, tasks[i], &cell.Seconds) }); err != nil {
			cell.Observation, cell.Entry = notRun("the run ended while this cell was running"), ""
			return fmt.Errorf("%s under %s: %w", cell.Case, cell.Config, err)
		}
		cell.Output, cell.Expected = result.Clip(cell.Output, result.MaxKept), result.Clip(cell.Expected, result.MaxKept)
		mu.Lock()
		defer mu.Unlock()
		if done++; o.Progress != nil {
			o.Progress(*cell, done, len(cells))
		}
		return nil
	}
	blocks, awaited := schedule(tasks, jobs, skipped)
	for _, block := range blocks {
		if ctx.Err() != nil {
			break
		}
		for _, batch := range block.batches {
			group.Go(func() error {
				batch.run(ctx)
				return nil
			})
		}
		for _, i := range block.tasks {
			group.Go(func() error {
				if awaited[tasks[i].Case].Wait(); ctx.Err() != nil {
					return nil
				}
				return finish(i)
			})
		}
	}
	return cells, group.Wait()
}

// newCells returns each task's cell as it is before it starts, and the rules that apply to it.
func newCells(tasks []Task, o Options) ([]result.Cell, []policy.Rules) {
	cells, rules := make([]result.Cell, len(tasks)), make([]policy.Rules, len(tasks))
	blanks, indexes := map[*Stage]result.Cell{}, map[*Stage]*policy.Index{}
	for i, t := range tasks {
		s := t.Stage
		if indexes[s] == nil {
			blank := result.Cell{
				Config: s.Config.Name, Compiler: compiler.Describe(s.Compiler), Target: o.Target,
				Observation: notRun("the run ended before this cell started"), Verdict: result.Skipped,
			}
			if s.Config.UsesSeed(s.Compiler.Name()) {
				blank.Seed = s.Config.Seed
			}
			blank.Facts = policy.ConfigFacts(s.Config).WithCompiler(blank.Compiler)
			maps.Copy(blank.Facts, o.Facts)
			blanks[s], indexes[s] = blank, o.Rules.Index(blank.Facts)
		}
		cells[i], rules[i] = blanks[s], indexes[s].For(t.Case)
		cells[i].Case, cells[i].Check = t.Case, t.Check
	}
	return cells, rules
}

func notRun(why string) result.Observation {
	return result.Observation{Outcome: result.NotRun, Executed: result.NotExecuted, Detail: why}
}

// observe makes one attempt, and adds its time to seconds. Shared set-up is not counted.
func observe(ctx context.Context, t Task, seconds *float64) (result.Observation, error) {
	var o result.Observation
	err := t.Stage.Ready(ctx)
	if err == nil {
		start := time.Now()
		o, err = proc.InScratch("", func(dir string) (result.Observation, error) { return t.Observe(ctx, dir) })
		*seconds = math.Round((*seconds+time.Since(start).Seconds())*1000) / 1000
	}
	if unsupported := config.AsUnsupported(err); unsupported != nil && unsupported.Inert {
		return result.Observation{Outcome: result.Inert, Executed: result.NotExecuted, Detail: unsupported.Reason, Status: unsupported.Reason}, nil
	} else if unsupported != nil {
		return notRun(unsupported.Reason), nil
	}
	if f := result.AsFailure(err); f != nil {
		return f.Observation, nil
	}
	return o, err
}
