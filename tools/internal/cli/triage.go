package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/callback"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/replay"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/triage"
)

// defaultBudget is how long bisect and reduce search, unless told.
const defaultBudget = 10 * time.Minute

// triageRun is one call of bisect or reduce.
type triageRun struct {
	*app
	compilerFlags
	triage.Options
	command, config string
	toolchains      []string
	seed            int
	// again is the subcommand and the operands that run the cell again.
	again []string
}

func (a *app) bisectCommand() *cobra.Command {
	cmd, _ := a.triageCommand(&cobra.Command{
		Use:   "bisect [flags] CASE | FILE CONTEXT",
		Short: "Find the settings, the pass and the release that a failure depends on",
		Example: `  stressgate bisect --config x86-tailcall --toolchain /usr/lib/llvm-19 --toolchain /usr/lib/llvm-22 examples/llvm/tailcc_two_branches.ll
  stressgate bisect --config jitstress2 app.sgc net/http`,
	}, triage.Bisect)
	return cmd
}

func (a *app) reduceCommand() *cobra.Command {
	cmd, t := a.triageCommand(&cobra.Command{
		Use:   "reduce [flags] CASE | FILE CONTEXT",
		Short: "Shrink a failing case while it keeps the same failure",
		Example: `  stressgate reduce --budget 5m -o report examples/go/stale_field_pointer.go
  stressgate reduce --config jitstress2 app.sgc net/http`,
	}, triage.Reduce)
	cmd.Flags().IntVarP(&t.Jobs, "jobs", "j", 0, "candidates to try at once (default: one for each CPU)")
	cmd.Flags().BoolVar(&t.AllowUndefined, "allow-undefined", false, "go on though the case has undefined behaviour, or no sanitiser is installed")
	cmd.AddCommand(&cobra.Command{
		Use: callback.Subcommand[1] + " SOCKET [ARG]...", Short: "Be the test of a reducer that stressgate runs", Example: "  stressgate reduce ask socket",
		Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			ok, err := callback.Ask(args[0], args[1:], a.stdout)
			if err == nil && !ok {
				return errBlocked
			}
			return err
		},
	})
	return cmd
}

func (a *app) triageCommand(cmd *cobra.Command, search func(context.Context, triage.Options) (*triage.Report, error)) (*cobra.Command, *triageRun) {
	t := &triageRun{app: a, command: cmd.Name()}
	flags := cmd.Flags()
	flags.StringVar(&t.config, "config", "default", "the `NAME` of the configuration that fails")
	flags.IntVar(&t.seed, "seed", config.DefaultSeed, "the seed of the failure")
	flags.StringVar(&t.name, "compiler", "", "the `NAME` of the compiler under test (default: from the file type)")
	flags.StringArrayVar(&t.toolchains, "toolchain", nil, "the compiler's `DIR`; give several to compare releases (default: the one on PATH)")
	flags.StringArrayVar(&t.tools, "tool", nil, "replace a part of every toolchain, or "+strings.Join(triage.Tools, ", ")+", as `NAME=PATH` (repeatable)")
	flags.DurationVar(&t.timeout, "timeout", compiler.DefaultTimeout, "limit on each step of a trial: compile, link, run")
	flags.DurationVar(&t.Budget, "budget", defaultBudget, "stop searching after this long, and keep the best so far")
	flags.StringVarP(&t.Dir, "output", "o", "", "write the report to a new `DIR` (default: NAME-"+cmd.Name()+")")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || len(args) > 2 {
			return fmt.Errorf("name one case, or a collection and one of its contexts; see %s --help", cmd.CommandPath())
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withCache(func(cache string) error {
			t.Cache = cache
			closer, err := t.prepare(args)
			if closer != nil {
				defer func() { _ = closer.Close() }()
			}
			if err != nil {
				return err
			}
			report, err := search(cmd.Context(), t.Options)
			if err != nil && cmd.Context().Err() != nil && !fileio.Exists(t.Dir) {
				t.Progress("interrupted before the search began, so there is nothing to keep")
				return errBlocked
			} else if err != nil {
				return err
			}
			if fmt.Fprint(a.stdout, report.Text()); !report.Finished {
				return errBlocked
			}
			return nil
		})
	}
	return cmd, t
}

