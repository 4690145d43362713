package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/runner"
	"stressgate/tools/internal/verify"
)

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [flags] PATH...",
		Short: "Check cases' IR, inline decisions and heap contexts, without running them",
		Example: `  stressgate verify --config x86 --config arm64-apple-no-r2r examples/go
  stressgate verify --check inlining --tree examples/verifier/inline_refusals.c
  stressgate verify --check inlining --base ~/go1.24 examples/go`,
		Args: somePaths,
	}
	checks := cmd.Flags().StringSlice("check", []string{verify.IR}, "a check's `NAME`: "+strings.Join(verify.Checks, ", ")+" (repeatable)")
	tree := cmd.Flags().Bool("tree", false, "show every inline decision")
	base := cmd.Flags().String("base", "", "show the inline decisions that differ from those of the toolchain in `DIR`")
	return a.matrix(cmd, func(ctx context.Context, m *matrix, paths []string) ([]runner.Task, error) {
		if (*tree || *base != "") && !cmd.Flags().Changed("check") {
			*checks = []string{verify.Inlining}
		} else if (*tree || *base != "") && !slices.Contains(*checks, verify.Inlining) {
			return nil, errors.New("--tree and --base show inline decisions; add --check inlining")
		}
		var mu sync.Mutex
		note := func(text string) {
			mu.Lock()
			defer mu.Unlock()
			m.notes = append(m.notes, text)
			slices.Sort(m.notes) // Cells finish in any order.
		}
		return m.eachBatch(ctx, paths, func(c compiler.Compiler, configs []config.Config, cases []*compiler.Case) ([]runner.Task, error) {
			show := verify.Show{Tree: *tree, Note: note}
			if *base != "" {
				kind, err := all.Named(m.workspace.catalog, c.Name())
				if err != nil {
					return nil, err
				}
				flags := compilerFlags{toolchain: *base, timeout: m.timeout, noShortcuts: m.noShortcuts}
				if show.Base, err = m.openWith(ctx, &flags, kind); err != nil {
					return nil, err
				}
			}
			return show.Tasks(c, configs, cases, *checks)
		})
	})
}
