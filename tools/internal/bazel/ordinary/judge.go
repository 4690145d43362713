package ordinary

import (
	"context"
	"fmt"
	"slices"

	"stressgate/tools/internal/bazel/testcase"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// attempts is the runs of the test so far. Cases that are retried share them.
type attempts struct {
	run  func(first bool) ([]testcase.Case, error)
	runs []map[testcase.Key]testcase.Case
	// order lists every case seen in any run.
	order []testcase.Key
	seen  map[testcase.Key]bool
}

// get returns the nth run, from 0, and makes it if it is the next.
func (a *attempts) get(n int) (map[testcase.Key]testcase.Case, error) {
	if n == len(a.runs) {
		cases, err := a.run(n == 0)
		if err != nil {
			return nil, err
		}
		byKey := map[testcase.Key]testcase.Case{}
		for _, o := range cases {
			if byKey[o.Key] = o; !a.seen[o.Key] {
				a.seen[o.Key], a.order = true, append(a.order, o.Key)
			}
		}
		a.runs = append(a.runs, byKey)
	}
	return a.runs[n], nil
}

// judged is a case with its verdict.
type judged struct {
	testcase.Case
	cell result.Cell
	// next is the first run that the verdict does not take in.
	next int
}

// judge runs the test, as often as flaky entries ask, and adds its cells to the report.
func (t *Test) judge(ctx context.Context, report *result.Report) error {
	index := t.Policy.Rules.Index(t.Policy.Facts)
	args, skipped, err := t.exclude(ctx, withoutFailFast(t.Args), index)
	if err != nil {
		return err
	}
	a := &attempts{seen: map[testcase.Key]bool{}, run: func(first bool) ([]testcase.Case, error) {
		if !first {
			fmt.Fprintln(t.log(), "stressgate: running the test again, as a flaky entry allows")
		}
		e, cases, err := t.attemptPastKnown(ctx, args, first, index)
		if t.Label != "" && e.Report == nil && e.Code == 0 && len(t.wholeRules()) < len(t.Policy.Rules) {
			report.Notes = []string{"the test wrote no JUnit report to $XML_OUTPUT_FILE, so entries for its cases have no effect"}
		}
		return cases, err
	}}
	if _, err := a.get(0); err != nil {
		return err
	}
	var cases []judged
	for i := 0; i < len(a.order); i++ { // A retry can add to the order.
		c, err := t.judgeCase(a, a.order[i], index)
		if err != nil {
			return err
		}
		if c.cell.Verdict == result.Skipped && c.cell.Entry != "" && c.Outcome != result.NotRun {
			report.Problems = append(report.Problems, fmt.Sprintf("entry %s skips %s, but the test ran it; name the case exactly, or skip the whole target", c.cell.Entry, c.cell.Case))
		}
		cases = append(cases, c)
	}
	for i := range cases {
		t.reviewRetries(&cases[i], a, index)
	}
	for _, c := range abstain(judgeParents(cases, index)) {
		if t.Stress != nil && c.cell.Executed == result.Native && t.harness() == nil {
			c.cell.Executed = t.Stress.Executed
		}
		c.cell.Reproduce, c.cell.Output = t.reproduce(c.cell, c.Case), result.Clip(c.cell.Output, result.MaxKept)
		report.Cells = append(report.Cells, c.cell)
	}
	if t.Shard == 0 {
		report.Cells = append(report.Cells, skipped...)
	}
	return nil
}

// lookUp returns a new cell for a case, and the case's rules. The cell has the name that the
// policy uses, so that the commands which read results find its entries.
func (t *Test) lookUp(o testcase.Case, index *policy.Index) (result.Cell, policy.Rules) {
	if o.Key == (testcase.Key{}) {
		return t.cell(t.name()), t.wholeRules()
	}
	names := o.Names()
	if t.Qualified && o.Go {
		slices.Reverse(names)
	}
	cell := t.cell(names[0])
	if len(index.For(names[0])) < len(index.For(names[len(names)-1])) {
		cell.Case = names[len(names)-1]
	}
	if o.Go && o.Outcome.Bad() { // A subtest's failure is its parents' too.
		for _, name := range testcase.Ancestors(o.Name) {
			names = append(names, testcase.Key{Class: o.Class, Name: name}.Names()...)
		}
	}
	return cell, index.For(names...)
}

func (t *Test) judgeCase(a *attempts, k testcase.Key, index *policy.Index) (judged, error) {
	var c judged
	c.next = slices.IndexFunc(a.runs, func(run map[testcase.Key]testcase.Case) bool { _, ok := run[k]; return ok })
	c.Case = a.runs[c.next][k]
	cell, rules := t.lookUp(c.Case, index)
	if c.BySubtests {
		rules = nil
	}
	err := rules.Apply(&cell, func() (result.Observation, error) {
		run, err := a.get(c.next)
		c.next++
		// A retry that does not run the case has not shown that it can pass.
		if o, ok := run[k]; ok && (o.Outcome != result.NotRun || !c.Outcome.Bad()) {
			c.Case = o
		} else if k == (testcase.Key{}) && len(run) > 0 {
			c.Observation = result.Observation{Outcome: result.Passed, Executed: result.Native}
		}
		return c.Observation, err
	})
	c.cell, c.cell.Seconds = cell, c.Seconds
	return c, err
}

// reviewRetries fails a case that went wrong, in a way that no entry covers, in a run that was
// made for another case's sake.
func (t *Test) reviewRetries(c *judged, a *attempts, index *policy.Index) {
	for _, run := range a.runs[c.next:] {
		o, ok := run[c.Key]
		if !ok || !o.Outcome.Bad() || c.cell.Verdict.Blocks() {
			continue
		}
		if cell, rules := t.lookUp(o, index); !covers(rules, o) {
			_ = rules.Apply(&cell, func() (result.Observation, error) { return o.Observation, nil })
			c.Case, c.cell = o, cell
		}
	}
}

func covers(rules policy.Rules, o testcase.Case) bool {
	return slices.ContainsFunc(rules, func(r *policy.Rule) bool { return r.Failure.Covers(o.Observation) })
}

// judgeParents gives a Go test that failed only through its subtests their verdict. If that
// blocks, they say so themselves, and the parent is left out unless an entry names it.
func judgeParents(cases []judged, index *policy.Index) []judged {
	worst := map[string]result.Cell{}
	for _, c := range cases {
		if c.cell.Outcome.Bad() {
			for _, name := range testcase.Ancestors(c.Name) {
				if worst[name].Verdict != result.Fail {
					worst[name] = c.cell
				}
			}
		}
	}
	var kept []judged
	for _, c := range cases {
		if sub, failed := worst[c.Name]; failed && c.BySubtests {
			c.cell.Outcome, c.cell.Detail = result.RunFailure, "it failed only through its subtests"
			c.cell.Verdict, c.cell.Entry = sub.Verdict, sub.Entry
			if sub.Verdict.Blocks() && !slices.ContainsFunc(index.For(c.cell.Case), func(r *policy.Rule) bool { return len(r.Cases) > 0 }) {
				continue
			}
		}
		kept = append(kept, c)
	}
	return kept
}

// abstain keeps the cases that the test itself skipped from standing in the way of an unexpected
// pass of the whole target: they go last, and side with the first case that ran.
func abstain(cases []judged) []judged {
	var ran, skipped []judged
	for _, c := range cases {
		if c.cell.Ran() {
			ran = append(ran, c)
		} else {
			skipped = append(skipped, c)
		}
	}
	for i := range skipped {
		if len(ran) > 0 {
			skipped[i].cell.Awaits = ran[0].cell.Awaits
		}
	}
	return append(ran, skipped...)
}
