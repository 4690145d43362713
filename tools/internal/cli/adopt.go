package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/bazel/adopt"
	"stressgate/tools/internal/console"
)

type adoptCommand struct {
	*app
	rules       []string
	diff, check bool
}

func (a *app) adoptCommand() *cobra.Command {
	c := &adoptCommand{app: a}
	cmd := &cobra.Command{
		Use:   "adopt [flags] [DIR...]",
		Short: "Edit BUILD and .bzl files so that existing tests obey the policy",
		Example: `  stressgate adopt --diff
  stressgate adopt --rule java_test services/`,
		RunE: func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&c.rules, "rule", nil, "adopt the rule `NAME` too, beside cc_test, go_test, py_test and sh_test (repeatable)")
	flags.BoolVar(&c.diff, "diff", false, "print the edits, and do not make them")
	flags.BoolVar(&c.check, "check", false, "exit 1 if there are edits to make, and do not make them")
	return cmd
}

func (c *adoptCommand) run(args []string) error {
	w, err := openWorkspace()
	if err != nil {
		return err
	}
	if len(args) == 0 {
		args = []string{w.root}
	}
	var dirs []string
	for _, arg := range args {
		dir, err := w.name(arg)
		if info, statErr := os.Stat(arg); err != nil || statErr != nil || !info.IsDir() || filepath.IsAbs(dir) {
			return fmt.Errorf("%s is not a directory of the workspace at %s; give a path, not a label", arg, w.root)
		}
		dirs = append(dirs, dir)
	}
	plan, err := adopt.NewPlan(w.root, dirs, slices.Concat(adopt.DefaultRules, c.rules))
	if err != nil {
		return err
	}
	verb := "edited"
	if c.diff || c.check {
		verb = "would edit"
	}
	remarks, err := c.carryOut(plan, c.diff || c.check, c.diff)
	if err != nil {
		return err
	}
	for _, place := range plan.Unreached {
		fmt.Fprint(remarks, console.Indent("", "not reached: "+place))
	}
	fmt.Fprintf(remarks, "%s %s; %s not reached\n", verb, console.Plural(len(plan.Edits), "file"), console.Plural(len(plan.Unreached), "place"))
	if c.check && len(plan.Edits) > 0 {
		return errBlocked
	}
	return nil
}

// carryOut makes a plan's edits, unless it is a dry run, and lists them or prints them as a patch.
// It returns where any further remarks go.
func (a *app) carryOut(plan *adopt.Plan, dryRun, patch bool) (io.Writer, error) {
	verb := "would edit "
	if !dryRun {
		if err := plan.Apply(); err != nil {
			return nil, err
		}
		verb = "edited "
	}
	for _, e := range plan.Edits {
		if patch {
			fmt.Fprint(a.stdout, console.Diff(e.Name, e.Before, e.After))
		} else {
			fmt.Fprint(a.stdout, console.Indent("", verb+e.Name))
		}
	}
	if patch {
		return a.stderr, nil
	}
	return a.stdout, nil
}
