package dotnet

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/dotnet/il"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
)

const (
	tieringOn  = "DOTNET_TieredCompilation=1"
	tieringOff = "DOTNET_TieredCompilation=0"
)

type plan struct {
	*toolchain
	config config.Config
	// knobs are the variables that the configuration sets.
	knobs     []string
	tailCalls bool
	executor  compiler.Executor

	// asked counts the replays of each method, and executions holds the runs that serve them.
	asked      compiler.Memo[string, *atomic.Int32]
	executions compiler.Memo[string, execution]
}

func (t *toolchain) Plan(c config.Config, _ []string) (compiler.Plan, error) {
	recipes, err := c.Recipes(Name)
	if err != nil {
		return nil, err
	}
	p := &plan{toolchain: t, config: c, executor: t.Executor(c.Platform, recipes)}
	if c.Platform.Machine != t.runtime.machine {
		return nil, &config.Unsupported{Reason: fmt.Sprintf(
			"a JIT compiles only as its program runs, so this needs a .NET runtime for %s and a way to execute it; this runtime is for %s",
			c.Platform.Machine, t.runtime.machine)}
	}
	if p.executor.Executed == result.NotExecuted {
		return nil, &config.Unsupported{Reason: "a JIT compiles only as its program runs, and " + p.executor.Why}
	}
	if c.Unoptimised {
		p.knobs = []string{tieringOff, "DOTNET_JITMinOpts=1"}
	}
	for i, r := range recipes {
		if err := p.apply(c.Modes[i].Name, r); err != nil {
			return nil, err
		}
	}
	// Most modes turn tiering off only to reach the optimiser, so one that needs it on wins.
	if slices.Contains(p.knobs, tieringOn) {
		p.knobs = slices.DeleteFunc(p.knobs, func(knob string) bool { return knob == tieringOff })
	}
	return p, nil
}

func (p *plan) apply(mode string, r config.Recipe) error {
	if r.Flags != nil || r.Library {
		return fmt.Errorf("%s: a dotnet recipe has no \"flags\" or \"library\"; set the JIT's knobs in \"env\"", r.Pos)
	}
	p.knobs = append(p.knobs, r.Env...)
	for name, values := range r.Options {
		switch setting := name + ": " + strings.Join(values, ", "); {
		case setting == "il: tail-calls":
			p.tailCalls = true
		case setting == "jit: checked":
			if !p.jit.checked {
				return &config.Unsupported{Inert: true, Reason: fmt.Sprintf(
					"mode %s needs a checked JIT, and %s is a release JIT, which ignores its knobs; pass a checked build with --tool jit=PATH",
					mode, compiler.Describe(p.toolchain))}
			}
		case name == "checked_env":
			if p.jit.checked {
				p.knobs = append(p.knobs, values...)
			}
		case name == "pick_env" && len(values) > 1:
			n, err := strconv.Atoi(values[0])
			if err != nil || n < 1 {
				return fmt.Errorf("%s: pick_env starts with %q; start it with \"{seed}\"", r.Pos, values[0])
			}
			p.knobs = append(p.knobs, values[1+(n-1)%len(values[1:])])
		default:
			return fmt.Errorf("%s: dotnet has no option %q; it has \"il: tail-calls\", \"jit: checked\", checked_env and pick_env", r.Pos, setting)
		}
	}
	return nil
}

// mirrored reports whether programs run in a root made for them.
func (t *toolchain) mirrored() bool { return t.jit.swapped || !t.runtime.inPlace }

func (p *plan) Prepare(ctx context.Context) error { return p.proveJIT(ctx) }

func (p *plan) Build(ctx context.Context, c *compiler.Case, dir string) (*compiler.Program, error) {
	if err := p.undoneBy(c); err != nil {
		return nil, err
	}
	assembly, err := p.assembly(ctx, c)
	if err != nil {
		return nil, err
	}
	program := &compiler.Program{Executor: p.executor}
	program.Env = slices.Concat(quietEnv, p.knobs)
	if p.tailCalls {
		var count int
		if assembly, count, err = il.ForceTailCalls(assembly); err != nil {
			return nil, result.Failf(result.CompilerCrash, "", "the C# compiler wrote an assembly that cannot be read: %v", err)
		}
		program.Evidence = map[string]int{"tail calls": count}
	}
	in := p.runtime
	if p.mirrored() {
		if in, err = in.mirror(filepath.Join(dir, "runtime"), p.jit.path); err != nil {
			return nil, err
		}
	}
	program.Command = []string{in.host(), "exec", "../case.dll"}
	return program, in.writeProgram(dir, "case", assembly)
}

// undoneBy refuses a case whose own environment would turn a mode off, since it would then pass
// without the stress.
func (p *plan) undoneBy(c *compiler.Case) error {
	if p.config.Unoptimised {
		return nil
	}
	for _, own := range c.Env {
		name, _, _ := strings.Cut(own, "=")
		for _, knob := range p.knobs {
			if knob != own && strings.HasPrefix(knob, name+"=") {
				return &config.Unsupported{Reason: fmt.Sprintf("the case sets %s, and this configuration needs %s", own, knob)}
			}
		}
	}
	return nil
}
