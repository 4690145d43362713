package llvm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

const fileCheck = "FileCheck"

func (p *plan) routable() error {
	if p.profiled {
		return unsupported("the heap profile is made from a whole case, and an existing test is compiled in parts")
	}
	return nil
}

// Route puts shims for clang, opt and llc on PATH.
func (p *plan) Route(_ context.Context, h compiler.Hooks) (*compiler.Route, error) {
	if err := p.routable(); err != nil {
		return nil, err
	}
	route := &compiler.Route{
		Executor: p.executor, Tools: map[string]string{},
		Advice: "it must compile something with the clang, cc, opt or llc on the PATH that it is given, which are also in $STRESSGATE_TOOLS",
	}
	var tools []string
	for tool, names := range map[string][]string{"llc": {"llc"}, "opt": {"opt"}, "clang": {"clang", "clang++", "cc", "c++"}} {
		if exists(p.path(tool)) {
			for _, name := range names {
				tools = append(tools, name, fmt.Sprintf("%s-%d", name, p.major))
			}
		}
	}
	if h.CrashesOnly {
		tools = append(tools, fileCheck)
	}
	for _, name := range tools {
		script, err := h.Script(name)
		if err != nil {
			return nil, err
		}
		if route.Path = []string{filepath.Dir(script)}; name == "llc" || name == "opt" || name == fileCheck {
			route.Tools[name] = script
		} else if name == "clang" { // lit's own configuration looks at CLANG.
			route.Variables = []string{"CC=clang", "CXX=clang++", "CLANG=" + script, "CCACHE_DISABLE=1"}
		}
	}
	return route, nil
}

// fileCheck finds the FileCheck that a test would have run without the shim.
func (p *plan) fileCheck(h compiler.Hooks) (string, error) {
	for _, dir := range append(filepath.SplitList(os.Getenv("PATH")), filepath.Join(p.Root, "bin")) {
		if found, err := exec.LookPath(filepath.Join(dir, fileCheck)); err == nil && !strings.HasPrefix(dir, h.Dir) {
			return found, nil
		}
	}
	return "", fmt.Errorf("a test ran %s, which is neither on its PATH nor in %s", fileCheck, filepath.Join(p.Root, "bin"))
}

// toolEnv is what a tool needs beyond the test's own environment.
func (p *plan) toolEnv() []string {
	return slices.DeleteFunc(p.env(), func(v string) bool { return strings.HasPrefix(v, "SOURCE_DATE_EPOCH=") })
}

// watch runs a tool for a test, and notes in the trace how it failed.
func (p *plan) watch(ctx context.Context, trace *compiler.Trace, what string, args []string, stdin io.Reader) (proc.Result, error) {
	cmd := compiler.Attached(ctx, args, p.toolEnv()...)
	cmd.Stdin = stdin
	r, err := compiler.Watch(cmd)
	switch {
	case err != nil || r.Signal == syscall.SIGPIPE || r.Code == ExitBrokenPipe:
	case r.Signal == syscall.SIGKILL:
		trace.Failure = result.Failf(result.Timeout, r.Output, "%s was killed, perhaps for lack of memory", what)
	case !r.OK():
		trace.Failure = diagnose(what, r)
		trace.Failure.Status = r.Status()
	}
	return r, err
}

// ExitBrokenPipe is how LLVM's tools end when their reader has gone.
const ExitBrokenPipe = 74

var (
	inquiry    = lazy.Regexp(`^--?(version|help|help-hidden|help-list|print-passes)$`)
	targetFlag = lazy.Regexp(`^--?(mtriple|march)(=(.*))?$`)
)

// Shim stands in for a tool.
func (p *plan) Shim(ctx context.Context, args []string, h compiler.Hooks, trace *compiler.Trace) (proc.Result, error) {
	name := strings.TrimSuffix(trace.Tool, fmt.Sprintf("-%d", p.major))
	switch trace.Tool = name; name {
	case fileCheck:
		path, err := p.fileCheck(h)
		if err != nil {
			return proc.Result{}, err
		}
		r, err := compiler.Watch(compiler.Attached(ctx, slices.Concat([]string{path}, args)))
		if r.Code == 1 { // The test goes on, so that its later commands are stressed too.
			trace.Mismatch, r.Code = true, 0
		}
		return r, err
	case "llc", "opt":
		if slices.ContainsFunc(args, inquiry().MatchString) {
			return compiler.Watch(compiler.Attached(ctx, slices.Concat([]string{p.path(name)}, args), p.toolEnv()...))
		}
		return p.shimTool(ctx, args, trace)
	}
	trace.Tool = "clang"
	return proc.InScratch("", func(dir string) (proc.Result, error) {
		return (&driving{plan: p, trace: trace, dir: dir, launch: true}).drive(ctx, strings.HasSuffix(name, "++"), args)
	})
}

