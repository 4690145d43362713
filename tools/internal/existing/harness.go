package existing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/bazel/ordinary"
	"stressgate/tools/internal/bazel/testcase"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// harness watches a test that calls the compiler.
type harness struct {
	*Run
	hooks compiler.Hooks
	route *compiler.Route

	// These are of the last run.
	began   time.Time
	traces  []compiler.Trace
	reports []*result.Report
}

// Harness runs a test that calls the compiler. An executable with no slash is looked for on the route's PATH.
func (r *Run) Harness(ctx context.Context) (*result.Report, error) {
	return r.conclude(func(router compiler.Router, dir string) (_ *result.Report, err error) {
		h, t := &harness{Run: r}, &r.Test
		if h.hooks, err = r.hooks(router, r.Config, dir); err != nil {
			return nil, err
		}
		if h.route, err = router.Route(ctx, h.hooks); err != nil {
			return nil, err
		}
		if t.Executable, err = h.find(t.Executable); err != nil {
			return nil, err
		}
		t.Stress.Harness, t.Stress.Env, t.Stress.Limit = h, h.env(), r.Limit*time.Duration(h.route.Slowdown)
		report, err := t.Report(ctx)
		if err != nil {
			return nil, err
		}
		skipped := map[string]bool{} // Each program lists the entries that may have skipped one of its cases.
		for _, part := range h.reports {
			report.Problems = append(report.Problems, part.Problems...)
			for _, c := range part.Cells {
				if c.Reproduce = t.Command(c, c.Reproduce); c.Entry == "" || c.Ran() || !skipped[c.Case] {
					report.Cells, skipped[c.Case] = append(report.Cells, c), c.Entry != "" && !c.Ran()
				}
			}
		}
		return report, nil
	})
}

func (h *harness) find(program string) (string, error) {
	for _, dir := range h.route.Path {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && !strings.Contains(program, "/") {
			return path, nil
		}
	}
	return exec.LookPath(program)
}

func (h *harness) env() []string {
	path := strings.Join(append(slices.Clone(h.route.Path), os.Getenv("PATH")), string(filepath.ListSeparator))
	env := slices.Concat(h.route.Env, h.route.Variables, []string{"PATH=" + path, "STRESSGATE_TOOLS=" + h.route.Path[0], "STRESSGATE_CONFIG=" + h.Config.Name})
	if h.route.Tools != nil { // What make thinks up to date was not built under the configuration.
		flags, variables, _ := strings.Cut(os.Getenv("MAKEFLAGS"), "-- ")
		env = append(env, "MAKEFLAGS="+flags+" -B -- "+variables)
	}
	return env
}

// Around runs the harness, and gathers what its hooks and lit left.
func (h *harness) Around(run func(env []string) (ordinary.Ending, error)) (ordinary.Ending, error) {
	spool := filepath.Join(h.hooks.Dir, spoolDir)
	if err := errors.Join(os.RemoveAll(spool), os.Mkdir(spool, 0o777)); err != nil {
		return ordinary.Ending{}, err
	}
	info, err := os.Stat(spool)
	if err != nil {
		return ordinary.Ending{}, err
	}
	h.began, h.traces, h.reports = info.ModTime(), nil, nil // Files have a coarser clock than ours.
	e, err := h.aroundLit(run)
	if err != nil {
		return e, err
	}
	entries, err := os.ReadDir(spool)
	for _, entry := range entries {
		var c call
		if err = errors.Join(err, result.ReadJSON(filepath.Join(spool, entry.Name()), &c)); c.Error != "" {
			err = errors.New(c.Error)
		}
		if h.traces = append(h.traces, c.Traces...); c.Report != nil {
			h.reports = append(h.reports, c.Report)
		}
	}
	if h.route.Collect != nil && err == nil {
		var more []compiler.Trace
		more, err = h.route.Collect(e.Output)
		h.traces = append(h.traces, more...)
	}
	// The next ordinary build must not take what was built under stress to be up to date.
	for _, t := range h.traces {
		for _, path := range t.Wrote {
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
				_ = os.Chtimes(path, time.Time{}, time.Unix(1, 0))
			}
		}
	}
	return e, err
}

func whole(o result.Observation) testcase.Case { return testcase.Case{Observation: o} }

func isWhole(c testcase.Case) bool { return c.Key == testcase.Key{} }

func stressed(t compiler.Trace) bool { return t.Stressed }

// crashed reports whether a tool failed in a way that is never the fault of its input.
func crashed(t compiler.Trace) bool {
	return t.Failure != nil && t.Failure.Outcome != result.CompileError
}

