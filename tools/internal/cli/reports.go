package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/gate"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/report"
	"stressgate/tools/internal/result"
)

// reportFlags are the options that choose how a verdict is reported.
type reportFlags struct {
	markdown, html string
	annotations    bool
}

const annotationsFlag = "annotations"

func (f *reportFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.markdown, "markdown", "", "also write the report as Markdown to `FILE`, for a pull request or a job summary")
	flags.StringVar(&f.html, "html", "", "also write the report as one self-contained page to `FILE`")
	flags.BoolVar(&f.annotations, annotationsFlag, os.Getenv("GITHUB_ACTIONS") == "true", "also print annotations for GitHub Actions, where this is the default")
}

// check finds what would stop write, before the work is done.
func (f *reportFlags) check() error {
	if fileio.Same(f.markdown, f.html) {
		return fmt.Errorf("--markdown and --html both name %s; give each its own file", f.html)
	}
	return errors.Join(prepareOutput(f.markdown), prepareOutput(f.html))
}

func (f *reportFlags) write(stdout io.Writer, v *gate.Verdict, p *policy.Policy) error {
	return f.present(stdout, report.New(v, p, policy.Day(time.Now())))
}

func (f *reportFlags) present(stdout io.Writer, r *report.Report) error {
	if f.annotations {
		report.Quoted(stdout, r.Text)
		report.Annotate(stdout, workspaceInRepository(), r.Faults())
	} else {
		r.Text(stdout)
	}
	return errors.Join(writeReport(f.markdown, r.Markdown), writeReport(f.html, r.HTML))
}

func writeReport(path string, render func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var text bytes.Buffer
	if err := render(&text); err != nil {
		return err
	}
	return fileio.Write(path, text.Bytes())
}

// complain prints a command's error. If the command makes annotations, mistakes in YAML files get them.
func (a *app) complain(cmd *cobra.Command, err error) {
	write := func(w io.Writer) { fmt.Fprint(w, console.Indent("", err.Error())) }
	if annotate, _ := cmd.Flags().GetBool(annotationsFlag); !annotate {
		write(a.stderr)
		return
	}
	report.Quoted(a.stderr, write)
	report.Annotate(a.stderr, workspaceInRepository(), report.Mistakes(err))
}

// workspaceInRepository is the workspace's path from the root of its git checkout, which is where
// GitHub names files from.
func workspaceInRepository() string {
	w, _ := openWorkspace() // It has a root even if its definitions are invalid.
	if w == nil {
		return "."
	}
	for dir := w.root; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if rel, err := filepath.Rel(dir, w.root); err == nil && fileio.Exists(filepath.Join(dir, ".git")) {
			return rel
		}
	}
	return "."
}

func (a *app) reportCommand() *cobra.Command {
	var (
		reports  reportFlags
		policies policyFlags
	)
	cmd := &cobra.Command{
		Use:   "report [flags] RESULTS.json",
		Short: "Report on what --json stored: in the terminal, as Markdown, or as a page",
		Example: `  stressgate run --config all --json results.json examples/go
  stressgate report --html report.html results.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("report takes one file, written by the --json of run, verify, replay or gate")
			}
			return a.report(cmd.Context(), args[0], &reports, &policies)
		},
	}
	reports.register(cmd)
	policies.register(cmd)
	return cmd
}

func (a *app) report(ctx context.Context, path string, reports *reportFlags, policies *policyFlags) error {
	if fileio.Same(path, reports.markdown) || fileio.Same(path, reports.html) {
		return fmt.Errorf("the report would overwrite %s, which it is made from; name another file", path)
	}
	v, err := readVerdict(path)
	if err != nil {
		return err
	}
	w, err := openWorkspace()
	if err != nil {
		return err
	}
	p, _, policyErr := policies.load(w)
	today, err := policies.today(ctx, w)
	if err := errors.Join(policyErr, err, reports.check()); err != nil {
		return err
	}
	r := report.New(v, p, today)
	if err := reports.present(a.stdout, r); err != nil || !r.Blocked() {
		return err
	}
	return errBlocked
}

// readVerdict reads the gate's results, or a run's, which are the same with fewer keys.
func readVerdict(path string) (*gate.Verdict, error) {
	const remedy = "give a file written by the --json of run, verify, replay or gate"
	var v gate.Verdict
	if err := result.ReadJSON(path, &v); err != nil {
		return nil, fmt.Errorf("%w; %s", err, remedy)
	}
	switch err := v.Supported(); {
	case v.Version != 0 && err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	case v.Version == 0 || v.Verdict == "" || v.Cells == nil:
		return nil, fmt.Errorf("%s holds no results; %s", path, remedy)
	case v.Verdict == result.Pass:
		v.Conclude() // A pass is not taken on trust if the file also says what blocks.
	}
	return &v, nil
}
