//go:build e2e

// Package remote_test runs the examples on Bazel's reference worker, which cannot see this machine's compilers.
package remote_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type files = harness.Files

const (
	stress   = "//examples/go:stress_x86-tailcall"
	settings = `required:
  - {tests: ` + stress + `, executed: native}
  - //examples/llvm:llvm19
  - //examples/go:verify_x86
  - //probe:blind
`
	probes = `load("//rules:defs.bzl", "with_policy")

def _impl(ctx):
    out = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(out, "#!/bin/sh\n" + ctx.attr.script, is_executable = True)
    return [DefaultInfo(executable = out)]

script_test = rule(_impl, attrs = {"script": attr.string()}, test = True)
obedient_test = with_policy(script_test)
`
	entry = "  - {id: %s, issue: 'https://example.com/1', owner: o, reason: r, expires: %s, %s}\n"
)

var targets = []string{stress, "//examples/go:verify_x86", "//examples/go:replay_x86", "//examples/llvm:llvm19", "//probe:blind", "//probe:known"}

// runners lists how Bazel says that it ran processes, leaving out those that are no more than a write.
func runners(r *harness.Result) []string {
	summary := regexp.MustCompile(`INFO: \d+ process(?:es)?: (.*)\.`).FindStringSubmatch(r.Stderr)
	if summary == nil {
		r.Fatalf("Bazel did not count its processes")
	}
	var names []string
	for part := range strings.SplitSeq(summary[1], ", ") {
		if _, name, _ := strings.Cut(part, " "); name != "internal" {
			names = append(names, name)
		}
	}
	return names
}

func TestRemoteExecution(t *testing.T) {
	b := harness.Clone(t)
	today := strings.TrimSpace(b.Shell("TZ=UTC git log -1 --date=format-local:%F --format=%cd").Exits(0).Stdout)
	started := filepath.Join(t.TempDir(), "started")
	address, kill := startWorker(t, hidden(t, b))
	b.Write(files{
		// The variable makes the tests run, whatever the worker remembers of an earlier run.
		".bazelrc": b.Read(".bazelrc") + fmt.Sprintf(`
build --remote_executor=grpc://%s --spawn_strategy=remote --noremote_local_fallback --remote_download_minimal
build --disk_cache= --jobs=%d --extra_execution_platforms=//platforms:x86-worker --test_env=RUN=%s
`, address, runtime.NumCPU()+1, rand.Text()),
		"policies/gate.yaml":  settings,
		"policies/probe.yaml": "known_issues:\n" + fmt.Sprintf(entry, "probe", today, "tests: //probe:known, failure: {matches: broken}"),
		"probe/script.bzl":    probes,
		"probe/a_test.go":     "package probe\nimport \"testing\"\nfunc TestA(*testing.T) {}\n",
		"probe/BUILD": fmt.Sprintf(`load("@io_bazel_rules_go//go:def.bzl", "go_test")
load("//rules:defs.bzl", "stress_matrix")
load(":script.bzl", "obedient_test", "script_test")
script_test(name = "calls", script = "llc /dev/null -o /dev/null")
stress_matrix(name = "harness", tests = [":calls"], compiler = "llvm19", configs = ["x86-tailcall"])
go_test(name = "built", srcs = ["a_test.go"])
stress_matrix(name = "go", tests = [":built"], configs = ["x86-tailcall"])
script_test(name = "blind", script = "! [ -e %s/bin/go ] && ! [ -e %s ]")
script_test(name = "hangs", script = "touch %s; sleep 600")
obedient_test(name = "known", script = "echo broken; exit 1")
`, harness.HostGo(t), harness.Installed(t, "/usr/lib/llvm-19/bin/llc"), started),
	})
	b.Commit()
	gate := func(b *harness.Bazel, args ...string) *harness.Result {
		b.T.Helper()
		return b.Cells("gate", append([]string{"--bazel", b.Launcher, "--as-of", "commit"}, args...)...)
	}
	run := func(b *harness.Bazel, more ...string) *harness.Result {
		b.T.Helper()
		return gate(b, slices.Concat([]string{"--"}, targets, more)...)
	}

	b.Step("everything runs on the worker, and the gate gets its reports", func(t *testing.T, b *harness.Bazel) {
		r := run(b, "//policies:policy_test").Exits(0).Prints("7 tests (0 cached)").Has("examples/go/wide_carry.go", stress, "pass", "pass")
		for _, target := range []string{"//probe:known", "//examples/llvm:llvm19_x86-tailcall"} {
			if !slices.ContainsFunc(r.Cells, func(c harness.Cell) bool { return c.Target == target && c.Verdict == "known" }) {
				r.Fatalf("%s has no known failure", target)
			}
		}
		if got := slices.DeleteFunc(runners(r), func(name string) bool { return name == "remote cache hit" }); !slices.Equal(got, []string{"remote"}) {
			t.Errorf("processes ran as %q", got)
		}
		b.Run("aquery", "mnemonic(TestRunner, "+stress+")").Exits(0).Prints("//platforms:x86-worker", "Arch: amd64", "OSFamily: linux")
	})

	b.Step("so do existing tests under stress", func(_ *testing.T, b *harness.Bazel) {
		const harnessed = "//probe:harness_calls_x86-tailcall"
		run(b, harnessed).Exits(0).Has(harnessed, "x86-tailcall", "pass", "pass")
		if harness.Everything() { // It takes another build of Go's library.
			run(b, "//probe:go").Exits(0).Has("TestA", "x86-tailcall", "pass", "pass")
		}
	})

	b.Step("a fresh output base finds it all in the cache", func(_ *testing.T, b *harness.Bazel) {
		b.Run("clean", "--expunge").Exits(0)
		r := b.Run(append([]string{"test", "--build_event_json_file=remote.json"}, targets...)...).Exits(0)
		if diff := cmp.Diff([]string{"remote cache hit"}, runners(r)); diff != "" {
			r.Fatalf("%s", diff)
		}
		gate(b, "--bep", "remote.json").Exits(1).Prints("has no copy on this machine", "--remote_download_regex")
		run(b).Exits(0).Prints("6 tests (6 cached)").Complains("fetching them")
		// This stream names blobs, and the gate finds their copies by digest.
		b.Run(append([]string{"test", "--build_event_json_file=copied.json", "--remote_download_regex=.*/test[.]xml"}, targets...)...).Exits(0)
		gate(b, "--bep", "copied.json").Exits(0).Prints("6 tests (6 cached)")
	})

	b.Step("an entry that skips a whole check blocks", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{"policies/all.yaml": "known_issues:\n" + fmt.Sprintf(entry, "all", today, "cases: '**', action: skip")})
		run(b).Exits(1).Prints(stress+" ran no case", "//examples/llvm:llvm19 ran no case")
	})

	b.Step("a worker that dies is an infrastructure failure", func(t *testing.T, b *harness.Bazel) {
		go func() {
			for t.Context().Err() == nil {
				if _, err := os.Stat(started); err == nil {
					kill()
					return
				}
				time.Sleep(50 * time.Millisecond)
			}
		}()
		run(b, "//probe:hangs").Exits(1).Prints("infrastructure failure: REMOTE_ERROR")
	})
}
