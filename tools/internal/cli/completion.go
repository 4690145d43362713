package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/verify"
)

// choices lists what could go where the user is typing. It reads files, and runs nothing.
type choices func(cmd *cobra.Command, w *workspace, typed string) []string

func fixed(values ...string) choices {
	return func(*cobra.Command, *workspace, string) []string { return values }
}

func fromPolicy(list func(*policy.Policy) []string) choices {
	return func(cmd *cobra.Command, w *workspace, _ string) []string {
		var flags policyFlags
		if dirs, _ := cmd.Flags().GetStringArray("policy"); len(dirs) > 0 {
			flags.dirs = slices.Compact(slices.Sorted(slices.Values(dirs))) // Cobra parses the flags twice.
		}
		if p, _, _ := flags.load(w); p != nil { // A policy with mistakes still has names.
			return list(p)
		}
		return nil
	}
}

func fromEntries(field func(*policy.Entry) string) choices {
	return fromPolicy(func(p *policy.Policy) (values []string) {
		for _, e := range p.Entries {
			if !e.Expires.IsZero() {
				values = append(values, field(e))
			}
		}
		return values
	})
}

// flagChoices is by the flag's name, for every command that has it.
var flagChoices = map[string]choices{
	"action": fixed(policy.Texts(policy.Actions)...),
	"as-of":  fixed("commit"),
	"by":     fixed("expiry", "owner", "file"),
	"check":  fixed(verify.Checks...),
	"format": fixed("text", "markdown"),
	"compiler": func(_ *cobra.Command, w *workspace, _ string) (names []string) {
		for _, kind := range all.For(w.catalog) {
			names = append(names, kind.Name)
		}
		return names
	},
	"config": func(cmd *cobra.Command, w *workspace, typed string) (names []string) {
		if before, _, composed := strings.CutLast(typed, "+"); composed {
			for mode := range w.catalog.Modes {
				names = append(names, before+"+"+mode)
			}
			return names
		}
		if strings.Contains(cmd.Flag("config").Usage, "or all") {
			names = []string{"all"}
		}
		return append(names, w.catalog.Names...)
	},
	"platform": func(_ *cobra.Command, w *workspace, _ string) []string {
		return slices.Collect(maps.Keys(w.catalog.Platforms))
	},
	"owner":   fromEntries(func(e *policy.Entry) string { return e.Owner }),
	"profile": fromPolicy(func(p *policy.Policy) []string { return slices.Collect(maps.Keys(p.Gate.Profiles)) }),
	"var": fromPolicy(func(p *policy.Policy) (pairs []string) {
		for name, values := range p.Variables {
			for _, value := range values {
				pairs = append(pairs, name+"="+value)
			}
		}
		return pairs
	}),
}

// completion adapts choices to cobra. In a list, only the item after the last comma is completed.
func (list choices) completion(commas bool) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, typed string) (matches []string, _ cobra.ShellCompDirective) {
		w, err := openWorkspace()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		done := ""
		if comma := strings.LastIndex(typed, ","); commas {
			done, typed = typed[:comma+1], typed[comma+1:]
		}
		for _, value := range list(cmd, w, typed) {
			if strings.HasPrefix(value, typed) {
				matches = append(matches, done+value)
			}
		}
		slices.Sort(matches)
		return slices.Compact(matches), cobra.ShellCompDirectiveNoFileComp
	}
}

// addCompletions tells the shell what a command's flags and arguments can be. The rest are files.
func addCompletions(cmd *cobra.Command) {
	for name, list := range flagChoices {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Value.Type() != "bool" {
			_ = cmd.RegisterFlagCompletionFunc(name, list.completion(flag.Value.Type() == "stringSlice")) // The command's own comes first.
		}
	}
	for _, name := range []string{"policy", "toolchain", "path"} {
		_ = cmd.MarkFlagDirname(name) // Not every command has it.
	}
	if cmd.CommandPath() == "stressgate policy renew" {
		cmd.ValidArgsFunction = fromEntries(func(e *policy.Entry) string { return e.ID }).completion(false)
	}
}
