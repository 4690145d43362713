package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/config"
)

// spec is what a rule tells the worker. Each action and test fills in only what it needs.
type spec struct {
	Label string `json:"label"`
	// Location is the BUILD file, for messages.
	Location string `json:"location"`
	// Kind is stress, verify or replay.
	Kind string `json:"kind"`

	installation
	Emulators map[string]string `json:"emulators"`

	Definitions string   `json:"definitions"`
	Configs     []string `json:"configs"`
	Seed        int      `json:"seed"`
	Timeout     int      `json:"timeout"`

	// Srcs names the cases, and Files gives the path of every file that they may read.
	Srcs  []string          `json:"srcs"`
	Files map[string]string `json:"files"`
	// Needs is the output of the "needs" action.
	Needs      string   `json:"needs"`
	Checks     []string `json:"checks"`
	Collection string   `json:"collection"`
	// Base is the compiler that a replay compares with, and SizeBudget how much code may grow over its.
	Base       *installation `json:"base"`
	SizeBudget string        `json:"size_budget"`

	Policy   string `json:"policy"`
	NoPolicy bool   `json:"no_policy"`
	// Bazel is the command that runs Bazel, and NoPolicyFlag the flag that turns the policy off.
	Bazel        string `json:"bazel"`
	NoPolicyFlag string `json:"no_policy_flag"`

	// noShortcuts comes from the test's arguments.
	noShortcuts bool
}

// installation locates a compiler.
type installation struct {
	Compiler string            `json:"compiler"`
	Root     string            `json:"root"`
	Tools    map[string]string `json:"tools"`
	// Offered lists the outputs of earlier actions.
	Offered []string `json:"offered"`
}

func (s *spec) mistake(err error) error { return fmt.Errorf("%s: %w", s.Location, err) }

// work is what a spec stands for.
type work struct {
	compiler compiler.Compiler
	// base is nil unless the spec has one.
	base    compiler.Compiler
	configs []config.Config
	cases   []*compiler.Case
}

func (s *spec) load(ctx context.Context, store compiler.Store) (*work, error) {
	catalog, err := config.Load(s.Definitions)
	if err != nil {
		return nil, err
	}
	kind, err := all.Named(catalog, s.Compiler)
	if err != nil {
		return nil, s.mistake(err)
	}
	var w work
	if w.configs, err = catalog.Select(s.Configs, s.Seed); err != nil {
		return nil, s.mistake(err)
	}
	if w.cases, err = compiler.LoadCases(s.Srcs, func(name string) string { return s.Files[name] }); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(w.cases, func(c *compiler.Case) bool { return !kind.Takes(c.Name) }); i >= 0 {
		return nil, s.mistake(fmt.Errorf("%s is not a case for %s, which takes %v; move it to data", w.cases[i].Name, kind.Name, kind.Extensions))
	}
	if w.compiler, err = s.open(ctx, kind, s.installation, store); err != nil || s.Base == nil {
		return &w, err
	}
	if s.Base.Compiler != s.Compiler {
		return nil, s.mistake(fmt.Errorf("the compiler is %s and the base is %s; give two of one kind", s.Compiler, s.Base.Compiler))
	}
	w.base, err = s.open(ctx, kind, *s.Base, compiler.Store{})
	return &w, err
}

func (s *spec) open(ctx context.Context, kind all.Kind, in installation, store compiler.Store) (_ compiler.Compiler, err error) {
	for _, paths := range []map[string]string{s.Emulators, in.Tools} {
		for name, path := range paths {
			if paths[name], err = filepath.Abs(path); err != nil {
				return nil, err
			}
		}
	}
	return kind.Open(ctx, compiler.Options{
		Root: in.Root, Tools: in.Tools, Store: store, Emulator: func(name string) string { return s.Emulators[name] },
		Timeout: cmp.Or(time.Duration(s.Timeout)*time.Second, compiler.DefaultTimeout), NoShortcuts: s.noShortcuts,
	})
}
