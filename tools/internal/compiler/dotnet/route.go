package dotnet

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/dotnet/il"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

//go:embed route.cs.txt
var startupHook string

// The directories of a route.
const (
	runtimeDir   = "runtime"
	rewrittenDir = "rewritten"
)

// routed returns the runtime that a route's programs run on.
func (p *plan) routed(h compiler.Hooks) *installation {
	in := *p.runtime
	if p.mirrored() {
		in.root = filepath.Join(h.Dir, runtimeDir)
	}
	return &in
}

func (p *plan) Installation() compiler.Options {
	o := p.Options
	o.Root, o.Tools = p.runtime.dir(), map[string]string{"sdk": p.sdk.runtime.root}
	if p.jit.swapped {
		o.Tools["jit"] = p.jit.path
	}
	return o
}

// Route sets the knobs, and a start-up hook by which each process shows that it had them.
func (p *plan) Route(ctx context.Context, h compiler.Hooks) (*compiler.Route, error) {
	if p.executor.Prefix != nil {
		return nil, &config.Unsupported{Reason: "a harness starts the runtime itself, so it cannot be emulated"}
	}
	in, hook := p.routed(h), filepath.Join(h.Dir, "hook.dll")
	assembly, err := p.assembly(ctx, compiler.Probe("hook.cs", startupHook))
	if err == nil {
		err = os.WriteFile(hook, assembly, 0o666)
	}
	if err == nil && p.mirrored() {
		_, err = p.runtime.mirror(in.root, p.jit.path)
	}
	host := in.host()
	if err == nil && p.tailCalls {
		host, err = h.Script("dotnet")
	}
	if err != nil {
		return nil, err
	}
	if others := os.Getenv("DOTNET_STARTUP_HOOKS"); others != "" {
		hook += string(filepath.ListSeparator) + others
	}
	route := &compiler.Route{
		Executor: p.executor, Path: []string{filepath.Dir(host)},
		Variables: append(slices.Clone(p.knobs), "DOTNET_ROOT="+in.root, "DOTNET_STARTUP_HOOKS="+hook),
		Advice:    "it must start a .NET program with the DOTNET_ variables that it is given",
		Collect:   func(string) ([]compiler.Trace, error) { return p.collect(h) },
	}
	route.Env = nil // The knobs have it, with their conflicts settled.
	return route, nil
}

// notKnob matches the variables that only say where things are.
var notKnob = lazy.Regexp(`^DOTNET_(ROOT|STARTUP_HOOKS|HOST_PATH)`)

// collect reads, and removes, what the start-up hook wrote.
func (p *plan) collect(h compiler.Hooks) ([]compiler.Trace, error) {
	entries, err := os.ReadDir(h.Dir)
	if err != nil {
		return nil, err
	}
	var traces []compiler.Trace
	for _, e := range entries {
		if filepath.Ext(e.Name()) != ".process" {
			continue
		}
		data, err := os.ReadFile(filepath.Join(h.Dir, e.Name()))
		if err := errors.Join(err, os.Remove(filepath.Join(h.Dir, e.Name()))); err != nil {
			return nil, err
		}
		said := map[string][]string{}
		for line := range strings.SplitSeq(string(data), "\x00") {
			key, value, _ := strings.Cut(line, " ")
			said[key] = append(said[key], value)
		}
		if entry := strings.Join(said["entry"], ""); !partOfSDK(entry) {
			traces = append(traces, p.trace(h, entry, said["library"], said["env"]))
		}
	}
	return traces, nil
}

// partOfSDK tells MSBuild, the C# compiler and the like from the programs under test.
func partOfSDK(entry string) bool {
	for dir := filepath.Dir(entry); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(filepath.Dir(dir)) == "sdk" && numbers(filepath.Base(dir)) != nil {
			return true
		}
	}
	return false
}

