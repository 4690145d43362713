package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/bazel/query"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/policy/check"
	"stressgate/tools/internal/policy/issues"
	"stressgate/tools/internal/policy/scope"
)

func (a *app) policyCheckCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Check the policy's form, dates and links, and that its entries name real tests and agree",
		Example: `  stressgate policy check
  stressgate policy check --as-of 2027-04-01 --no-bazel
  GH_TOKEN=... stressgate policy check --issues`,
		Args: cobra.NoArgs,
	}
	askGitHub := cmd.Flags().Bool("issues", false, "also ask GitHub whether the linked issues are still open")
	a.policySubcommand(cmd, func(ctx context.Context, r *policyRun, _ []string) error { return r.check(ctx, *askGitHub) }).withBazel().withResults()
	return cmd
}

func (r *policyRun) check(ctx context.Context, askGitHub bool) error {
	if len(r.files) == 0 {
		return fmt.Errorf("there is no policy file to check; put one in %s, or pass --policy DIR", r.directories(r.workspace)[0])
	}
	results, err := r.results()
	if err != nil {
		return err
	}
	l, err := r.list(ctx, r.policy.Entries)
	if err != nil {
		return err
	}
	report := check.Run(check.Input{Policy: r.policy, Today: r.day, Inventory: l.Inventory, Results: results, Solver: scope.NewSolver(r.workspace.catalog)})
	report.Findings = append(report.Findings, query.Unreached(r.policy, l.tests, true)...)
	var github issues.Report
	var host string
	if askGitHub {
		client, err := issues.FromEnvironment(os.Getenv)
		if err != nil {
			return err
		}
		github, host = client.Check(ctx, r.policy.Entries), client.Host
		report.Findings = append(report.Findings, github.Findings...)
	}
	check.Sort(report.Findings)

	blocked := github.Stopped != nil
	for _, f := range report.Findings {
		if blocked = blocked || f.Blocks; f.Blocks {
			r.say("BLOCKS %s", f)
		} else {
			r.say("note: %s", f)
		}
	}
	if github.Stopped != nil {
		r.say("BLOCKS the issues of %s were not checked: %v", entryCount(github.Unanswered), github.Stopped)
	}
	if askGitHub {
		r.say("asked %s about %s", host, console.Plural(github.Asked, "issue"))
	}
	if github.Elsewhere > 0 {
		r.say("not checked: the links of %s, which are not to issues on %s", entryCount(github.Elsewhere), host)
	}
	if report.UncheckedTests > 0 {
		r.say("not checked: whether the tests of %s exist and have adopted the policy, since %s",
			console.Plural(report.UncheckedTests, "label"), cmp.Or(l.unlisted, "they are in another repository"))
	}
	if report.UncheckedCases > 0 {
		r.say("not checked: %s that only a run can show; pass --results FILE", console.Plural(report.UncheckedCases, "case name"))
	}
	verdict := "PASS"
	if blocked {
		verdict, err = "FAIL", errBlocked
	}
	r.say("%s: checked %s in %s as of %s", verdict, entryCount(len(r.policy.Entries)), console.Plural(len(r.files), "file"), r.day.Format(time.DateOnly))
	return err
}
