package existing

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"stressgate/tools/internal/bazel/ordinary"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// The files in a route's directory.
const (
	hookFile = "hook.json"
	binDir   = "bin"
	// spoolDir has a file for each call of a hook.
	spoolDir = "spool"
)

// Setting is a compiler and a configuration, as a file can give them to another process.
type Setting struct {
	Compiler    string            `json:"compiler"`
	Root        string            `json:"root"`
	Reported    string            `json:"reported"`
	Tools       map[string]string `json:"tools"`
	Offered     []string          `json:"offered"`
	Emulators   map[string]string `json:"emulators"`
	Definitions string            `json:"definitions"`
	Config      string            `json:"config"`
	Seed        int               `json:"seed"`
}

// Open returns a Run that lacks only its test.
func (s Setting) Open(ctx context.Context) (r *Run, err error) {
	abs := func(path string) string {
		if path != "" && err == nil {
			path, err = filepath.Abs(path)
		}
		return path
	}
	for _, paths := range []map[string]string{s.Tools, s.Emulators} {
		for name, path := range paths {
			paths[name] = abs(path)
		}
	}
	for i, path := range s.Offered {
		s.Offered[i] = abs(path)
	}
	if r = (&Run{Definitions: abs(s.Definitions)}); err != nil {
		return nil, err
	}
	if r.Catalog, err = config.Load(r.Definitions); err != nil {
		return nil, err
	}
	kind, kindErr := all.Named(r.Catalog, s.Compiler)
	configs, err := r.Catalog.Select([]string{s.Config}, s.Seed)
	if err := errors.Join(kindErr, err); err != nil {
		return nil, err
	}
	r.Config = configs[0]
	r.Compiler, err = kind.Open(ctx, compiler.Options{
		Root: s.Root, Reported: s.Reported, Tools: s.Tools, Timeout: compiler.DefaultTimeout, Emulator: func(name string) string { return s.Emulators[name] },
		Store: compiler.Store{Offered: s.Offered, Cache: os.Getenv("TEST_TMPDIR")}, NoShortcuts: true, // There are too few steps to share.
	})
	return r, err
}

// hookSpec is all that a hook knows, so that no variable can change what it does.
type hookSpec struct {
	Setting
	Verify, CrashesOnly bool
	// The rest is for judging the programs that the run hook is given.
	Label    string
	Policy   testenv.Policy
	NoPolicy bool
	Stress   ordinary.Stress
}

// call is what one call of a hook leaves in the spool.
type call struct {
	Traces []compiler.Trace
	// Report is the run hook's. The Reproduce of each cell is only its filter.
	Report *result.Report
	// Error is stressgate's own failure, which a harness might otherwise swallow.
	Error string
}

// hooks makes a directory for a route under parent.
func (r *Run) hooks(router compiler.Router, cfg config.Config, parent string) (compiler.Hooks, error) {
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return compiler.Hooks{}, err
	}
	o, t := router.Installation(), &r.Test
	spec := hookSpec{
		Compiler: r.Compiler.Name(), Root: o.Root, Reported: o.Reported, Tools: o.Tools, Offered: o.Store.Offered,
		Emulators: map[string]string{}, Definitions: r.Definitions,
		Config: strings.Join(append([]string{cfg.Platform.Name}, cfg.ModeNames()...), "+"), Seed: cfg.Seed,
		Verify: cfg.Verify, CrashesOnly: r.CrashesOnly, Label: t.Label, Policy: t.Policy, NoPolicy: t.NoPolicy,
		Stress: ordinary.Stress{Config: t.Stress.Config, Compiler: t.Stress.Compiler, Seed: t.Stress.Seed},
	}
	for _, p := range r.Catalog.Platforms {
		if p.Emulator != "" {
			spec.Emulators[p.Emulator] = o.Emulator(p.Emulator)
		}
	}
	text, err := json.Marshal(spec)
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, hookFile), text, 0o666), os.Mkdir(filepath.Join(dir, binDir), 0o777), os.Mkdir(filepath.Join(dir, spoolDir), 0o777))
	return compiler.Hooks{Dir: dir, CrashesOnly: r.CrashesOnly, Script: func(tool string) (string, error) {
		path := filepath.Join(dir, binDir, tool)
		// Under `bazel run`, that variable would send the command to another directory.
		script := fmt.Sprintf("#!/bin/sh\nunset BUILD_WORKING_DIRECTORY\nexec %s \"$@\"\n", proc.ShellLine(slices.Concat(r.Self, []string{dir, tool})...))
		syscall.ForkLock.RLock() // A process that forked while the file was open would keep it from being executed.
		defer syscall.ForkLock.RUnlock()
		return path, os.WriteFile(path, []byte(script), 0o777)
	}}, err
}

