package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/bazel/adopt"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/policy/edit"
)

type initCommand struct {
	*app
	adopt.Start
	diff bool
}

func (a *app) initCommand() *cobra.Command {
	c := &initCommand{app: a}
	cmd := &cobra.Command{
		Use:   "init [flags]",
		Short: "Write the starting files: the dependency, a gate and an empty policy",
		Long: `Write the starting files: the dependency in MODULE.bazel or WORKSPACE, //:gate, //:policy_test and policies/.

It only adds what is missing, and keeps all that is there. A workspace that does not depend on
stressgate yet needs --path, --archive or --git.`,
		Example: `  stressgate init --path ../stressgate --diff
  stressgate init --archive file:///srv/stressgate-1.2.3.tar.gz --sha256 "$SUM"
  stressgate init --git file:///srv/stressgate.git --commit "$COMMIT" --host-go`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.Path, "path", "", "get stressgate from the clone or unpacked release in `DIR`")
	flags.StringVar(&c.Archive, "archive", "", "get stressgate from the release archive at `URL`")
	flags.StringVar(&c.SHA256, "sha256", "", "the archive's checksum, `HEX`, from SHA256SUMS")
	flags.StringVar(&c.Git, "git", "", "get stressgate from the git repository at `URL`")
	flags.StringVar(&c.Commit, "commit", "", "that repository's commit `ID`")
	flags.BoolVar(&c.HostGo, "host-go", false, "have Bazel use the Go on PATH, and not download one")
	flags.BoolVar(&c.diff, "diff", false, "print the edits, and do not make them")
	cmd.MarkFlagsMutuallyExclusive("path", "archive", "git")
	cmd.MarkFlagsRequiredTogether("archive", "sha256")
	cmd.MarkFlagsRequiredTogether("git", "commit")
	return cmd
}

func (c *initCommand) run(ctx context.Context) error {
	w, err := openWorkspace()
	if err != nil {
		return err
	}
	unlock, err := edit.Lock(ctx, w.root)
	if err != nil {
		return err
	}
	defer unlock()
	if err := c.survey(w); err != nil {
		return err
	}
	plan, gate, err := c.Plan(w.root)
	if err != nil {
		return err
	}
	remarks, err := c.carryOut(plan, c.diff, c.diff)
	if err != nil {
		return err
	}
	for _, text := range plan.Unreached {
		fmt.Fprint(remarks, console.Indent("", "note: "+text))
	}
	if plan.Edits == nil {
		fmt.Fprint(remarks, console.Indent("", "nothing to add in "+w.root))
	}
	if !c.diff {
		fmt.Fprint(remarks, console.Indent("", "next: `stressgate adopt` makes existing tests obey the policy, and `bazel run "+gate+"` gives the verdict"))
	}
	return nil
}

// survey reads the policy that is there, and names --path from the workspace root as Bazel does.
func (c *initCommand) survey(w *workspace) error {
	var flags policyFlags
	p, _, err := flags.load(w)
	if err != nil {
		return fmt.Errorf("%w\nthe gate would refuse this policy; fix it, or if the files are not stressgate's, declare another directory as docs/rules.md describes", err)
	}
	_, c.HasRequired = p.Gate.Keys["required"]
	c.HasEntries = len(p.Entries) > 0
	for _, dir := range flags.directories(w) {
		name, err := w.name(dir)
		if err != nil {
			return err
		}
		c.PolicyDirs = append(c.PolicyDirs, name)
	}
	if c.Path != "" && !filepath.IsAbs(c.Path) {
		if c.Path, err = filepath.Abs(c.Path); err == nil {
			c.Path, err = filepath.Rel(w.root, c.Path)
		}
	}
	return err
}
