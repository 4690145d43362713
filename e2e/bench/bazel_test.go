//go:build e2e

package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func withoutDiskCache(w *harness.Bazel) {
	w.Write(harness.Files{".bazelrc": w.Read(".bazelrc") + "build --disk_cache=\n"})
}

// BenchmarkBazelReadme times the README's first command in a new clone. Bazel itself is installed anew.
func BenchmarkBazelReadme(b *testing.B) {
	gate := func(w *harness.Bazel) { w.Run("run", "//:gate").Exits(0).Prints("GATE PASS") }
	cache := b.TempDir()
	w, f := harness.Clone(b), figures{}
	w.Env = append(w.Env, "STRESSGATE_CACHE="+cache)
	withoutDiskCache(w)
	f.time("cold-", func() { gate(w) })
	for b.Loop() {
		f.time("warm-", func() { gate(w) })
	}
	f.report(b)
}

// BenchmarkBazelWrapped has two entries for each wrapped test.
func BenchmarkBazelWrapped(b *testing.B) {
	sizes(b, func(b *testing.B, n int) {
		w := workspace(b, `merge_gate(name = "gate")`+"\n"+`policy_test(name = "policy_test")`, manyTests(n))
		w.Env = []string{asOf}
		w.Write(manyEntries(2*n, n))
		w.Write(harness.Files{"policies/gate.yaml": "required: //...\n", ".bazelrc": w.Read(".bazelrc") + "test --test_summary=terse\n"})
		w.Stressgate("adopt").Exits(0)
		w.Run("test", "//:gate", "//:policy_test", testLabel(0)).Exits(0)
		withoutDiskCache(w)
		test := func(ran int) { w.Run("test", "//...").Exits(0).Prints(fmt.Sprintf("Executed %d out of %d", ran, n+1)) }

		f := figures{}
		f.time("first-", func() { test(n) })
		for round := 0; b.Loop(); round++ {
			f.time("unchanged-", func() { test(1) })
			w.Replace("policies/p0.yaml", "lost race 7 at", "lost race 7 at most")
			f.time("edit-", func() { test(2) })
			w.Replace("policies/p0.yaml", fmt.Sprintf("2027-03-%02d", round+1), fmt.Sprintf("2027-03-%02d", round+2))
			f.time("renewal-", func() { test(1) })
			f.time("gate-", func() { w.Run("run", "//:gate").Exits(0) })
		}
		f.report(b)
	}, 50, 500, 5000)
}

// touch changes each case, so that neither a test's result nor an action's is cached.
func touch(w *harness.Bazel, cases harness.Files) {
	for name := range cases {
		if !strings.HasSuffix(name, ".out") {
			w.Write(harness.Files{name: fmt.Sprintf("%s// %d\n", cases[name], now())})
		}
	}
}

func BenchmarkBazelRules(b *testing.B) {
	const targets = `
CASES = glob(["cases/*.c"])
stress_suite(name = "stress_suite", srcs = CASES, compiler = "llvm22", configs = ["x86"], timeout = "eternal")
verifier_test(name = "verifier_test", srcs = CASES, compiler = "llvm22", timeout = "eternal")
replay_collection(name = "collection", srcs = CASES, compiler = "llvm22")
replay_test(name = "replay_test", collection = ":collection", compiler = "llvm22", timeout = "eternal")`
	w := workspace(b, targets, cCases(b, 1))
	w.Run("test", "//...").Exits(0)
	for _, rule := range []struct {
		name  string
		sizes []int
	}{{"stress_suite", []int{1, 1000, 10_000}}, {"verifier_test", []int{1, 100, 1000}}, {"replay_test", []int{1, 30, 300}}} {
		b.Run(rule.name, func(b *testing.B) {
			sizes(b, func(b *testing.B, n int) {
				cases := cCases(b, n)
				w.Shell("rm -r cases").Exits(0)
				w.Write(cases)
				f := figures{}
				for b.Loop() {
					touch(w, cases)
					f.time("", func() { w.Run("test", "//:"+rule.name).Exits(0).Prints("Executed 1 out of 1") })
				}
				f.report(b)
			}, rule.sizes...)
		})
	}
}
