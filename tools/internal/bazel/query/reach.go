package query

import (
	"fmt"
	"slices"
	"strings"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
)

// Unreached finds the entries that name tests which do not obey the policy.
//
// A label is a claim about that test, so it blocks. A pattern selects among the tests that obey:
// the others keep their own verdicts, which hides nothing, so they are only noted. But if tests
// lists all that the patterns cover (complete), one that reaches no test at all blocks too.
func Unreached(p *policy.Policy, tests []Test, complete bool) []policy.Finding {
	tests = slices.SortedFunc(slices.Values(tests), func(a, b Test) int { return strings.Compare(a.Label, b.Label) })
	suites := map[string][]Test{}
	for _, t := range tests {
		for _, suite := range t.Suites {
			suites[suite] = append(suites[suite], t)
		}
	}
	known := map[label.Pattern]policy.Finding{}
	var findings []policy.Finding
	for _, e := range p.Entries {
		for _, pattern := range e.Tests {
			f, ok := known[pattern]
			if !ok {
				if members := suites[string(pattern)]; members != nil {
					f = checkSuite(string(pattern), members)
				} else {
					f = checkPattern(pattern, tests, complete)
				}
				known[pattern] = f
			}
			// A pattern under a condition on the compiler or its stress is not meant for ordinary tests.
			if f.Text != "" && (pattern.Exact() || e.When.MayHold(policy.Facts{"config": {}, "mode": {}, "compiler": {}})) {
				f.Entry = e
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func checkSuite(suite string, members []Test) policy.Finding {
	var missed []string
	for _, t := range members {
		if !slices.Contains(t.Names(), suite) {
			missed = append(missed, t.Label)
		}
	}
	if missed == nil {
		return policy.Finding{}
	}
	return policy.Finding{Blocks: true, Text: fmt.Sprintf("names the test_suite %s, which does not pass entries on; name its tests instead: %s", suite, console.Some(missed))}
}

func checkPattern(pattern label.Pattern, sorted []Test, complete bool) policy.Finding {
	prefix := string(pattern)
	if !pattern.Exact() {
		prefix = strings.TrimSuffix(strings.TrimSuffix(prefix, "all"), "/...")
	}
	first, _ := slices.BinarySearchFunc(sorted, prefix, func(t Test, prefix string) int { return strings.Compare(t.Label, prefix) })
	var missed []string
	reached := false
	for _, t := range sorted[first:] {
		if !strings.HasPrefix(t.Label, prefix) || pattern.Exact() && t.Label != prefix {
			break
		}
		switch {
		case !pattern.Matches(t.Label):
		case t.Own || t.Adopted:
			reached = true
		default:
			missed = append(missed, t.Label)
		}
	}
	switch {
	case missed == nil:
		return policy.Finding{}
	case pattern.Exact():
		return policy.Finding{Blocks: true, Text: fmt.Sprintf("names %s, which has not adopted with_policy; run `stressgate adopt`", pattern)}
	}
	return policy.Finding{Blocks: complete && !reached, Text: fmt.Sprintf("names %s, but has no effect on %s there without with_policy (%s); run `stressgate adopt`",
		pattern, console.Plural(len(missed), "test"), console.Some(missed))}
}