// Review replaces the cases of a run that the stress did not reach, and corrects those of any other.
func (h *harness) Review(ctx context.Context, e ordinary.Ending, cases []testcase.Case) ([]testcase.Case, error) {
	isLit := e.Report != nil && e.Report.Name == testcase.LitSuite
	err := h.reached(e, isLit)
	if err == nil && slices.ContainsFunc(h.traces, stressed) && ctx.Err() == nil {
		err = h.prove(ctx, h.hooks.Dir, h.traces)
	}
	if o, ok := observation(err); ok {
		h.reports = nil
		return []testcase.Case{whole(o)}, nil
	} else if err != nil {
		return nil, err
	}
	if isLit {
		return h.reviewLit(e.Report, cases), nil
	}
	for i := range cases {
		if cases[i].Outcome == result.Passed && slices.ContainsFunc(h.traces, mismatched) {
			cases[i].Observation = uncounted("a check failed")
		}
		h.howRun(&cases[i].Observation, h.traces)
	}
	own := slices.IndexFunc(cases, isWhole)
	if f := h.compileFailure(e); f != nil && !e.TimedOut {
		return append(slices.DeleteFunc(cases, isWhole), whole(f.Observation)), nil
	}
	// The run hook has judged the programs, and fails the command only for what blocks.
	blocks := slices.ContainsFunc(h.reports, func(r *result.Report) bool { return r.Verdict.Blocks() })
	if own >= 0 && h.reports != nil && (cases[own].Outcome == result.RunFailure && blocks || !cases[own].Outcome.Bad()) {
		cases = slices.Delete(cases, own, own+1)
	}
	return cases, nil
}

// reached returns a Failure unless the run can be shown to have been under the configuration.
func (h *harness) reached(e ordinary.Ending, isLit bool) error {
	why := ""
	for _, t := range h.traces {
		if t.Failure != nil && t.Failure.Outcome == result.Inert {
			return t.Failure
		}
		why = cmp.Or(why, t.Why)
	}
	if !slices.ContainsFunc(h.traces, stressed) && (isLit || h.compileFailure(e) == nil) {
		f := compiler.Inertf("the test never reached %s under %s; %s", h.Test.Stress.Compiler, h.Config.Name, cmp.Or(why, h.route.Advice))
		if !e.OK() {
			f.Detail += "\nit ended with " + e.Status() // Its output might fit an entry for some other failure.
		}
		return f
	}
	here, err := os.Getwd()
	if isLit || err != nil { // A lit test may well link an object that is checked in.
		return err
	}
	wrote := map[string]bool{}
	for _, t := range h.traces {
		for _, path := range t.Wrote {
			wrote[path] = true
		}
		for _, path := range t.Took {
			name, err := filepath.Rel(here, path)
			if info, statErr := os.Stat(path); err == nil && statErr == nil && filepath.IsLocal(name) && !wrote[path] && info.ModTime().Before(h.began) {
				return compiler.Inertf("%s was linked, but is left from an earlier build; have the command build everything, or clean first", name)
			}
		}
	}
	return nil
}

// compileFailure returns the compiler's part in how a run went. A source that was rejected counts
// only if that ended the run, since a build tries things out.
func (h *harness) compileFailure(e ordinary.Ending) *result.Failure {
	if i := slices.IndexFunc(h.traces, crashed); i >= 0 {
		return h.traces[i].Failure
	}
	if len(h.traces) > 0 && !e.OK() {
		return h.traces[len(h.traces)-1].Failure
	}
	return nil
}

// howRun says of a case that ran how much of it did. Where the platform's code does not run
// natively, only a program that the compiler linked has been executed.
func (h *harness) howRun(o *result.Observation, traces []compiler.Trace) {
	if o.Executed != result.Native || h.route.Executed == result.Native {
		return
	}
	why := h.route.Why
	if !slices.ContainsFunc(traces, func(t compiler.Trace) bool { return t.Linked }) {
		why = cmp.Or(why, fmt.Sprintf("it linked no program for %s", h.Config.Platform.Machine))
	}
	for _, t := range traces {
		if len(t.Took) > 0 && t.Why != "" {
			why = t.Why
		}
	}
	switch o.Executed = h.route.Executed; {
	case why == "":
	case o.Outcome == result.Passed:
		o.Outcome, o.Executed, o.Detail = result.Compiled, result.NotExecuted, why
	default:
		o.Executed, o.Detail = result.NotExecuted, strings.TrimSpace(o.Detail+"\nits programs did not run: "+why)
	}
}

// goTestName matches the globs that may be meant for a Go test.
var goTestName = lazy.Regexp(`^([^/]*\.)?(Test|Example|Fuzz|\*)[^./]*(/|$)`)

// only keeps, of each rule's globs, those that fit. Outside Bazel a test is given the whole policy.
func only(rules policy.Rules, fits func(policy.Glob) bool) (kept policy.Rules) {
	for _, r := range rules {
		own := *r
		if own.Cases = slices.DeleteFunc(slices.Clone(r.Cases), func(g policy.Glob) bool { return !fits(g) }); len(own.Cases) > 0 || len(r.Cases) == 0 {
			kept = append(kept, &own)
		}
	}
	return kept
}
