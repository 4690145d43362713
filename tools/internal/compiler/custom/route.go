package custom

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// driver returns the name and the path of the tool that compiles.
func (p *plan) driver() (name, path string) {
	name = strings.Trim(p.Commands["compile"][0], "{}")
	return name, p.paths[name]
}

func (p *plan) Installation() compiler.Options {
	o := p.options
	o.Tools = p.paths
	return o
}

// Route puts a shim for the compile command's tool on PATH, by its name and by that of its program.
func (p *plan) Route(_ context.Context, h compiler.Hooks) (*compiler.Route, error) {
	if p.Commands["compile"] == nil {
		return nil, &config.Unsupported{Reason: fmt.Sprintf("the description of %s has no compile command", p.Name())}
	}
	if p.executor.Executed != result.Native {
		return nil, &config.Unsupported{Reason: fmt.Sprintf("a harness would run the programs of %s itself, and %s code does not run natively here", p.Name(), p.config.Platform.Machine)}
	}
	name, path := p.driver()
	route := &compiler.Route{Executor: p.executor, Tools: map[string]string{}, Advice: fmt.Sprintf("it must call the %s on the PATH that it is given", name)}
	for _, alias := range []string{name, filepath.Base(path)} {
		script, err := h.Script(alias)
		if err != nil {
			return nil, err
		}
		route.Tools[alias], route.Path = script, []string{filepath.Dir(script)}
	}
	return route, nil
}

// Shim puts the platform's flags before the test's own, and the stress after them.
func (p *plan) Shim(ctx context.Context, args []string, _ compiler.Hooks, trace *compiler.Trace) (proc.Result, error) {
	_, path := p.driver()
	if !slices.ContainsFunc(args, func(arg string) bool { return slices.Contains(p.Extensions, filepath.Ext(arg)) }) {
		return compiler.Watch(compiler.Attached(ctx, slices.Concat([]string{path}, p.Platforms[p.config.Platform.Name], args), p.Env...))
	}
	r, err := compiler.Watch(compiler.Attached(ctx, slices.Concat([]string{path}, p.base, args, p.stress), slices.Concat(p.Env, p.executor.Env)...))
	if trace.Stressed = true; !r.OK() {
		trace.Failure = p.diagnose(result.CompileError)(trace.Tool, r)
	}
	return r, err
}

// ObserveThrough is Observe, which gives the same tool the same flags as the shim does.
func (p *plan) ObserveThrough(ctx context.Context, w config.Witness, _ compiler.Hooks, _ []compiler.Trace, dir string) (string, error) {
	return p.Observe(ctx, w, dir)
}
