package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// members lists the tests that must run for a required check, whether or not they did, and any
// others of its tests that ran.
func (j *judge) members(pattern label.Pattern) []string {
	names := slices.Clone(j.Expected[pattern])
	for _, b := range j.Builds {
		for suite, tests := range b.Suites {
			if pattern.Matches(suite) {
				names = append(names, tests...)
			}
		}
		if pattern.Exact() {
			if target := b.Targets[string(pattern)]; target != nil && target.Test {
				names = append(names, target.Label)
			}
			continue
		}
		for name, target := range b.Targets {
			if target.Test && pattern.Matches(name) {
				names = append(names, name)
			}
		}
	}
	if !j.Affected.Has(string(pattern)) {
		names = slices.DeleteFunc(names, func(name string) bool { return !j.Affected.Has(name) && j.tests[name] == nil })
	}
	if j.Affected != nil && j.Expected == nil {
		// With no Bazel to ask, a listed label is taken for a test unless a stream shows that it is none.
		for _, name := range j.Affected.within(pattern) {
			if !slices.ContainsFunc(j.Builds, func(b *bep.Build) bool {
				return b.Suites[name] != nil || b.Targets[name] != nil && !b.Targets[name].Test
			}) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// absence says why no stream has a result for a test, or "" if it did not build, which blocks already.
func (j *judge) absence(name string) string {
	reason := "did not run; look for a \"manual\" tag, a tag filter, or a target pattern that leaves it out"
	for _, b := range j.Builds {
		if target := b.Targets[name]; target != nil && !target.Skipped {
			return ""
		} else if target != nil {
			reason = "was skipped as incompatible; run it where it can run, or stop requiring it"
		}
	}
	return reason
}

// requirement is a required check while it is being judged.
type requirement struct {
	*judge
	policy.Requirement
	failed bool
}

func (r *requirement) fault(format string, args ...any) {
	r.failed = true
	text := "required check " + string(r.Tests) + fmt.Sprintf(format, args...)
	if r.Inherited {
		text += "\n  The base requires it. Loosen \"required\" in one change, while the check still passes, and retire the check in the next."
	} else {
		r.annotate(r.Pos, true, text)
	}
	r.block("%s", text)
}

func (j *judge) require(required policy.Requirement) Check {
	r, check := &requirement{judge: j, Requirement: required}, Check{Required: required.Tests, Executed: required.Executed}
	members := j.members(required.Tests)
	if len(members) == 0 {
		// A pattern with no test left in it is not excused: that is how a deleted package looks.
		gone := j.Expected != nil && len(j.Expected[required.Tests]) == 0
		if check.Unaffected = j.Affected != nil && !j.Affected.touches(required.Tests) && !gone; !check.Unaffected {
			r.fault(" did not run; check the label, and look for a \"manual\" tag or a target pattern that leaves it out")
		}
	}
	var cells []result.Cell
	var whole []*test
	faults := map[string][]string{}
	for _, name := range members {
		tests, before := j.tests[name], len(whole)
		for _, t := range tests {
			cells, r.failed = append(cells, t.cells...), r.failed || t.failed
			if !t.own && slices.Contains(t.Statuses, "FLAKY") {
				const retried = "passed only on a retry; fix the test, or give it an entry with \"action: flaky\""
				faults[retried] = append(faults[retried], name)
			}
			if t.filter == "" {
				whole = append(whole, t)
			}
		}
		reason := ""
		if tests == nil {
			reason, r.failed = j.absence(name), true
		} else if check.Tests++; len(whole) == before {
			reason = fmt.Sprintf("ran with %s; run it whole", tests[0].filter)
		}
		if reason != "" {
			faults[reason] = append(faults[reason], name)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(faults)) {
		r.fault(": %s %s", console.Some(unique(faults[reason])), reason)
	}
	if check.Cells = console.Count(cells); !r.failed && whole != nil {
		r.ranSomething(whole, cells)
	}
	if !r.failed && whole != nil && required.Executed != "" {
		r.executed(whole)
	}
	check.Met = !r.failed
	return check
}

// ranSomething checks that the check was not disabled as a whole.
func (r *requirement) ranSomething(tests []*test, cells []result.Cell) {
	unreadable := error(nil)
	for _, t := range tests {
		err := r.ranCase(t)
		if err == nil {
			if n := console.Count(cells); n.Known > 0 && n.Known+n.Skipped == len(cells) && !slices.ContainsFunc(tests, func(t *test) bool { return t.cells == nil }) {
				r.note("required check %s passed no case: all that ran are known failures", r.Tests)
			}
			return
		}
		if !errors.Is(err, errAllSkipped) {
			unreadable = err
		}
	}
	if unreadable != nil {
		r.fault(" cannot be shown to have run a case, since %v; %s", unreadable, packAdvice)
		return
	}
	r.fault(" ran no case: it has none, or all were skipped; give it one, or narrow the entry that skips them")
	for _, c := range cells {
		if e := r.Policy.Entry(c.Entry); e != nil {
			r.annotate(e.Pos, true, fmt.Sprintf("entry %s leaves required check %s with no case to run; narrow it", e.ID, r.Tests))
		}
	}
}

// executed checks that each case was executed as well as gate.yaml demands, in one job or another.
func (r *requirement) executed(tests []*test) {
	satisfied, some := map[string]bool{}, false
	short := map[string]string{}
	for _, t := range tests {
		some = some || !t.own // An ordinary test is a program that Bazel executed.
		for _, c := range t.cells {
			key := t.Label + cellKey(c)
			switch {
			case !t.own || c.Check != "": // Verifier and replay checks execute nothing.
			case t.matrix && !c.Ran(): // The test itself left the case out, as an ordinary test may.
			case r.Accepts(c.Executed):
				satisfied[key], some = true, true
			case c.Entry != "" && (!c.Ran() || c.Outcome.Bad() && c.Executed == result.NotExecuted): // The policy accounts for it.
			default:
				how := map[result.Executed]string{result.Emulated: "emulated", result.NotExecuted: string(c.Outcome)}[c.Executed]
				short[key] = fmt.Sprintf("%s under %s (%s)", c.Case, c.Config, how)
			}
		}
	}
	maps.DeleteFunc(short, func(key, _ string) bool { return satisfied[key] })
	const remedy = "run it on a machine or a worker of that platform"
	if len(short) > 0 {
		r.fault(" demands \"executed: %s\", and %s fell short: %s; %s, or list a case that can never run there under \"unsupported\"",
			r.Executed, console.Plural(len(short), "cell"), console.Some(slices.Sorted(maps.Values(short))), remedy)
	} else if !some {
		r.fault(" demands \"executed: %s\", and executed no case; %s, or drop the demand from a check that only compiles", r.Executed, remedy)
	}
}
