//go:build e2e

package matrix

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// gateTo runs the gate with some arguments for Bazel.
func gateTo(b *harness.Bazel, results string, args ...string) *harness.Result {
	b.T.Helper()
	return b.Stressgate(append([]string{"gate", "--json", results, "--bazel", b.Launcher, "--"}, args...)...)
}

func gate(b *harness.Bazel, args ...string) *harness.Result {
	b.T.Helper()
	return b.WithJSON(func(path string) *harness.Result { return gateTo(b, path, args...) })
}

// declare adds to a package's BUILD file.
func declare(b *harness.Bazel, pkg, text string) {
	b.Write(harness.Files{pkg + "/BUILD.bazel": b.Read(pkg+"/BUILD.bazel") + text + "\n"})
}

func TestStressMatrix(t *testing.T) {
	t.Parallel()
	b := harness.NewBazel(t, suites(t))
	b.Step("a third party's Go tests", goModule)
	b.Step("shards", shards)
	b.Step("our own unit tests", ownTests)
	b.Step("hidden bugs", hiddenBugs)
	b.Step("stress that does not arrive", inertRoutes)
	b.Step("a configuration of the workspace's", ownConfiguration)
	b.Step("what cannot be built or run", unbuilt)
	b.Step("time-outs and caching", timeouts)
	b.Step("mistakes", mistakes)
}

func goModule(t *testing.T, b *harness.Bazel) {
	r := gate(b, "//uuid:stress").Exits(0)
	for config, executed := range map[string]string{"x86-tailcall": "native", "jitstress2": "native", "arm64-no-r2r": "emulated"} {
		if n := passes(r, "//uuid:stress_uuid_test_"+config, executed); n < 190 {
			t.Errorf("%d cases passed as %s under %s, want 190 or more", n, executed, config)
		}
		r.Has("TestClockSeqRace", config, "not-run", "skipped")
	}

	// An entry reaches single cases through either suite, or through the original.
	b.Write(harness.Files{"uuid/width_test.go": `package uuid
import ("runtime"; "testing")
func TestWidth(t *testing.T) {
	t.Run("any", func(t *testing.T) {})
	t.Run("amd64", func(t *testing.T) { if runtime.GOARCH != "amd64" { t.Error("this is", runtime.GOARCH) } })
}
func TestFatal(t *testing.T) { if runtime.GOARCH == "arm64" { panic("no") } }
`})
	b.Replace("uuid/BUILD.bazel", "go_test(", "with_policy(go_test)(")
	b.Replace("uuid/BUILD.bazel", `"stress_matrix")`, `"stress_matrix", "with_policy")`)
	b.Write(policy(
		`tests: //uuid:stress, cases: TestWidth/amd64, when: {config: x86-tailcall}, failure: {matches: this is 386}`,
		`tests: //uuid:uuid_test, cases: TestWidth/amd64, when: {mode: no-r2r}, failure: {matches: this is arm64}`,
		`tests: //uuid:stress_uuid_test, cases: TestFatal, when: {arch: arm64}, action: skip`,
		`cases: "Test*", action: skip`, // It names no test, so it is not for these.
	))
	gate(b, "//uuid:stress").Exits(0).
		Has("TestWidth/amd64", "x86-tailcall", "run-failure", "known").Has("TestWidth", "x86-tailcall", "run-failure", "known").
		Has("TestWidth/amd64", "arm64-no-r2r", "run-failure", "known").Has("TestFatal", "arm64-no-r2r", "not-run", "skipped").
		Has("TestWidth/amd64", "jitstress2", "pass", "pass").Has("TestWidth/any", "x86-tailcall", "pass", "pass")

	// After a fix, prune finds the cells through the outer suite too.
	b.Replace("uuid/width_test.go", `runtime.GOARCH != "amd64"`, `runtime.GOARCH == "arm64"`)
	results := filepath.Join(t.TempDir(), "results.json")
	gateTo(b, results, "//uuid:stress_uuid_test_x86-tailcall").Exits(1).Prints("unexpected")
	b.Stressgate("policy", "prune", "--diff", "--no-bazel", "--results", results, "e0").Exits(0).Complains("it now passes")

	b.Run("test", "//uuid:stress_uuid_test_jitstress2", "--test_filter=Nothing", "--test_output=errors").Exits(3).Prints("nothing ran under jitstress2")
}

