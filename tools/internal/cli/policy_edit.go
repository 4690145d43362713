package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/check"
	"stressgate/tools/internal/policy/draft"
	"stressgate/tools/internal/policy/edit"
	"stressgate/tools/internal/policy/prune"
	"stressgate/tools/internal/yamlfile"
)

// defaultDays is how long a new or renewed entry holds, unless max_days is less.
const defaultDays = 30

// expiryFlags choose an entry's last day.
type expiryFlags struct {
	date string
	days int
}

func (f *expiryFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.date, "expires", "", "the last `DATE` on which it holds, as YYYY-MM-DD")
	cmd.Flags().IntVar(&f.days, "days", defaultDays, "hold for `N` days from today, or max_days if that is less and N is not given")
	cmd.MarkFlagsMutuallyExclusive("expires", "days")
}

func (f *expiryFlags) day(r *policyRun) (day time.Time, err error) {
	most := r.policy.Gate.MaxDays
	switch {
	case f.date != "":
		if day, err = policy.ParseDate(f.date); err != nil {
			return day, fmt.Errorf("--expires: %w", err)
		}
	case r.cmd.Flags().Changed("days"):
		day = r.day.AddDate(0, 0, min(max(f.days, -1), most+1))
	default:
		day = r.day.AddDate(0, 0, min(f.days, most))
	}
	if left := policy.Days(r.day, day); left < 0 || left > most {
		return day, fmt.Errorf("the last day must be from today to max_days (%d) away; choose one from %s to %s",
			most, r.day.Format(time.DateOnly), r.day.AddDate(0, 0, most).Format(time.DateOnly))
	}
	return day, nil
}

func realIssue(flag, link string) error {
	if _, err := policy.ParseIssue(link); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	if check.Placeholder(link) {
		return fmt.Errorf("%s: %s is a placeholder; file an issue and link it", flag, link)
	}
	return nil
}

// policyFile returns the file at path, if the policy would read it. One that is outside the
// policy's directories would hold entries that do nothing.
func (r *policyRun) policyFile(path string) (file policy.File, err error) {
	if file.Name, err = r.workspace.name(path); err != nil {
		return file, err
	}
	file.Path = r.workspace.path(file.Name)
	for _, dir := range r.directories(r.workspace) {
		dir, err := r.workspace.name(dir)
		if err != nil {
			return file, err
		}
		if rel, err := filepath.Rel(dir, file.Name); err == nil && filepath.IsLocal(rel) && policy.IsFile(rel) && !strings.Contains("/"+rel, "/.") {
			return file, nil
		}
	}
	return file, fmt.Errorf("%s would not be part of the policy; name a .yaml file under %s", path, r.directories(r.workspace)[0])
}

// issuesFile returns the one file that holds known issues, or else known_issues.yaml.
func (r *policyRun) issuesFile() string {
	var names []string
	for _, e := range r.policy.Entries {
		if e.Action != policy.Unsupported {
			names = append(names, e.Pos.File)
		}
	}
	if names = slices.Compact(names); len(names) == 1 {
		return r.workspace.path(names[0])
	}
	return filepath.Join(r.directories(r.workspace)[0], "known_issues.yaml")
}

type policyAdd struct {
	expiryFlags
	model                 policy.Entry
	action, matches, file string
	all                   bool
}

func (a *app) policyAddCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add --results FILE --issue URL --owner NAME [CASE | LABEL]...",
		Short: "Add the narrowest entry that covers a failure in some results",
		Example: `  stressgate run --config x86-tailcall --json results.json examples/go
  stressgate policy add --results results.json --issue https://github.com/golang/go/issues/81612 --owner @org/team`,
	}
	add := &policyAdd{}
	add.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&add.model.Issue, "issue", "", "the `URL` of the issue that tracks the failure")
	flags.StringVar(&add.model.Owner, "owner", "", "the `NAME` of who answers for it")
	flags.StringVar(&add.model.Reason, "reason", "", "what goes wrong, in a `SENTENCE` (default: the case and its outcome)")
	flags.StringVar(&add.model.ID, "id", "", "the entry's `ID` (default: from the case's name)")
	flags.StringVar(&add.action, "action", string(policy.ExpectFailure), "the `ACTION`: expect-failure, flaky, quarantine or skip")
	flags.StringVar(&add.matches, "matches", "", "the failure's `RE2` pattern (default: the line of its output that says most)")
	flags.StringVar(&add.file, "file", "", "add to this `FILE` (default: the only one with known issues, or known_issues.yaml)")
	flags.BoolVar(&add.all, "all", false, "add an entry for every failure, if several cases failed")
	a.policySubcommand(cmd, add.run).withResults().withEdits()
	for _, name := range []string{"results", "issue", "owner"} {
		_ = cmd.MarkFlagRequired(name)
	}
	return cmd
}

