package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/explain"
	"stressgate/tools/internal/policy/scope"
)

type policyExplain struct {
	config, compiler, os, arch string
	settings, variables        []string
}

func (a *app) policyExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain LABEL [CASE] | CASE",
		Short: "Say which entries apply to a test or a case, and why each near miss does not",
		Example: `  stressgate policy explain //net:dial_test TestTimeout --os darwin
  stressgate policy explain examples/go/tail_recover.go --config x86-tailcall --compiler "go 1.26.8"`,
		Args: cobra.RangeArgs(1, 2),
	}
	x := &policyExplain{}
	flags := cmd.Flags()
	flags.StringVar(&x.config, "config", "", "the configuration's `NAME` (default: the test's own, if it has one)")
	flags.StringVar(&x.compiler, "compiler", "", "the compiler, as `\"NAME VERSION\"`")
	flags.StringVar(&x.os, "os", "", "the target's `OS` (default: the configuration's, or for an ordinary test this machine's)")
	flags.StringVar(&x.arch, "arch", "", "the target's `ARCH` (default: as for --os)")
	flags.StringArrayVar(&x.settings, "setting", nil, "the `LABEL` of a config_setting that holds (repeatable)")
	flags.StringArrayVar(&x.variables, "var", nil, "give one of the policy's variables a value, as `NAME=VALUE` (repeatable)")
	a.policySubcommand(cmd, x.run).withBazel()
	return cmd
}

// subject works out what the arguments name, and fills in the configuration if the test has one.
func (x *policyExplain) subject(ctx context.Context, r *policyRun, args []string) (s explain.Subject, ordinary bool, err error) {
	if !strings.HasPrefix(args[0], "//") && !strings.HasPrefix(args[0], "@") {
		if len(args) > 1 || strings.HasPrefix(args[0], ":") {
			return s, false, fmt.Errorf("%q is not an absolute label; write //package:name", args[0])
		}
		s.Case, err = r.caseName(args[0])
		return s, false, err
	}
	p, err := label.ParsePattern(args[0])
	if err != nil {
		return s, false, err
	} else if !p.Exact() {
		return s, false, fmt.Errorf("%s is a pattern; give the label of one test or suite", p)
	}
	if len(args) > 1 {
		if s.Case, err = r.caseName(args[1]); err != nil {
			return s, false, err
		}
	}
	l, err := r.list(ctx, []*policy.Entry{{Tests: []label.Pattern{p}}})
	if err != nil {
		return s, false, err
	}
	t := l.Test(string(p))
	switch group := l.Group(p); {
	case group == nil:
		t = scope.GuessTest(string(p), r.workspace.catalog)
		if l.unlisted != "" {
			r.say("not checked: whether %s exists and has adopted the policy, since %s", p, l.unlisted)
		}
	case len(group.Tests) == 0:
		return s, false, fmt.Errorf("%s is not a test, or a suite of stressgate's; check the label with `bazel query`", p)
	case t == nil: // It is a suite.
		t = &scope.Test{Label: string(p), Adopted: true}
		for _, member := range group.Tests {
			s.Members, t.Cases = append(s.Members, member.Label), append(t.Cases, member.Cases...)
		}
	}
	if !t.Adopted {
		r.say("note: %s has not adopted the policy, so no entry has any effect on it; run `stressgate adopt`", p)
	}
	if s.Labels, s.Files = t.Labels(), t.Cases; x.config == "" {
		x.config = t.Config
	}
	return s, t.Config == "" && t.Cases == nil, nil
}

// caseName names a file from the workspace root, and leaves any other name as it is.
func (r *policyRun) caseName(arg string) (string, error) {
	if fileio.Exists(arg) {
		return r.workspace.name(arg)
	}
	return arg, nil
}

func (x *policyExplain) facts(r *policyRun, ordinary bool) (policy.Facts, error) {
	facts, err := r.policy.ParseVariables(x.variables)
	if err != nil {
		return nil, err
	}
	var errs []error
	if x.config != "" {
		c, err := r.workspace.catalog.Expand(x.config)
		maps.Copy(facts, policy.ConfigFacts(c))
		errs = append(errs, err)
	} else if ordinary {
		facts["os"], facts["arch"] = []string{config.Host().OS}, []string{config.Host().Arch}
	}
	set := func(key string, parse func(string) (string, error), texts ...string) {
		var values []string
		for _, text := range texts {
			if text != "" {
				value, err := parse(text)
				values, errs = append(values, value), append(errs, err)
				facts[key] = values
			}
		}
	}
	set("os", config.ParseOS, x.os)
	set("arch", config.ParseArch, x.arch)
	set("setting", func(text string) (string, error) { p, err := label.ParsePattern(text); return string(p), err }, x.settings...)
	set("compiler", func(text string) (string, error) {
		if words := strings.Fields(text); len(words) != 2 || !slices.Contains(r.workspace.catalog.Compilers(), words[0]) {
			return "", fmt.Errorf("--compiler %q is not a compiler and its version; write it as \"go 1.26.8\"", text)
		}
		return text, nil
	}, x.compiler)
	return facts, errors.Join(errs...)
}

func (x *policyExplain) run(ctx context.Context, r *policyRun, args []string) error {
	subject, ordinary, err := x.subject(ctx, r, args)
	if err != nil {
		return err
	}
	if subject.Facts, err = x.facts(r, ordinary); err != nil {
		return err
	}
	var given []string
	for _, key := range slices.Sorted(maps.Keys(subject.Facts)) {
		if len(subject.Facts[key]) > 0 {
			given = append(given, key+" "+strings.Join(subject.Facts[key], " and "))
		}
	}
	r.say("%s", strings.TrimSuffix(strings.Join(args, " ")+", with "+strings.Join(given, ", "), ", with "))
	counts := map[explain.Standing]int{}
	for _, m := range explain.Explain(r.policy, subject) {
		e := m.Entry
		counts[m.Standing]++
		r.say("\n%s: %s (%s)\n  %s\n  reason: %s", m.Standing, e.Name(), e.Pos, e.Effect(), e.Reason)
		if e.Action != policy.Unsupported && m.Standing != explain.NearMiss {
			until := "until"
			if e.Expires.Before(r.day) {
				until = "EXPIRED after"
			}
			r.say("  %s %s; owner %s; %s", until, e.Expires.Format(time.DateOnly), e.Owner, e.Issue)
		}
		for _, why := range m.Why {
			r.say("  but it %s", why)
		}
	}
	r.say("\napplies: %d, may apply: %d, near misses: %d", counts[explain.Applies], counts[explain.MayApply], counts[explain.NearMiss])
	return nil
}