func (p *plan) trace(h compiler.Hooks, entry string, libraries, env []string) compiler.Trace {
	t, name := compiler.Trace{Tool: "dotnet"}, filepath.Base(entry)
	lost := slices.IndexFunc(p.knobs, func(knob string) bool { return !slices.Contains(env, lastSetting(p.knobs, knob)) })
	switch {
	case lost >= 0:
		t.Failure = compiler.Inertf("%s ran without %s; its harness must not drop or change that", name, p.knobs[lost])
	case !slices.ContainsFunc(libraries, func(path string) bool { return fileio.Same(path, p.jit.path) }):
		t.Failure = compiler.Inertf("%s ran on another JIT than that of %s; start it with the dotnet on PATH, or test the runtime that it asks for", name, compiler.Describe(p.toolchain))
	case p.tailCalls && !p.jit.checked && !strings.HasPrefix(entry, filepath.Join(h.Dir, rewrittenDir)):
		t.Failure = compiler.Inertf("%s ran without tail calls in its IL; start it as `dotnet %[1]s` with the dotnet on PATH, or use a checked JIT", name)
	default:
		t.Stressed = true
		t.Env = slices.DeleteFunc(env, func(v string) bool { return slices.Contains(p.knobs, v) || notKnob().MatchString(v) })
	}
	return t
}

// lastSetting returns the knob that wins among those for one variable.
func lastSetting(knobs []string, knob string) string {
	name, _, _ := strings.Cut(knob, "=")
	for _, other := range knobs {
		if strings.HasPrefix(other, name+"=") {
			knob = other
		}
	}
	return knob
}

// ObserveThrough runs the probe with whatever else the tests' processes had set, since one knob
// can undo another.
func (p *plan) ObserveThrough(ctx context.Context, w config.Witness, _ compiler.Hooks, traces []compiler.Trace, dir string) (string, error) {
	var own []string
	for _, t := range traces {
		own = append(own, t.Env...)
	}
	slices.Sort(own)
	through := &plan{toolchain: p.toolchain, config: p.config, knobs: slices.Concat(slices.Compact(own), p.knobs), tailCalls: p.tailCalls, executor: p.executor}
	return through.Observe(ctx, w, dir)
}

// Shim stands in for the dotnet command. It runs `dotnet [exec ...] APP.dll` from a copy of that
// directory, in which every assembly has its tail calls forced.
func (p *plan) Shim(ctx context.Context, args []string, h compiler.Hooks, trace *compiler.Trace) (proc.Result, error) {
	app := slices.IndexFunc(args, func(arg string) bool { return filepath.Ext(arg) == ".dll" })
	if app == 0 || app > 0 && (args[0] == "exec" || strings.HasPrefix(args[0], "--")) {
		if path, err := filepath.Abs(args[app]); err == nil && fileio.Same(path, path) && !partOfSDK(path) {
			dir, err := rewriteAll(filepath.Dir(path), filepath.Join(h.Dir, rewrittenDir))
			if trace.Failure = result.AsFailure(err); err != nil && trace.Failure == nil {
				return proc.Result{}, err
			}
			args[app] = filepath.Join(dir, filepath.Base(path))
		}
	}
	return compiler.Watch(compiler.Attached(ctx, slices.Concat([]string{p.routed(h).host()}, args)))
}

// metadataSignature starts the metadata of an assembly.
const metadataSignature = "BSJB"

// rewriteAll mirrors a program's directory in a new one under parent. It does that even if it
// returns a Failure, for an assembly that had to be left as it was.
func rewriteAll(from, parent string) (string, error) {
	entries, err := os.ReadDir(from)
	if err := errors.Join(err, os.MkdirAll(parent, 0o777)); err != nil {
		return "", err
	}
	to, err := os.MkdirTemp(parent, "")
	if err != nil {
		return "", err
	}
	var inert error
	for _, e := range entries {
		source, target := filepath.Join(from, e.Name()), filepath.Join(to, e.Name())
		image, readErr := []byte(nil), error(nil)
		if filepath.Ext(source) == ".dll" {
			image, readErr = os.ReadFile(source)
		}
		if readErr == nil && bytes.Contains(image, []byte(metadataSignature)) { // A native library has none.
			rewritten, _, ilErr := il.ForceTailCalls(image)
			if ilErr == nil {
				err = errors.Join(err, os.WriteFile(target, rewritten, 0o666))
				continue
			}
			inert = compiler.Inertf("tail calls cannot be forced in %s, since %v", e.Name(), ilErr)
		}
		err = errors.Join(err, os.Symlink(source, target))
	}
	return to, cmp.Or(err, inert)
}
