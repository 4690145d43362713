package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/bazel/ordinary"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/compiler/dotnet"
	"stressgate/tools/internal/compiler/golang"
	"stressgate/tools/internal/compiler/llvm"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/existing"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// execution is the exec command.
type execution struct {
	matrix
	crashesOnly, limited bool
}

func (a *app) execCommand() *cobra.Command {
	x := &execution{app: a, command: "exec"}
	var hook bool
	cmd := &cobra.Command{
		Use:   "exec --config NAME [flags] -- COMMAND...",
		Short: "Run tests that you already have under stress configurations",
		Long: `Run tests that you already have under stress configurations.

The command may be go test, lit, a build that uses cc or clang, or a .NET program. It must be seen to
reach the compiler under the configuration, or the result is inert. Its own output goes to stderr.`,
		Example: `  stressgate exec --config x86-tailcall -- go test ./...
  stressgate exec --config jitstress-regs --crashes-only -- lit test/CodeGen
  stressgate exec --config x86-tailcall --json results.json -- make check
  stressgate exec --config osr -- dotnet bin/Tests.dll`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if hook {
				existing.Hook(cmd.Context(), args)
			}
			if len(args) == 0 || len(x.configs) == 0 {
				return errors.New("exec needs a configuration and a command, as in `exec --config x86-tailcall -- go test ./...`")
			}
			x.limited = cmd.Flags().Changed("timeout")
			return withCache(func(cache string) error {
				x.cache = cache
				return x.run(cmd.Context(), args)
			})
		},
	}
	x.compilerFlags.register(cmd)
	x.policyFlags.register(cmd)
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringSliceVar(&x.configs, "config", nil, "a configuration's `NAME`, one composed as in x86+jitstress1, or all (repeatable)")
	flags.IntVar(&x.seed, "seed", config.DefaultSeed, "vary the seeded modes")
	flags.StringVar(&x.filter, "filter", "", "run only some cases: the `PATTERN` of go test's -run, lit's --filter or GoogleTest's filter")
	flags.StringArrayVar(&x.variables, "var", nil, "give one of the policy's variables a value, as `NAME=VALUE` (repeatable)")
	flags.BoolVar(&x.noPolicy, "no-policy", false, "ignore the policy, to try a fix")
	flags.StringVar(&x.json, "json", "", "also write the results to `FILE`")
	flags.BoolVar(&x.crashesOnly, "crashes-only", false, "in a lit suite, count only crashes and verifier failures")
	flags.BoolVar(&hook, "hook", false, "")
	flags.Lookup("hook").Hidden, flags.Lookup("no-shortcuts").Hidden = true, true
	flags.Lookup("compiler").Usage = "the `NAME` of the compiler under test (default: from the command)"
	timeout := flags.Lookup("timeout")
	timeout.Usage, timeout.DefValue = "limit on the command, which each configuration scales by its slowdown (default: none)", "0s"
	return cmd
}

var llvmCommand = lazy.Regexp(`^((llvm-)?lit(\.py)?|g?make|cmake|ctest|ninja|meson|cc|c\+\+|clang(\+\+)?|llc|opt)(-\d+)?$`)

// kind finds the compiler that a command is meant for. Its first word may be an interpreter.
func (x *execution) kind(command []string) (all.Kind, error) {
	name := x.name
	for _, word := range command[:min(len(command), 2)] {
		switch word = filepath.Base(word); {
		case name != "":
		case word == golang.Name || word == dotnet.Name:
			name = word
		case llvmCommand().MatchString(word):
			name = llvm.Name
		}
	}
	if name == "" {
		return all.Kind{}, fmt.Errorf("cannot tell which compiler %s uses; say so with --compiler", command[0])
	}
	return all.Named(x.workspace.catalog, name)
}

func (x *execution) run(ctx context.Context, command []string) (err error) {
	if x.workspace, err = openWorkspace(); err != nil {
		return err
	}
	var o runner.Options
	if !x.noPolicy {
		err = x.applyPolicy(ctx, &o)
	}
	kind, kindErr := x.kind(command)
	self, selfErr := os.Executable()
	if err := errors.Join(err, kindErr, selfErr, prepareOutput(x.json)); err != nil {
		return err
	}
	if x.filter != "" { // To GoogleTest, an empty one matches nothing.
		if err := os.Setenv(ordinary.FilterVariable, x.filter); err != nil {
			return err
		}
	}
	if host, err := filepath.EvalSymlinks(command[0]); err == nil && x.toolchain == "" && filepath.Base(command[0]) == dotnet.Name && command[0] != dotnet.Name {
		x.toolchain, command = filepath.Dir(host), slices.Concat([]string{dotnet.Name}, command[1:])
	}
	c, configs, err := x.setUp(ctx, kind)
	if err != nil {
		return err
	}
	defer compiler.Close(c)
	report := &result.Report{NoPolicy: x.noPolicy, Notes: x.notes}
	for _, cfg := range configs {
		r := &existing.Run{Compiler: c, Config: cfg, Catalog: x.workspace.catalog, Self: []string{self, "exec", "--hook", "--"}, CrashesOnly: x.crashesOnly}
		if path := x.workspace.path(config.UserFile); fileio.Exists(path) {
			r.Definitions = path
		}
		if x.limited {
			r.Limit = x.timeout
		}
		r.Test = ordinary.Test{
			Executable: command[0], Declared: command[1:], Args: command[1:], Name: proc.ShellLine(command...), Log: x.stderr,
			Policy: testenv.Policy{Rules: o.Rules, Facts: o.Facts}, NoPolicy: x.noPolicy,
			Reproduce: func(cell result.Cell, filter string) string { return x.again(cell, filter, command) },
		}
		part, err := r.Harness(ctx)
		if ctx.Err() != nil {
			report.Problems = append(report.Problems, fmt.Sprintf("the run was cut short: %v", context.Cause(ctx)))
			break
		} else if err != nil {
			return err
		}
		// Only a run shows that a mode cannot reach an existing test. It then ends before the command starts.
		optional := slices.Contains(x.configs, "all") && !slices.Contains(x.configs, cfg.Name)
		if cells := part.Cells; optional && len(cells) == 1 && cells[0].Case == r.Test.Name && !cells[0].Ran() && cells[0].Entry == "" {
			report.Notes = append(report.Notes, fmt.Sprintf("left out %s: %s", cfg.Name, cells[0].Detail))
			continue
		}
		report.Cells, report.Problems = append(report.Cells, part.Cells...), append(report.Problems, part.Problems...)
		report.Filtered = report.Filtered || part.Filtered
	}
	report.Conclude()
	console.Report(x.stdout, report)
	return conclude(report.Verdict, x.json, report)
}

// again returns the command that runs one cell again.
func (x *execution) again(cell result.Cell, filter string, command []string) string {
	x.operands = func(result.Cell) (args []string) {
		if x.crashesOnly {
			args = append(args, "--crashes-only")
		}
		if filter = cmp.Or(filter, x.filter); filter != "" {
			args = append(args, "--filter", filter)
		}
		return slices.Concat(args, []string{"--"}, command)
	}
	return x.reproduce(cell)
}
