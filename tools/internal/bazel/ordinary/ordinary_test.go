package ordinary

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stressgate/tools/internal/result"
)

// prelude lets a script write a report: `report "$(ok a; bad b TEXT)"`. $run counts its runs.
const prelude = `#!/bin/sh
echo >>"$0.runs"; run=$(($(wc -l <"$0.runs")))
ok() { echo "<testcase classname='C' name='$1'/>"; }
bad() { echo "<testcase classname='C' name='$1'><failure>$2</failure></testcase>"; }
skip() { echo "<testcase classname='C' name='$1'><skipped/></testcase>"; }
report() { echo "<testsuites><testsuite>$1</testsuite></testsuites>" >"$XML_OUTPUT_FILE"; }
google() { echo "<testsuites name='AllTests'><testsuite>$1</testsuite></testsuites>" >"$XML_OUTPUT_FILE"; }
`

func newTest(t *testing.T, script, rules string) *Test {
	t.Helper()
	for _, name := range []string{FilterVariable, "GTEST_FILTER", "TEST_SHARD_STATUS_FILE", "TEST_TIMEOUT"} {
		t.Setenv(name, "")
	}
	w := &Test{Label: "//p:t", Executable: filepath.Join(t.TempDir(), "test")}
	if err := os.WriteFile(w.Executable, []byte(prelude+script), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte("["+rules+"]"), &w.Policy.Rules); err != nil {
		t.Fatal(err)
	}
	return w
}

func verdicts(t *testing.T, w *Test) string {
	t.Helper()
	r, err := w.Report(t.Context())
	if err != nil {
		return "error: " + err.Error()
	}
	words := r.Problems
	for _, c := range r.Cells {
		words = append(words, fmt.Sprintf("%s=%s", c.Case, c.Verdict))
	}
	return strings.Join(words, " ")
}

func rule(action, name, matches string) string {
	cases := ""
	if name != "" {
		cases = fmt.Sprintf(`"cases": [%q],`, name)
	}
	return fmt.Sprintf(`{"id": "e", "action": %q, %s "attempts": 3, "failure": {"matches": %q}}`, action, cases, matches)
}

