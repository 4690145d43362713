package gate

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/result"
)

func cell(name string, outcome result.Outcome, executed result.Executed, verdict result.Verdict, entry string) result.Cell {
	return result.Cell{Case: name, Config: "arm64", Target: "//p:t", Outcome: outcome, Executed: executed, Verdict: verdict, Entry: entry}
}

// job is a stream in which //p:t ran once for each list of cells, or was incompatible.
func job(t *testing.T, runs ...[]result.Cell) *bep.Build {
	t.Helper()
	target := &bep.Target{Label: "//p:t", Test: true, Tags: []string{testenv.Tag}, Skipped: runs == nil, Statuses: []string{"PASSED"}}
	for i, cells := range runs {
		target.Runs = append(target.Runs, bep.Run{Run: int32(i), Status: "PASSED", XML: reportURI(t, cells...)})
	}
	return &bep.Build{Command: "test", Exit: "SUCCESS", Targets: map[string]*bep.Target{target.Label: target}}
}

func judged(t *testing.T, executed string, builds ...*bep.Build) *Verdict {
	t.Helper()
	p := policyOf(t, "required: {tests: //p:t"+executed+"}\nknown_issues: {id: e, issue: 'https://h/1', owner: o, reason: r, expires: 2027-02-01, action: skip, cases: b}")
	return Judge(Input{Policy: p, Required: p.Gate.Required, Builds: builds, Today: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)})
}

var (
	native   = cell("a", result.Passed, result.Native, result.Pass, "")
	emulated = cell("a", result.Passed, result.Emulated, result.Pass, "")
	compiled = cell("a", result.Compiled, result.NotExecuted, result.Pass, "")
	excused  = cell("b", result.NotRun, result.NotExecuted, result.Skipped, "e")
	crashed  = cell("b", result.CompilerCrash, result.NotExecuted, result.Known, "e")
	unrun    = cell("b", result.NotRun, result.NotExecuted, result.Skipped, "")
)

func TestExecutionDemands(t *testing.T) {
	verified := compiled
	verified.Check = "ir"
	for _, tc := range []struct {
		demand, want string
		jobs         [][]result.Cell
	}{
		{"native", "", [][]result.Cell{{native, excused}}},
		{"native", "", [][]result.Cell{{native, crashed, verified}}},
		{"native", "b under arm64 (not-run)", [][]result.Cell{{native, unrun}}},
		{"native", "a under arm64 (emulated)", [][]result.Cell{{emulated}}},
		{"native", "executed no case", [][]result.Cell{{verified}}},
		{"native", "", [][]result.Cell{{compiled}, {native}}},
		{"emulated", "", [][]result.Cell{{emulated}}},
		{"emulated", "", [][]result.Cell{{native}}},
		{"emulated", "a under arm64 (compiled)", [][]result.Cell{{compiled}}},
	} {
		var builds []*bep.Build
		for _, cells := range tc.jobs {
			builds = append(builds, job(t, cells))
		}
		v := judged(t, ", executed: "+tc.demand, builds...)
		if v.Checks[0].Met != (tc.want == "") || (v.Verdict == result.Pass) != (tc.want == "") || !strings.Contains(fmt.Sprint(v.Problems), tc.want) {
			t.Errorf("%s of %v: want %q, got %q", tc.demand, tc.jobs, tc.want, v.Problems)
		}
	}
}

func TestOneJobIsEnough(t *testing.T) {
	if v := judged(t, "", job(t), job(t, []result.Cell{native})); v.Verdict != result.Pass || len(v.Notes) > 0 {
		t.Errorf("got %q and %q", v.Problems, v.Notes)
	}
	filtered := job(t, []result.Cell{native})
	filtered.Options = []string{"--test_filter=a"}
	if v := judged(t, "", filtered, job(t, []result.Cell{excused})); v.Verdict == result.Pass {
		t.Error("a filtered run and a run of no case add up to a pass")
	}
}

func TestRepeatsCountOnceAtTheirWorst(t *testing.T) {
	wrong := cell("a", result.WrongOutput, result.Native, result.Fail, "")
	v := judged(t, "", job(t, []result.Cell{native, excused}, []result.Cell{wrong, excused}, []result.Cell{native, excused}))
	if diff := cmp.Diff(console.Tally{Failed: 1, Skipped: 1}, v.Checks[0].Cells); diff != "" || v.Verdict == result.Pass {
		t.Errorf("%s: %s", v.Verdict, diff)
	}
}

func TestAnnotatesTheEntryThatSkipsEverything(t *testing.T) {
	var got []string
	for _, a := range judged(t, "", job(t, []result.Cell{excused})).Annotations {
		got = append(got, fmt.Sprint(a.Pos, " ", a.Blocks))
	}
	if diff := cmp.Diff([]string{"p.yaml:1:19 true", "p.yaml:2:15 true"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestReadAffected(t *testing.T) {
	for text, want := range map[string]string{
		"//p:t": "true", "\ufeff@@//p:t\r\n": "true", "# list\n\n  @//p:t  # why\n": "true", "//p/...": "true", "//p:*": "true", "//...:all-targets": "true",
		"": "false", "//p:t2\n//p:a b,c.txt\n@r//p:t": "false",
		"p:t": "error", "//p:t //p:u": "error", `["//p:t"]`: "error", "//p:t,": "error", "//p:t (9a1c3f0)": "error", "-//p:t": "error",
		"go_test rule //p:t": "error", "/\x00/\x00p\x00": "error", "//p:u\r//p:t": "error",
	} {
		got := "error"
		if a, err := ReadAffected("list", []byte(text)); err == nil {
			got = fmt.Sprint(a.Has("//p:t"))
		}
		if got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestEditedEntriesAreAffected(t *testing.T) {
	const entry = "known_issues: {id: e, issue: 'https://h/1', owner: o, reason: r, expires: 2027-02-01, action: skip, "
	for _, tc := range []struct {
		base, head string
		affected   bool
	}{
		{entry + "tests: //p/...}", "", true},
		{entry + "cases: a.c}", "", true},
		{entry + "tests: //q/...}", "", false},
		{entry + "tests: //p:t}", strings.Replace(entry, "02-01", "03-01", 1) + "tests: //p:t}", false},
	} {
		a, _ := ReadAffected("list", nil)
		a.AddPolicy(policyOf(t, tc.base), policyOf(t, tc.head))
		for _, required := range []label.Pattern{"//p:t", "//p:all"} {
			v := Judge(Input{Policy: policyOf(t, ""), Required: requiring(required), Affected: a})
			if v.Checks[0].Unaffected == tc.affected || (v.Verdict == result.Pass) == tc.affected {
				t.Errorf("%s to %q: %+v, %q", tc.base, tc.head, v.Checks[0], v.Problems)
			}
		}
	}
}

func TestFetchingReportsIsNoSecondChance(t *testing.T) {
	for status, want := range map[string]bool{"PASSED": true, "FAILED": false} {
		build := &bep.Build{Exit: "SUCCESS", Targets: map[string]*bep.Target{
			"//p:kept":    {Runs: []bep.Run{{Status: "PASSED", Kept: true}}},
			"//p:retried": {Runs: []bep.Run{{Status: status, XML: "file:///a"}, {Status: "PASSED", XML: "file:///b"}}},
		}}
		if got := onlyLacksReports(build); got != want {
			t.Errorf("with an attempt that %s: got %v", status, got)
		}
	}
}
