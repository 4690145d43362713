//go:build e2e

// Package ordinary tests with_policy and adopt in a workspace that has no compiler to test.
package ordinary

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	goTest, ccTest, shTest, pyTest = "//calc:calc_test", "//native:parse_test", "//scripts:deploy_test", "//python:report_test"

	known = "policies/known.yaml"
)

var four = []string{goTest, ccTest, pyTest, shTest}

// gate runs the gate with some arguments for Bazel.
func gate(b *harness.Bazel, args ...string) *harness.Result {
	b.T.Helper()
	return b.WithJSON(func(path string) *harness.Result { return gateTo(b, path, args...) })
}

func gateTo(b *harness.Bazel, results string, args ...string) *harness.Result {
	b.T.Helper()
	return b.Stressgate(append([]string{"gate", "--json", results, "--bazel", b.Launcher, "--"}, args...)...)
}

// entry returns a known issue with the fields that are given as YAML.
func entry(id, fields string) string {
	return fmt.Sprintf("  - {id: %s, issue: 'https://github.com/example/ordinary/issues/9', owner: me, reason: It fails., expires: 2099-01-01, %s}\n", id, fields)
}

func setPolicy(b *harness.Bazel, entries ...string) {
	b.Write(harness.Files{known: "known_issues:\n" + strings.Join(entries, "")})
}

func TestOrdinaryTests(t *testing.T) {
	b := harness.NewBazel(t, harness.ReadFiles(t, "testdata"))
	b.Write(harness.Files{known: b.Read("known.yaml")})

	gate(b, goTest).Exits(1).Prints(
		"entry go-divide names //calc:calc_test, which has not adopted with_policy; run `stressgate adopt`",
		"entry cc-unicode names //native:parse_test, which has not adopted", "BLOCKS policies/known.yaml:18:5: entry sh-deploy names //scripts/...")
	b.Stressgate("adopt", "--check").Exits(1).Prints("would edit macros/script.bzl")
	b.Stressgate("adopt", "--diff").Exits(0).Prints(`+load("//tools/with_policy:rules_go.bzl", "go_test")`)
	b.Stressgate("adopt").Exits(0).Prints("edited 10 files; 0 places not reached")
	b.Stressgate("adopt", "--check").Exits(0)
	b.Commit()
	// No entry that Bazel knows of names this test, so it is not wrapped, and yet it has adopted.
	b.Write(harness.Files{"draft/p.yaml": "max_days: 36500\nknown_issues:\n" + entry("idle", "tests: //many:t5, action: skip")})
	b.Stressgate("policy", "check", "--bazel", b.Launcher, "--policy", "draft").Prints("checked 1 entr").Omits("adopt", "not checked")

	for _, step := range []struct {
		name string
		run  func(*testing.T, *harness.Bazel)
	}{
		{"Gazelle keeps the edits", gazelleKeepsEdits},
		{"entries are drafted from results", draftedEntries},
		{"known failures are green", knownFailures},
		{"other failures are red", otherFailures},
		{"a fix is an unexpected pass until it is pruned", fixes},
		{"shards and filters", shardsAndFilters},
		{"crashes", crashes},
		{"an edit re-runs one test of 200", oneOfMany},
		{"conditions", conditions},
	} {
		b.Step(step.name, step.run)
	}
}

func gazelleKeepsEdits(t *testing.T, b *harness.Bazel) {
	version := regexp.MustCompile(`"gazelle", version = "(.*?)"`).FindStringSubmatch(harness.Repo(t, "MODULE.bazel"))[1]
	b.Write(harness.Files{"later/later_test.go": "package later\n"})
	b.Exec("go", "run", "github.com/bazelbuild/bazel-gazelle/cmd/gazelle@v"+version, "-external=static").Exits(0)
	b.Exec("git", "diff", "--exit-code").Exits(0)
	b.Stressgate("adopt", "--check").Exits(0)
	b.Exec("cat", "later/BUILD.bazel").Prints(`load("//tools/with_policy:rules_go.bzl", "go_test")`)
}

func knownFailures(t *testing.T, b *harness.Bazel) {
	b.Write(harness.Files{"policies/gate.yaml": "max_days: 36500\nrequired: [//calc/..., //native:all, //scripts:deploy_test]\n"})
	gate(b, four...).Exits(0).Prints("known: go-divide").
		Has("TestDivide/by_zero", goTest, "run-failure", "known").Has("TestDivide", goTest, "run-failure", "known").
		Has("TestDivide/by_one", goTest, "pass", "pass").Has("TestLater", goTest, "not-run", "skipped").
		Has("Parse.Unicode", ccTest, "run-failure", "known").Has("Parse.DISABLED_Later", ccTest, "not-run", "skipped").
		Has("test_total", pyTest, "run-failure", "known").Has(shTest, shTest, "run-failure", "known")
	if xml := b.TestLog("python/report_test/test.xml"); !strings.Contains(xml, `<skipped message="known run-failure, by entry py-total"`) {
		t.Error(xml)
	}
	b.Run("query", `attr(size, small, attr(shard_count, 2, kind(go_test, //...))) + attr(tags, deploy, //...) - attr(tags, manual, //...)`).Prints(goTest+"\n", shTest+"\n")
	b.Run("run", pyTest).Exits(0).Prints("1 known")
}

