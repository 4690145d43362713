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

	"github.com/spf13/cobra"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/draft"
	"stressgate/tools/internal/policy/edit"
	"stressgate/tools/internal/yamlfile"
)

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
