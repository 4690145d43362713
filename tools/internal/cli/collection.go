package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/replay"
)

// marksOf says what is not pure about a context, or why it failed.
func marksOf(c *compiler.Compilation) (marks []string) {
	for _, what := range c.Pinned {
		marks = append(marks, "pinned "+what)
	}
	if c.Impure != "" {
		marks = append(marks, "not compared, because "+c.Impure)
	}
	if c.Failure != nil {
		marks = append(marks, fmt.Sprintf("%s: %s", c.Failure.Outcome, c.Failure.Detail))
	}
	return marks
}

func (a *app) listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list FILE",
		Short:   "Check a collection for damage, and list its contexts",
		Example: "  stressgate replay list std.sgc",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			collection, err := replay.Open(args[0])
			if err != nil {
				return err
			}
			defer collection.Close()
			if err := collection.Check(); err != nil {
				return err
			}
			table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "CONTEXT\tMACHINE\tCOMPILER\tFILES\tOUTPUT\tNOTES")
			for _, e := range collection.Contexts {
				c, err := collection.Compilation(e.ID)
				if err != nil {
					return err
				}
				fmt.Fprint(table, console.Indent("", fmt.Sprintf("%s\t%s\t%s %s\t%d\t%.12s\t%s", e.Name, e.Machine, c.Compiler, c.Version, len(c.Files),
					cmp.Or(c.Output, "-"), strings.Join(marksOf(c), "; "))))
			}
			fmt.Fprintln(table, console.Plural(len(collection.Contexts), "context"))
			return table.Flush()
		},
	}
}

func (a *app) mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "merge -o FILE FILE...",
		Short:   "Join collections of one compiler, keeping each distinct context once",
		Example: "  stressgate replay merge -o all.sgc app.sgc std.sgc",
		Args:    cobra.MinimumNArgs(1),
	}
	output := cmd.Flags().StringP("output", "o", "", "write the collection to `FILE`")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(_ *cobra.Command, paths []string) error {
		var draft replay.Draft
		for _, path := range paths {
			collection, err := replay.Open(path)
			if err != nil {
				return err
			}
			defer collection.Close()
			for _, e := range collection.Contexts {
				if err := draft.Add(collection, e.ID); err != nil {
					return err
				}
			}
		}
		if err := prepareOutput(*output); err != nil {
			return err
		}
		if err := draft.Write(*output); err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "merged %s in %s\n", console.Plural(len(draft.Manifest().Contexts), "context"), *output)
		return nil
	}
	return cmd
}

func (a *app) extractCommand() *cobra.Command {
	var flags compilerFlags
	cmd := &cobra.Command{
		Use:     "extract -o DIR [flags] FILE CONTEXT",
		Short:   "Write one context as a directory whose run.sh needs only the compiler",
		Example: `  stressgate replay extract -o repro std.sgc net/http && repro/run.sh`,
		Args:    cobra.ExactArgs(2),
	}
	flags.register(cmd)
	output := cmd.Flags().StringP("output", "o", "", "write the reproducer to a new `DIR`")
	platform := cmd.Flags().String("platform", "host", "take the context that was recorded for the platform `NAME`")
	_ = cmd.MarkFlagRequired("output")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		w, err := openWorkspace()
		if err != nil {
			return err
		}
		if fileio.Exists(*output) {
			return fmt.Errorf("%s exists; name a new directory", *output)
		}
		configs, err := w.catalog.Select([]string{*platform}, config.DefaultSeed)
		if err != nil {
			return err
		}
		collection, err := replay.Open(args[0])
		if err != nil {
			return err
		}
		defer collection.Close()
		kind, err := all.Named(w.catalog, cmp.Or(flags.name, collection.Compiler))
		if err != nil {
			return err
		}
		dir := filepath.Clean(*output)
		if err := prepareOutput(dir); err != nil {
			return err
		}
		err = withCache(func(cache string) error {
			c, err := flags.open(cmd.Context(), w, kind, cache)
			if err != nil {
				return err
			}
			defer compiler.Close(c)
			_, err = proc.InScratch(filepath.Dir(dir), func(scratch string) (any, error) {
				made := filepath.Join(scratch, "reproducer")
				if err := collection.Extract(cmd.Context(), c, config.Config{Platform: configs[0].Platform}, args[1], made); err != nil {
					return nil, err
				}
				return nil, os.Rename(made, dir)
			})
			return err
		})
		if err == nil {
			fmt.Fprintf(a.stdout, "extracted %s; run %s\n", console.Plain(args[1]), filepath.Join(dir, "run.sh"))
		}
		return err
	}
	return cmd
}
