package cli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"stressgate/platforms"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

type doctor struct {
	*app
	compilerFlags
	configs []string
}

func (a *app) doctorCommand() *cobra.Command {
	d := &doctor{app: a}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Show which compilers, platforms and modes work here, and how to get the rest",
		Long: `Show which compilers, platforms and modes work here, and how to get the rest.

Nothing is taken on trust: each configuration's witnesses are checked, and a small program is
built and run under it. The first call builds Go's library several times, which takes a minute or two.`,
		Example: `  stressgate doctor
  stressgate doctor --compiler llvm --toolchain /usr/lib/llvm-19 --config x86-tailcall`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withCache(func(cache string) error { return d.run(cmd.Context(), cache) })
		},
	}
	d.register(cmd)
	cmd.Flags().StringSliceVar(&d.configs, "config", nil, "try only the configuration `NAME` (repeatable)")
	return cmd
}

func (d *doctor) run(ctx context.Context, cache string) error {
	w, err := openWorkspace()
	if err != nil {
		return err
	}
	if d.configs == nil {
		d.configs = w.catalog.Names
	}
	configs, err := w.catalog.Select(d.configs, config.DefaultSeed)
	if err != nil {
		return err
	}
	kinds, err := d.kinds(w)
	if err != nil {
		return err
	}
	if len(kinds) > 1 && (d.toolchain != "" || d.tools != nil) {
		return fmt.Errorf("--toolchain and --tool are for one compiler; add --compiler")
	}
	usable := false
	for _, kind := range kinds {
		cells, err := d.examine(ctx, w, kind, configs, cache)
		if ctx.Err() != nil {
			return errBlocked
		}
		if err != nil {
			fmt.Fprint(d.stdout, kind.Name+": not available\n", console.Indent("  ", err.Error()), "\n")
			continue
		}
		fmt.Fprintln(d.stdout, cells[0].Compiler)
		table := tabwriter.NewWriter(d.stdout, 0, 0, 2, ' ', 0)
		for _, c := range cells {
			usable = usable || c.Verdict == result.Pass
			why, _, _ := strings.Cut(strings.TrimSuffix(c.Detail+": "+c.Output, ": "), "\n")
			fmt.Fprintln(table, strings.TrimRight(fmt.Sprintf("  %s\t%s\t%s", c.Config, condition(c), console.Plain(why)), "\t"))
		}
		_ = table.Flush()
		fmt.Fprintln(d.stdout)
	}
	if !usable {
		return errBlocked
	}
	return nil
}

func condition(c result.Cell) string {
	switch c.Outcome {
	case result.Passed:
		return "runs (" + string(c.Executed) + ")"
	case result.Compiled:
		return "compiles only"
	case result.NotRun:
		return "not available"
	}
	return string(c.Outcome)
}

func (d *doctor) examine(ctx context.Context, w *workspace, kind all.Kind, configs []config.Config, cache string) ([]result.Cell, error) {
	c, err := d.open(ctx, w, kind, cache)
	if err != nil {
		return nil, err
	}
	defer compiler.Close(c)
	tasks := helloTasks(c, kind, configs)
	o := runner.Options{Reproduce: func(result.Cell) string { return "" }}
	defer d.showProgress(&o, len(tasks))()
	report, err := runner.Run(ctx, tasks, o)
	if err != nil {
		return nil, err
	}
	return report.Cells, nil
}

func helloTasks(c compiler.Compiler, kind all.Kind, configs []config.Config) []runner.Task {
	for _, extension := range kind.Extensions {
		if text, err := platforms.Files.ReadFile("probes/hello" + extension + ".txt"); err == nil {
			hello, want := compiler.Probe("hello"+extension, string(text)), "hello\n"
			hello.Expected = &want
			return runner.Stress(c, configs, []*compiler.Case{hello}, compiler.Store{})
		}
	}
	var tasks []runner.Task
	for _, stage := range runner.Stages(c, configs, nil) {
		tasks = append(tasks, runner.Task{Stage: stage, Observe: func(context.Context, string) (result.Observation, error) {
			return result.Observation{Outcome: result.Compiled, Detail: "its witnesses hold; there is no sample in this language to run"}, nil
		}})
	}
	return tasks
}
