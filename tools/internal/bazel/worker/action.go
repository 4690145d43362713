package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/replay"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// action runs one build action. A failure of the compiler under test does not fail it: the
// failure is part of the output, for the test to judge.
func (s *spec) action(ctx context.Context, name, output string) error {
	_, err := proc.InScratch("", func(cache string) (any, error) {
		store := compiler.Store{Offered: s.Offered, Cache: cache}
		if name == "library" || name == "references" {
			store.Export = output
			if err := store.Keep("status.json", name); err != nil { // Some executors drop an empty directory.
				return nil, err
			}
		}
		w, err := s.load(ctx, store)
		if err != nil {
			return nil, err
		}
		defer compiler.Close(w.compiler)
		c, configs, cases := w.compiler, w.configs, w.cases
		switch name {
		case "needs":
			return nil, result.WriteJSON(output, c.Needs(cases))
		case "library":
			return nil, s.library(ctx, c, configs)
		case "references":
			return nil, references(ctx, &runner.References{Compiler: c, Needs: c.Needs(cases), Store: store}, configs[0], cases)
		case "record":
			return proc.InScratch("", func(dir string) (any, error) { return nil, s.record(ctx, w, replay.Spool(dir), output) })
		}
		return nil, fmt.Errorf("unknown action %q", name)
	})
	return err
}

func (s *spec) record(ctx context.Context, w *work, spool replay.Spool, output string) error {
	find := func(glob string) ([]string, error) {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(s.Files)), func(name string) bool { return !doublestar.MatchUnvalidated(glob, name) }), nil
	}
	if err := replay.AddInputs(w.compiler, w.cases, find, func(name string) ([]byte, error) { return os.ReadFile(s.Files[name]) }); err != nil {
		return s.mistake(err)
	}
	if err := replay.Record(ctx, w.compiler, w.configs, w.cases, spool); err != nil {
		return err
	}
	draft, err := spool.Draft()
	if err != nil {
		return err
	}
	return draft.Write(output)
}

// library prepares everything that a test of these configurations will ask for.
func (s *spec) library(ctx context.Context, c compiler.Compiler, configs []config.Config) error {
	var needs []string
	if s.Needs != "" {
		if err := result.ReadJSON(s.Needs, &needs); err != nil {
			return err
		}
	}
	for _, cfg := range configs {
		for _, variant := range cfg.Variants(c.Name()) {
			plan, err := c.Plan(variant, needs)
			if config.AsUnsupported(err) != nil {
				break
			} else if err == nil {
				err = plan.Prepare(ctx)
			}
			// A time-out or a kill fails the action, which is the only way to keep it out of the cache.
			if f := result.AsFailure(err); err != nil && (f == nil || f.Transient) {
				return err
			}
		}
	}
	return nil
}

func references(ctx context.Context, refs *runner.References, cfg config.Config, cases []*compiler.Case) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, c := range cases {
		if c.Expected == nil {
			group.Go(func() error {
				_, err := refs.Output(ctx, cfg, c)
				if result.AsFailure(err) != nil || config.AsUnsupported(err) != nil {
					return nil
				}
				return err
			})
		}
	}
	return group.Wait()
}
