package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func add(d *harness.Dir, args ...string) *harness.Result {
	d.T.Helper()
	return policy(d, append([]string{"add", "--results", "results.json", "--issue", link, "--owner", "@org/team"}, args...)...)
}

func TestLifeOfAnEntry(t *testing.T) {
	const before = "# Ours.\nversion: 1\nknown_issues:\n\n# The end.\n"
	d := workspace(t, files{"a.go": "package main\n\nfunc main() { println(\"got 4\") }\n", "a.out": "got 400\n", known: before})
	run := func() *harness.Result { return d.Stressgate("run", "--json", "results.json", "a.go") }
	run().Exits(1)
	add(d, "--file", known, "--diff").Exits(0).Prints("+  - id: a\n")
	same(t, before, d.Read(known))
	add(d, "--file", known).Exits(0).Prints("added 1 entry", `compiler: "go 1.`, "config: host", "expires: 2027-02-09", "outcome: wrong-output")
	add(d).Exits(2).Complains("does not already cover")
	policy(d, "check").Exits(0)
	run().Exits(0).Prints("known by entry a")
	policy(d, "prune", "--results", "results.json").Exits(0).Prints("a.go under default still fails", "removed 0 of 1")

	d.Replace("a.go", "got 4", "got 40")
	run().Exits(1).Prints("entry a expects a different failure")
	d.Replace("a.go", "got 40", "got 400")
	run().Exits(1).Prints("unexpected-pass")
	policy(d, "prune", "--results", "results.json").Exits(0).Prints("removed entry a", "it now passes")
	same(t, before, d.Read(known))
}

func TestAddChooses(t *testing.T) {
	d := workspace(t, files{"results.json": results(t,
		ordinary("//a:t", "TestA/sub", "run-failure", "fail", "output", "=== RUN   TestA/sub\n    a_test.go:12: got 0xc000123456, want nil\n--- FAIL: TestA/sub (0.01s)\n"),
		ordinary("//a:t", "TestA", "run-failure", "fail"),
		ordinary("//a:t", "TestB", "pass", "pass"),
		ordinary("//b:t", "//b:t", "run-failure", "fail", "status", "exit status 3"),
		ordinary("//c:t", "TestC", "run-failure", "fail"),
		ordinary("//c:t", "TestC", "pass", "pass"),
	)})
	add(d).Exits(2).Complains("3 cases failed", "--all")
	add(d, "TestB").Exits(2).Complains("no such failure")
	add(d, "TestC").Exits(2).Complains("both failed and passed", "--action flaky")
	add(d, "//b:t", "--matches", "absent").Exits(2).Complains("does not match")
	add(d, "//b:t", "--issue", "https://example.com/1", "--expires", "03/04/2027", "--action", "skp").Exits(2).Complains("placeholder", "ambiguous", `"skip"`)
	add(d, "//b:t", "--days", "91").Exits(2).Complains("max_days")
	add(d, "//b:t", "--file", "elsewhere.yaml").Exits(2).Complains("would not be part of the policy")
	add(d, "//b:t", "--id", "no good").Exits(2).Complains("nothing was written")
	d.Shell("test ! -e policies").Exits(0)

	add(d, "//a:t", "--reason", "a: \"b\" # c\nd").Exits(0)
	add(d, "//b:t").Exits(0)
	same(t, `known_issues:
  - id: testa-sub
    issue: `+link+`
    owner: "@org/team"
    reason: "a: \"b\" # c\nd"
    expires: 2027-02-09
    tests: //a:t
    cases: TestA/sub
    when: {arch: amd64, os: linux}
    failure: {outcome: run-failure, matches: '(?m)a_test\.go:[\d:]+ got 0x[0-9a-fA-F]+, want nil\s*$'}
  - id: b-t
    issue: `+link+`
    owner: "@org/team"
    reason: "//b:t ends in run-failure."
    expires: 2027-02-09
    tests: //b:t
    when: {arch: amd64, os: linux}
    failure: {outcome: run-failure, matches: '(?m)exit status 3\s*$'}
`, d.Read("policies/known_issues.yaml"))
}

