package gate

import (
	"strings"
	"testing"
	"time"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/bazel/query"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/result"
)

func TestWrappedTests(t *testing.T) {
	const entry = "known_issues: {id: e, issue: 'https://go.dev/issue/1', owner: o, reason: r, expires: 2027-02-01, action: skip, tests: "
	good := result.Cell{Case: "TestA", Target: "//p:wrapped", Outcome: result.Passed, Executed: result.Native, Verdict: result.Pass}
	skipped := result.Cell{Case: "//p:wrapped", Target: "//p:wrapped", Outcome: result.NotRun, Verdict: result.Skipped, Entry: "e"}
	for _, tc := range []struct {
		names, want string
		inject      func(in *Input, wrapped *bep.Target)
	}{
		{"//p:wrapped", "", nil},
		{"//...", "", nil},
		{"//p:plain", "p.yaml:1:15: entry e names //p:plain, which has not adopted with_policy; run `stressgate adopt`", nil},
		{"//q:other", "has not adopted", func(in *Input, _ *bep.Target) { in.Named = []query.Test{{Label: "//q:other"}} }},
		{"//p:suite", "name its tests", func(in *Input, w *bep.Target) { in.Builds[0].Suites = map[string][]string{"//p:suite": {w.Label}} }},
		{"//p:wrapped", "no readable report", func(_ *Input, w *bep.Target) { w.Runs[0].XML = "file://" + tempFile(t, []byte("<testsuites/>")) }},
		{"//p:wrapped", "ran no case", func(_ *Input, w *bep.Target) { w.Runs[0].XML = reportURI(t, skipped) }},
		{"//p:wrapped", "passed only on a retry", func(_ *Input, w *bep.Target) { w.Statuses = []string{"FLAKY"} }},
		// Bazel may retry a test that is not required, as it could before an entry named it.
		{"//p:wrapped", "", func(in *Input, w *bep.Target) { w.Statuses, in.Required = []string{"FLAKY"}, nil }},
	} {
		wrapped := &bep.Target{
			Label: "//p:wrapped", Test: true, Tags: []string{testenv.Tag, testenv.WrappedTag},
			Statuses: []string{"PASSED"}, Runs: []bep.Run{{Status: "PASSED", XML: reportURI(t, good)}},
		}
		plain := &bep.Target{Label: "//p:plain", Test: true, Statuses: []string{"PASSED"}, Runs: []bep.Run{{Status: "PASSED", XML: "file://" + tempFile(t, []byte("<testsuite><testcase/></testsuite>"))}}}
		in := Input{
			Policy: policyOf(t, entry+tc.names+"}"), Required: requiring("//p:wrapped"), Today: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC),
			Builds: []*bep.Build{{Command: "test", Exit: "SUCCESS", Targets: map[string]*bep.Target{wrapped.Label: wrapped, plain.Label: plain}}},
		}
		if tc.inject != nil {
			tc.inject(&in, wrapped)
		}
		v := Judge(in)
		if (v.Verdict == result.Pass) != (tc.want == "") || !strings.Contains(strings.Join(v.Problems, "\n"), tc.want) {
			t.Errorf("%s: want %q, got %s: %q", tc.names, tc.want, v.Verdict, v.Problems)
		}
	}
}
