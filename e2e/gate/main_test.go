//go:build e2e

// Package gate_test runs the gate over real Bazel and git. Its tests are scripts, so nothing is compiled.
package gate_test

import (
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type files = harness.Files

const (
	gateFile = "policies/gate.yaml"
	settings = `required: [//a:core, //b/...]
profiles:
  nightly: {required: //a:slow}
max_days: 30
on_expiry: block-all
`
	passes = "#!/bin/sh\n[ -z \"$TEST_SHARD_STATUS_FILE\" ] || touch \"$TEST_SHARD_STATUS_FILE\"\n"
	fails  = passes + "echo it broke; exit 1\n"
	skips  = passes + "echo '<testsuite><testcase name=\"x\"><skipped/></testcase></testsuite>' >\"$XML_OUTPUT_FILE\"\n"
	load   = "load('//:script.bzl', 'script_test')\n"
)

var workspace = files{
	"MODULE.bazel": "bazel_dep(name = 'platforms', version = '1.1.0')\nbazel_dep(name = 'stressgate')\nlocal_path_override(module_name = 'stressgate', path = '{root}')\n",
	"BUILD":        "",
	".bazelrc":     "common --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1\ntest:quick --test_filter one\n",
	"script.bzl": `def _impl(ctx):
    out = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = out, target_file = ctx.file.src, is_executable = True)
    return [DefaultInfo(executable = out)]

script_test = rule(_impl, attrs = {"src": attr.label(allow_single_file = True)}, test = True)
`,
	"a/BUILD":   load + "script_test(name = 'core', src = 'core.sh', shard_count = 2)\nscript_test(name = 'slow', src = 'slow.sh', tags = ['manual'])\n",
	"a/core.sh": passes,
	"a/slow.sh": passes,
	"b/BUILD":   load + "script_test(name = 'one', src = 'one.sh')\nscript_test(name = 'two', src = 'two.sh')\n",
	"b/one.sh":  passes,
	"b/two.sh":  passes,
	gateFile:    settings,
}

func gate(b *harness.Bazel, args ...string) *harness.Result {
	b.T.Helper()
	return b.Stressgate(append([]string{"gate", "--bazel", b.Launcher, "--as-of", "2027-01-01"}, args...)...)
}

func entry(expires string) string {
	return "known_issues: {id: e, issue: 'https://example.com/1', owner: o, reason: r, cases: c/x.c, action: skip, expires: " + expires + "}\n"
}

func TestGate(t *testing.T) {
	b := harness.NewBazel(t, workspace)
	testRuns(b)
	testAffected(b)
	testJobs(b)
	testBase(b)
}

func testRuns(b *harness.Bazel) {
	b.Step("shards, repeats and cached results pass", func(_ *testing.T, b *harness.Bazel) {
		gate(b, "--", "--runs_per_test=2").Exits(0).Prints("3 tests")
		gate(b).Exits(0)
		gate(b).Exits(0).Prints("3 tests (3 cached)")
	})
	b.Step("a profile requires other checks", func(_ *testing.T, b *harness.Bazel) {
		gate(b, "--profile", "nightly").Exits(1).Prints("required check //a:slow", "did not run")
		gate(b, "--profile", "nightly", "--", "//a:slow").Exits(0)
		gate(b, "--profile", "nightlx").Exits(2).Complains(`did you mean "nightly"`)
	})
	b.Step("a required check may not be filtered, hidden or skipped", func(_ *testing.T, b *harness.Bazel) {
		gate(b, "--", "--config=quick").Exits(1).Prints("required check //a:core", "ran with --test_filter")
		b.Write(files{"a/core.sh": skips})
		b.Replace("b/BUILD", "src = 'one.sh'", "src = 'one.sh', tags = ['manual']")
		b.Replace("b/BUILD", "src = 'two.sh'", "src = 'two.sh', target_compatible_with = ['@platforms//:incompatible']")
		gate(b).Exits(1).Prints("//a:core ran no case", "//b:one did not run", "//b:two was skipped as incompatible", "1 test skipped as incompatible")
	})
	b.Step("a broken module file is the change's fault", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{"MODULE.bazel": "oops("})
		gate(b).Exits(1).Prints("Bazel ended with").Omits("infrastructure")
	})
	b.Step("a retry is not a pass", func(t *testing.T, b *harness.Bazel) {
		mark := t.TempDir() + "/tried"
		b.Write(files{"b/one.sh": passes + "[ -e '" + mark + "' ] || { touch '" + mark + "'; exit 1; }\n"})
		gate(b, "--", "--flaky_test_attempts=2", "--strategy=TestRunner=local").Exits(1).Prints("//b:one passed only on a retry")
	})
}

