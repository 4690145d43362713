package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/replay"
	"stressgate/tools/internal/result"
)

// recording is a run of the record command.
type recording struct {
	*app
	compilerFlags
	output, database string
	platforms        []string

	workspace *workspace
	cache     string
	spool     replay.Spool
}

func (a *app) recordCommand() *cobra.Command {
	r := &recording{app: a}
	cmd := &cobra.Command{
		Use:   "record -o FILE [flags] (-- BUILD COMMAND | --compile-commands FILE | PATH...)",
		Short: "Record a build, or the compilation of cases, to replay it later",
		Example: `  stressgate record -o app.sgc -- go build ./...
  stressgate record -o lib.sgc -- make CC=clang
  stressgate record -o lib.sgc --compile-commands build/compile_commands.json
  stressgate record -o app.sgc -- dotnet bin/app.dll
  stressgate record -o cases.sgc --platform x86 --platform arm64-apple examples/go`,
	}
	r.register(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&r.output, "output", "o", "", "write the collection to `FILE`")
	flags.StringVar(&r.database, "compile-commands", "", "record the commands of a compilation database, `FILE`")
	flags.StringSliceVar(&r.platforms, "platform", []string{"host"}, "record cases for the platform `NAME` (repeatable)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		isBuild := cmd.ArgsLenAtDash() == 0
		switch {
		case r.output == "":
			return errors.New("name the collection to write, with -o FILE")
		case (len(args) > 0) == (r.database != "") || cmd.ArgsLenAtDash() > 0:
			return fmt.Errorf("give one thing to record: a command after --, --compile-commands, or cases; see %s --help", cmd.CommandPath())
		case flags.Changed("platform") && (isBuild || r.database != ""):
			return errors.New("--platform is for cases; a build chooses its own, as with GOARCH or --target")
		}
		record := r.cases
		if isBuild {
			record = r.build
		} else if r.database != "" {
			record = r.compileCommands
		}
		return r.run(cmd.Context(), args, isBuild, record)
	}
	return cmd
}

func (r *recording) run(ctx context.Context, args []string, succeeded bool, record func(context.Context, []string) error) (err error) {
	if r.workspace, err = openWorkspace(); err != nil {
		return err
	}
	if err := prepareOutput(r.output); err != nil {
		return err
	}
	return withCache(func(cache string) error {
		_, err := proc.InScratch("", func(dir string) (any, error) {
			r.cache, r.spool = cache, replay.Spool(dir)
			defer r.spool.Clear()
			err := record(ctx, args)
			if f := result.AsFailure(err); f != nil {
				return nil, r.refuse(result.Clip(f.Error(), result.MaxKept) + "\nthe recording failed")
			} else if err != nil {
				return nil, err
			}
			return nil, r.save(succeeded)
		})
		return err
	})
}

func (r *recording) refuse(why string) error {
	fmt.Fprint(r.stdout, console.Indent("", fmt.Sprintf("%s, so %s was not written", why, r.output)))
	return errBlocked
}

func (r *recording) cases(ctx context.Context, paths []string) error {
	configs, configErr := r.workspace.catalog.Select(r.platforms, config.DefaultSeed)
	batches, err := r.batches(r.workspace, paths)
	if err := errors.Join(configErr, err); err != nil {
		return err
	}
	if len(batches) != 1 {
		return errors.New("a collection holds the cases of one compiler; name some, and add --compiler if they are mixed")
	}
	c, err := r.open(ctx, r.workspace, batches[0].kind, r.cache)
	if err != nil {
		return err
	}
	defer compiler.Close(c)
	root := os.DirFS(r.workspace.root)
	err = replay.AddInputs(c, batches[0].cases,
		func(glob string) ([]string, error) { return doublestar.Glob(root, glob, doublestar.WithFilesOnly()) },
		func(name string) ([]byte, error) { return fs.ReadFile(root, name) })
	if err != nil {
		return err
	}
	return replay.Record(ctx, c, configs, batches[0].cases, r.spool)
}

// save writes the collection. If a build has succeeded, a compilation of it that cannot be repeated
// is kept, with its cause. Anywhere else, it is a failed build.
func (r *recording) save(succeeded bool) error {
	draft, err := r.spool.Draft()
	if err != nil {
		return fmt.Errorf("%w; choose one with --compiler", err)
	}
	manifest := draft.Manifest()
	if len(manifest.Contexts) == 0 {
		return r.refuse("nothing was compiled by Go or clang (if the build is up to date, clean it first)")
	}
	failed := 0
	var versions []string
	marks := map[string][]string{}
	for _, e := range manifest.Contexts {
		c, err := r.spool.Compilation(e.ID)
		if err != nil {
			return err
		}
		if !slices.Contains(versions, c.Version) {
			versions = append(versions, c.Version)
		}
		if c.Failure != nil {
			failed++
			fmt.Fprint(r.stdout, console.Indent("", fmt.Sprintf("FAIL %s for %s", e.Name, e.Machine)), console.Indent("  ", result.Clip(c.Failure.Error(), result.MaxKept)))
			continue
		}
		for _, mark := range marksOf(c) {
			marks[mark] = append(marks[mark], e.Name)
		}
	}
	if failed > 0 && !succeeded {
		return r.refuse(console.Plural(failed, "compilation") + " failed")
	}
	if err := draft.Write(r.output); err != nil {
		return err
	}
	for _, mark := range slices.Sorted(maps.Keys(marks)) {
		fmt.Fprint(r.stdout, console.Indent("", fmt.Sprintf("note: %s: %s", console.Some(marks[mark]), mark)))
	}
	if failed > 0 {
		fmt.Fprintf(r.stdout, "note: %s could not be repeated, and will fail in every replay\n", console.Plural(failed, "compilation"))
	}
	fmt.Fprint(r.stdout, console.Indent("", fmt.Sprintf("recorded %s with %s %s in %s", console.Plural(len(manifest.Contexts), "context"),
		manifest.Compiler, console.Some(versions), r.output)))
	return nil
}