func otherFailures(_ *testing.T, b *harness.Bazel) {
	b.Write(harness.Files{
		"calc/faults.txt":    "TestDivide/by_zero: want an error\nTestDivide/by_one: want an error\n",
		"native/faults.txt":  "Unicode: out of memory\n",
		"python/faults.txt":  "test_total: off by a cent\ntest_title: off by a cent\n",
		"scripts/faults.txt": "disk full\n",
	})
	r := gate(b, four...).Exits(1).Has("TestDivide/by_one", goTest, "run-failure", "fail").Has("Parse.Unicode", ccTest, "run-failure", "fail").
		Has("Report.test_title", pyTest, "run-failure", "fail").Has(shTest, shTest, "run-failure", "fail")
	reproduce := strings.Replace(r.Cell("TestDivide/by_one", goTest).Reproduce, "bazel", b.Launcher, 1)
	b.Shell(reproduce).Exits(3).Prints("FAIL TestDivide/by_one").Omits("by_zero", "TestAdd")

	b.Write(harness.Files{"calc/faults.txt": "TestDivide/by_zero: want an error\nTestDivide: want an error\n"})
	gate(b, goTest).Exits(1).Has("TestDivide", goTest, "run-failure", "fail").Has("TestDivide/by_zero", goTest, "run-failure", "known")
}

func fixes(t *testing.T, b *harness.Bazel) {
	b.Write(harness.Files{"calc/faults.txt": "", "python/faults.txt": "", "scripts/faults.txt": ""})
	b.Run(append([]string{"test"}, four...)...).Exits(3).Prints("1 test passes and 3 fail")
	results := filepath.Join(t.TempDir(), "results.json")
	gateTo(b, results, four...).Exits(1).Prints("entry go-divide expects a failure", "entry py-total expects a failure", "entry sh-deploy expects a failure")
	b.Stressgate("policy", "prune", "--bazel", b.Launcher, "--results", results).Exits(0).Prints("kept entry cc-unicode", "removed 3 of 4")
	gate(b, four...).Exits(0).Has("Parse.Unicode", ccTest, "run-failure", "known")
}

func draftedEntries(t *testing.T, b *harness.Bazel) {
	setPolicy(b, entry("other", "tests: //many:t1, action: skip"))
	results := filepath.Join(t.TempDir(), "results.json")
	gateTo(b, results, four...).Exits(1)
	b.Stressgate("policy", "add", "--all", "--results", results, "--issue", "https://github.com/golang/go/issues/61777", "--owner", "me").Exits(0)
	gate(b, four...).Exits(0).Has("TestDivide/by_zero", goTest, "run-failure", "known").Has("Parse.Unicode", ccTest, "run-failure", "known").
		Has("Report.test_total", pyTest, "run-failure", "known").Has(shTest, shTest, "run-failure", "known")
	b.Stressgate("policy", "check", "--bazel", b.Launcher).Omits("adopt", "matches no")
}

func shardsAndFilters(_ *testing.T, b *harness.Bazel) {
	setPolicy(b, entry("go", "tests: "+goTest+", failure: {matches: want an error}"), entry("cc", "tests: "+ccTest+", failure: {matches: bad code}"))
	gate(b, goTest, ccTest).Exits(0).Has("Parse.Unicode", ccTest, "run-failure", "known")
	gate(b, goTest, "--test_filter=TestAdd", "--test_sharding_strategy=disabled").Exits(0).Has("TestAdd", goTest, "pass", "pass")
	gate(b, ccTest, "--test_filter=*.Empty").Exits(0).Has("Parse.Empty", ccTest, "pass", "pass")

	// No shard can tell that the whole target is fixed, but the gate can.
	b.Write(harness.Files{"calc/faults.txt": ""})
	b.Run("test", goTest).Exits(0)
	gate(b, goTest).Exits(1).Prints("entry go expects a failure, but there was none")
}