func TestEditsAtOnceAreAllKept(t *testing.T) {
	var cells []cell
	for i := range 6 {
		cells = append(cells, ordinary("//a:t", fmt.Sprint("Test", i), "run-failure", "fail"))
	}
	d := workspace(t, files{"results.json": results(t, cells...)})
	d.Shell(fmt.Sprintf("for i in 0 1 2 3 4 5; do '%s' policy add --results results.json --issue %s --owner me Test$i & done; wait", harness.Command(t), link)).Exits(0)
	policy(d, "list").Exits(0).Prints("6 entries")
}

func TestPrune(t *testing.T) {
	stress := func(name, config, outcome string) cell {
		executed := map[string]string{"compiled": "no", "pass": "native"}[outcome]
		return cell{"case": name, "config": config, "compiler": "go 1.26.8", "outcome": outcome, "executed": executed, "verdict": "pass"}
	}
	gone := entry("fixed", "tests: //a:t, cases: TestFixed, "+fails) +
		entry("whole", "tests: //w:t, "+fails) +
		entry("both-seen", "cases: a.go, when: {arch: x86, mode: [tailcall, minopts]}, "+fails) +
		entry("deleted", "cases: deleted.go, action: flaky, "+fails)
	stay := entry("flaky", "tests: //a:t, cases: TestFixed, action: flaky, "+fails) +
		entry("other-os", "tests: //a:t, cases: TestFixed, when: {os: darwin}, "+fails) +
		entry("half-seen", "tests: //a:t, cases: TestFixed, when: {os: [linux, darwin]}, "+fails) +
		entry("other-compiler", "cases: a.go, when: {compiler: 'go <1.25'}, "+fails) +
		entry("no-facts", "cases: b.go, when: {os: linux}, "+fails) +
		entry("only-compiled", "cases: a.go, when: {arch: arm64}, "+fails) +
		entry("one-of-two", "tests: //a:t, cases: [TestFixed, TestUnseen], "+fails) +
		entry("other-target", "tests: [//a:t, //b:t], cases: TestFixed, "+fails) +
		entry("pattern", "tests: //a/..., cases: TestFixed, "+fails) +
		entry("one-shard", "tests: //s:t, "+fails) +
		entry("part-of-glob", "cases: '*.go', "+fails) +
		entry("failing", "tests: //a:t, cases: 'Test*', "+fails) +
		entry("replayed", "cases: lib/deleted.go, failure: {outcome: replay-miss}") +
		entry("subtest", "tests: //b:t, cases: TestCompile/deleted.go, "+fails) +
		entry("skipped", "tests: //a:t, cases: TestSkipped, action: skip")
	d := workspace(t, files{known: "known_issues:\n" + gone + stay, "a.go": "", "b.go": "", "c.go": "", "bad.json": "<xml/>",
		"one.json": results(t,
			ordinary("//a:t", "pkg.TestFixed", "pass", "unexpected-pass", "entry", "fixed"),
			ordinary("//a:t", "TestBroken", "run-failure", "known", "entry", "failing"),
			ordinary("//a:t", "TestSkipped", "not-run", "skipped", "entry", "skipped"),
			ordinary("//w:t", "TestW", "pass", "unexpected-pass", "entry", "whole"),
			ordinary("//s:t", "TestS", "pass", "pass", "awaits", []string{"one-shard"})),
		"two.json": results(t, stress("a.go", "x86-tailcall", "pass"), stress("a.go", "x86+minopts", "pass"),
			stress("a.go", "arm64", "compiled"), stress("b.go", "default", "pass")),
	})
	deleteSource(d, "deleted.go")
	policy(d, "prune", "--results", "one.json", "--results", "bad.json").Exits(2).Complains("bad.json", "--results takes")
	policy(d, "prune", "--results", "one.json", "--results", "two.json").Exits(0).
		Prints("passing where os is darwin", "no result shows c.go passing", "not a Bazel workspace", "removed 4 of 19")
	same(t, "known_issues:\n"+stay, d.Read(known))
}

// deleteSource leaves a file in the history only.
func deleteSource(d *harness.Dir, name string) {
	d.Write(files{name: ""})
	commit(d, "2027-01-01")
	d.Exec("rm", name).Exits(0)
}