// Hook is what a route's scripts run: its arguments are the route's directory, a tool, and the
// tool's own. It ends the process as the tool did.
func Hook(ctx context.Context, args []string) {
	if len(args) < 2 {
		fmt.Fprintln(os.Stderr, "stressgate: a hook needs its directory and its tool")
		os.Exit(2)
	}
	var c call
	r, err := c.run(ctx, args[0], args[1], args[2:])
	if err != nil {
		c.Error = err.Error()
	}
	text, jsonErr := json.Marshal(c)
	// The names sort in the order of the calls' ends.
	name := filepath.Join(args[0], spoolDir, fmt.Sprintf("%020d-%d", time.Now().UnixNano(), os.Getpid()))
	if err := errors.Join(err, jsonErr, os.WriteFile(name, text, 0o666)); err != nil {
		fmt.Fprintln(os.Stderr, "stressgate:", err)
		os.Exit(2)
	}
	if r.Signal != 0 { // Go would catch the signal, and a test may expect the tool to die of it.
		_ = syscall.Exec("/bin/sh", []string{"sh", "-c", "ulimit -c 0; kill -" + strconv.Itoa(int(r.Signal)) + " $$; exit 1"}, nil)
	}
	os.Exit(r.Code)
}

func (c *call) run(ctx context.Context, dir, tool string, args []string) (proc.Result, error) {
	var spec hookSpec
	if err := result.ReadJSON(filepath.Join(dir, hookFile), &spec); err != nil {
		return proc.Result{}, err
	}
	r, err := spec.Open(ctx)
	if err != nil {
		return proc.Result{}, err
	}
	r.Config.Verify = spec.Verify
	router, err := routerFor(r.Compiler, r.Config)
	if err != nil {
		return proc.Result{}, err
	}
	if inspector, ok := router.(compiler.Inspector); ok && tool == compiler.RunHook && len(args) > 0 {
		return c.runProgram(ctx, inspector, &spec, args)
	}
	shimmer, ok := router.(compiler.Shimmer)
	if !ok {
		return proc.Result{}, fmt.Errorf("%s has no shim for %s", spec.Compiler, tool)
	}
	c.Traces = []compiler.Trace{{Tool: tool, Files: filesOf(args)}}
	trace := &c.Traces[0]
	res, err := shimmer.Shim(ctx, args, compiler.Hooks{Dir: dir, CrashesOnly: spec.CrashesOnly}, trace)
	for _, paths := range [][]string{trace.Files, trace.Wrote, trace.Took} {
		for i := range paths {
			paths[i], _ = filepath.Abs(paths[i])
		}
	}
	return res, err
}

// filesOf lists the words of a command that may be files, and the files behind its standard input and output.
func filesOf(args []string) []string {
	var files []string
	for _, arg := range args {
		if _, value, joined := strings.Cut(arg, "="); !strings.HasPrefix(arg, "-") {
			files = append(files, arg)
		} else if joined && filepath.IsAbs(value) {
			files = append(files, value)
		}
	}
	for fd := range 2 {
		if path := fileBehind(fd); filepath.IsAbs(path) {
			files = append(files, path)
		}
	}
	return files
}

// runProgram is the run hook. It judges a test program's cases itself, so that a known failure
// does not fail the command around it.
func (c *call) runProgram(ctx context.Context, inspector compiler.Inspector, spec *hookSpec, args []string) (proc.Result, error) {
	built, err := inspector.Inspect(args[0], nil)
	if f := result.AsFailure(err); f != nil {
		c.Traces = []compiler.Trace{{Tool: compiler.RunHook, Failure: f}}
		fmt.Fprintln(os.Stderr, "stressgate:", f)
		return proc.Result{Code: 1}, nil
	} else if err != nil {
		return proc.Result{}, err
	}
	if c.Traces = built.Traces; built.GoPackage == "" {
		if built.Executed == result.NotExecuted {
			return proc.Result{}, nil
		}
		return compiler.Watch(compiler.Attached(ctx, slices.Concat(built.Prefix, args), built.Env...))
	}
	t := &ordinary.Test{
		Label: spec.Label, Executable: args[0], GoPackage: built.GoPackage, Args: args[1:], Name: built.GoPackage, Qualified: true,
		Policy: spec.Policy, NoPolicy: spec.NoPolicy, Stress: &spec.Stress, Reproduce: func(_ result.Cell, filter string) string { return filter },
	}
	t.Declared = t.Args // The harness chose them.
	t.Policy.Rules = only(t.Policy.Rules, func(g policy.Glob) bool { return goTestName().MatchString(string(g)) || g.Matches(t.Name) })
	if filter := os.Getenv(ordinary.FilterVariable); filter != "" {
		t.Args = append(t.Args, "-test.run="+filter)
	}
	if c.Report, err = runBuilt(ctx, t, built, 0); err != nil {
		return proc.Result{}, err
	}
	if c.Report.Conclude(); c.Report.Verdict != result.Pass {
		return proc.Result{Code: 1}, nil
	}
	return proc.Result{}, nil
}
