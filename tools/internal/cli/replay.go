package cli

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/replay"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// replayFlags are the options that replay has beyond those of run.
type replayFlags struct {
	base   compilerFlags
	budget string
}

func (f *replayFlags) hasBase() bool { return f.base.toolchain != "" || f.base.tools != nil }

func (f *replayFlags) args() (args []string) {
	if f.base.toolchain != "" {
		args = append(args, "--base", f.base.toolchain)
	}
	for _, tool := range f.base.tools {
		args = append(args, "--base-tool", tool)
	}
	if f.budget != "" {
		args = append(args, "--size-budget", f.budget)
	}
	return args
}

func (a *app) replayCommand() *cobra.Command {
	var f replayFlags
	cmd := a.matrix(&cobra.Command{
		Use:   "replay [flags] FILE",
		Short: "Compile a recording again: to the same bytes, under stress, or beside a base compiler",
		Example: `  stressgate replay --toolchain ~/src/go app.sgc
  stressgate replay --config x86-tailcall --config arm64-apple-no-r2r cases.sgc
  stressgate replay --toolchain /usr/lib/llvm-22 --base /usr/lib/llvm-19 --size-budget 2% lib.sgc`,
		Args: cobra.ExactArgs(1),
	}, func(ctx context.Context, m *matrix, args []string) ([]runner.Task, error) {
		m.operands = func(c result.Cell) []string {
			return append(f.args(), "--filter", "^"+regexp.QuoteMeta(c.Case)+"$", args[0])
		}
		return f.tasks(ctx, m, args[0])
	})
	cmd.Flags().StringVar(&f.base.toolchain, "base", "", "compare with the compiler in `DIR`, and not with the recorded bytes")
	cmd.Flags().StringArrayVar(&f.base.tools, "base-tool", nil, "replace a part of the base, as `NAME=PATH` (repeatable)")
	cmd.Flags().StringVar(&f.budget, "size-budget", "", "fail a context whose code grows over the base's by more than `LIMIT`: bytes, or as in 0.5%")
	cmd.AddCommand(a.listCommand(), a.mergeCommand(), a.extractCommand())
	return cmd
}

func (f *replayFlags) tasks(ctx context.Context, m *matrix, path string) ([]runner.Task, error) {
	var o replay.Options
	var err error
	if o.Budget, err = replay.ParseBudget(f.budget); err != nil {
		return nil, err
	}
	if f.budget != "" && !f.hasBase() {
		return nil, errors.New("--size-budget needs a compiler to compare with; add --base DIR")
	}
	var collection *replay.Collection
	name := m.name
	if own := m.workspace.catalog.ReplayedBy(path); own != nil && (name == "" || slices.Contains(own, name)) {
		name = cmp.Or(name, own[0])
	} else {
		if collection, err = replay.Open(path); err != nil {
			return nil, err
		}
		m.closers, name = append(m.closers, collection), cmp.Or(name, collection.Compiler)
	}
	kind, err := all.Named(m.workspace.catalog, name)
	if err != nil {
		return nil, err
	}
	if o.Compiler, o.Configs, err = m.setUp(ctx, kind); err != nil {
		return nil, err
	}
	if f.hasBase() {
		base := compilerFlags{toolchain: cmp.Or(f.base.toolchain, m.toolchain), tools: f.base.tools, timeout: m.timeout, noShortcuts: m.noShortcuts}
		if o.Base, err = m.openWith(ctx, &base, kind); err != nil {
			return nil, result.During("the base", err)
		}
	}
	if collection != nil {
		return collection.Tasks(o)
	}
	if name, err = m.workspace.name(path); err != nil {
		return nil, err
	}
	return replay.OwnTasks(o, name, path)
}
