// Package policy reads the known-failure policy, matches its entries to cells, and turns
// outcomes into verdicts.
package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"stressgate/tools/internal/label"
	"stressgate/tools/internal/result"
)

// Action is what an entry does to the cells that it names.
type Action string

// The actions. Unsupported is the action of every entry in the "unsupported" list.
const (
	ExpectFailure Action = "expect-failure"
	Flaky         Action = "flaky"
	Quarantine    Action = "quarantine"
	Skip          Action = "skip"
	Unsupported   Action = "unsupported"
)

// Actions lists the actions that a known issue can have.
var Actions = []Action{ExpectFailure, Flaky, Quarantine, Skip}

// UnsupportedID stands for an unsupported entry in results, since those have no id.
const UnsupportedID = "unsupported"

// Rule is the part of an entry that can affect a result. Dates, owners and reasons are left out,
// so that editing them re-runs no test.
type Rule struct {
	ID       string          `json:"id"`
	Action   Action          `json:"action"`
	Tests    []label.Pattern `json:"tests,omitempty"`
	Cases    []Glob          `json:"cases,omitempty"`
	When     Condition       `json:"when,omitempty"`
	Failure  Signature       `json:"failure"`
	Attempts int             `json:"attempts,omitempty"`
}

// Glob is an anchored pattern over case names: * stops at a slash, ** crosses it, and every
// other character is literal.
type Glob string

// Literal reports whether the glob names exactly one case.
func (g Glob) Literal() bool { return !strings.Contains(string(g), "*") }

// globPatterns holds each glob's regular expression, once it has been needed.
var globPatterns sync.Map

// Matches reports whether the glob covers a case.
func (g Glob) Matches(name string) bool {
	prefix, _, wild := strings.Cut(string(g), "*")
	if !wild || !strings.HasPrefix(name, prefix) {
		return name == string(g)
	}
	pattern, ok := globPatterns.Load(g)
	if !ok {
		pattern, _ = globPatterns.LoadOrStore(g, regexp.MustCompile("(?s)"+g.Regexp()))
	}
	return pattern.(*regexp.Regexp).MatchString(name)
}

var wildcards = strings.NewReplacer(`/\*\*/`, `/(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`)

// Regexp returns the glob as an anchored regular expression, which Python reads too.
func (g Glob) Regexp() string {
	// The slash in front lets a leading **/ stand for no directory, as /**/ does.
	text := "/" + strings.ToValidUTF8(string(g), "\ufffd")
	for strings.Contains(text, "/**/**/") {
		text = strings.ReplaceAll(text, "/**/**/", "/**/")
	}
	return "^" + wildcards.Replace(regexp.QuoteMeta(text))[1:] + "$"
}

// Signature describes a failure.
type Signature struct {
	Outcomes []result.Outcome `json:"outcomes,omitempty"`
	Matches  *regexp.Regexp   `json:"matches,omitempty"`
	// Check, if set, is the one verifier check that shows the failure.
	Check string `json:"check,omitempty"`
}

// Covers reports whether an observation is the failure that the signature describes.
func (s Signature) Covers(o result.Observation) bool {
	return o.Outcome.Bad() &&
		(s.Outcomes == nil || slices.Contains(s.Outcomes, o.Outcome)) &&
		(s.Matches == nil || s.Matches.MatchString(o.Output) || o.Status != "" && s.Matches.MatchString(o.Status))
}

// NamesTarget reports whether the rule reaches a Bazel target, given its label and that of its
// suite. With no labels, which is outside Bazel, only a rule with cases reaches anything.
func (r *Rule) NamesTarget(labels []string) bool {
	if len(labels) == 0 {
		return len(r.Cases) > 0
	}
	return len(r.Tests) == 0 || slices.ContainsFunc(r.Tests, func(p label.Pattern) bool {
		return slices.ContainsFunc(labels, p.Matches)
	})
}

// NamesCase reports whether the rule reaches a case.
func (r *Rule) NamesCase(name string) bool {
	return len(r.Cases) == 0 || slices.ContainsFunc(r.Cases, func(g Glob) bool { return g.Matches(name) })
}

// Rules is a list of rules, in the order of the policy's files.
type Rules []*Rule

// Slice keeps what could apply to one target, and drops from each rule what concerns other
// targets. The result is the target's only policy input, so other edits do not re-run it.
// With cases nil, the target's cases are not known and every glob is kept.
func (rules Rules) Slice(labels, cases []string, facts Facts) Rules {
	slice := Rules{}
	names := map[string]bool{}
	for _, name := range cases {
		names[name] = true
	}
	for _, r := range rules {
		if !r.NamesTarget(labels) || !r.When.MayHold(facts) {
			continue
		}
		own := *r
		own.Tests = nil
		own.Cases = slices.DeleteFunc(slices.Clone(r.Cases), func(g Glob) bool {
			if cases == nil || g.Literal() {
				return cases != nil && !names[string(g)]
			}
			return !slices.ContainsFunc(cases, g.Matches)
		})
		if len(own.Cases) > 0 || len(r.Cases) == 0 {
			slice = append(slice, &own)
		}
	}
	return slice
}

// Index finds the rules for a case without trying them all.
type Index struct {
	rules   Rules
	literal map[string][]int
	wild    []int
}

// Index prepares a slice for lookups under one set of facts.
func (rules Rules) Index(facts Facts) *Index {
	x := &Index{rules: rules, literal: map[string][]int{}}
	for i, r := range rules {
		switch {
		case !r.When.Holds(facts):
		case len(r.Cases) == 0 || slices.ContainsFunc(r.Cases, func(g Glob) bool { return !g.Literal() }):
			x.wild = append(x.wild, i)
		default:
			for _, g := range r.Cases {
				x.literal[string(g)] = append(x.literal[string(g)], i)
			}
		}
	}
	return x
}

// For returns the rules that apply to a case, which may go by several names.
func (x *Index) For(names ...string) Rules {
	var found []int
	for _, name := range names {
		found = append(found, x.literal[name]...)
	}
	for _, i := range x.wild {
		if slices.ContainsFunc(names, x.rules[i].NamesCase) {
			found = append(found, i)
		}
	}
	slices.Sort(found)
	var rules Rules
	for _, i := range slices.Compact(found) {
		rules = append(rules, x.rules[i])
	}
	return rules
}