func shards(t *testing.T, b *harness.Bazel) {
	const whole, sharded = "//uuid:stress_uuid_test_jitstress2", "//uuid:sharded_uuid_test_jitstress2"
	declare(b, "uuid", `stress_matrix(name = "sharded", tests = [":uuid_test"], configs = ["jitstress2"], shard_count = 3)`)
	passed := map[string]map[string]bool{whole: {}, sharded: {}} // rules_go gives every shard the fuzz tests.
	for _, c := range gate(b, whole, sharded).Exits(0).Cells {
		passed[c.Target][c.Case] = c.Outcome == "pass"
	}
	if len(passed[whole]) == 0 || !maps.Equal(passed[whole], passed[sharded]) {
		t.Errorf("the shards and the whole differ: %v", passed)
	}
	// No shard can tell that the whole test is fixed, or that the others ran nothing either.
	b.Write(policy(`tests: //uuid:sharded, failure: {matches: gone}`))
	b.Run("test", sharded).Exits(0)
	gate(b, sharded).Exits(1).Prints("entry e0 expects a failure")
	gate(b, sharded, "--test_filter=Nothing").Exits(1).Prints("ran no case in any shard")
}

var goTestName = regexp.MustCompile(`(?m)^go_test\(\n    name = "(\w+)"`)

