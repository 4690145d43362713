package triage

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// session is the investigation of one failure.
type session struct {
	Options
	compilers []compiler.Compiler
	report    Report

	// cell is the failure as it was first seen, and sought what makes another the same.
	cell   result.Cell
	sought signature
	// failing and program are the least that is known to fail, and want is the program's right output.
	failing build
	program *compiler.Context
	want    string
	// reference builds the program rightly. It is nil if the failure needs no such proof.
	reference *build
	// passing lists the other toolchains, on which the cell passes.
	passing []build
	// ran is how long a run takes that ends by itself, and limit how long a trial's may.
	ran, limit time.Duration
	// unsteady is set once the same trial has been seen both to fail and not to.
	unsteady atomic.Bool
}

// build is one way to compile.
type build struct {
	toolchain int
	config    config.Config
	flags     []string
}

// open starts afresh with each compiler. With shortcuts, a step that is repeated may not run again.
func (s *session) open(ctx context.Context, shortcuts bool) (err error) {
	s.close()
	s.compilers = make([]compiler.Compiler, len(s.Toolchains))
	for i := 0; i < len(s.Toolchains) && err == nil; i++ {
		s.compilers[i], err = s.Toolchains[i](ctx, shortcuts)
	}
	return err
}

func (s *session) close() {
	for _, c := range s.compilers {
		compiler.Close(c)
	}
}

func (s *session) describe(b build) string { return compiler.Describe(s.compilers[b.toolchain]) }

// with adds settings to a build, each as a mode of its own.
func (s *session) with(b build, settings ...compiler.Setting) build {
	name := s.compilers[b.toolchain].Name()
	slowdown := 1
	for _, m := range s.Config.Modes {
		slowdown = max(slowdown, m.Recipes[name].Slowdown)
	}
	b.config.Modes = slices.Clone(b.config.Modes)
	for _, setting := range settings {
		setting.Recipe.Slowdown = slowdown
		b.config.Modes = append(b.config.Modes, &config.Mode{Name: setting.Name, Recipes: map[string]*config.Recipe{name: &setting.Recipe}})
		b.flags, b.config.Verify = slices.Concat(b.flags, setting.Flags), b.config.Verify || setting.Verify
	}
	return b
}

// trial prepares an attempt at a program, which is run only if the failure lies in running it.
func (s *session) trial(b build, program *compiler.Context, runs int) (trial, error) {
	with := s.compilers[b.toolchain]
	var needs []string
	if original := s.Subject.asCase(s.Subject.program()); original != nil {
		needs = with.Needs([]*compiler.Case{original})
	}
	if !s.sought.atRun {
		runs = 0
	}
	plan, err := with.Plan(b.config, needs)
	return trial{plan, program, b.flags, runs, s.limit, s.sought.outcome}, err
}

// observe makes one attempt. What is the doing of the compiler or the program is no error.
func (s *session) observe(ctx context.Context, b build, program *compiler.Context, runs int) (observation, error) {
	t, err := s.trial(b, program, runs)
	if err != nil {
		return asObservation(observation{}, err)
	}
	return asObservation(proc.InScratch("", func(dir string) (observation, error) { return s.Subject.observe(ctx, t, dir) }))
}

func asObservation(o observation, err error) (observation, error) {
	if unsupported := config.AsUnsupported(err); unsupported != nil {
		o.Observation, err = result.Observation{Outcome: result.NotRun, Executed: result.NotExecuted, Detail: unsupported.Reason}, nil
	} else if f := result.AsFailure(err); f != nil {
		o.Observation, err = f.Observation, nil
	}
	return o, err
}

// judged returns an observation with its output held against the right one.
func judged(o observation, want string) observation {
	if o.Outcome == result.Passed && o.Output != want {
		o.Outcome, o.Detail = result.WrongOutput, "the program printed the wrong output"
	}
	return o
}

// good reports whether a program got through the phase in which the failure lies.
func (s *session) good(o observation) bool {
	return o.Outcome == result.Passed || o.Outcome == result.Compiled && !s.ranAsCase()
}

// ranAsCase reports whether the failure is in what a case's program did.
func (s *session) ranAsCase() bool { return s.sought.atRun && s.cell.Check == "" }

func (s *session) finding(o observation, want string) compiler.Finding {
	switch o = judged(o, want); {
	case s.good(o):
		return compiler.Passes
	case signatureOf(o.Observation) == s.sought:
		return compiler.Same
	case !o.Outcome.Bad():
		return compiler.Untried
	}
	return compiler.Other
}

// How often a trial is made before it is believed not to show the failure.
const (
	steadyAttempts   = 2
	unsteadyAttempts = 12
)

// repeat makes a trial until it shows the failure, or has failed to often enough.
func (s *session) repeat(attempt func() (compiler.Finding, error)) (found compiler.Finding, err error) {
	for n := 0; n < steadyAttempts || n < unsteadyAttempts && s.unsteady.Load(); n++ {
		if found, err = attempt(); err != nil {
			return found, err
		} else if found == compiler.Same {
			if n > 0 && !s.unsteady.Swap(true) {
				s.log("the failure comes and goes, so a trial is now made up to %d times", unsteadyAttempts)
			}
			break
		}
	}
	return found, nil
}

// try says what a build does with the program, and reports that as progress.
func (s *session) try(ctx context.Context, what string, b build) (compiler.Finding, error) {
	found, err := s.repeat(func() (compiler.Finding, error) {
		o, err := s.observe(ctx, b, s.program, 1)
		return s.finding(o, s.want), err
	})
	if err == nil {
		s.log("%s: %s", what, found)
	}
	return found, err
}
