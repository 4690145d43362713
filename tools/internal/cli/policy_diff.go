package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/policy/diff"
	"stressgate/tools/internal/policy/history"
	"stressgate/tools/internal/policy/scope"
	"stressgate/tools/internal/yamlfile"
)

func (a *app) policyDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff --base REF",
		Short: "Say what the working tree's policy changes, since its merge base with REF",
		Example: `  stressgate policy diff --base origin/main
  stressgate policy diff --base origin/main --format markdown >> "$GITHUB_STEP_SUMMARY"`,
	}
	base := cmd.Flags().String("base", "", "the branch or commit, `REF`, that the change will be merged into")
	format := cmd.Flags().String("format", "text", "the `FORMAT`: text or markdown")
	var json string
	jsonFlag(cmd, &json)
	_ = cmd.MarkFlagRequired("base")
	a.policySubcommand(cmd, func(ctx context.Context, r *policyRun, _ []string) error {
		render := map[string]func(io.Writer, *diff.Diff){"text": diff.Text, "markdown": diff.Markdown}[*format]
		if render == nil {
			return yamlfile.Unknown("format", *format, []string{"text", "markdown"})
		}
		in, _, err := r.base(ctx, *base)
		if err == nil {
			err = r.count(ctx, in)
		}
		if err != nil {
			return err
		}
		d := diff.Compare(*in)
		return r.output(json, d, func() { render(r.stdout, d) })
	}).withBazel()
	return cmd
}

// base sets the policy beside the one at the merge base with ref, whose settings it also returns.
func (r *policyRun) base(ctx context.Context, ref string) (*diff.Input, *history.Settings, error) {
	var dirs []string
	for _, dir := range r.directories(r.workspace) {
		name, err := r.workspace.name(dir)
		if err != nil {
			return nil, nil, err
		}
		dirs = append(dirs, name)
	}
	repo, err := history.Open(ctx, r.workspace.root)
	if err != nil {
		return nil, nil, err
	}
	commit, err := repo.MergeBase(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	settings, err := repo.Settings(ctx, commit, dirs)
	if err != nil {
		return nil, nil, err
	}
	in := &diff.Input{Head: r.policy, Today: r.day, Solver: scope.NewSolver(r.workspace.catalog)}
	return in, settings, in.ReadBase(ctx, repo, commit, settings.Dirs)
}

// count lists the tests of the entries that changed. Bazel is asked only if there are some.
func (r *policyRun) count(ctx context.Context, in *diff.Input) error {
	l, err := r.list(ctx, diff.Moved(in.Base, in.Head))
	if in.Inventory = l.Inventory; l.unlisted == "" {
		return err
	}
	in.Notes = append(in.Notes, "a suite or a pattern is counted as one test, since "+l.unlisted)
	return nil
}