func TestPruneKeepsWhatABuildMayGenerate(t *testing.T) {
	stay := entry("generated", "cases: gen/a.go, "+fails) +
		entry("glob", "cases: 'gen/*.c', "+fails) +
		entry("with-tests", "tests: //gen:s, cases: gen/a.go, "+fails) +
		entry("half-passes", "cases: [a.go, gen/a.go], "+fails) +
		entry("once-written", "cases: pkg/sub/a.go, "+fails) // Only Bazel could say that it is not generated now.
	d := workspace(t, files{"a.go": "", "gen/make.sh": "", "pkg/BUILD": "", known: "known_issues:\n" + stay + entry("deleted", "cases: 'old/**/*.go', "+fails),
		"results.json": results(t, cell{"case": "a.go", "config": "default", "outcome": "pass", "executed": "native", "verdict": "pass"})})
	deleteSource(d, "old/é/a.go")
	deleteSource(d, "pkg/sub/a.go")
	policy(d, "prune").Exits(0).Prints("removed entry deleted", "kept entry generated", "there is no file gen/a.go, but a build may generate it")
	policy(d, "prune", "--results", "results.json").Exits(0).Prints("removed 0 of 5")
	same(t, "known_issues:\n"+stay, d.Read(known))
}

const styled = `# Heading.
known_issues:

# About the first.
- &base
  id: first   # trailing
  issue: ` + link + `
  owner: é
  reason: |
    Two lines,

    # and this is no comment.
  expires: "2027-01-20" # why
  cases: a.go
  action: skip

- <<: *base
  id: second
  cases: gone.go
  # Its own comment.

# About the third.
-
  <<: *base
  id: third
  expires: &day 2027-01-21
- {<<: *base, reason: é, id: fourth, expires: *day}
...`

func TestEditsLeaveOtherLines(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":   func(s string) string { return s },
		"windows": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			d := workspace(t, files{"real.yaml": save(styled), "a.go": ""})
			d.Shell("chmod 640 real.yaml && mkdir policies && ln -s ../real.yaml " + known).Exits(0)
			deleteSource(d, "gone.go")
			want := styled
			check := func(old, now string) {
				t.Helper()
				want = strings.Replace(want, old, now, 1)
				same(t, save(want), d.Read("real.yaml"))
			}
			policy(d, "renew", "first").Exits(2).Complains("nothing was written", "entry second")
			policy(d, "renew", "third").Exits(2).Complains("entry fourth")
			policy(d, "renew", "frist").Exits(2).Complains(`did you mean "first"`)
			check("", "")
			policy(d, "renew", "fourth", "--days", "40").Exits(0).Prints("renewed fourth until 2027-02-19 (was 2027-01-21)")
			check("*day}", "2027-02-19}")
			policy(d, "renew", "fourth").Exits(0).Prints("already holds")
			policy(d, "renew", "second").Exits(0)
			check("own comment.\n", "own comment.\n  expires: 2027-02-09\n")
			policy(d, "renew", "first", "--expires", "2027-04-10").Exits(0)
			check(`"2027-01-20"`, `"2027-04-10"`)
			policy(d, "prune").Exits(0)
			check("- <<: *base\n  id: second\n  cases: gone.go\n  # Its own comment.\n  expires: 2027-02-09\n", "")

			d.Shell("rm a.go").Exits(0)
			policy(d, "prune", "first").Exits(1).Prints("uses its anchor &base")
			policy(d, "prune").Exits(0)
			same(t, save("# Heading.\nknown_issues:\n\n# About the first.\n\n\n# About the third.\n..."), d.Read("real.yaml"))
			same(t, os.FileMode(0o640), harness.Must(os.Stat(filepath.Join(d.Path, "real.yaml")))(t).Mode())
		})
	}
}

func TestAddToAnyFile(t *testing.T) {
	one := strings.TrimPrefix(entry("one", "tests: //b:t, action: skip"), "  - ")
	for _, text := range []string{
		"", "# Only a comment", "version: 1", "known_issues: []\nmax_days: 50\n", "known_issues:\n- " + one + "max_days: 50\n",
		"known_issues: [" + one + " ]\n", "known_issues: " + one, `{"version": 1}`, "version: 1\n...\n", "version: 1\n---\n", "known_issues: ~\n",
	} {
		d := workspace(t, files{known: text, "results.json": results(t, ordinary("//a:t", "TestA", "timeout", "fail"))})
		add(d, "--file", known).Exits(0)
		policy(d, "list").Exits(0).Prints("TestA in //a:t")
		for line := range strings.Lines(strings.Replace(text, " []", "", 1)) {
			if !strings.Contains(d.Read(known), line) {
				t.Errorf("%q lost %q", text, line)
			}
		}
	}
}
