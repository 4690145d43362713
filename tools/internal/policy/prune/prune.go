// Package prune decides which entries are no longer needed. An entry goes only on evidence: all
// that it names is gone, or all that it names was seen to pass.
package prune

import (
	"fmt"
	"maps"
	"slices"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/scope"
	"stressgate/tools/internal/result"
)

// Decision is what becomes of an entry.
type Decision struct {
	Entry  *policy.Entry
	Remove bool
	Why    string
	// Doubted says that it stays for a source that is not among the files.
	Doubted bool
}

type pruner struct {
	inv     *scope.Inventory
	results *scope.Results
	deleted func(policy.Glob) bool
}

// Decide judges each entry. A source that is not among the files may be generated, so it is gone only
// if deleted says so.
func Decide(entries []*policy.Entry, inv *scope.Inventory, results *scope.Results, deleted func(policy.Glob) bool) []Decision {
	p := pruner{inv, results, deleted}
	decisions := make([]Decision, len(entries))
	for i, e := range entries {
		places := slices.DeleteFunc(scope.Places(e), func(at scope.Place) bool { return p.gone(e, at) })
		if len(places) == 0 {
			decisions[i] = Decision{Entry: e, Remove: true, Why: "it matches no existing test or case"}
		} else if at := slices.IndexFunc(places, func(at scope.Place) bool { return p.missing(e, at) }); at >= 0 {
			decisions[i] = Decision{Entry: e, Doubted: true, Why: fmt.Sprintf(
				"there is no file %s, but a build may generate it; if so, name its suite in \"tests\", and if not, remove it by hand", places[at].Case)}
		} else if why := p.needed(e, places); why != "" {
			decisions[i] = Decision{Entry: e, Why: why}
		} else {
			decisions[i] = Decision{Entry: e, Remove: true, Why: "it now passes"}
		}
	}
	return decisions
}

func (p pruner) gone(e *policy.Entry, at scope.Place) bool {
	return (at.Test != "" && p.inv.Target(at.Test) == scope.Absent || at.Case != "" && p.inv.Case(e, at.Case) == scope.Absent) &&
		len(p.results.At(at)) == 0 || p.missing(e, at) && p.deleted(at.Case)
}

// missing reports whether a place's source is neither among the files nor in the results.
func (p pruner) missing(e *policy.Entry, at scope.Place) bool {
	return at.Case != "" && p.inv.Case(e, at.Case) == scope.Missing && len(p.results.At(at)) == 0
}