func crashes(t *testing.T, b *harness.Bazel) {
	b.Write(harness.Files{
		"calc/faults.txt":   "TestDivide/by_zero: panic: want an error\n",
		"native/faults.txt": "Number: abort\nUnicode: bad code point\n",
	})
	gate(b, goTest, ccTest).Exits(1).Has(goTest, goTest, "run-failure", "fail").Has(ccTest, ccTest, "run-failure", "fail")
	b.Write(harness.Files{"calc/faults.txt": "TestDivide/by_zero: want an error\nTestRound: exit\n"})
	gate(b, goTest, "--test_sharding_strategy=disabled").Exits(1).Has(goTest, goTest, "run-failure", "fail")
	b.Write(harness.Files{"calc/faults.txt": "TestDivide/by_zero: panic\n"})

	b.Write(harness.Files{"scripts/faults.txt": "hang\n"})
	setPolicy(b, entry("go", "tests: "+goTest+", cases: calc.TestDivide/*_zero, action: skip"),
		entry("cc", "tests: "+ccTest+", cases: [Number, Parse.Uni*], action: skip"), entry("py", "tests: "+pyTest+", cases: test_total, action: skip"),
		entry("sh", "tests: "+shTest+", failure: {outcome: timeout}"))
	gate(b, goTest, ccTest).Exits(0).Has("TestDivide/by_one", goTest, "pass", "pass").Has("Parse.Empty", ccTest, "pass", "pass").
		Has("Parse.Unicode", ccTest, "not-run", "skipped").Has("Number", ccTest, "not-run", "skipped")
	r := gate(b, goTest, ccTest, "--test_filter=TestDivide").Exits(0).Has("TestDivide/by_one", goTest, "pass", "pass")
	if slices.ContainsFunc(r.Cells, func(c harness.Cell) bool { return c.Case == "TestAdd" || c.Case == "Parse.Empty" }) {
		t.Errorf("skipping a case undid --test_filter: %v", r.Cells)
	}
	gate(b, pyTest).Exits(1).Prints("entry py skips single cases, which needs the exclusion filter")
	gate(b, shTest, "--test_timeout=8").Exits(0).Has(shTest, shTest, "timeout", "known")
}

func oneOfMany(t *testing.T, b *harness.Bazel) {
	// Not `bazel build`: that repeats actions to fetch the runfiles of tests that came from the disk cache.
	reruns := func(want ...string) *harness.Result {
		t.Helper()
		r, ran := b.Test("--subcommands", "//many/...")
		if r.Code != 0 || !slices.Equal(ran, want) {
			r.Fatalf("ran %v, want %v", ran, want)
		}
		return r
	}
	setPolicy(b, entry("old", "tests: [//many:t1, //many:t2], action: quarantine, failure: {matches: x}"))
	b.Run("test", "//many/...").Exits(0).Prints("200 tests pass")
	b.Write(harness.Files{known: b.Read(known) + entry("new", "tests: //many:t7, action: flaky, failure: {matches: first}")})
	reruns("//many:t7")
	b.Replace(known, "first", "second")
	reruns("//many:t7").Complains("entries for //many:t7").Omits("entries for //many:t1")
	b.Replace(known, "2099", "2098")
	reruns().Complains("(0 packages loaded, 0 targets configured)")
	// A test that is named exactly still gets the wider entries, and one whose label the scan cannot see.
	b.Write(harness.Files{known: b.Read(known) + entry("wide", "tests: //many:all, when: {database: postgres}, action: skip") +
		entry("hidden", `tests: "\x2f/many:t2", action: skip`)})
	gate(b, "//many:t7", "//many:t8", "--@stressgate//rules:var=database=postgres").
		Has("//many:t7", "//many:t7", "not-run", "skipped").Has("//many:t8", "//many:t8", "not-run", "skipped")
	gate(b, "//many:t1", "//many:t2").Has("//many:t2", "//many:t2", "not-run", "skipped")
}

func conditions(_ *testing.T, b *harness.Bazel) {
	when := func(condition string) {
		setPolicy(b, entry("sh", "tests: "+shTest+", failure: {matches: refused}, when: "+condition))
	}
	when("{os: [linux, macos], not: {arch: s390x}}")
	b.Run("test", shTest).Exits(0)
	when("{os: windows}")
	b.Run("test", shTest).Exits(3)
	when("{setting: //config:other}")
	b.Run("test", shTest).Exits(1).Complains(`policies/known.yaml:2:5: setting //config:other is not declared; add stressgate.policy(settings = ["//config:other"])`)
	when("{setting: //config:optimised, database: postgres}")
	b.Run("test", shTest, "--@stressgate//rules:var=database=postgres").Exits(3)
	b.Run("test", shTest, "--@stressgate//rules:var=database=postgres", "--define=optimised=yes").Exits(0)
	b.Run("test", shTest, "--@stressgate//rules:var=database=postgre").Exits(1).Complains(`did you mean "postgres"?`)
	when("{not: {os: windows}}")
	gate(b, shTest, "--@stressgate//rules:no_policy").Exits(1).Prints("the policy turned off").Has(shTest, shTest, "run-failure", "fail")
}
