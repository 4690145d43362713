// Package testcase turns an ordinary test's JUnit report into observations.
package testcase

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/junit"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

// Key identifies a case across runs. The zero Key is the test as a whole.
type Key struct {
	Class, Name string
	// Nth, from 1, tells apart the cases of one name.
	Nth int
	// Go is for a case of a go_test.
	Go bool
}

// Names returns what the case goes by, the usual name first.
func (k Key) Names() []string {
	switch {
	case k.Class == "":
		return []string{k.Name}
	case k.Go:
		return []string{k.Name, k.Class + "." + k.Name}
	}
	return []string{k.Class + "." + k.Name, k.Name}
}

// Case is what a report says of one case.
type Case struct {
	Key
	result.Observation
	Seconds float64
	// Parent marks a Go test that has a failing subtest.
	Parent bool
	// BySubtests marks a Go test that has no failure but those of its subtests. Its outcome is a pass.
	BySubtests bool
	// Unfinished marks a Go test that was running when its process ended.
	Unfinished bool
}

// Clear records that a parent has no failure of its own.
func (c *Case) Clear() {
	c.BySubtests, c.Observation = true, result.Observation{Outcome: result.Passed, Executed: result.Native}
}

// List returns a report's cases.
func List(report *junit.Suite, isGo bool) []Case {
	var cases []Case
	counts := map[Key]int{}
	for _, c := range report.AllCases() {
		o := observe(c, isGo)
		counts[o.Key]++
		o.Nth = counts[o.Key]
		cases = append(cases, o)
	}
	if isGo {
		markParents(cases)
	}
	return cases
}

func observe(c junit.Case, isGo bool) Case {
	o := Case{Class: c.Classname, Name: c.Name, Go: isGo}
	o.Seconds, _ = strconv.ParseFloat(c.Time, 64)
	if math.IsNaN(o.Seconds) || math.IsInf(o.Seconds, 0) {
		o.Seconds = 0
	}
	switch {
	case isGo && c.Error != nil:
		o.Unfinished = true
		o.Observation = result.Observation{Outcome: result.NotRun, Executed: result.NotExecuted, Detail: "the test ended before this case did"}
	case isGo && c.Failure != nil:
		o.Observation = result.Observation{Outcome: result.RunFailure, Executed: result.Native, Output: goFraming().ReplaceAllString(c.Failure.Text, "")}
	case c.Failure != nil || c.Error != nil:
		parts := slices.DeleteFunc([]string{c.Failure.String(), c.Error.String(), c.SystemOut, c.SystemErr}, func(s string) bool { return s == "" })
		o.Observation = result.Observation{Outcome: result.RunFailure, Executed: result.Native, Output: strings.Join(parts, "\n")}
	case c.Skipped != nil || c.Status == "notrun":
		o.Observation = result.Observation{Outcome: result.NotRun, Executed: result.NotExecuted, Detail: "skipped by the test"}
	default:
		o.Observation = result.Observation{Outcome: result.Passed, Executed: result.Native}
	}
	return o
}

// goFraming matches the lines with which Go announces a test and its result.
var goFraming = lazy.Regexp(`(?m)^\s*(=== (RUN|PAUSE|CONT|NAME) .*|--- FAIL: .* \([\d.]+s\))(\n|\z)`)

// Ancestors lists the Go tests that a subtest is part of.
func Ancestors(name string) []string {
	var names []string
	for i, c := range name {
		if c == '/' {
			names = append(names, name[:i])
		}
	}
	return names
}

// markParents finds the Go tests that failed only through their subtests. Go prints t.Log and
// t.Error alike, so the report cannot clear a parent that printed anything.
func markParents(cases []Case) {
	parents := map[string]bool{}
	for _, o := range cases {
		if o.Outcome.Bad() {
			for _, name := range Ancestors(o.Name) {
				parents[name] = true
			}
		}
	}
	for i := range cases {
		o := &cases[i]
		if o.Parent = parents[o.Name] && o.Outcome.Bad(); o.Parent && strings.TrimSpace(o.Output) == "" {
			o.Clear()
		}
	}
}
