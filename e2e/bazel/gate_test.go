//go:build e2e

// Package bazel_test runs real Bazel, in a copy of this repository. e2e/install has users' workspaces.
package bazel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type files = harness.Files

const (
	stale    = "examples/go/stale_field_pointer.go"
	headline = "//examples/go:stress_x86-tailcall"
	apple    = "//examples/go:stress_arm64-apple-no-r2r"
)

var expiry = regexp.MustCompile(`expires: (\S+)`)

// gateOn runs the gate on a few tests. Only they are required, so only they can block.
func gateOn(b *harness.Bazel, tests ...string) *harness.Result {
	b.T.Helper()
	b.Write(files{"policies/gate.yaml": "required: ['" + strings.Join(tests, "', '") + "']"})
	return b.Gate(append([]string{"--"}, tests...)...)
}

func TestRepository(t *testing.T) {
	b := harness.Clone(t)
	b.Commit()
	// e2e/docs runs the gate on the host's Go.
	b.Write(files{"MODULE.bazel": b.Read("MODULE.bazel") + fmt.Sprintf("stressgate.go(name = \"go\", goroot = %q)\n", harness.FaultyGo(t))})
	b.Write(files{"MODULE.bazel": b.Read("MODULE.bazel") + fmt.Sprintf("stressgate.go(name = \"older\", goroot = %q)\n", harness.OlderGo(t))})
	b.Commit()
	lastDay := harness.Must(time.Parse(time.DateOnly, expiry.FindStringSubmatch(b.Read("policies/go.yaml"))[1]))(t)
	day := func(offset int) string { return lastDay.AddDate(0, 0, offset).Format(time.DateOnly) }
	// addEntry puts an entry in a new file.
	addEntry := func(b *harness.Bazel, keys string) {
		b.Write(files{"policies/new/new.yml": fmt.Sprintf(
			"known_issues: [{id: new, issue: 'https://github.com/golang/go/issues/1', owner: me, reason: It fails., expires: %s, %s}]", day(-1), keys)})
	}

	b.Step("the README's first command passes, with the miscompile known", func(t *testing.T, b *harness.Bazel) {
		first := regexp.MustCompile("(?s)```sh\n(.*?)(\n| +#)").FindStringSubmatch(b.Read("README.md"))[1]
		b.Shell(first).Exits(0).Prints("GATE PASS", "known: go-stale-field-pointer, in 3 cells of "+stale, "golang/go/issues/81612")
		r := b.Gate("--profile", "ci").Exits(0).Has(stale, headline, "wrong-output", "known").
			Has("examples/llvm/musttail_stack_args.ll", "//examples/llvm:llvm22_x86-tailcall", "run-failure", "known").
			Has("examples/llvm/musttail_stack_args.ll", "//examples/llvm:llvm19_x86-tailcall", "pass", "pass").
			Has("examples/llvm/callee_pop_spill.ll", "//examples/llvm:llvm16_arm64-apple-tailcall-minopts", "run-failure", "known").
			Has("examples/llvm/tail_virtual_delegate.cpp", "//examples/llvm:llvm22_arm64-apple-no-r2r", "pass", "pass").
			Has("examples/dotnet/length_minus_length.cs", "//examples/dotnet:dotnet8_fullopts", "wrong-output", "known").
			Has("examples/dotnet/length_minus_length.cs", "//examples/dotnet:dotnet10_tailcall", "pass", "pass").
			Has(stale, apple, "compiled", "pass").
			Has(stale, "//examples/go:verify_x86", "compiled", "pass").Has(stale, "//examples/go:replay_x86", "pass", "pass")
		if got := r.Cell(stale, "arm64+jitstress2").Executed; got != "emulated" {
			t.Errorf("arm64 executed %q", got)
		}
	})

	b.Step("the day after expiry blocks, though every result is cached", func(t *testing.T, b *harness.Bazel) {
		named := []string{"entry go-stale-field-pointer expired after " + day(0), "owner: stressgate maintainers", "issue: https://github.com/golang/go/issues/81612"}
		b.Gate("--as-of", day(0)).Exits(0).Prints("holds only until " + day(0))
		r := b.Gate("--as-of", day(1)).Exits(1).Prints(named...)
		var tests, cached int
		if _, err := fmt.Sscanf(r.Stdout, "GATE BLOCKED as of "+day(1)+": %d tests (%d cached)", &tests, &cached); err != nil || cached != tests-1 {
			t.Errorf("%d of %d tests were cached, want all but policy_test (%v)", cached, tests, err)
		}
		b.Gate("--as-of", day(1), "--", "//examples/go:all").Exits(1).Prints(named...) // The gate needs no help from policy_test.
		b.Env = append(b.Env, "STRESSGATE_AS_OF="+day(0))
		b.Run("test", "//policies:policy_test").Exits(0)
		b.Env = append(b.Env, "STRESSGATE_AS_OF="+day(1))
		b.Run("test", "--test_output=errors", "//policies:policy_test").Exits(3).Prints(named...)
	})

	b.Step("an edit re-runs only what it names", func(t *testing.T, b *harness.Bazel) {
		reruns := func(want ...string) {
			t.Helper()
			r, ran := b.Test("//examples/go/...")
			if diff := cmp.Diff(want, ran); diff != "" {
				r.Fatalf("%s", diff)
			}
			r.Exits(0)
		}
		reruns()
		b.Replace("policies/go.yaml", "expires: "+day(0), "expires: "+day(-3)+" # renewed")
		b.Replace("policies/go.yaml", "stressgate maintainers", "others")
		reruns()
		addEntry(b, "tests: '"+headline+"', cases: examples/go/wide_carry.go, action: skip")
		reruns(headline)
		b.Replace("policies/new/new.yml", "wide_carry.go", "wide_*")
		reruns(headline)
		b.Replace("policies/new/new.yml", "'"+headline+"'", "['"+headline+"', '//examples/go:verify_x86']")
		reruns("//examples/go:verify_x86")
	})

	b.Step("without the entry the miscompile blocks", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{"policies/go.yaml": ""})
		r := gateOn(b, headline).Exits(1).Has(stale, headline, "wrong-output", "fail").Prints("GATE BLOCKED", "expected:\n    | true true", "actual:\n    | false false")
		reproduce := r.Cell(stale, headline).Reproduce
		r.Prints("reproduce: " + reproduce)
		b.Shell(reproduce).Exits(3).Prints("| false false", "FAIL: 1 failed\n")
	})

	b.Step("an entry must fit the failure", func(_ *testing.T, b *harness.Bazel) {
		b.Replace("policies/go.yaml", "^false false", "^false true")
		addEntry(b, "tests: //examples/go:stress, cases: examples/go/wide_carry.go, failure: {outcome: wrong-output}")
		gateOn(b, headline, apple).Exits(1).Has(stale, headline, "wrong-output", "fail").Prints("expects a different failure").
			Has("examples/go/wide_carry.go", headline, "pass", "unexpected-pass").
			Has("examples/go/wide_carry.go", apple, "compiled", "pass")
	})

	b.Step("a required check must run, whole", func(_ *testing.T, b *harness.Bazel) {
		b.Gate("--", "--test_filter=wide_carry", "//examples/go:all").Exits(1).Prints("required check //examples/go:stress", "ran with --test_filter")
		addEntry(b, "tests: //examples/go:verify, action: skip")
		b.Gate().Exits(1).Prints("required check //examples/go:verify ran no case")
		b.Write(files{"policies/new/new.yml": ""})
		b.Replace("examples/go/BUILD.bazel", `name = "verify",`, `name = "verify", tags = ["manual"],`)
		b.Gate().Exits(1).Prints("required check //examples/go:verify", "did not run", `"manual"`)
		b.Replace("policies/gate.yaml", "//examples/go:verify", "//examples/go/...")
		b.Gate().Exits(1).Prints("required check //examples/go/...: //examples/go:verify_arm64-apple-no-r2r, //examples/go:verify_x86 did not run")
	})

	b.Step("the verifier check fails on a real verifier failure", func(t *testing.T, b *harness.Bazel) {
		b.Write(files{
			"examples/v/range4.go":   string(harness.Must(os.ReadFile(filepath.Join(harness.FaultyGo(t), "test", "range4.go")))(t)),
			"examples/v/BUILD.bazel": `load("//rules:defs.bzl", "verifier_test")` + "\n" + `verifier_test(name = "v", srcs = ["range4.go"], configs = ["x86"])`,
		})
		gateOn(b, "//examples/v:v").Exits(1).Has("examples/v/range4.go", "x86", "verifier-failure", "fail").Prints("two live memory values")
		addEntry(b, "cases: examples/v/range4.go, failure: {outcome: verifier-failure, matches: two live memory}")
		gateOn(b, "//examples/v:v", "//policies:policy_test").Exits(0).Has("examples/v/range4.go", "x86", "verifier-failure", "known")
	})

	b.Step("generated IR is checked, and its findings reach JUnit", func(t *testing.T, b *harness.Bazel) {
		b.Write(files{"examples/verifier/BUILD.bazel": b.Read("examples/verifier/BUILD.bazel") + `
genrule(name = "gen", srcs = ["memprof_direct_recursion.ll"], outs = ["bad.ll"], cmd = "sed 's/^!1 = .*/!1 = !{i64 99}/' $< >$@")
verifier_test(name = "bad", srcs = ["bad.ll"], compiler = "llvm22", checks = ["memprof"])`})
		b.Run("test", "//examples/verifier:bad").Exits(3)
		if xml := b.TestLog("examples/verifier/bad_default/test.xml"); !regexp.MustCompile(`<failure [^<]*bad\.ll:\d+: in grab`).MatchString(xml) {
			t.Errorf("no finding in %s", xml)
		}
	})

	b.Step("the replay check fails when the compiler changes", func(_ *testing.T, b *harness.Bazel) {
		b.Run("build", "//examples/go:recording").Exits(0)
		b.Shell(`mkdir examples/r && cp "$(tools/bazel info bazel-bin)/examples/go/recording.sgc" examples/r/pinned.sgc`).Exits(0)
		b.Write(files{"examples/r/BUILD.bazel": `load("//rules:defs.bzl", "replay_test")
replay_test(name = "r", collection = "pinned.sgc", compiler = "go", configs = ["x86"])`})
		gateOn(b, "//examples/r:r").Exits(0).Has(stale, "//examples/r:r_x86", "pass", "pass")
		b.Replace("examples/r/BUILD.bazel", `"go"`, `"older"`)
		gateOn(b, "//examples/r:r").Exits(1).Has(stale, "//examples/r:r_x86", "replay-diff", "fail").
			Has("examples/go/wide_carry.go", "//examples/r:r_x86", "replay-miss", "fail")
	})

	b.Step("bad input", func(_ *testing.T, b *harness.Bazel) {
		addEntry(b, "cases: a.go, action: skip, when: {arch: x68}")
		b.Gate().Exits(2).Complains("policies/new/new.yml:1:", `unknown arch "x68"; did you mean "x86"?`)
		b.Run("test", headline).Exits(1).Complains(`unknown arch "x68"`)
		b.Run("test", "--test_output=errors", "//policies:policy_test").Exits(3).Prints(`unknown arch "x68"`)
		b.Run("query", "//examples/...").Exits(0)
		b.Write(files{"policies/new/new.yml": ""})
		b.Replace("examples/go/BUILD.bazel", `"default",`, `"dfault",`)
		b.Gate().Exits(1).Prints("did not build", "BUILD_FAILURE").Complains(`unknown configuration "dfault"; did you mean "default"?`)
	})

	b.Step("the test protocol", testProtocol(addEntry))

	b.Step("the policy can be turned off, but not for the gate", func(_ *testing.T, b *harness.Bazel) {
		b.Run("test", "--test_output=errors", "--//rules:no_policy", headline).Exits(3).Prints("| false false")
		b.Gate("--", "--//rules:no_policy", "//examples/go:verify_x86").Exits(1).Prints("policy turned off")
	})

	// This comes last, since it changes the tools and so every result.
	b.Step("a mode whose flags are emptied is inert", func(_ *testing.T, b *harness.Bazel) {
		b.Replace("platforms/go.yaml", "tailcall:\n      flags: [-l=1]", "tailcall:\n      flags: []")
		gateOn(b, headline).Exits(1).Has(stale, headline, "inert", "fail").Prints("mode tailcall does nothing")
	})
}
