package gate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/bazel/query"
	"stressgate/tools/internal/junit"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// test is what one test target amounted to in one stream.
type test struct {
	*bep.Target
	build *bep.Build
	cells []result.Cell
	// filter says what kept it from running whole, if anything did.
	filter string
	// own is for a test of stressgate's, which must have a report.
	own bool
	// wrapped is for an ordinary test under with_policy, which must have one too.
	wrapped, failed bool
	// matrix is for an own test of stress_matrix's, whose cases are an ordinary test's.
	matrix bool
}

// lastAttempts returns the attempt that counts for each shard of each run.
func lastAttempts(runs []bep.Run) []bep.Run {
	runs = slices.SortedFunc(slices.Values(runs), func(a, b bep.Run) int {
		return cmp.Or(cmp.Compare(a.Configuration, b.Configuration), int(a.Run-b.Run), int(a.Shard-b.Shard), int(b.Attempt-a.Attempt))
	})
	return slices.CompactFunc(runs, func(a, b bep.Run) bool {
		return a.Configuration == b.Configuration && a.Run == b.Run && a.Shard == b.Shard
	})
}

func (j *judge) test(b *bep.Build, target *bep.Target, filter string) *test {
	kind := query.FromTags(target.Label, target.Tags)
	t := &test{Target: target, build: b, own: kind.Own, wrapped: kind.Adopted, matrix: kind.Matrix, filter: filter}
	before := len(j.Verdict.Problems)
	if len(t.Statuses) == 0 || len(t.Runs) == 0 {
		j.block("%s has no result; see Bazel's output", t.Label)
		t.failed = true
		return t
	}
	j.Tests++
	if !slices.ContainsFunc(t.Runs, func(r bep.Run) bool { return !r.Cached }) {
		j.Cached++
	}
	if t.own || t.wrapped {
		j.readCells(t)
	}
	cellsBlock := blocking(t.cells)
	for _, status := range t.Statuses {
		switch {
		case status == "PASSED":
		case status == "FLAKY" && t.own:
			j.block("%s passed only on a retry by Bazel; see %s, and give the case an entry with \"action: flaky\" if it needs one", t.Label, failedLog(t.Runs))
		case status == "FLAKY":
			j.note("%s passed only on a retry", t.Label)
		case !cellsBlock && len(j.Verdict.Problems) == before:
			j.block("%s ended as %s; see %s", t.Label, status, failedLog(t.Runs))
		}
	}
	if !t.own && !t.wrapped && len(j.Verdict.Problems) > before {
		t.cells = j.plainFailures(t)
	}
	t.failed = cellsBlock || len(j.Verdict.Problems) > before
	j.Cells = append(j.Cells, t.cells...)
	return t
}

func failedLog(runs []bep.Run) string {
	for _, run := range runs {
		if path := bep.Local(run.Log); path != "" {
			return path
		}
	}
	return "its log"
}

func (j *judge) readCells(t *test) {
	whole := true
	repeated := map[string]int{} // Each cell's index, for --runs_per_test.
	var all []result.Cell
	var keys []string
	for _, run := range lastAttempts(t.Runs) {
		r, err := j.readReport(t, run)
		if err != nil {
			next := "see " + failedLog([]bep.Run{run})
			if run.Status == "PASSED" {
				next = packAdvice
			}
			j.block("%s%s has no readable report (%v); %s", j.prefix(t.build), t.Label, err, next)
			whole = false
			continue
		}
		if j.NoPolicy = j.NoPolicy || r.NoPolicy; r.Filtered {
			t.filter = cmp.Or(t.filter, "--test_filter")
		}
		seen := map[string]int{} // Some frameworks give two cases one name.
		for _, c := range r.Cells {
			key := fmt.Sprintln(run.Configuration, run.Shard, cellKey(c))
			seen[key]++
			all, keys = append(all, c), append(keys, fmt.Sprint(key, seen[key]))
		}
		for _, problem := range r.Problems {
			if len(r.Cells) > 0 || t.wrapped || t.matrix {
				problem = t.Label + ": " + problem
			}
			j.block("%s", problem)
			whole = false
		}
	}
	if whole && t.filter == "" {
		policy.Settle(all)
	}
	// No shard can know that the others were empty too.
	if whole && t.matrix && !result.AnyRan(all) && !slices.ContainsFunc(all, func(c result.Cell) bool { return c.Entry != "" }) {
		j.block("%s ran no case in any shard; see %s", t.Label, failedLog(t.Runs))
	}
	// A cell that ran several times counts once, at its worst.
	for i, c := range all {
		if first, ok := repeated[keys[i]]; !ok {
			repeated[keys[i]], t.cells = len(t.cells), append(t.cells, c)
		} else if old := t.cells[first].Verdict; !old.Blocks() && (c.Verdict.Blocks() || c.Verdict == result.Known) {
			t.cells[first] = c
		}
	}
}

// cellKey tells the cells of one test apart.
func cellKey(c result.Cell) string {
	return fmt.Sprintf("%q %q %q %d", c.Case, c.Config, c.Check, c.Seed)
}

var errAllSkipped = errors.New("all were skipped")

// ranCase returns nil if a test that passed can be shown to have checked something.
func (j *judge) ranCase(t *test) error {
	if t.own || t.wrapped {
		if t.own && len(t.cells) == 0 || result.AnyRan(t.cells) { // policy_test has no cells.
			return nil
		}
		return errAllSkipped
	}
	// Many frameworks list no passing case, so only skips, or a count of none, tell against it.
	var err error
	for _, run := range lastAttempts(t.Runs) {
		suite, readErr := j.readJUnit(t, run)
		if readErr != nil {
			err = fmt.Errorf("%s has no readable report (%w)", t.Label, readErr)
			continue
		}
		if countsNone(suite) {
			err = cmp.Or(err, errAllSkipped)
		}
		for _, c := range suite.AllCases() {
			if c.Skipped == nil && c.Status != "notrun" {
				return nil
			}
			err = cmp.Or(err, errAllSkipped)
		}
	}
	return err
}

// countsNone reports whether a report says that there was no case. A bare <testsuites>, which rules_go
// writes for a test that passed, says nothing.
func countsNone(s *junit.Suite) bool {
	return (s.Name != "" || s.Suites != nil) && s.Tests == 0 && s.Cases == nil && !slices.ContainsFunc(s.Suites, func(inner junit.Suite) bool { return !countsNone(&inner) })
}
