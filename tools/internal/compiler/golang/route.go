package golang

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// A program records only the last -gcflags that it was built with. That is ours, under a pattern
// which matches no package, unless the command line has one that overrides it.
const recordedPattern = "stressgate="

// testTimeout is the go command's own limit on a test program.
const testTimeout = 10 * time.Minute

var (
	buildFailure = lazy.Regexp(`(?m)^FAIL\s+\S+ \[(build|setup) failed\]$|^\{.*"Action":"build-fail"`)
	// buildOutput is what the go command prints of a package's build, up to the next result of a test.
	buildOutput = lazy.Regexp(`(?ms)^# .*?^(ok|FAIL|\?|---|===)\s`)
	// overriding matches the flags that undo a mode if they come after it.
	overriding = lazy.Regexp(`(^| )-(N|l)[= ]`)
	execFlag   = lazy.Regexp(` "-exec='[^"]*'"$`)
)

// BuildFlags returns what the compiler is given for each package.
func (p *plan) BuildFlags() []string { return slices.Concat(p.stress, p.checks) }

func (p *plan) routable() error {
	if p.profiled {
		return &config.Unsupported{Reason: "the all-hot profile is made from a case, and an existing test has none"}
	}
	return nil
}

// Route sets the go command's flags, and has it hand each test program to the run hook.
func (p *plan) Route(ctx context.Context, h compiler.Hooks) (*compiler.Route, error) {
	if err := p.routable(); err != nil {
		return nil, err
	}
	if len(p.Tools) > 0 {
		return nil, fmt.Errorf("the go command takes its tools from its GOROOT; give a whole one in place of single tools")
	}
	hook, err := h.Script(compiler.RunHook)
	if err != nil {
		return nil, err
	}
	variables := append(p.env(), "GOTOOLCHAIN=local")
	// GOFLAGS in the environment hides the one that `go env -w` wrote.
	ask := exec.CommandContext(ctx, filepath.Join(p.Root, "bin", "go"), "env", "GOFLAGS")
	ask.Env = append(os.Environ(), variables...)
	own, err := ask.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ask, err)
	}
	flags := strings.Join(p.BuildFlags(), " ")
	words := []string{"-timeout=" + (testTimeout * time.Duration(p.executor.Slowdown)).String(), strings.TrimSpace(string(own)), `"-gcflags=all=` + flags + `"`}
	if p.libraryFlags == nil {
		words = append(words, "-gcflags=std=")
	}
	// A cached result would run nothing.
	words = append(words, `"-gcflags=`+recordedPattern+flags+`"`, "-count=1", `"-exec='`+hook+`'"`)
	return &compiler.Route{
		Executor: p.executor, Path: []string{filepath.Join(p.Root, "bin")},
		Variables: append(variables, "GOFLAGS="+strings.Join(words, " ")),
		Advice:    "it must run `go test` or `go run` with the GOFLAGS that it is given, and no -exec",
		Collect: func(output string) ([]compiler.Trace, error) {
			if !buildFailure().MatchString(output) {
				return nil, nil
			}
			output = cmp.Or(strings.Join(buildOutput().FindAllString(output, -1), "\n"), output)
			return []compiler.Trace{{Tool: "go", Failure: diagnose("the compiler", proc.Result{Output: output, Code: 1})}}, nil
		},
	}, nil
}

// ObserveThrough is Observe, since Inspect has shown that the tests had this compiler and these flags.
func (p *plan) ObserveThrough(ctx context.Context, w config.Witness, _ compiler.Hooks, _ []compiler.Trace, dir string) (string, error) {
	return p.Observe(ctx, w, dir)
}

// Inspect takes the flags from Bazel's actions, or else from what the go command recorded.
func (p *plan) Inspect(program string, actions []compiler.Action) (*compiler.Built, error) {
	if err := p.routable(); err != nil {
		return nil, err
	}
	if err := compiler.CheckMachine(program, p.config.Platform.Machine); err != nil {
		return nil, err
	}
	built := &compiler.Built{Executor: p.executor, Traces: []compiler.Trace{{Tool: "compile", Stressed: true, Linked: true}}}
	if actions != nil {
		return built, p.checkActions(actions)
	}
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return nil, compiler.Inertf("%s does not say how it was built: %v", program, err)
	}
	if version := parseVersion("compile version " + info.GoVersion); version != p.version {
		return nil, compiler.Inertf("%s was built by Go %s, and the Go under test is %s", info.Path, version, p.version)
	}
	got, want := "", recordedPattern+strings.Join(p.BuildFlags(), " ")
	for _, s := range info.Settings {
		if s.Key == "-gcflags" {
			got = s.Value
		}
	}
	if got != want {
		return nil, compiler.Inertf("%s was built with -gcflags=%q, which replaces the configuration's; remove it from the command", info.Path, got)
	}
	// If the test runs the go command in its turn, the results are its own business.
	built.Env = append(slices.Clone(built.Env), "GOFLAGS="+execFlag().ReplaceAllString(os.Getenv("GOFLAGS"), ""))
	if name, isTest := strings.CutSuffix(info.Path, ".test"); isTest {
		built.GoPackage = name
	}
	return built, nil
}

func (p *plan) checkActions(actions []compiler.Action) error {
	want := strings.Join(p.BuildFlags(), " ")
	own, library := false, false
	for _, a := range actions {
		own, library = own || !a.Library, library || a.Library
		got := strings.Join(a.Flags, " ")
		before, after, found := strings.Cut(" "+got+" ", " "+want+" ")
		switch {
		case a.Foreign:
			return compiler.Inertf("%s was compiled by another Go than the one under test; register that one as rules_go's SDK", a.Package)
		case want == "" || a.Library && p.libraryFlags == nil:
		case !found:
			return compiler.Inertf("%s was compiled with the flags %q, and the configuration needs %q", a.Package, got, want)
		case slices.Contains(strings.Fields(before), "-N") && !slices.Contains(p.stress, "-N") || overriding().MatchString(after):
			return compiler.Inertf("%s was compiled with the flags %q, which undo the configuration's; remove -N and -l from gc_goopts, and do not use -c dbg", a.Package, got)
		}
	}
	if !own || !library && p.libraryFlags != nil {
		return compiler.Inertf("no action of rules_go was found to compile the test and its standard library")
	}
	return nil
}