// ownTests runs the tests of the policy and of what it is built on. With STRESSGATE_TEST_ALL=1 it runs them all.
func ownTests(t *testing.T, b *harness.Bazel) {
	sample := []string{"config", "junit", "label", "policy", "proc", "result", "yamlfile"}
	text, tests := `load("@stressgate//rules:defs.bzl", "stress_matrix")`+"\n", 0
	if err := fs.WalkDir(os.DirFS(harness.Root), "tools", func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == "BUILD.bazel" && (slices.Contains(sample, filepath.Base(filepath.Dir(name))) || harness.Everything()) {
			for _, m := range goTestName.FindAllStringSubmatch(harness.Repo(t, name), -1) {
				tests++
				text += fmt.Sprintf("stress_matrix(name = 'own%d', tests = ['@stressgate//%s:%s'], configs = ['x86-tailcall'])\n", tests, filepath.Dir(name), m[1])
			}
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	b.Write(harness.Files{"own/BUILD.bazel": text})
	// Built for x86 without inlining, Go's runtime corrupts the heap if it collects while the program runs.
	r, passed := gate(b, "//own:all", "--nocheck_visibility", "--test_env=GODEBUG=gcstoptheworld=1").Exits(0), map[string]bool{}
	for _, c := range r.Cells {
		if c.Outcome == "pass" && c.Executed == "native" {
			passed[c.Target] = true
		}
	}
	if len(passed) != tests || tests < 5 {
		t.Errorf("%d of %d tests passed a case", len(passed), tests)
	}
}

func hiddenBugs(t *testing.T, b *harness.Bazel) {
	const ccTest, litTest, appTest = "//native:stress_range_test_", "//lit:stress_lit_test_", "//app:stress_app_test_"
	b.Run("test", "//native:range_test", "//lit:lit_test", "//app:app_test").Exits(0)
	all, results := []string{"//native:stress", "//lit:stress", "//app:stress"}, filepath.Join(t.TempDir(), "results.json")
	r := b.WithJSON(func(path string) *harness.Result {
		results = path
		return gateTo(b, path, all...)
	}).Exits(1)
	r.Has(ccTest+"x86", "x86", "pass", "pass").Has(ccTest+"jitstress-regs", "jitstress-regs", "pass", "pass").Has(appTest+"default", "default", "pass", "pass")
	if passes(r, "arm64-apple-no-r2r", "emulated") != 1 || passes(r, litTest+"x86-tailcall", "native") != litTests {
		r.Fatalf("the sound tests did not pass as they should")
	}
	bugs := map[string]string{ccTest + "x86-tailcall": "x86-tailcall", litBug: "x86-tailcall", appTest + "fullopts": "fullopts"}
	for name, config := range bugs {
		r.Has(name, config, "run-failure", "fail")
	}
	b.Shell(strings.Replace(r.Cell(litBug, "x86-tailcall").Reproduce, "bazel", b.Launcher, 1)).Exits(3).Prints("FAIL "+litBug, "FAIL: 1 failed\n")

	b.Stressgate("policy", "add", "--all", "--results", results, "--issue", "https://github.com/example/suites/issues/9", "--owner", "me").Exits(0)
	b.Stressgate("policy", "check", "--bazel", b.Launcher).Exits(0)
	r = gate(b, all...).Exits(0)
	for name, config := range bugs {
		r.Has(name, config, "run-failure", "known")
	}
	b.Shell("git clean --quiet --force policies").Exits(0)

	// One entry for each configuration does as well, and one for the wrong one does not.
	b.Write(policy(
		`tests: [//native:stress, //lit:stress], when: {config: x86-tailcall}, failure: {outcome: run-failure}`,
		`tests: //app:stress, when: {config: default}, failure: {matches: got overrun}`,
	))
	gate(b, all...).Exits(1).Has(ccTest+"x86-tailcall", "x86-tailcall", "run-failure", "known").Has(litBug, "x86-tailcall", "run-failure", "known").
		Has(appTest+"fullopts", "fullopts", "run-failure", "fail").Has(appTest+"default", "default", "pass", "unexpected-pass")
	b.Stressgate("policy", "explain", "--bazel", b.Launcher, ccTest+"x86-tailcall").Exits(0).Prints("e0")
}

func inertRoutes(_ *testing.T, b *harness.Bazel) {
	inert(gate(b, "//app:cleared"), "never reached dotnet 8.0.0")
	// Each of these builds has a standard library already.
	declare(b, "uuid", `stress_matrix(name = "lost", tests = [":uuid_test"], configs = ["x86+minopts", "arm64"], builds = {
    config: {"platform": "@stressgate//platforms:x86", "flags": ["-l=1", "-d=ssa/check/on", "-d=panic"]}
    for config in ["x86+minopts", "arm64"]
})
go_test(name = "plain_test", srcs = ["null_test.go"], embed = [":uuid"], gc_goopts = ["-N"])
stress_matrix(name = "undone", tests = [":plain_test"], configs = ["jitstress2"])`)
	inert(gate(b, "//uuid:lost_uuid_test_x86+minopts"), `the configuration needs "-N`)
	inert(gate(b, "//uuid:lost_uuid_test_arm64"), "not built for linux/arm64")
	inert(gate(b, "//uuid:undone"), "undo the configuration's")
	inert(gate(b, "//native:stress_range_test_jitstress-regs", "--noincompatible_enable_cc_toolchain_resolution"), "not linked by stressgate's C toolchain")
	inert(gate(b, "//native:stress_range_test_x86", "--copt=-m64"), "its code is for x86_64")
}

func ownConfiguration(_ *testing.T, b *harness.Bazel) {
	// These are the flags of jitstress2, whose standard library is built already.
	b.Write(harness.Files{"platforms/stressgate.yaml": `
modes: {mine: Mine}
recipes: {go: {mine: {flags: [-l=4, -d=ssa/check/seed=12], witnesses: {probe: arithmetic.go}}}}
`})
	declare(b, "uuid", `stress_matrix(name = "own", tests = [":uuid_test"], configs = ["mine"])`)
	log := b.Run("test", "//uuid:own", "--test_output=errors").Exits(3).Prints("inert").Stdout
	builds := regexp.MustCompile(`builds = \{.*`).FindString(log)
	b.Replace("uuid/BUILD.bazel", `configs = ["mine"]`, `configs = ["mine"], `+builds)
	gate(b, "//uuid:own").Exits(0).Has("TestUUID", "mine", "pass", "pass")
}

func unbuilt(_ *testing.T, b *harness.Bazel) {
	const regs, apple = "//native:stress_range_test_jitstress-regs", "//native:stress_range_test_arm64-apple-no-r2r"
	b.Replace("native/range.h", "struct range {", "#ifndef __cplusplus\n#pragma clang __debug llvm_fatal_error\n#endif\nstruct range {")
	b.Write(policy(`tests: //native:stress, failure: {outcome: compiler-crash, matches: llvm_fatal_error}`))
	gate(b, regs).Exits(0).Has(regs, "jitstress-regs", "compiler-crash", "known")
	b.Shell("git checkout native/range.h && git clean --quiet --force policies").Exits(0)
	gate(b, regs).Exits(0).Has(regs, "jitstress-regs", "pass", "pass")

	b.Replace("native/range_test.cc", "int main(int argc, char **argv) {", `extern "C" int getpid();`+"\nint main(int argc, char **argv) { getpid();")
	gate(b, apple).Exits(0).Has(apple, "arm64-apple-no-r2r", "compiled", "pass")
	b.Write(harness.Files{"policies/gate.yaml": "required: [{tests: " + apple + ", executed: emulated}]\n"})
	gate(b, apple).Exits(1).Prints("fell short")
}

func timeouts(t *testing.T, b *harness.Bazel) {
	b.Write(harness.Files{
		"limit/limit_test.sh": "#!/bin/sh\nllc /dev/null -o /dev/null && echo limit $TEST_TIMEOUT\n",
		"limit/BUILD.bazel": `load("@stressgate//rules:defs.bzl", "stress_matrix")
sh_test(name = "t", srcs = ["limit_test.sh"], size = "small", shard_count = 2)
stress_matrix(name = "s", tests = [":t"], compiler = "llvm19", configs = ["default", "arm64"])
`})
	// Two shards of a minute each run as one, and emulated code has four times as long.
	b.Run("test", "//limit:s", "--test_output=all").Exits(0).Prints("limit 121", "limit 481")

	b.Write(policy(`tests: //limit:s, when: {config: arm64}, action: quarantine, failure: {outcome: timeout}`))
	r, ran := b.Test("//limit:s")
	if r.Exits(0); !slices.Equal(ran, []string{"//limit:s_t_arm64"}) {
		t.Errorf("an entry for arm64 ran %v again", ran)
	}
}

func mistakes(_ *testing.T, b *harness.Bazel) {
	b.Write(harness.Files{"wrong/BUILD.bazel": `load("@stressgate//rules:defs.bzl", "stress_matrix")
stress_matrix(name = "route", tests = ["//native:range_test"], compiler = "llvm19")
stress_matrix(name = "suite", tests = ["//native:stress"], compiler = "llvm19")
stress_matrix(name = "absent", tests = ["//native:range_test"], compiler = "absent", route = "cc_test")
sh_test(name = "online", srcs = ["//lit:lit_test.sh"], tags = ["external"])
stress_matrix(name = "cached", tests = [":online"], compiler = "llvm19")
stress_matrix(name = "mode", tests = ["//native:range_test"], compiler = "llvm19", route = "cc_test", configs = ["osr"])
`})
	run := func(target string) *harness.Result {
		return b.Run("test", "--nocheck_visibility", "--test_output=errors", "--skip_incompatible_explicit_targets", "//wrong:"+target)
	}
	run("route").Exits(1).Complains(`give stress_matrix route = "cc_test"`)
	run("suite").Exits(1).Complains("is not a test")
	run("cached").Exits(1).Complains(`is tagged "external"`)
	run("absent").Prints("SKIPPED")
	run("mode").Exits(3).Prints("nothing ran under osr")
}
