// Package existing runs tests that were not written for stressgate under a configuration. The
// command and stress_matrix both run through it.
//
// A test is either a program that the compiler built, which must show how it was built, or a
// harness that calls the compiler, which must be seen to take the compiler's route.
package existing

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"stressgate/tools/internal/bazel/ordinary"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// Run is one test under one configuration.
type Run struct {
	Compiler compiler.Compiler
	Config   config.Config
	// Test has the rules that could apply, and the facts that are not the configuration's.
	Test ordinary.Test
	// Catalog is what the configuration came from, and Definitions the workspace's part of that.
	Catalog     *config.Catalog
	Definitions string
	// Self is the command that calls Hook with the arguments after it.
	Self []string
	// Limit, if not 0, is how long the test may take unstressed.
	Limit time.Duration
	// CrashesOnly counts only the crashes and verifier failures of a lit suite.
	CrashesOnly bool
}

// Program runs a test that the compiler built. Actions is what the build did, if it can say.
func (r *Run) Program(ctx context.Context, actions []compiler.Action) (*result.Report, error) {
	return r.conclude(func(router compiler.Router, dir string) (*result.Report, error) {
		inspector, ok := router.(compiler.Inspector)
		if !ok {
			return nil, fmt.Errorf("%s does not build tests for Bazel; use route = \"harness\"", r.Compiler.Name())
		}
		built, err := inspector.Inspect(r.Test.Executable, actions)
		if err == nil {
			err = r.prove(ctx, dir, built.Traces)
		}
		if err != nil {
			return nil, err
		}
		return runBuilt(ctx, &r.Test, built, r.Limit)
	})
}

func runBuilt(ctx context.Context, t *ordinary.Test, built *compiler.Built, limit time.Duration) (*result.Report, error) {
	if built.Executed == result.NotExecuted {
		return t.Instead(result.Observation{Outcome: result.Compiled, Executed: result.NotExecuted, Detail: built.Why})
	}
	s := t.Stress
	s.Executed, s.Prefix, s.Env, s.Limit = built.Executed, built.Prefix, built.Env, limit*time.Duration(built.Slowdown)
	return t.Report(ctx)
}

// conclude sets the test up, has it run, and settles its report.
func (r *Run) conclude(run func(router compiler.Router, dir string) (*result.Report, error)) (*result.Report, error) {
	t := &r.Test
	t.Stress = &ordinary.Stress{Config: r.Config.Name, Compiler: compiler.Describe(r.Compiler)}
	if r.Config.UsesSeed(r.Compiler.Name()) {
		t.Stress.Seed = r.Config.Seed
	}
	facts := policy.ConfigFacts(r.Config).WithCompiler(t.Stress.Compiler)
	maps.Copy(facts, t.Policy.Facts)
	t.Policy.Facts = facts
	t.Policy.Rules = slices.DeleteFunc(slices.Clone(t.Policy.Rules), func(rule *policy.Rule) bool { return !rule.When.Holds(facts) })

	report, err := proc.InScratch("", func(dir string) (*result.Report, error) {
		router, err := routerFor(r.Compiler, r.Config)
		if err != nil {
			return nil, err
		}
		return run(router, dir)
	})
	if o, ok := observation(err); ok {
		report, err = t.Instead(o)
	}
	if err != nil {
		return nil, err
	}
	if t.Settles(report) {
		policy.Settle(report.Cells)
	}
	// One shard may be empty, and the policy may skip every case.
	unexcused := slices.IndexFunc(report.Cells, func(c result.Cell) bool { return c.Entry == "" })
	switch {
	case result.AnyRan(report.Cells):
	case unexcused >= 0 && (t.Shards <= 1 || report.Cells[unexcused].Case == t.Label):
		report.Problems = append(report.Problems, fmt.Sprintf("nothing ran under %s: %s", r.Config.Name, report.Cells[unexcused].Detail))
	case len(report.Cells) == 0 && t.Shards <= 1:
		report.Problems = append(report.Problems, fmt.Sprintf("nothing ran under %s: the test has no case, or its filter leaves none", r.Config.Name))
	}
	return report, nil
}

func routerFor(c compiler.Compiler, cfg config.Config) (compiler.Router, error) {
	plan, err := c.Plan(cfg, nil)
	if err != nil {
		return nil, err
	}
	router, ok := plan.(compiler.Router)
	if !ok {
		return nil, fmt.Errorf("%s cannot be put under existing tests", c.Name())
	}
	return router, nil
}

// observation returns what an error says of the test, if it is the compiler's or the configuration's doing.
func observation(err error) (result.Observation, bool) {
	if u := config.AsUnsupported(err); u != nil && u.Inert {
		return compiler.Inertf("%s", u.Reason).Observation, true
	} else if u != nil {
		return result.Observation{Outcome: result.NotRun, Executed: result.NotExecuted, Detail: u.Reason}, true
	}
	if f := result.AsFailure(err); f != nil {
		return f.Observation, true
	}
	return result.Observation{}, false
}

// prove shows that each mode acts by the route that the traces took.
func (r *Run) prove(ctx context.Context, dir string, traces []compiler.Trace) error {
	return (&runner.Stage{Compiler: retraced{r.Compiler, r, dir, traces}, Config: r.Config}).Ready(ctx)
}

// retraced is a compiler whose probes go the way that some tests went.
type retraced struct {
	compiler.Compiler
	run    *Run
	dir    string
	traces []compiler.Trace
}

func (c retraced) Plan(cfg config.Config, _ []string) (compiler.Plan, error) {
	router, err := routerFor(c.Compiler, cfg)
	if err != nil {
		return nil, err
	}
	hooks, err := c.run.hooks(router, cfg, c.dir)
	return &retracedPlan{router.(compiler.Plan), hooks, c.traces}, err
}

type retracedPlan struct {
	compiler.Plan
	hooks  compiler.Hooks
	traces []compiler.Trace
}

// Prepare leaves the compiler's library to the witnesses that need it. The tests have their own.
func (p *retracedPlan) Prepare(context.Context) error { return nil }

func (p *retracedPlan) Observe(ctx context.Context, w config.Witness, dir string) (string, error) {
	return p.Plan.(compiler.Router).ObserveThrough(ctx, w, p.hooks, p.traces, dir)
}
