package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/edit"
	"stressgate/tools/internal/policy/importer"
	"stressgate/tools/internal/yamlfile"
)

type policyImport struct {
	expiryFlags
	importer.Options
	tests  []string
	output string
}

func (a *app) policyImportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import FILE --owner NAME",
		Short: "Convert dotnet's issues.targets or a Chromium-style expectations file",
		Example: `  stressgate policy import issues.targets --owner @org/jit --prefix src/tests/ --issue-base https://github.com/dotnet/coreclr/issues/
  stressgate policy import expectations.txt --owner @org/gpu --tests //webgpu:cts`,
		Args: cobra.ExactArgs(1),
	}
	im := &policyImport{}
	im.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&im.Model.Owner, "owner", "", "the `NAME` of who answers for the entries")
	flags.StringArrayVar(&im.tests, "tests", nil, "the `LABEL` or pattern of the tests that hold the cases (repeatable)")
	flags.StringVar(&im.Prefix, "prefix", "", "put this `TEXT`, such as a directory and its slash, before each case")
	flags.StringVar(&im.IssueBase, "issue-base", "", "the `URL` that a bare issue number goes after")
	flags.StringVar(&im.TriageIssue, "triage-issue", "", "link the items that have no issue to this `URL`, and import them too")
	flags.StringVarP(&im.output, "output", "o", "", "the new policy `FILE` (default: named after the input, in the policy directory)")
	_ = cmd.MarkFlagRequired("owner")
	a.policySubcommand(cmd, im.run).withEdits()
	return cmd
}

// complete checks the flags, and fills in the options from them.
func (im *policyImport) complete(r *policyRun) error {
	var err error
	im.Model.Expires, err = im.day(r)
	errs := []error{err}
	for _, text := range im.tests {
		p, err := label.ParsePattern(text)
		im.Model.Tests, errs = append(im.Model.Tests, p), append(errs, err)
	}
	if im.IssueBase != "" {
		if !strings.HasSuffix(im.IssueBase, "/") && !strings.HasSuffix(im.IssueBase, "=") && !strings.HasSuffix(im.IssueBase, "-") {
			im.IssueBase += "/"
		}
		errs = append(errs, realIssue("--issue-base", im.IssueBase+"1"))
	}
	if im.TriageIssue != "" {
		errs = append(errs, realIssue("--triage-issue", im.TriageIssue))
	}
	im.Taken = func(id string) bool { return r.policy.Entry(id) != nil }
	return errors.Join(errs...)
}

func (im *policyImport) run(_ context.Context, r *policyRun, args []string) error {
	stem := strings.TrimSuffix(filepath.Base(args[0]), filepath.Ext(args[0]))
	file, fileErr := r.policyFile(cmp.Or(im.output, filepath.Join(r.directories(r.workspace)[0], stem+".yaml")))
	data, err := yamlfile.Read(args[0])
	if err := errors.Join(im.complete(r), fileErr, err); err != nil {
		return err
	}
	converted, err := importer.Read(args[0], data, im.Options)
	if err != nil {
		return err
	}
	changes := []edit.Change{{File: file, After: converted.Policy()}}
	triage := policy.File{Name: file.Name + ".triage", Path: file.Path + ".triage"}
	if text := converted.Triage(); text != "" {
		changes = append(changes, edit.Change{File: triage, After: text})
	}
	for _, c := range changes {
		if fileio.Exists(c.Path) {
			return fmt.Errorf("%s already exists; remove it, or name another file with --output", c.Name)
		}
	}
	if _, err := policy.LoadFrom([]policy.File{file}, r.workspace.catalog, func(string) ([]byte, error) { return []byte(changes[0].After), nil }); err != nil {
		return fmt.Errorf("nothing was written, since the imported policy would not be valid:\n%w", err)
	}
	if err := r.write(changes); err != nil {
		return err
	}
	total, imported := len(converted.Items), converted.Imported()
	r.report("read %s from %s\n  %d imported into %s", entryCount(total), args[0], imported, file.Name)
	if imported < total {
		r.report("  %d listed for triage in %s, where they have no effect:", total-imported, triage.Name)
	}
	problems := map[string]int{}
	for _, item := range converted.Items {
		if item.Problem != "" {
			problems[item.Problem]++
		}
	}
	for _, problem := range slices.Sorted(maps.Keys(problems)) {
		r.report("    %d: %s", problems[problem], problem)
	}
	if len(converted.Variables) > 0 {
		r.report("an entry that asks about a variable applies only once it has a value: %s", strings.Join(slices.Sorted(maps.Keys(converted.Variables)), ", "))
	}
	return nil
}
