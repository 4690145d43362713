package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/edit"
	"stressgate/tools/internal/policy/prune"
)

func (a *app) policyPruneCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prune [--results FILE]... [ID]...",
		Short: "Remove the entries that now pass, or that match nothing",
		Example: `  stressgate gate --json results.json
  stressgate policy prune --results results.json`,
	}
	a.policySubcommand(cmd, runPolicyPrune).withBazel().withResults().withEdits()
	return cmd
}

func runPolicyPrune(ctx context.Context, r *policyRun, ids []string) error {
	entries, namedErr := r.named(ids)
	results, err := r.results()
	if err := errors.Join(namedErr, err); err != nil {
		return err
	}
	if len(ids) == 0 {
		entries = r.policy.Entries
	}
	l, err := r.list(ctx, entries)
	if err != nil {
		return err
	}
	decisions := prune.Decide(entries, l.Inventory, results, r.deleted(ctx))
	var unneeded []*policy.Entry
	for _, d := range decisions {
		if d.Remove {
			unneeded = append(unneeded, d.Entry)
		}
	}
	editor := edit.New(r.policy, r.files, r.workspace.catalog)
	left := editor.Remove(unneeded)
	if err := r.save(editor); err != nil {
		return err
	}
	for _, d := range decisions {
		switch name := d.Entry.Name() + " (" + d.Entry.Pos.String() + ")"; {
		case left[d.Entry] != nil:
			r.report("BLOCKS could not remove %s, though %s: %v", name, d.Why, left[d.Entry])
			err = errBlocked
		case d.Remove:
			r.report("removed %s: %s", name, d.Why)
		case d.Doubted || len(r.resultFiles) > 0 && d.Entry.Action != policy.Unsupported:
			r.report("kept %s: %s", name, d.Why)
		}
	}
	if l.unlisted != "" {
		r.report("not checked: whether the entries' tests still exist, since %s", l.unlisted)
	}
	if len(r.resultFiles) == 0 {
		r.report("not checked: which entries now pass; pass --results FILE")
	}
	r.report("removed %d of %s", len(unneeded)-len(left), entryCount(len(entries)))
	return err
}