// needed says why an entry must stay, or returns "".
func (p pruner) needed(e *policy.Entry, places []scope.Place) string {
	switch e.Action {
	case policy.Unsupported:
		return "it is permanent"
	case policy.Flaky, policy.Quarantine:
		return "a pass says nothing about a failure that comes and goes"
	}
	passes := map[scope.Place][]*scope.Seen{}
	for _, at := range places {
		for _, c := range p.results.At(at) {
			// That the entry decided a verdict proves that it applied, whatever facts the cell has.
			applied := c.Entry == e.ID || slices.Contains(c.Awaits, e.ID) || e.When.Holds(c.Facts)
			if failed := c.Outcome.Bad() || c.Attempts > 1; failed && (applied || e.When.MayHold(c.Facts)) {
				return fmt.Sprintf("%s still fails", describe(c))
			}
			if applied && refutes(c, e, at) {
				passes[at] = append(passes[at], c)
			}
		}
	}
	// Not every case is in every test, so each must have passed somewhere, not in every pairing.
	byTest, byCase := map[label.Pattern][]*scope.Seen{}, map[policy.Glob][]*scope.Seen{}
	for _, at := range places {
		byTest[at.Test], byCase[at.Case] = append(byTest[at.Test], passes[at]...), append(byCase[at.Case], passes[at]...)
	}
	for _, glob := range slices.Sorted(maps.Keys(byCase)) {
		if why := p.unseenCase(e, glob, byCase[glob]); why != "" {
			return why
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(byTest)) {
		if why := p.unseenTest(e, pattern, byTest[pattern]); why != "" {
			return why
		}
	}
	return ""
}

func describe(c *scope.Seen) string {
	if c.Config != "" {
		return c.Case + " under " + c.Config
	}
	return scope.Place{Test: label.Pattern(c.Target), Case: policy.Glob(c.Case)}.String()
}

func refutes(c *scope.Seen, e *policy.Entry, at scope.Place) bool {
	switch {
	case !c.Ran() || c.Outcome.Bad() || c.Filtered && (at.Case == "" || !at.Case.Literal()):
		return false
	case at.Case == "":
		// Only whoever saw every shard can say that a whole target passed.
		return c.Verdict == result.UnexpectedPass && (c.Entry == e.ID || slices.Contains(c.Awaits, e.ID))
	}
	return e.Failure.RefutedBy(c.Cell)
}

func (p pruner) unseenCase(e *policy.Entry, glob policy.Glob, passes []*scope.Seen) string {
	what := string(glob)
	if glob == "" {
		what = "the whole target"
	}
	if len(passes) == 0 && len(e.When) == 0 {
		return "no result shows " + what + " passing"
	}
	for _, branch := range branches(e.When) {
		// With one branch, that the entry applied is enough.
		if !slices.ContainsFunc(passes, func(c *scope.Seen) bool { return branch.String() == e.When.String() || branch.Holds(c.Facts) }) {
			return fmt.Sprintf("no result shows %s passing where %s", what, branch)
		}
	}
	if !glob.Literal() {
		seen := map[string]bool{}
		for _, c := range passes {
			seen[c.Case] = true
		}
		for _, file := range p.inv.Files(glob) {
			if !seen[file] {
				return "no result shows " + file + " passing"
			}
		}
	}
	return ""
}

func (p pruner) unseenTest(e *policy.Entry, pattern label.Pattern, passes []*scope.Seen) string {
	if pattern == "" {
		return ""
	}
	if len(passes) == 0 {
		return fmt.Sprintf("no result shows it passing in %s", pattern)
	}
	group := p.inv.Group(pattern)
	if group == nil {
		if pattern.Exact() || !slices.ContainsFunc(passes, func(c *scope.Seen) bool { return c.Target != "" }) {
			return ""
		}
		return fmt.Sprintf("the tests in %s were not listed, so some may not have been seen", pattern)
	}
	// A run outside Bazel stands for the test of the same configuration.
	seen := map[string]bool{}
	for _, c := range passes {
		if seen[c.Target] = true; c.Target == "" {
			seen[fmt.Sprint(c.Facts["config"])] = true
		}
	}
	for _, t := range group.Tests {
		switch {
		case seen[t.Label] || t.Config != "" && seen[fmt.Sprint(t.Facts["config"])] || !t.Adopted || !p.mayApply(e, t):
		case t.Cases != nil && !slices.ContainsFunc(t.Cases, e.NamesCase):
		case t.Cases == nil && len(e.Cases) > 0 && len(p.results.At(scope.Place{Test: label.Pattern(t.Label)})) > 0: // It ran, and has no such case.
		default:
			return "no result shows it passing in " + t.Label
		}
	}
	return ""
}

// mayApply reports whether an entry could apply to a test where it runs. A configuration for the
// host runs on the machine that its results name, or with none, on one like this.
func (p pruner) mayApply(e *policy.Entry, t *scope.Test) bool {
	if cells := p.results.At(scope.Place{Test: label.Pattern(t.Label)}); len(cells) > 0 {
		return slices.ContainsFunc(cells, func(c *scope.Seen) bool { return e.When.MayHold(c.Facts) })
	}
	facts := policy.Facts{}
	if t.Config != "" {
		facts = policy.Facts{"os": {config.Host().OS}, "arch": {config.Host().Arch}}
	}
	maps.Copy(facts, t.Facts)
	return e.When.MayHold(facts)
}

// branches splits a condition into each combination of values that it lists.
func branches(when policy.Condition) []policy.Condition {
	const maxBranches = 4096 // No set of results has this many, so the entry stays.
	var all []policy.Condition
	for _, clause := range when {
		choices := []map[string][]string{{}}
		for _, key := range slices.Sorted(maps.Keys(clause.Is)) {
			var next []map[string][]string
			for _, choice := range choices[:min(len(choices), maxBranches)] {
				for _, value := range clause.Is[key] {
					more := maps.Clone(choice)
					more[key] = []string{value}
					next = append(next, more)
				}
			}
			choices = next
		}
		for _, choice := range choices {
			all = append(all, policy.Condition{{Is: choice, Not: clause.Not}})
		}
	}
	return all
}