func TestVerdicts(t *testing.T) {
	known, whole, flaky := rule("expect-failure", "C.a", "boom"), rule("expect-failure", "", "boom"), rule("flaky", "C.a", "boom")
	for _, c := range []struct {
		name, script, rules, want string
		golang                    bool
	}{
		{name: "known", script: `report "$(bad a boom; ok b)"; exit 1`, rules: known, want: "C.a=known C.b=pass"},
		{name: "bare name", script: `report "$(bad a boom)"; exit 1`, rules: rule("expect-failure", "a", "boom"), want: "a=known"},
		{name: "sibling", script: `report "$(bad a boom; bad b boom)"; exit 1`, rules: known, want: "C.a=known C.b=fail"},
		{name: "same name twice", script: `report "$(bad a other; bad a boom)"; exit 1`, rules: known, want: "C.a=fail C.a=known"},
		{name: "first of two failures", script: `report "$(bad a 'boom</failure><failure>more')"; exit 1`, rules: known, want: "C.a=known"},
		{name: "fixed", script: `report "$(ok a)"`, rules: known, want: "C.a=unexpected-pass"},
		{name: "skipped is not fixed", script: `report "$(skip a; ok b)"`, rules: known, want: "C.b=pass C.a=skipped"},
		{name: "signal", script: `report "$(bad a boom)"; kill -KILL $$`, rules: known, want: "C.a=known //p:t=fail"},
		{name: "other exit", script: `report "$(bad a boom)"; exit 2`, rules: known, want: "C.a=known //p:t=fail"},
		{name: "premature", script: `report "$(bad a boom)"; : >"$TEST_PREMATURE_EXIT_FILE"; exit 1`, rules: known, want: "C.a=known //p:t=fail"},
		{name: "no report", script: `echo boom; exit 1`, rules: rule("expect-failure", "**", "boom"), want: "//p:t=fail"},
		{name: "cut-off report", script: `echo '<testsuite>' >"$XML_OUTPUT_FILE"`, rules: known, want: "//p:t=fail"},
		{name: "exit with no failing case", script: `report "$(ok b)"; exit 1`, rules: known, want: "C.b=pass //p:t=fail"},
		{name: "failing case with exit 0", script: `report "$(bad b boom)"`, rules: known, want: "C.b=fail"},

		{name: "known in GoogleTest", script: `[ "$GTEST_FILTER" = '*-C.a' ] && google "$(ok b)" && exit; google "$(bad a boom)"; exit 1`, rules: known, want: "C.a=known C.b=pass"},
		{name: "an earlier program", script: `[ $run = 1 ] && google "$(bad a boom)" || google; exit 1`, rules: known, want: "C.a=known //p:t=fail"},
		{name: "filter ignored", script: `google "$(bad a boom)"; exit 1`, rules: known, want: "C.a=known //p:t=fail"},

		{name: "whole", script: `echo boom; exit 3`, rules: whole, want: "//p:t=known"},
		{name: "whole, another failure", script: `report "$(bad a boom; bad b other)"; exit 1`, rules: whole, want: "C.a=known C.b=fail"},
		{name: "whole, fixed", script: `true`, rules: whole, want: "//p:t=unexpected-pass"},
		{name: "whole, fixed beside a skip", script: `report "$(skip a; ok b)"`, rules: whole, want: "C.b=unexpected-pass C.a=skipped"},
		{name: "whole, all skipped", script: `report "$(skip a)"`, rules: whole, want: "C.a=skipped"},
		{name: "whole skip", script: `exit 1`, rules: rule("skip", "", "."), want: "//p:t=skipped"},

		{name: "flaky", script: `[ $run = 3 ] && report "$(ok a)" && exit; report "$(bad a boom)"; exit 1`, rules: flaky, want: "C.a=pass"},
		{name: "flaky, too often", script: `[ $run = 4 ] && report "$(ok a)" && exit; report "$(bad a boom)"; exit 1`, rules: flaky, want: "C.a=fail"},
		{name: "flaky hides no sibling", script: `[ $run = 2 ] && report "$(ok a; ok b)" && exit; report "$(bad a boom; bad b x)"; exit 1`, rules: flaky, want: "C.a=pass C.b=fail"},
		{name: "new failure in a retry", script: `[ $run = 2 ] && report "$(ok a; bad b x)" && exit 1; report "$(bad a boom; ok b)"; exit 1`, rules: flaky, want: "C.a=pass C.b=fail"},
		{name: "crash in a retry", script: `case $run in 1) report "$(bad a boom)"; exit 1;; 2) exit 7;; esac; report "$(ok a)"`, rules: flaky, want: "C.a=pass //p:t=fail"},
		{name: "skipped in a retry", script: `[ $run != 1 ] && report "$(skip a)" && exit; report "$(bad a boom)"; exit 1`, rules: flaky, want: "C.a=fail"},
		{name: "flaky crash", script: `[ $run = 2 ] && report "$(ok a)" && exit; echo boom; exit 7`, rules: rule("flaky", "", "boom"), want: "//p:t=pass C.a=pass"},
		{name: "a retry starts clean", script: `[ -e "$TEST_TMPDIR/x" ] && exit 1; : >"$TEST_TMPDIR/x"; [ $run = 2 ] || ! echo boom`, rules: rule("flaky", "", "boom"), want: "//p:t=pass"},

		{name: "parent", golang: true, script: `report "$(bad A '--- FAIL: A (0.00s)'; bad A/x boom)"; exit 1`, rules: rule("expect-failure", "A/x", "boom"), want: "A=known A/x=known"},
		{name: "parent named", golang: true, script: `report "$(bad A; bad A/x boom; ok A/y)"; exit 1`, rules: rule("expect-failure", "pkg.A", "boom"), want: "pkg.A=known A/x=known A/y=pass"},
		{name: "parent fails itself", golang: true, script: `report "$(bad A 'a_test.go:3: no'; bad A/x boom)"; exit 1`, rules: rule("expect-failure", "A/x", "boom"), want: "A=fail A/x=known"},
		{
			name: "parent logs", golang: true, rules: rule("expect-failure", "A/x", "boom"), want: "A=known A/x=known",
			script: `[ "$*" = '-test.skip=^A$/^x$ -test.run=^A$' ] && echo 'a_test.go:3: hi' && report "$(ok A)" && exit; report "$(bad A ' a_test.go:3: hi'; bad A/x boom)"; exit 1`,
		},
		{
			name: "parent fails only once", golang: true, rules: rule("expect-failure", "A/x", "boom"), want: "A=fail A/x=known",
			script: `[ $run = 2 ] && report "$(ok A)" && exit; report "$(bad A ' a_test.go:3: no'; bad A/x boom)"; exit 1`,
		},
		{name: "another subtest", golang: true, script: `report "$(bad A; bad A/w no; bad A/x boom)"; exit 1`, rules: rule("expect-failure", "A/x", "boom"), want: "A/w=fail A/x=known"},
		{name: "os.Exit", golang: true, script: `report "$(bad A boom)<testcase name='B'><error/></testcase>"; exit 1`, rules: rule("expect-failure", "*", "boom"), want: "A=known //p:t=fail B=skipped"},
		{name: "empty shard", golang: true, script: `report`, rules: whole, want: ""},
		{
			name: "skip ignored", golang: true, script: `report "$(ok A)"`, rules: rule("skip", "A", "."),
			want: "entry e skips A, but the test ran it; name the case exactly, or skip the whole target A=skipped A=skipped",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newTest(t, c.script, c.rules)
			t.Setenv("TEST_TMPDIR", t.TempDir())
			if c.golang {
				w.GoPackage = "example.com/pkg"
			}
			if got := verdicts(t, w); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestPartOfATargetIsNoUnexpectedPass(t *testing.T) {
	for name, part := range map[string]func(*testing.T, *Test){
		"shard":    func(_ *testing.T, w *Test) { w.Shards = 2 },
		"filter":   func(t *testing.T, _ *Test) { t.Setenv(FilterVariable, "*.a") },
		"argument": func(_ *testing.T, w *Test) { w.Args = []string{"-test.run=a"} },
	} {
		t.Run(name, func(t *testing.T) {
			w := newTest(t, `report "$(ok a)"`, rule("expect-failure", "", "boom"))
			if part(t, w); verdicts(t, w) != "C.a=pass" {
				t.Error(verdicts(t, w))
			}
		})
	}
}

func TestExpectedTimeout(t *testing.T) {
	w := newTest(t, "sleep 600", `{"id": "e", "action": "quarantine", "failure": {"outcomes": ["timeout"]}}`)
	t.Setenv("TEST_TIMEOUT", "1")
	r, err := w.Report(t.Context())
	if err != nil || r.Cells[0].Outcome != result.Timeout || r.Cells[0].Verdict != result.Known {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestFailFastIsOff(t *testing.T) {
	w := newTest(t, `[ "$*$TESTBRIDGE_TEST_RUNNER_FAIL_FAST" = kept ]`, "")
	t.Setenv("TESTBRIDGE_TEST_RUNNER_FAIL_FAST", "1")
	w.Args = []string{"-test.failfast", "kept", "--gtest_fail_fast=1"}
	if got := verdicts(t, w); got != "//p:t=pass" {
		t.Error(got)
	}
}

func TestSkipNeedsAFilter(t *testing.T) {
	if got := verdicts(t, newTest(t, `report "$(ok a)"`, rule("skip", "C.a", "."))); !strings.Contains(got, "needs the exclusion filter") {
		t.Error(got)
	}
}

func TestGoExclusion(t *testing.T) {
	w := newTest(t, "", `{"id": "e", "action": "skip", "cases": ["A/x(1),*", "pkg.B/**", "other.C"]}`)
	w.GoPackage = "example.com/pkg"
	t.Setenv(FilterVariable, "A,-D")
	for want, args := range map[string][]string{"D": {"rest"}, "E": {"-test.skip", "E", "rest"}} {
		got, _, err := w.excludeGo(args)
		if diff := cmp.Diff([]string{`-test.skip=^B$|^A$/^x\(1\)\x2c.*$|` + want, "rest"}, got); diff != "" || err != nil {
			t.Error(diff, err)
		}
	}
	if _, _, err := newTest(t, "", rule("skip", "**/x", ".")).excludeGo(nil); err == nil {
		t.Error("a glob that Go's filter cannot express was accepted")
	}
}
