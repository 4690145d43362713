package triage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// baselineRuns is how often a cell is run to see whether it fails, and then whether it always does.
// After slowBaseline, the second question is left to the trials.
const (
	baselineRuns = 5
	slowBaseline = 10 * time.Second
)

// checkBaseline checks that the cell fails, that it does so again, and that the reference does not.
func (s *session) checkBaseline(ctx context.Context) error {
	return inTurn(ctx, s.findFailure, s.findReference, s.takeSignature, s.compareToolchains)
}

func inTurn(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findFailure takes the first toolchain on which the cell fails.
func (s *session) findFailure(ctx context.Context) error {
	tasks, seen := make([][]runner.Task, len(s.compilers)), make([]string, len(s.compilers))
	for n := range baselineRuns * len(s.compilers) {
		i := n % len(s.compilers)
		var err error
		if tasks[i] == nil {
			s.log("running %s under %s on %s", s.Subject.name(), s.Config.Name, compiler.Describe(s.compilers[i]))
			if tasks[i], err = s.Subject.tasks(s.compilers[i], s.Config); err != nil {
				return err
			}
		}
		report, err := runner.Run(ctx, tasks[i], runner.Options{Reproduce: func(c result.Cell) string { return s.Reproduce(i, c) }})
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		s.cell = report.Cells[0]
		switch seen[i] = strings.TrimSuffix(fmt.Sprintf("on %s it is %s: %s", s.cell.Compiler, s.cell.Outcome, s.cell.Detail), ": "); {
		case s.cell.Outcome == result.Inert || s.cell.Outcome == result.ReplayMiss:
			return fmt.Errorf("the code of %s is not at fault, so there is nothing to search for: %s", s.cell.Case, seen[i])
		case s.cell.Outcome.Bad():
			s.failing, s.sought = build{toolchain: i, config: s.Config}, signatureOf(s.cell.Observation)
			s.unsteady.Store(n >= len(s.compilers))
			return nil
		}
	}
	return fmt.Errorf("%s does not fail under %s in %d runs (%s); give the --config, --seed and --toolchain of the failure",
		s.Subject.name(), s.Config.Name, baselineRuns, strings.Join(seen, "; "))
}

// findReference takes the unoptimised build if that is right, and otherwise another toolchain.
func (s *session) findReference(ctx context.Context) error {
	if s.sought.outcome == result.ReplayDiff { // The recording is the reference.
		return nil
	}
	candidates := []build{{toolchain: s.failing.toolchain, config: s.Config.Reference()}}
	for i := range s.compilers {
		if i != s.failing.toolchain {
			candidates = append(candidates, build{toolchain: i, config: s.Config})
		}
	}
	var unoptimised observation
	for i, b := range candidates {
		o, err := s.observe(ctx, b, s.program, 2)
		if err != nil {
			return err
		}
		if c := s.Subject.asCase(s.program); s.ranAsCase() && c.Expected != nil && o.Outcome == result.Passed && result.Clip(o.Output, result.MaxKept) != s.cell.Expected {
			o.Outcome, o.Detail = result.WrongOutput, "it does not print what the .out file holds"
		}
		if s.good(o) {
			s.reference, s.want, s.ran = &b, o.Output, o.ran
			s.log("the reference, %s, passes", s.referenceName())
			return nil
		} else if i == 0 {
			unoptimised = o
		}
	}
	// No input excuses a crash.
	if s.sought.outcome == result.CompilerCrash && unoptimised.Outcome == result.CompilerCrash {
		return nil
	}
	return fmt.Errorf("the reference fails too: unoptimised, %s is %s: %s\n%s"+
		"so the case may be wrong; if it is right, add a --toolchain on which it passes, to serve as the reference",
		s.Subject.name(), unoptimised.Outcome, unoptimised.Detail, console.Indent("  | ", result.Clip(unoptimised.Output, 1<<10)))
}

func (s *session) referenceName() string {
	if s.reference.config.Unoptimised {
		return s.describe(*s.reference) + " unoptimised"
	}
	return s.describe(*s.reference)
}

// shorten limits a run to ten times what it should take, but no less than floor.
func (s *session) shorten(floor time.Duration) { s.limit = max(10*s.ran, floor) }

// takeSignature repeats the failure as a trial, to learn what stays the same in it.
func (s *session) takeSignature(ctx context.Context) error {
	if s.ranAsCase() && s.sought.outcome == result.Timeout {
		s.shorten(2 * time.Second)
	}
	failed, runs, start := 0, 0, time.Now()
	for ; failed == 0 && runs < unsteadyAttempts || runs < baselineRuns && time.Since(start) < slowBaseline; runs++ {
		o, err := s.observe(ctx, s.failing, s.program, 1)
		if err != nil {
			return err
		}
		if o = judged(o, s.want); failed == 0 && o.Outcome == s.cell.Outcome {
			s.sought = signatureOf(o.Observation)
		}
		if s.finding(o, s.want) == compiler.Same {
			failed++
		}
		if o.Outcome != result.Timeout {
			s.ran = max(s.ran, o.ran)
		}
	}
	if failed == 0 {
		return fmt.Errorf("%s was %s once (%s), and not in %d more runs; a failure that rare cannot be searched for", s.cell.Case, s.cell.Outcome, s.cell.Detail, runs)
	}
	s.log("it is %s in %d of %d more runs", s.cell.Outcome, failed, runs)
	s.state("failure", "%s under %s on %s is %s: %s", s.cell.Case, s.Config.Name, s.cell.Compiler, s.cell.Outcome, s.cell.Detail)
	if failed < runs || s.unsteady.Load() {
		s.unsteady.Store(true)
		s.state("unsteady", "it does not fail every time, so each trial was made up to %d times", unsteadyAttempts)
	}
	if s.reference != nil {
		s.state("reference", "%s passes", s.referenceName())
	} else if s.sought.outcome == result.CompilerCrash {
		s.state("reference", "none: the compiler crashes without optimisation too")
	}
	return nil
}

// byRelease returns the toolchains' indexes, oldest first. Builds of one release keep their order.
func (s *session) byRelease() []int {
	order, releases := make([]int, len(s.compilers)), make([]semver.Version, len(s.compilers))
	for i, c := range s.compilers {
		release, _, _ := strings.Cut(c.Version(), "-")
		if v, err := semver.NewVersion(release); err == nil {
			releases[i] = *v
		}
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return releases[a].Compare(&releases[b]) })
	return order
}

// compareToolchains names the first toolchain that fails, and the first after it that passes.
func (s *session) compareToolchains(ctx context.Context) (err error) {
	if len(s.compilers) == 1 {
		return nil
	}
	var all []string
	var fails, fixed string
	for _, i := range s.byRelease() {
		b, found := build{toolchain: i, config: s.Config}, compiler.Same
		name := s.describe(b)
		if slices.ContainsFunc(s.compilers, func(c compiler.Compiler) bool { return c != s.compilers[i] && compiler.Describe(c) == name }) {
			name += fmt.Sprintf(" (toolchain %d)", i+1)
		}
		if i != s.failing.toolchain {
			if found, err = s.try(ctx, name, b); err != nil {
				return err
			}
		}
		switch all = append(all, name+" "+string(found)); {
		case found == compiler.Same && fails == "":
			fails = name
		case found == compiler.Passes && fails != "" && fixed == "":
			fixed = name
		}
		if found == compiler.Passes {
			s.passing = append(s.passing, b)
		}
	}
	if fixed == "" {
		fixed = "none of those given"
	}
	s.state("toolchains", "%s", strings.Join(all, "; "))
	s.state("first fails", "%s", fails)
	s.state("first fixed", "%s", fixed)
	return nil
}