// shimTool runs opt or llc. On the host platform it stresses code for any target. On another, code
// that names no target gets the platform's, and code for a different one is left alone.
func (p *plan) shimTool(ctx context.Context, args []string, trace *compiler.Trace) (proc.Result, error) {
	stdin, added := io.Reader(os.Stdin), []string(nil)
	if p.config.Platform.Name != "host" {
		triple, input, err := p.tripleOf(ctx, args)
		if err != nil {
			return proc.Result{}, err
		}
		if input != nil {
			stdin = bytes.NewReader(input)
		}
		if triple == "" {
			args = slices.Concat([]string{"-mtriple=" + p.target.triple}, p.target.llc, args)
		} else if p.foreign(triple, trace) {
			return p.watch(ctx, &compiler.Trace{}, trace.Tool, slices.Concat([]string{p.path(trace.Tool)}, args), stdin)
		}
	}
	if p.config.Verify {
		if added = slices.Concat(p.llc, []string{"-verify-machineinstrs"}); trace.Tool == "opt" {
			added = slices.Concat(p.opt, []string{"-verify-each"})
		}
	}
	trace.Stressed = true
	return p.watch(ctx, trace, trace.Tool, slices.Concat([]string{p.path(trace.Tool)}, args, added), stdin)
}

// foreign reports whether a triple is for another platform than the plan's, and notes that.
func (p *plan) foreign(triple string, trace *compiler.Trace) bool {
	if p.config.Platform.Name == "host" || p.target.foreignTriple(fmt.Appendf(nil, "target triple = %q", triple)) == "" {
		return false
	}
	trace.Why = fmt.Sprintf("its code is for %s, not for %s", triple, p.target.Machine)
	return true
}

// tripleOf returns the target that a command or its input names, if any, and its standard input
// if that had to be read.
func (p *plan) tripleOf(ctx context.Context, args []string) (triple string, stdin []byte, err error) {
	file := ""
	for i, arg := range args {
		if m := targetFlag().FindStringSubmatch(arg); m != nil {
			if triple = m[3]; m[2] == "" && i+1 < len(args) {
				triple = args[i+1]
			}
			triple = strings.NewReplacer("x86-64", "x86_64", "x86_64", "x86_64", "x86", "i686").Replace(triple)
		} else if info, err := os.Stat(arg); err == nil && info.Mode().IsRegular() && file == "" && (i == 0 || args[i-1] != "-o") {
			file = arg
		}
	}
	var text []byte
	switch {
	case triple != "":
		return triple, nil, nil
	case file != "":
		text, err = os.ReadFile(file)
	default:
		stdin, err = io.ReadAll(os.Stdin)
		text = stdin
	}
	if bytes.HasPrefix(text, []byte("BC\xc0\xde")) || bytes.HasPrefix(text, []byte("\xde\xc0\x17\x0b")) {
		read := exec.CommandContext(ctx, p.path("opt"), "-S", "-disable-verify")
		read.Env, read.Stdin = p.env(), bytes.NewReader(text)
		text, _ = read.Output() // The tool itself will say what is wrong with it.
	}
	if m := tripleLine().FindSubmatch(text); m != nil {
		triple = string(m[1])
	}
	return triple, stdin, err
}

// ObserveThrough sends the probe through the shim of each tool that the tests used, and no other.
// So a mode that acts only in opt is inert in a suite that runs only llc.
func (p *plan) ObserveThrough(ctx context.Context, w config.Witness, h compiler.Hooks, traces []compiler.Trace, dir string) (string, error) {
	if w.From == "library" && p.target.hosted() {
		return "", compiler.ErrUnobservable // The system's C library is linked as it is.
	} else if w.From != "" {
		return p.Observe(ctx, w, dir)
	}
	if err := os.WriteFile(filepath.Join(dir, w.File), []byte(w.Probe), 0o666); err != nil {
		return "", err
	}
	var evidence []byte
	for _, tool := range []string{"clang", "llc", "opt"} {
		used := slices.ContainsFunc(traces, func(t compiler.Trace) bool { return t.Stressed && t.Tool == tool })
		if !used || tool != "clang" && languages[path.Ext(w.File)] != ir {
			continue
		}
		shim, err := h.Script(tool)
		if err != nil {
			return "", err
		}
		for _, args := range p.probeCommands(tool, shim, w.File) {
			command := proc.Command{Args: args, Dir: dir, Env: append(p.env(), "TMPDIR="+dir), Timeout: p.Timeout}
			if _, err := compiler.Step(ctx, filepath.Base(args[0]), command, diagnose); err != nil {
				return "", err
			}
		}
		listing, err := os.ReadFile(filepath.Join(dir, "probe.s"))
		if err := errors.Join(err, os.Remove(filepath.Join(dir, "probe.s"))); err != nil {
			return "", err
		}
		evidence = append(evidence, listing...)
	}
	if evidence == nil {
		return "", compiler.ErrUnobservable
	}
	return string(evidence), nil
}

// probeCommands returns the commands that turn a probe into probe.s by way of one shim.
func (p *plan) probeCommands(tool, shim, file string) [][]string {
	triple := "-mtriple=" + p.target.triple
	// A shim sees one file of many, so only what is private to that file can change its convention.
	private := func(passes string) []string {
		return []string{p.path("opt"), triple, "-S", "-passes=" + passes, "-internalize-public-api-list=main", file, "-o", "private.ll"}
	}
	switch {
	case tool == "llc":
		return [][]string{private("internalize,globalopt,function(tailcallelim)"), {shim, "private.ll", "-o", "probe.s"}}
	case tool == "opt":
		return [][]string{{shim, triple, "-passes=default<O2>", file, "-o", "probe.bc"}, {p.path("llc"), "probe.bc", "-o", "probe.s"}}
	case slices.Contains(p.passes, "internalize") && languages[path.Ext(file)] == ir:
		return [][]string{private("internalize"), {shim, "-S", "private.ll", "-o", "probe.s"}}
	}
	return [][]string{{shim, "-S", file, "-o", "probe.s"}}
}
