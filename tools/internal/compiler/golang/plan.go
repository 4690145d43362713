package golang

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// verifierFlags come last, so that no mode or case can turn the checker off. -d=panic prints the
// stack of an internal error, which tells the checker's complaints from other crashes.
var verifierFlags = []string{"-d=ssa/check/on", "-d=panic"}

type plan struct {
	*toolchain
	config config.Config
	needs  []string
	// stress holds the modes' flags, and checks the verifier's.
	stress, checks []string
	// libraryFlags is empty unless a mode reaches the library.
	libraryFlags []string
	profiled     bool
	executor     compiler.Executor
}

func (t *toolchain) Plan(c config.Config, needs []string) (compiler.Plan, error) {
	recipes, err := c.Recipes(Name)
	if err != nil {
		return nil, err
	}
	p := &plan{toolchain: t, config: c, needs: needs, executor: t.Executor(c.Platform, recipes)}
	if c.Unoptimised {
		p.stress = []string{"-N", "-l=1"}
	}
	if c.Verify {
		p.checks = verifierFlags
	}
	reachesLibrary := false
	for _, r := range recipes {
		if r.Library {
			// A later flag wins, and the other modes say more exactly what they want.
			reachesLibrary, p.stress = true, slices.Concat(r.Flags, p.stress)
		} else {
			p.stress = slices.Concat(p.stress, r.Flags)
		}
		for name, values := range r.Options {
			if name != "profile" || !slices.Equal(values, []string{"all-hot"}) {
				return nil, fmt.Errorf("%s: go has no option %s: %s; its only one is \"profile: all-hot\"", r.Pos, name, values)
			}
			p.profiled = true
		}
	}
	if reachesLibrary {
		p.libraryFlags = slices.Concat(p.stress, p.checks)
	}
	return p, nil
}

func (p *plan) env() []string {
	return []string{"GOOS=" + p.config.Platform.OS, "GOARCH=" + p.goarch(), "GOROOT=" + p.Root}
}

// pie reports whether the go command builds position-independent code for this platform.
func (p *plan) pie() bool { return p.config.Platform.OS == "darwin" }

func (p *plan) Prepare(ctx context.Context) error {
	_, err := p.library(ctx)
	return err
}

// compile compiles a context in dir/src to dir/case.a, and returns what the compiler printed.
func (p *plan) compile(ctx context.Context, unit *compiler.Context, importcfg, dir string, extra ...string) (string, error) {
	src := filepath.Join(dir, "src")
	if err := unit.Write(src); err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(dir, "importcfg"), []byte(importcfg), 0o666); err != nil {
		return "", err
	}
	run := func(flags ...string) (string, error) {
		args := []string{p.tool("compile"), "-p=main", "-complete", "-pack", "-trimpath=" + src, "-importcfg=../importcfg"}
		if p.pie() {
			args = append(args, "-shared")
		}
		args = slices.Concat(args, unit.Flags, flags, []string{"-o=../case.a"})
		for _, name := range unit.Sources {
			args = append(args, "./"+name)
		}
		output, err := compiler.Step(ctx, "the compiler", proc.Command{Args: args, Dir: src, Env: p.env(), Timeout: p.Timeout}, diagnose)
		if err != nil {
			return "", err
		}
		return output, compiler.Produced("the compiler", filepath.Join(dir, "case.a"))
	}
	if p.profiled {
		listing, err := run("-S", "-l=1")
		if err != nil {
			return "", err
		}
		if err := os.WriteFile(filepath.Join(dir, "profile"), allHotProfile(listing), 0o666); err != nil {
			return "", err
		}
		extra = append(extra, "-pgoprofile=../profile")
	}
	return run(slices.Concat(p.stress, extra, p.checks)...)
}

// compileCase is compile against the library.
func (p *plan) compileCase(ctx context.Context, c *compiler.Case, dir string, extra ...string) (string, error) {
	lib, err := p.libraryFor(ctx, c)
	if err != nil {
		return "", err
	}
	return p.compile(ctx, c.Context(), lib.importcfg, dir, extra...)
}

func (p *plan) Verify(ctx context.Context, c *compiler.Case, dir string) error {
	_, err := p.compileCase(ctx, c, dir)
	return err
}

var tailCallNote = lazy.Regexp(`(?m)^.*: tail call emitted.*\n`)

func (p *plan) Build(ctx context.Context, c *compiler.Case, dir string) (*compiler.Program, error) {
	program := &compiler.Program{Executor: p.executor, Command: []string{"../case"}}
	counted := slices.Contains(p.config.ModeNames(), "tailcall")
	var extra []string
	if counted {
		extra = []string{"-d=tailcall"}
	}
	notes, err := p.compileCase(ctx, c, dir, extra...)
	if f := result.AsFailure(err); f != nil {
		quiet := *f
		quiet.Output = tailCallNote().ReplaceAllString(f.Output, "")
		return nil, &quiet
	} else if err != nil {
		return nil, err
	}
	if counted {
		program.Evidence = map[string]int{"tail calls": len(tailCallNote().FindAllString(notes, -1))}
	}

	args := []string{p.tool("link"), "-s", "-w", "-importcfg=importcfg", "-o=case"}
	if p.pie() {
		args = append(args, "-buildmode=pie")
	}
	link := proc.Command{Args: append(args, "case.a"), Dir: dir, Env: p.env(), Timeout: p.Timeout}
	if !p.NoShortcuts {
		// The linker lives for a few hundredths of a second, so collecting its garbage or starting threads is wasted work.
		link.Env = append(link.Env, "GOGC=off", "GOMAXPROCS=1")
	}
	if _, err := compiler.Step(ctx, "the linker", link, diagnose); err != nil {
		return nil, err
	}
	return program, compiler.Produced("the linker", filepath.Join(dir, "case"))
}

var (
	crashMark    = lazy.Regexp(`(?m)^[^"\n]*: internal compiler error: |^(panic|fatal error|SIG[A-Z]+): |^goroutine \d+ .*\[|compile: signal: `)
	verifierMark = lazy.Regexp(`(?m)^cmd/compile/internal/ssa\.checkFunc\(`)
)

func diagnose(what string, r proc.Result) *result.Failure {
	switch {
	case verifierMark().MatchString(r.Output):
		complaint, _, _ := strings.Cut(r.Output, "\ngoroutine ")
		return result.Failf(result.VerifierFailure, complaint, "the SSA checker found invalid IR")
	case r.Signal != 0 || strings.TrimSpace(r.Output) == "" || crashMark().MatchString(r.Output):
		return result.Failf(result.CompilerCrash, r.Output, "%s crashed", what)
	}
	return result.Failf(result.CompileError, r.Output, "%s rejected the source", what)
}
