package gate

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/junit"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

func tempFile(t testing.TB, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, data, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func policyOf(t testing.TB, text string) *policy.Policy {
	t.Helper()
	catalog, err := config.Load("")
	if err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load([]policy.File{{Name: "p.yaml", Path: tempFile(t, []byte(text))}}, catalog)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func requiring(patterns ...label.Pattern) []policy.Requirement {
	var list []policy.Requirement
	for _, pattern := range patterns {
		list = append(list, policy.Requirement{Tests: pattern})
	}
	return list
}

// reportURI writes a test.xml that holds a report.
func reportURI(t *testing.T, cells ...result.Cell) string {
	t.Helper()
	report := result.Report{Cells: cells}
	report.Conclude()
	data, err := json.Marshal(report)
	var out bytes.Buffer
	if err != nil || junit.Write(&out, junit.Suite{Properties: &junit.Properties{List: []junit.Property{{Name: testenv.ReportProperty, Value: string(data)}}}}) != nil {
		t.Fatal("cannot write the report")
	}
	return "file://" + tempFile(t, out.Bytes())
}

// TestFailsClosed injects one fault at a time into a run that passes.
func TestFailsClosed(t *testing.T) {
	good := result.Cell{Case: "p/a.go", Target: "//p:own", Outcome: result.Passed, Executed: result.Native, Verdict: result.Pass}
	const expired = "on_expiry: block-affected\nknown_issues: {id: old, issue: 'https://go.dev/issue/1', owner: o, reason: r, expires: 2027-01-01, action: skip, "
	for _, tc := range []struct {
		want   string
		inject func(in *Input, own, plain *bep.Target)
	}{
		{"", func(*Input, *bep.Target, *bep.Target) {}},
		{"not whole", func(in *Input, _, _ *bep.Target) { in.Builds[0].Incomplete = "cut" }},
		{"needs `bazel test`", func(in *Input, _, _ *bep.Target) { in.Builds[0].Command = "build" }},
		{"ended with BUILD_FAILURE", func(in *Input, _, _ *bep.Target) { in.Builds[0].Exit = "BUILD_FAILURE" }},
		{"ended with TESTS_FAILED", func(in *Input, _, _ *bep.Target) { in.Builds[0].Exit = "TESTS_FAILED" }},
		{"no test ran", func(in *Input, _, _ *bep.Target) { in.Builds[0].Targets, in.Required = nil, nil }},
		{"ended as TIMEOUT", func(_ *Input, _, plain *bep.Target) { plain.Statuses = []string{"PASSED", "TIMEOUT"} }},
		{"ended as FAILED", func(_ *Input, own, _ *bep.Target) { own.Statuses = []string{"FAILED"} }},
		{"has no result", func(_ *Input, _, plain *bep.Target) { plain.Statuses = nil }},
		{"did not build", func(_ *Input, _, plain *bep.Target) { plain.Broken = "aborted" }},
		{"skipped as incompatible", func(_ *Input, _, plain *bep.Target) { plain.Skipped = true }},
		{"passed only on a retry", func(_ *Input, _, plain *bep.Target) { plain.Statuses = []string{"FLAKY"} }},
		{"passed only on a retry", func(in *Input, own, _ *bep.Target) { own.Statuses, in.Required = []string{"FLAKY"}, nil }},
		{"no readable report", func(_ *Input, own, _ *bep.Target) { own.Runs[0].XML += ".gone" }},
		{"no readable report", func(_ *Input, own, _ *bep.Target) { own.Runs[0].XML = "bytestream://localhost/blob" }},
		{"no readable report", func(_ *Input, own, _ *bep.Target) { own.Runs[0].XML = "file://" + tempFile(t, []byte("<testsuites/>")) }},
		{"--test_filter", func(in *Input, _, _ *bep.Target) { in.Builds[0].Options = []string{"--test_filter=a"} }},
		{"", func(in *Input, _, _ *bep.Target) {
			in.Builds[0].Options = []string{"--test_filter=a", "--test_filter="}
		}},
		{"--test_arg=-test.run=A", func(in *Input, _, _ *bep.Target) { in.Builds[0].Options = []string{"--test_arg=-test.run=A"} }},
		{"ran with --test_env", func(in *Input, _, _ *bep.Target) {
			in.Builds[0].Options = []string{"--test_env=TESTBRIDGE_TEST_ONLY=A"}
		}},
		{"", func(in *Input, _, _ *bep.Target) {
			in.Builds[0].Options = []string{"--test_arg=k", "--test_arg=", "--test_env=A=1"}
		}},
		{"cannot be shown to have run a case", func(_ *Input, _, plain *bep.Target) { plain.Runs[0].XML += ".gone" }},
		{"written after this run ended", func(in *Input, _, _ *bep.Target) { in.Builds[0].End = time.Now().Add(-time.Hour) }},
		{"older than this run", func(in *Input, _, _ *bep.Target) { in.Builds[0].Start = time.Now().Add(time.Hour) }},
		{"older than this run", func(_ *Input, own, _ *bep.Target) {
			own.Runs[0].Kept, own.Runs[0].Start = true, time.Now().Add(time.Hour).UnixMilli()
		}},
		{"it ran on job-1", func(in *Input, _, _ *bep.Target) { in.Host, in.Builds[0].Host = "job-2", "job-1" }},
		{"", func(in *Input, _, _ *bep.Target) { in.Host, in.Builds[0].Host = "job-1", "Job-1.example.com" }},
		{"b.json names", func(in *Input, _, _ *bep.Target) {
			other := *in.Builds[0]
			other.Name, in.Builds = "b.json", append(in.Builds, &other)
		}},
		{"infrastructure failure", func(in *Input, _, _ *bep.Target) { in.Builds[0].Exit, in.Builds[0].Outage = "REMOTE_ERROR", "gone" }},
		{"//q/... did not run", func(in *Input, _, _ *bep.Target) { in.Required = requiring("//q/...") }},
		{"//p:manual did not run", func(in *Input, _, _ *bep.Target) { in.Expected = map[label.Pattern][]string{"//p:own": {"//p:manual"}} }},
		{"ran no case", func(_ *Input, _, plain *bep.Target) {
			plain.Runs[0].XML = "file://" + tempFile(t, []byte("<testsuite><testcase><skipped/></testcase></testsuite>"))
		}},
		{"ran no case", func(_ *Input, _, plain *bep.Target) {
			plain.Runs[0].XML = "file://" + tempFile(t, []byte(`<testsuites><testsuite name="pytest" tests="0"/></testsuites>`))
		}},
		{"", func(_ *Input, _, plain *bep.Target) {
			plain.Runs[0].XML = "file://" + tempFile(t, []byte(`<testsuites><testsuite name="terse" tests="3"/></testsuites>`))
		}},
		{"", func(_ *Input, _, plain *bep.Target) {
			plain.Runs[0].XML = "file://" + tempFile(t, []byte("<testsuites/>"))
		}},
		{"not in the gate's policy", func(_ *Input, own, _ *bep.Target) {
			known := good
			known.Verdict, known.Entry = result.Known, "elsewhere"
			own.Runs[0].XML = reportURI(t, known)
		}},
		{"", func(in *Input, _, _ *bep.Target) { in.Policy = policyOf(t, expired+"tests: //q/...}") }},
		{"", func(in *Input, _, _ *bep.Target) { in.Policy = policyOf(t, expired+"cases: q/*}") }},
		{"entry old expired", func(in *Input, _, _ *bep.Target) { in.Policy = policyOf(t, expired+"tests: //p/...}") }},
		{"entry old expired", func(in *Input, _, _ *bep.Target) { in.Policy = policyOf(t, expired+"cases: p/*}") }},
	} {
		own := &bep.Target{Label: "//p:own", Test: true, Tags: []string{testenv.Tag}, Statuses: []string{"PASSED"}, Runs: []bep.Run{{Status: "PASSED", XML: reportURI(t, good)}}}
		plain := &bep.Target{Label: "//p:plain", Test: true, Statuses: []string{"PASSED"}, Runs: []bep.Run{{Status: "PASSED", XML: "file://" + tempFile(t, []byte("<testsuite><testcase/></testsuite>"))}}}
		in := Input{
			Policy: policyOf(t, ""), Required: requiring("//p:own", "//p:plain"), Today: time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC),
			Builds: []*bep.Build{{Command: "test", Exit: "SUCCESS", Targets: map[string]*bep.Target{own.Label: own, plain.Label: plain}}},
		}
		tc.inject(&in, own, plain)
		v := Judge(in)
		if (v.Verdict == result.Pass) != (tc.want == "") || !strings.Contains(strings.Join(v.Problems, "\n"), tc.want) {
			t.Errorf("want %q, got %s: %q", tc.want, v.Verdict, v.Problems)
		}
	}
}

func TestNamesTargets(t *testing.T) {
	for line, want := range map[string]bool{
		"": false, "--config=ci": false, "--config ci": false, "--platforms //p:x86": false, "--//rules:no_policy": false,
		"//a/...": true, "-k //a:b": true, "-k a:b": true, "--nostamp a": true, "--target_pattern_file=f": true, "--config=ci a:b": true, "--config ci :t": true, "-- //... -//a/...": true,
	} {
		if got := namesTargets(strings.Fields(line)); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestOtherProjectsStreams(t *testing.T) {
	dir := os.Getenv("STRESSGATE_TEST_DATA")
	if dir == "" {
		t.Skip("STRESSGATE_TEST_DATA does not name other projects' event streams")
	}
	p := policyOf(t, "")
	for name, want := range map[string]struct {
		tests, cached int
		problem       string
	}{
		"nextjs_test": {11, 10, ""}, "remote_execution_tests": {1, 0, ""}, "nextjs_test_fail": {3, -1, "ended as FAILED"},
		"nextjs_build_fail": {8, -1, "BUILD_FAILURE"}, "nextjs_analysis_fail": {0, 0, "did not build"}, "bb_portal_aborted_tests": {-1, -1, "aborted"},
	} {
		data, err := os.ReadFile(filepath.Join(dir, "bep", name+".json"))
		if err != nil {
			t.Fatal(err)
		}
		v := Judge(Input{Policy: p, Builds: []*bep.Build{bep.Read(bytes.NewReader(data))}})
		if want.tests >= 0 && v.Tests != want.tests || want.cached >= 0 && v.Cached != want.cached ||
			(v.Verdict == result.Pass) != (want.problem == "") || !strings.Contains(strings.Join(v.Problems, "\n"), want.problem) {
			t.Errorf("%s: %s, %d tests, %d cached: %q", name, v.Verdict, v.Tests, v.Cached, v.Problems)
		}
		for end := 0; want.problem == "" && end < len(bytes.TrimSpace(data)); end += bytes.IndexByte(append(data[end:len(data):len(data)], '\n'), '\n') + 1 {
			for _, size := range []int{end, end + 5} {
				if Judge(Input{Policy: p, Builds: []*bep.Build{bep.Read(bytes.NewReader(data[:size]))}}).Verdict == result.Pass {
					t.Fatalf("%s passes when cut to %d bytes", name, size)
				}
			}
		}
	}
}
