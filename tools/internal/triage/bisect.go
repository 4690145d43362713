package triage

import (
	"context"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

func (s *session) bisect(ctx context.Context) error {
	if s.sought.outcome == result.ReplayDiff { // Any setting at all changes the code.
		if len(s.compilers) == 1 {
			s.state("note", "code that differs from the recording can be traced only to a toolchain; give several")
		}
		return nil
	}
	return inTurn(ctx, s.fewestModes, s.fewestSettings, s.narrow)
}

func list(names []string, none string) string {
	if len(names) == 0 {
		return none
	}
	return strings.Join(names, ", ")
}

// conclude states what a search came to, or what it had come to when err stopped it.
func (s *session) conclude(label, text string, err error) error {
	if err != nil {
		label += ", so far"
	}
	s.state(label, "%s", text)
	return err
}

// stillFails tries a build, and takes it as the failing one if it shows the failure.
func (s *session) stillFails(ctx context.Context, what string, b build) (bool, error) {
	found, err := s.try(ctx, what, b)
	if err == nil && found == compiler.Same {
		s.failing = b
	}
	return found == compiler.Same, err
}

func (s *session) fewestModes(ctx context.Context) error {
	if len(s.Config.Modes) == 0 {
		return nil
	}
	_, err := minimise(s.Config.Modes, func(modes []*config.Mode) (bool, error) {
		b := s.failing
		b.config.Modes = modes
		return s.stillFails(ctx, "with modes "+list(b.config.ModeNames(), "off"), b)
	})
	return s.conclude("modes", list(s.failing.config.ModeNames(), "none is needed"), err)
}

// verifiers stands for the compiler's verifiers among its settings. They can change code too.
var verifiers = compiler.Setting{Name: "the verifiers", Verify: true}

// split returns the failing build's settings, and the function that makes a build of some of them.
func (s *session) split() ([]compiler.Setting, func([]compiler.Setting) build, error) {
	whole := s.failing
	t, err := s.trial(whole, s.program, 0)
	if err != nil {
		return nil, nil, err
	}
	recipes, err := whole.config.Recipes(s.compilers[whole.toolchain].Name())
	settings := compiler.Split(recipes)
	if splitter, ok := t.plan.(compiler.Splitter); ok {
		settings = splitter.Settings(s.program.Sources)
	}
	if whole.config.Verify {
		settings = append(settings, verifiers)
	}
	return settings, func(some []compiler.Setting) build {
		b := whole
		b.config.Modes, b.config.Verify = nil, false
		return s.with(b, some...)
	}, err
}

func names(settings []compiler.Setting) (names []string) {
	for _, setting := range settings {
		names = append(names, setting.Name)
	}
	return names
}

func (s *session) fewestSettings(ctx context.Context) error {
	settings, join, err := s.split()
	if err != nil {
		return err
	}
	fails := func(some []compiler.Setting) (bool, error) {
		return s.stillFails(ctx, "with "+list(names(some), "no setting"), join(some))
	}
	if len(settings) > 0 {
		if same, err := fails(settings); err != nil {
			return err
		} else if !same {
			s.unfinished("settings", "the failure goes away when the modes are taken apart into "+list(names(settings), ""))
			return nil
		}
	}
	// Each other choice of settings would have the library built again.
	if len(settings) > 1 && settings[0].Recipe.Library {
		if same, err := fails(settings[1:]); err != nil {
			return err
		} else if same {
			settings = settings[1:]
		}
	}
	settings, err = minimise(settings, fails)
	return s.conclude("settings", list(names(settings), "none is needed: it fails as users would build it"), err)
}

// narrow looks inside the compiler, in the way that it offers.
func (s *session) narrow(ctx context.Context) error {
	t, err := s.trial(s.failing, s.program, 0)
	if err != nil {
		return err
	}
	lab := compiler.Lab{Sources: s.program.Sources, Tools: s.Tools, Cache: s.Cache, Try: s.tryWith}
	if narrower, ok := t.plan.(compiler.Narrower); ok {
		pass, err := narrower.Narrow(ctx, lab)
		if err == nil {
			s.state("pass", "%s", pass)
		}
		return err
	}
	if _, ok := t.plan.(compiler.Switcher); !ok {
		return nil
	}
	cure, err := s.findCure(ctx)
	switch {
	case err != nil:
		return err
	case cure == nil:
		s.state("optimisation", "none that can be turned off by itself")
	case cure.Locate != nil:
		position, err := cure.Locate(ctx, lab)
		if err != nil {
			return err
		}
		s.state("position", "%s", position)
	}
	return nil
}

// findCure returns the first switch with which the failing build passes, or nil.
func (s *session) findCure(ctx context.Context) (*compiler.Switch, error) {
	t, err := s.trial(s.failing, s.program, 0)
	switcher, ok := t.plan.(compiler.Switcher)
	if err != nil || !ok {
		return nil, err
	}
	switches, err := switcher.Switches(ctx)
	if err != nil {
		return nil, err
	}
	for _, off := range switches {
		if found, err := s.try(ctx, "with "+off.Name, s.with(s.failing, off.Setting)); err != nil {
			return nil, err
		} else if found == compiler.Passes {
			s.state("optimisation", "%s; it passes with %s", off.About, off.Name)
			return &off, nil
		}
	}
	return nil, nil
}

// tryWith implements compiler.Lab.
func (s *session) tryWith(ctx context.Context, extra ...compiler.Setting) (compiler.Finding, string, error) {
	var printed strings.Builder
	ctx = compiler.Traced(ctx, func(c proc.Command, run func() (proc.Result, error)) (proc.Result, error) {
		r, err := run()
		if !c.Untrusted {
			printed.WriteString(r.Output)
		}
		return r, err
	})
	found, err := s.try(ctx, "with "+list(names(extra), ""), s.with(s.failing, extra...))
	return found, printed.String(), err
}