func testAffected(b *harness.Bazel) {
	b.Step("only affected targets run", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{"a/core.sh": fails, "list": "//b:one.sh\r\n@@//b:one\r\n//a:slow\r\n", "none": ""})
		gate(b, "--affected", "list").Exits(0).Prints("1 test", "unaffected")
		gate(b, "--affected", "none").Exits(0)
		gate(b, "--affected", "list", "--", "//b:two").Exits(1).Prints("//b:one did not run")
		b.Write(files{"policies/old.yaml": entry("2026-12-31")})
		gate(b, "--affected", "none").Exits(1).Prints("entry e expired")
	})
	b.Step("the list is held against a stream", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{"list": "//b:one.sh\n//b:one\n", "more": "//b:one\n//b:two\n", "bad": "//b:one //b:two\n"})
		b.Run("test", "--target_pattern_file=list", "--build_event_json_file=events.json").Exits(0)
		gate(b, "--affected", "list", "--bep", "events.json").Exits(0)
		gate(b, "--affected", "more", "--bep", "events.json").Exits(1).Prints("//b:two did not run")
		gate(b, "--affected", "bad").Exits(2).Complains("bad:1:", "not one label")
		gate(b, "--affected", "").Exits(2).Complains("--affected is empty")
	})
	b.Step("a check that the change adds is affected", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{"none": ""})
		b.Replace(gateFile, "//a:core,", "//a:core, //a:slow,")
		gate(b, "--affected", "none", "--base", "main").Exits(1).Prints("//a:slow did not run")
	})
}

func testJobs(b *harness.Bazel) {
	job := func(b *harness.Bazel, name string, args ...string) {
		b.T.Helper()
		b.Run(append([]string{"test", "--build_event_json_file=" + name + ".json"}, args...)...)
		b.Stressgate("gate", "pack", name+".json", name+".packed").Exits(0)
	}
	b.Step("separate jobs make one verdict", func(_ *testing.T, b *harness.Bazel) {
		job(b, "a", "//a:all")
		job(b, "b", "//b:all")
		gate(b, "--bep", "a.json").Exits(1).Prints("required check //b/... did not run")
		gate(b, "--bep", "a.json", "--bep", "b.json").Exits(0).Prints("3 tests")
		b.Write(files{"b/two.sh": fails})
		job(b, "failed", "//b:all")
		b.Run("clean").Exits(0)
		gate(b, "--bep", "a.json", "--bep", "b.json").Exits(1).Prints("no readable report", "gate pack")
		gate(b, "--bep", "a.packed", "--bep", "b.packed").Exits(0)
		gate(b, "--bep", "a.packed", "--bep", "b.packed", "--bep", "failed.packed").Exits(1).Prints("//b:two", "it broke")
	})
	b.Step("a job of another commit is refused", func(_ *testing.T, b *harness.Bazel) {
		job(b, "old", "//...")
		defer b.Shell("git checkout --quiet --force main")
		b.Shell("git checkout --quiet -b later").Exits(0)
		b.Commit()
		b.Stressgate("gate", "pack", "old.packed", "old.packed").Exits(0)
		job(b, "new", "//...")
		gate(b, "--bep", "new.packed").Exits(0)
		gate(b, "--bep", "old.packed").Exits(1).Prints("the tests ran at commit")
		b.Env = append(b.Env, "GIT_DIR=/nowhere")
		gate(b, "--bep", "new.packed", "--bep", "old.packed").Exits(1).Prints("old.packed: the tests ran at commit")
		b.Env = b.Env[:len(b.Env)-1]
	})
	b.Step("a later run's report is not taken for an earlier one's", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{"a/core.sh": skips})
		job(b, "skipped", "//...")
		b.Write(files{"a/core.sh": passes})
		job(b, "later", "//...")
		gate(b, "--bep", "skipped.json").Exits(1).Prints("written after this run ended")
		gate(b, "--bep", "skipped.packed").Exits(1).Prints("//a:core ran no case")
		gate(b, "--bep", "later.json", "--json", "later.json").Exits(2).Complains("would overwrite")
		gate(b, "--bep", "later.json").Exits(0)
	})
}
