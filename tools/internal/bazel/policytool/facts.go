package main

import (
	"fmt"
	"maps"
	"slices"

	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
)

// build is what Bazel's configuration says, for strip.
type build struct {
	// OS and Arch are the target platform's constraints, or "" for ones that we have no name for.
	OS   string `json:"os"`
	Arch string `json:"arch"`
	// Holding lists the declared config_settings that match.
	Holding []string `json:"holding"`
	// Variables has the NAME=VALUE of each flag.
	Variables []string `json:"variables"`
}

func canonical(labels []string) []string {
	list := []string{}
	for _, l := range labels {
		list = append(list, label.Canonical(l))
	}
	return list
}

func (b build) facts(p *policy.Policy) (policy.Facts, error) {
	facts, err := p.ParseVariables(b.Variables)
	if err != nil {
		return nil, fmt.Errorf("--@stressgate//rules:var=%w", err)
	}
	facts["setting"], facts["os"], facts["arch"] = canonical(b.Holding), []string{}, []string{}
	if os, err := config.ParseOS(b.OS); err == nil {
		facts["os"] = []string{os}
	}
	if arch, err := config.ParseArch(b.Arch); err == nil {
		facts["arch"] = []string{arch}
	}
	return facts, nil
}

// forOrdinary keeps the rules that apply to an ordinary test. Of the settings and variables it
// keeps those that these rules ask about, so that changing another does not re-run the test.
func forOrdinary(whole testenv.Policy, labels []string) testenv.Policy {
	own := testenv.Policy{Facts: policy.Facts{"config": {}, "mode": {}, "compiler": {}, "os": whole.Facts["os"], "arch": whole.Facts["arch"]}}
	all := maps.Clone(whole.Facts)
	maps.Copy(all, own.Facts)
	own.Rules = slices.DeleteFunc(slices.Clone(whole.Rules), func(r *policy.Rule) bool {
		return len(r.Tests) == 0 || !r.When.Holds(all)
	}).Slice(labels, nil, all)
	for key, values := range whole.Facts {
		var asked []string
		for _, r := range own.Rules {
			asked = append(asked, r.When.Values(key)...)
		}
		if key == "setting" {
			values = slices.DeleteFunc(slices.Clone(values), func(v string) bool { return !slices.Contains(asked, v) })
		}
		if asked != nil {
			own.Facts[key] = values
		}
	}
	return own
}

// forStress keeps the rules that could apply to a test of stressgate's own, with their settings
// and variables decided. Its os and arch are those of its configuration, not Bazel's.
func forStress(whole testenv.Policy, labels, cases []string, configured policy.Facts) policy.Rules {
	decided := maps.Clone(whole.Facts)
	delete(decided, "os")
	delete(decided, "arch")
	maps.Copy(configured, decided)
	if cases != nil && len(cases) == 0 { // An ordinary test takes only the entries that name it.
		cases, whole.Rules = nil, slices.DeleteFunc(slices.Clone(whole.Rules), func(r *policy.Rule) bool { return len(r.Tests) == 0 })
	}
	rules := whole.Rules.Slice(labels, cases, configured)
	for _, r := range rules {
		r.When, _ = decide(r.When, decided)
	}
	return rules
}

// decide returns what is left of a condition once some facts are known, and whether it can still
// hold. If it can and nothing is left, it does.
func decide(c policy.Condition, facts policy.Facts) (policy.Condition, bool) {
	var left policy.Condition
	for _, clause := range c {
		rest, known := policy.Clause{Is: map[string][]string{}}, policy.Clause{Is: map[string][]string{}}
		for key, values := range clause.Is {
			if _, ok := facts[key]; ok {
				known.Is[key] = values
			} else {
				rest.Is[key] = values
			}
		}
		excluded := false
		if len(clause.Not) > 0 {
			rest.Not, excluded = decide(clause.Not, facts)
		}
		switch {
		case !(policy.Condition{known}).Holds(facts) || excluded && rest.Not == nil:
		case len(rest.Is) == 0 && rest.Not == nil:
			return nil, true
		default:
			left = append(left, rest)
		}
	}
	return left, len(c) == 0 || left != nil
}
