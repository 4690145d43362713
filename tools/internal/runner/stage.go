package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// Stage is a compiler under one configuration, with the set-up that its cells share.
type Stage struct {
	Compiler compiler.Compiler
	Config   config.Config
	// Needs is what the cases need from the compiler's library.
	Needs []string
	// Detached is for work that has no library and runs nothing. Only the witnesses that look at
	// generated code apply to it.
	Detached bool
	// Plan is set once Ready has succeeded.
	Plan compiler.Plan

	// references is set if the stage's cells run their cases.
	references *References

	once sync.Once
	err  error
}

// Ready prepares the stage and proves that each of its modes acts, once.
func (s *Stage) Ready(ctx context.Context) error {
	s.once.Do(func() {
		if s.Plan, s.err = s.Compiler.Plan(s.Config, s.Needs); s.err != nil {
			return
		}
		if !s.Detached {
			s.err = s.Plan.Prepare(ctx)
		}
		for _, mode := range s.Config.Modes {
			if s.err == nil {
				s.err = s.prove(ctx, mode)
			}
		}
	})
	return s.err
}

func (s *Stage) prove(ctx context.Context, mode *config.Mode) error {
	seen := false
	for _, w := range mode.Recipes[s.Compiler.Name()].Witnesses {
		if s.Detached && w.From != "" {
			continue
		}
		on, err := evidence(ctx, s.Plan, w)
		if errors.Is(err, compiler.ErrUnobservable) {
			continue
		}
		var why string
		if err == nil {
			why, err = s.compare(ctx, s.Config.Baseline(mode, w), w, on)
		}
		if err != nil {
			return result.During(fmt.Sprintf("proving mode %s with %s", mode.Name, w.File), err)
		}
		if why != "" {
			return s.inert(mode, why)
		}
		seen = true
	}
	if !seen {
		return s.inert(mode, "none of its witnesses can be observed in this kind of run")
	}
	return nil
}

func (s *Stage) inert(mode *config.Mode, why string) error {
	text := fmt.Sprintf("mode %s does nothing on %s for %s: %s", mode.Name, compiler.Describe(s.Compiler), s.Config.Platform.Machine, why)
	f := result.Failf(result.Inert, "", "%s; check its recipe at %s, and that no other mode undoes it", text, mode.Recipes[s.Compiler.Name()].Pos)
	f.Status = text
	return f
}

func evidence(ctx context.Context, plan compiler.Plan, w config.Witness) (string, error) {
	return proc.InScratch("", func(dir string) (string, error) { return plan.Observe(ctx, w, dir) })
}

// compare says how the evidence with the mode on fails to show the mode, or returns "" if it does
// show it.
func (s *Stage) compare(ctx context.Context, baseline config.Config, w config.Witness, on string) (string, error) {
	plan, err := s.Compiler.Plan(baseline, s.Needs)
	if err != nil {
		return "", err
	}
	off, err := evidence(ctx, plan, w)
	if err != nil {
		return "", err
	}
	if w.Expect == config.Differs {
		if on == off {
			return fmt.Sprintf("the %s of %s is the same with the mode on and off", w.What, w.File), nil
		}
		again, err := evidence(ctx, plan, w)
		if err == nil && again != off {
			return fmt.Sprintf("the %s of %s varies even with the mode off, so a difference shows nothing", w.What, w.File), nil
		}
		return "", err
	}
	with, without := len(w.Count.FindAllStringIndex(on, -1)), len(w.Count.FindAllStringIndex(off, -1))
	if w.Expect == config.More && with > without || w.Expect == config.Fewer && with < without {
		return "", nil
	}
	return fmt.Sprintf("%s has %d %s with the mode on and %d with it off, want %s", w.File, with, w.What, without, w.Expect), nil
}

// Stages returns a stage for each configuration, for the same cases.
func Stages(c compiler.Compiler, configs []config.Config, cases []*compiler.Case) []*Stage {
	needs := c.Needs(cases)
	stages := make([]*Stage, len(configs))
	for i, cfg := range configs {
		stages[i] = &Stage{Compiler: c, Config: cfg, Needs: needs}
	}
	return stages
}
