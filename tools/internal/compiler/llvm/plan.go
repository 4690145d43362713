package llvm

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

type plan struct {
	*toolchain
	stress
	config   config.Config
	target   *target
	executor compiler.Executor
	// asked holds the keys of the steps that this plan has asked for.
	asked sync.Map
}

func (t *toolchain) Plan(c config.Config, _ []string) (compiler.Plan, error) { return t.plan(c) }

func (t *toolchain) plan(c config.Config) (*plan, error) {
	recipes, err := c.Recipes(Name)
	if err != nil {
		return nil, err
	}
	p := &plan{toolchain: t, config: c}
	if p.target, err = t.target(c.Platform.Machine); err != nil {
		return nil, err
	}
	for i, r := range recipes {
		if err := p.add(r, t.major); config.AsUnsupported(err) != nil {
			return nil, unsupported("%s has no mode %s: %v", compiler.Describe(t), c.Modes[i].Name, err)
		} else if err != nil {
			return nil, err
		}
	}
	if p.profiled && p.target.apple() {
		return nil, unsupported("%s takes a heap profile only for Linux", Name)
	}
	platform := c.Platform
	wrapped := p.target.apple() && !p.target.hosted() && platform.Arch == "arm64"
	if wrapped {
		platform.OS, platform.Emulator = "linux", "qemu-aarch64"
	}
	p.executor = t.Executor(platform, recipes)
	switch {
	case p.executor.Executed == result.NotExecuted:
	case wrapped: // Even on an arm64 machine, the system is not Apple's.
		p.executor.Executed = result.Emulated
	case !p.target.hosted() && platform.Arch != "arm64":
		p.executor.Executed = result.NotExecuted
		p.executor.Why = fmt.Sprintf("there is no C library for %s to link with; on Debian, install g++-multilib", platform.Machine)
	}
	return p, nil
}

func (p *plan) Prepare(ctx context.Context) error {
	_, err := proc.InScratch("", func(dir string) ([]byte, error) { return p.runtime(ctx, dir) })
	if config.AsUnsupported(err) != nil {
		return nil // What needs the runtime will say so, and the rest can still be verified.
	}
	return err
}

func (p *plan) Build(ctx context.Context, c *compiler.Case, dir string) (*compiler.Program, error) {
	j := job{plan: p, Case: c, dir: dir, throughPasses: p.optimiseIR, whole: true}
	objects, err := j.objects(ctx)
	if err != nil {
		return nil, err
	}
	symbols, err := definedSymbols(objects)
	if err != nil {
		return nil, err
	}
	program := &compiler.Program{Executor: p.executor, Command: []string{"../" + programName}}
	if !slices.Contains(symbols, "main") {
		if c.Expected != nil {
			return nil, result.Failf(result.CompileError, "", "the case has a .out file but no main function")
		}
		// Taken as a whole program, all of it was dead code.
		if slices.Contains(p.passes, internalize) {
			j.whole = false
			if _, err := j.objects(ctx); err != nil {
				return nil, err
			}
		}
		program.Executed, program.Why = result.NotExecuted, "the case has no main function"
	}
	if program.Evidence = j.evidence; p.profiled {
		program.Evidence = map[string]int{"clones": strings.Count(strings.Join(symbols, " "), ".memprof.")}
	}
	if program.Executed == result.NotExecuted {
		return program, nil
	}
	lacks, err := j.link(ctx, objects)
	if lacks != "" {
		program.Executed, program.Why = result.NotExecuted, fmt.Sprintf("the support runtime for %s lacks %s", p.target.Machine, lacks)
	}
	return program, err
}

// Observe takes evidence from the probe's assembly, or with "from: library" from the support
// runtime's object, or with "from: output" from what the probe prints. A probe in IR stands for the
// front end's output, so that no witness needs clang.
func (p *plan) Observe(ctx context.Context, w config.Witness, dir string) (string, error) {
	probe := compiler.Probe(w.File, w.Probe)
	if languages[path.Ext(w.File)] == "" {
		return "", fmt.Errorf("an llvm probe's name ends in one of %s", strings.Join(Extensions, ", "))
	}
	switch w.From {
	case "":
		j := job{plan: p, Case: probe, dir: dir, throughPasses: true, whole: true, assembly: true}
		listings, err := j.objects(ctx)
		return string(slices.Concat(listings...)), err
	case "library":
		object, err := p.runtime(ctx, dir)
		if config.AsUnsupported(err) != nil {
			return "", compiler.ErrUnobservable // Then nothing is linked either.
		}
		return string(object), err
	case "output":
		return compiler.ProbeOutput(ctx, p, probe, dir)
	}
	return "", fmt.Errorf("an llvm witness cannot be \"from: %s\"; write library or output, or leave it out for the assembly", w.From)
}
