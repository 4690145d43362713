package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/gate"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/diff"
	"stressgate/tools/internal/policy/history"
	"stressgate/tools/internal/yamlfile"
)

var affectedLimit = fileio.Limit{Bytes: 256 << 20, Remedy: "list patterns such as //package/..., or leave --affected out"}

type gateCommand struct {
	*app
	policyFlags
	reports                              reportFlags
	bazel, profile, json, base, affected string
	streams, targets                     []string
}

func (a *app) gateCommand() *cobra.Command {
	g := &gateCommand{app: a}
	cmd := &cobra.Command{
		Use:   "gate [flags] [-- BAZEL TEST ARGS]",
		Short: "Run the tests, or read a run's events, and give one verdict",
		Example: `  stressgate gate --base origin/main -- --config=ci //examples/...
  stressgate gate --bep linux.json --bep macos.json --json verdict.json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			// A variable that CI left empty must not turn a check off.
			for _, name := range []string{"base", "profile", "affected"} {
				if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
					return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
				}
			}
			return g.run(cmd.Context(), args)
		},
	}
	g.register(cmd)
	g.reports.register(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&g.streams, "bep", nil, "judge the run whose --build_event_json_file is `FILE`, and do not run Bazel (repeatable, for separate jobs)")
	flags.StringVar(&g.base, "base", "", "show the policy's changes since the merge base with `REF`, and hold the run to the stricter settings")
	flags.StringVar(&g.affected, "affected", "", "require only the targets that `FILE` lists, one on each line")
	flags.StringVar(&g.bazel, "bazel", "", "the Bazel `PROGRAM` (default: bazel or bazelisk on PATH, then tools/bazel)")
	flags.StringVar(&g.profile, "profile", "", "require the checks of the profile `NAME` in gate.yaml")
	flags.StringVar(&g.json, "json", "", "also write the verdict to `FILE`")
	// These two are how merge_gate passes on what the workspace has declared.
	flags = cmd.PersistentFlags()
	flags.StringArrayVar(&g.targets, "default-target", []string{"//..."}, "")
	flags.StringArrayVar(&g.declared, "default-policy", nil, "")
	_ = flags.MarkHidden("default-target")
	_ = flags.MarkHidden("default-policy")
	cmd.AddCommand(&cobra.Command{
		Use:     "pack EVENTS OUTPUT",
		Short:   "Copy a run's events with its tests' reports inside, for a gate in another job",
		Example: "  stressgate gate pack events.json linux.json",
		Args:    cobra.ExactArgs(2),
		RunE:    func(cmd *cobra.Command, args []string) error { return g.pack(cmd.Context(), args[0], args[1]) },
	})
	return cmd
}

func (g *gateCommand) run(ctx context.Context, args []string) error {
	if g.streams != nil && len(args) > 0 {
		return errors.New("--bep reads a finished run, so it takes no Bazel arguments; give one or the other, and a --bep before each file")
	}
	for _, input := range append([]string{g.affected}, g.streams...) {
		if fileio.Same(input, g.json) || fileio.Same(input, g.reports.markdown) || fileio.Same(input, g.reports.html) {
			return fmt.Errorf("a report would overwrite %s, which the gate reads; name another file", input)
		}
	}
	w, err := openWorkspace()
	if err != nil {
		return err
	}
	in, err := g.input(ctx, w)
	if err != nil {
		return err
	}
	for _, name := range g.streams {
		build, err := bep.ReadFile(name)
		if err != nil {
			return err
		}
		in.Builds = append(in.Builds, build)
	}
	if g.streams != nil {
		in.Commit = history.Head(ctx, w.root)
		in.Host, err = os.Hostname()
	} else if g.bazel == "" {
		g.bazel, err = gate.FindBazel(w.root)
	}
	if err == nil && g.streams == nil {
		err = gate.Bazel{Path: g.bazel, Log: g.stderr}.Test(ctx, in, args, g.targets)
	}
	if err != nil {
		return err
	}
	verdict := gate.Judge(*in)
	reportErr := g.reports.write(g.stdout, verdict, in.Policy)
	if err := conclude(verdict.Verdict, g.json, verdict); reportErr == nil {
		return err
	}
	return reportErr
}

// input gathers all that does not depend on the run, so that a mistake costs no build.
func (g *gateCommand) input(ctx context.Context, w *workspace) (in *gate.Input, err error) {
	p, _, policyErr := g.load(w)
	today, err := g.today(ctx, w)
	if err := errors.Join(policyErr, err, prepareOutput(g.json), g.reports.check()); err != nil {
		return nil, err
	}
	in = &gate.Input{Policy: p, Today: today}
	if g.affected != "" {
		data, err := affectedLimit.Read(g.affected)
		if err != nil {
			return nil, err
		}
		if in.Affected, err = gate.ReadAffected(g.affected, data); err != nil {
			return nil, err
		}
	}
	if g.base != "" {
		if err := g.compare(ctx, w, in); err != nil {
			return nil, err
		}
	}
	if in.Required = g.required(p.Gate); in.Required == nil && g.profile != "" {
		return nil, yamlfile.Unknown("profile", g.profile, slices.Collect(maps.Keys(p.Gate.Profiles)))
	}
	return in, nil
}

func (g *gateCommand) required(settings policy.Gate) []policy.Requirement {
	if g.profile != "" {
		return settings.Profiles[g.profile]
	}
	return settings.Required
}

// compare adds what the base has to say: the diff, its settings where they are stricter, and the
// tests that the policy's changes affect.
func (g *gateCommand) compare(ctx context.Context, w *workspace, in *gate.Input) error {
	r := policyRun{policyFlags: g.policyFlags, workspace: w, policy: in.Policy, day: in.Today, bazel: g.bazel, noBazel: g.streams != nil}
	d, base, err := r.base(ctx, g.base)
	if err != nil {
		return err
	}
	_ = r.count(ctx, d) // If Bazel cannot list the tests, it cannot run them either, and that is the verdict to give.
	in.Change = diff.Compare(*d)
	if in.Affected != nil {
		in.Affected.AddPolicy(d.Base, d.Head)
		in.Affected.AddRequired(g.required(d.Base.Gate), g.required(d.Head.Gate))
	}
	for _, settings := range base.Gates {
		in.Policy.Gate = in.Policy.Gate.Stricter(settings)
	}
	return nil
}

func (g *gateCommand) pack(ctx context.Context, events, output string) error {
	if info, err := os.Lstat(output); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name a file to write", output)
	}
	build, err := bep.ReadFile(events)
	if err := errors.Join(err, prepareOutput(output)); err != nil {
		return err
	}
	stream, err := os.Open(events)
	if err != nil {
		return err
	}
	defer stream.Close()
	return fileio.WriteWith(output, func(packed io.Writer) error {
		lost, err := build.Pack(stream, history.Head(ctx, "."), packed)
		if lost != nil {
			fmt.Fprint(g.stderr, console.Indent("", fmt.Sprintf("%s left out, which the gate may refuse; the first is that of %v", console.Plural(len(lost), "report"), lost[0])))
		}
		return err
	})
}