// prepare fills in the options. What it returns must be closed, if it is not nil.
func (t *triageRun) prepare(args []string) (io.Closer, error) {
	w, err := openWorkspace()
	if err != nil {
		return nil, err
	}
	if t.config == "all" || strings.Contains(t.config, ",") {
		return nil, fmt.Errorf("%s takes one configuration; run the case to see which fail", t.command)
	} else if t.Budget <= 0 {
		return nil, errors.New("--budget must be positive, as in 5m")
	}
	configs, err := w.catalog.Select([]string{t.config}, t.seed)
	if err := errors.Join(err, t.takeTools()); err != nil {
		return nil, err
	}
	start := time.Now()
	t.Config, t.Catalog, t.Timeout, t.Reproduce = configs[0], w.catalog, t.timeout, t.reproduce
	t.Jobs, t.Expires = cmp.Or(max(t.Jobs, 0), runtime.GOMAXPROCS(0)), policy.Day(start).AddDate(0, 0, defaultDays)
	t.Progress = func(line string) {
		fmt.Fprint(t.stderr, console.Indent(fmt.Sprintf("[%s] ", time.Since(start).Round(time.Second)), line))
	}
	kind, closer, err := t.findSubject(w, args)
	if err != nil {
		return closer, err
	}
	if t.toolchains == nil {
		t.toolchains = []string{""}
	}
	for _, root := range t.toolchains {
		t.Toolchains = append(t.Toolchains, func(ctx context.Context, shortcuts bool) (compiler.Compiler, error) {
			flags := compilerFlags{toolchain: root, tools: t.tools, timeout: t.timeout, noShortcuts: !shortcuts}
			return flags.open(ctx, w, kind, t.Cache)
		})
	}
	return closer, t.chooseDir(args[len(args)-1])
}

// takeTools takes out of --tool those that are no part of a compiler.
func (t *triageRun) takeTools() (err error) {
	t.Tools = map[string]string{}
	t.tools = slices.DeleteFunc(t.tools, func(tool string) bool {
		name, given, _ := strings.Cut(tool, "=")
		if !slices.Contains(triage.Tools, name) {
			return false
		}
		found, lookErr := exec.LookPath(given)
		if lookErr != nil {
			err = fmt.Errorf("--tool %s: %w; write NAME=PATH", tool, lookErr)
		}
		t.Tools[name], _ = filepath.Abs(found)
		return true
	})
	return err
}

// findSubject loads the case, or opens the collection.
func (t *triageRun) findSubject(w *workspace, args []string) (kind all.Kind, _ io.Closer, err error) {
	isCase := slices.ContainsFunc(all.For(w.catalog), func(k all.Kind) bool { return k.Takes(args[0]) })
	if isCase && len(args) == 2 {
		return kind, nil, fmt.Errorf("%s takes one case; name the one that fails", t.command)
	} else if info, err := os.Stat(args[0]); err == nil && info.IsDir() || compiler.IsCompanion(args[0]) {
		return kind, nil, fmt.Errorf("%s is not a case; name the source file of the one that fails", args[0])
	}
	if isCase || len(args) == 1 && filepath.Ext(args[0]) != ".sgc" {
		batches, err := t.batches(w, args)
		if err != nil {
			return kind, nil, err
		}
		t.Subject, t.again = triage.Case(batches[0].cases[0]), []string{"run", args[0]}
		return batches[0].kind, nil, nil
	}
	collection, err := replay.Open(args[0])
	if err != nil {
		return kind, nil, err
	}
	name := args[len(args)-1]
	if len(args) == 1 {
		if len(collection.Contexts) == 0 || slices.ContainsFunc(collection.Contexts, func(e replay.Entry) bool { return e.Name != collection.Contexts[0].Name }) {
			return kind, collection, fmt.Errorf("%s has %s; name the one that fails after it, as replay prints it", args[0], console.Plural(len(collection.Contexts), "context"))
		}
		name = collection.Contexts[0].Name
	}
	if t.Subject, err = triage.Context(collection, name, t.Config.Platform.Machine); err != nil {
		return kind, collection, err
	}
	t.again = []string{"replay", "--filter", "^" + regexp.QuoteMeta(name) + "$", args[0]}
	kind, err = all.Named(w.catalog, cmp.Or(t.name, collection.Compiler))
	return kind, collection, err
}

var unsafeInName = lazy.Regexp(`[^\w.+]+`)

// chooseDir refuses an output directory that exists. The default one is numbered until it is new.
func (t *triageRun) chooseDir(subject string) error {
	if t.Dir != "" {
		if t.Dir = filepath.Clean(t.Dir); fileio.Exists(t.Dir) {
			return fmt.Errorf("%s exists; name a new directory", t.Dir)
		}
		return prepareOutput(t.Dir)
	}
	stem := strings.Trim(unsafeInName().ReplaceAllString(strings.TrimSuffix(path.Base(subject), path.Ext(subject)), "-"), "-.")
	stem = cmp.Or(stem[:min(len(stem), 60)], "case") + "-" + t.command
	t.Dir = stem
	for n := 2; fileio.Exists(t.Dir); n++ {
		t.Dir = stem + "-" + strconv.Itoa(n)
	}
	return nil
}

func (t *triageRun) reproduce(toolchain int, c result.Cell) string {
	m := matrix{app: t.app, compilerFlags: t.compilerFlags, command: t.again[0], seed: t.seed, noPolicy: true}
	m.toolchain, m.operands = t.toolchains[toolchain], func(result.Cell) []string { return t.again[1:] }
	return m.reproduce(c)
}
