package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/edit"
	"stressgate/tools/internal/policy/schema"
	"stressgate/tools/internal/policy/scope"
	"stressgate/tools/internal/result"
)

func (a *app) policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Work with the known-failure policy",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.policyCheckCommand(), a.policyListCommand(), a.policyExplainCommand(), a.policyDiffCommand(),
		a.policyAddCommand(), a.policyRenewCommand(), a.policyPruneCommand(), a.policyImportCommand(), &cobra.Command{
			Use:     "schema",
			Short:   "Print the JSON Schema of a policy file, for editors",
			Example: "  stressgate policy schema > policies/policy.schema.json",
			Args:    cobra.NoArgs,
			Run:     func(*cobra.Command, []string) { fmt.Fprint(a.stdout, schema.JSON) },
		})
	return cmd
}

// policyRun is one run of a policy subcommand.
type policyRun struct {
	*app
	policyFlags
	cmd *cobra.Command
	// These are set by the flags that only some subcommands have.
	bazel           string
	noBazel, dryRun bool
	resultFiles     []string
	edits           bool
	// wrote says that an edit has been made, or tried.
	wrote bool

	workspace *workspace
	files     []policy.File
	policy    *policy.Policy
	day       time.Time
}

// policySubcommand makes cmd load the policy and then call run.
func (a *app) policySubcommand(cmd *cobra.Command, run func(context.Context, *policyRun, []string) error) *policyRun {
	r := &policyRun{app: a, cmd: cmd}
	r.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if r.workspace, err = openWorkspace(); err != nil {
			return err
		}
		if r.edits {
			unlock, err := edit.Lock(cmd.Context(), r.workspace.root)
			if err != nil {
				return err
			}
			defer unlock()
		}
		var count int
		if r.policy, count, err = r.load(r.workspace); err == nil && count > 0 {
			r.files, err = policy.Find(r.workspace.root, r.directories(r.workspace))
		}
		if err != nil {
			return err
		}
		if r.day, err = r.today(cmd.Context(), r.workspace); err != nil {
			return err
		}
		if err = run(cmd.Context(), r, args); err != nil && !r.wrote && r.edits && cmd.Context().Err() != nil {
			return fmt.Errorf("%w, so nothing was written", context.Cause(cmd.Context()))
		}
		return err
	}
	return r
}

func (r *policyRun) withBazel() *policyRun {
	r.cmd.Flags().StringVar(&r.bazel, "bazel", "", "the Bazel `PROGRAM` that lists the tests (default: bazel or bazelisk on PATH, then tools/bazel)")
	r.cmd.Flags().BoolVar(&r.noBazel, "no-bazel", false, "do not ask Bazel which tests exist")
	return r
}

func (r *policyRun) withResults() *policyRun {
	r.cmd.Flags().StringArrayVar(&r.resultFiles, "results", nil, "read a run's results from `FILE`, as --json or a test wrote them (repeatable)")
	return r
}

func (r *policyRun) withEdits() {
	r.edits = true
	r.cmd.Flags().BoolVar(&r.dryRun, "diff", false, "print the edit as a diff, and write nothing")
}

// say prints a line that may hold users' text.
func (r *policyRun) say(format string, args ...any) {
	fmt.Fprint(r.stdout, console.Indent("", fmt.Sprintf(format, args...)))
}

func (r *policyRun) printJSON(value any) error {
	encoder := json.NewEncoder(r.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func entryCount(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprintf("%d entries", n)
}

func (r *policyRun) results() (*scope.Results, error) {
	var reports []*result.Report
	for _, path := range r.resultFiles {
		data, err := result.Limit.Read(path)
		if err != nil {
			return nil, err
		}
		report, err := result.Decode(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w; --results takes what --json wrote, or a test's results.json", path, err)
		}
		reports = append(reports, report)
	}
	return scope.NewResults(reports, r.workspace.catalog), nil
}

func (r *policyRun) save(editor *edit.Editor) error {
	changes, err := editor.Changes()
	if err != nil {
		return err
	}
	return r.write(changes)
}

// write makes some changes, or with --diff shows them.
func (r *policyRun) write(changes []edit.Change) error {
	// What led to the changes may have been cut short too.
	if err := context.Cause(r.cmd.Context()); err != nil {
		return err
	}
	if r.wrote = !r.dryRun; r.wrote {
		return edit.Write(changes)
	}
	for _, c := range changes {
		fmt.Fprint(r.stdout, console.Diff(c.Name, c.Before, c.After))
	}
	return nil
}

// report says what an edit did. With --diff, the diff is all that goes to stdout.
func (r *policyRun) report(format string, args ...any) {
	if r.dryRun {
		fmt.Fprint(r.stderr, console.Indent("(not written) ", fmt.Sprintf(format, args...)))
	} else {
		r.say(format, args...)
	}
}