// complete checks the flags, and fills in the model from them.
func (add *policyAdd) complete(r *policyRun) error {
	m := &add.model
	m.Action, m.Owner, m.Reason = policy.Action(add.action), strings.TrimSpace(m.Owner), strings.TrimSpace(m.Reason)
	var dayErr, patternErr, actionErr error
	m.Expires, dayErr = add.day(r)
	if add.matches != "" {
		m.Failure.Matches, patternErr = regexp.Compile(add.matches)
	}
	if !slices.Contains(policy.Actions, m.Action) {
		actionErr = yamlfile.Unknown("action", add.action, policy.Texts(policy.Actions))
	}
	return errors.Join(dayErr, patternErr, actionErr, realIssue("--issue", m.Issue))
}

func (add *policyAdd) run(_ context.Context, r *policyRun, selectors []string) error {
	file, fileErr := r.policyFile(cmp.Or(add.file, r.issuesFile()))
	results, err := r.results()
	if err := errors.Join(add.complete(r), fileErr, err); err != nil {
		return err
	}
	failed, err := draft.Failures(r.policy, results, selectors)
	if err != nil {
		return err
	}
	var places []string
	for _, c := range failed {
		places = append(places, draft.Place(c).String())
	}
	slices.Sort(places)
	if places = slices.Compact(places); len(places) == 0 {
		return errors.New("the results have no such failure that the policy does not already cover; check the file, and any case or label given")
	} else if len(places) > 1 && len(selectors) == 0 && !add.all {
		return fmt.Errorf("%d cases failed: %s; name those that the issue is about, or pass --all", len(places), console.Some(places))
	}
	entries, err := draft.Entries(r.policy, failed, results, add.model)
	if err != nil {
		return err
	}
	editor := edit.New(r.policy, r.files, r.workspace.catalog)
	if err := editor.Add(file, entries); err != nil {
		return err
	}
	if err := r.save(editor); err != nil {
		return err
	}
	r.report("added %s to %s", entryCount(len(entries)), file.Name)
	for _, e := range entries {
		if !r.dryRun {
			r.say("%s", edit.Format(e, "  "))
		}
	}
	return nil
}

// named returns the entries with some ids.
func (r *policyRun) named(ids []string) ([]*policy.Entry, error) {
	var entries []*policy.Entry
	for _, id := range ids {
		e := r.policy.Entry(id)
		if e == nil {
			var known []string
			for _, e := range r.policy.Entries {
				if e.Action != policy.Unsupported {
					known = append(known, e.ID)
				}
			}
			return nil, yamlfile.Unknown("entry", id, known)
		}
		if !slices.Contains(entries, e) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (a *app) policyRenewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "renew ID...",
		Short:   "Give entries a later last day",
		Example: "  stressgate policy renew go-stale-field-pointer --days 60",
		Args:    cobra.MinimumNArgs(1),
	}
	var expiry expiryFlags
	expiry.register(cmd)
	a.policySubcommand(cmd, func(_ context.Context, r *policyRun, ids []string) error {
		entries, namedErr := r.named(ids)
		day, err := expiry.day(r)
		if err := errors.Join(namedErr, err); err != nil {
			return err
		}
		var lines []string
		// Only a date that the user spelled out may shorten an entry.
		entries = slices.DeleteFunc(entries, func(e *policy.Entry) bool {
			stays := e.Expires.Equal(day) || e.Expires.After(day) && expiry.date == ""
			if was := e.Expires.Format(time.DateOnly); stays {
				lines = append(lines, fmt.Sprintf("%s already holds until %s", e.ID, was))
			} else {
				lines = append(lines, fmt.Sprintf("renewed %s until %s (was %s)", e.ID, day.Format(time.DateOnly), was))
			}
			return stays
		})
		editor := edit.New(r.policy, r.files, r.workspace.catalog)
		if err := editor.Renew(entries, day); err != nil {
			return err
		}
		if err := r.save(editor); err != nil {
			return err
		}
		r.report("%s", strings.Join(lines, "\n"))
		return nil
	}).withEdits()
	return cmd
}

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
