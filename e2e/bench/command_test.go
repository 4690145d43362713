//go:build e2e

package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// sizes runs a benchmark at each size.
func sizes(b *testing.B, run func(b *testing.B, n int), list ...int) {
	harness.Command(b)
	for _, n := range list {
		b.Run(fmt.Sprint(n), func(b *testing.B) { run(b, n) })
	}
}

func goCases(b *testing.B, n int) harness.Files {
	return copies(b, "examples/go/*.go", "var kept = %d\n\nfunc init() { kept++ }", n, "stale_field_pointer.go")
}

// onCases times a command on a directory of cases, once the compiler's library is in the cache.
func onCases(b *testing.B, cases harness.Files, command string, args ...string) {
	d := harness.New(b, cases)
	args = append(args, "cases")
	d.Cells(command, append([]string{"--filter", `_[0-9][0-9]?\.`}, args...)...).Exits(0)
	measure(b, func() *harness.Result {
		r := d.Cells(command, args...).Exits(0)
		if len(r.Cells) != len(cases)/2 {
			r.Fatalf("%d cells, want %d", len(r.Cells), len(cases)/2)
		}
		return r
	})
}

func BenchmarkCommandStart(b *testing.B) {
	d := harness.New(b, nil)
	harness.Command(b)
	b.Run("help", func(b *testing.B) { measure(b, func() *harness.Result { return d.Stressgate("--help").Exits(0) }) })
	b.Run("doctor", func(b *testing.B) {
		d.Stressgate("doctor")
		measure(b, func() *harness.Result { return d.Stressgate("doctor").Prints("x86") })
	})
}

func BenchmarkCommandRunC(b *testing.B) {
	sizes(b, func(b *testing.B, n int) { onCases(b, cCases(b, n), "run", "--toolchain", llvm, "--config", "x86") }, 1, 1000, 10_000)
}

func BenchmarkCommandRunGo(b *testing.B) {
	sizes(b, func(b *testing.B, n int) { onCases(b, goCases(b, n), "run") }, 1, 100, 1000)
}

func BenchmarkCommandRunCSharp(b *testing.B) {
	sizes(b, func(b *testing.B, n int) { onCases(b, cSharpCases(b, n), "run", "--toolchain", dotnet(b)) }, 1, 30, 300)
}

func BenchmarkCommandVerify(b *testing.B) {
	sizes(b, func(b *testing.B, n int) { onCases(b, cCases(b, n), "verify", "--toolchain", llvm, "--check", "ir") }, 1, 100, 1000)
}

func BenchmarkCommandCollection(b *testing.B) {
	sizes(b, func(b *testing.B, n int) {
		d := harness.New(b, cCases(b, n))
		record := func() *harness.Result {
			return d.Stressgate("record", "--toolchain", llvm, "-o", "c.sgc", "cases").Exits(0)
		}
		record()
		b.Run("record", func(b *testing.B) { measure(b, record) })
		b.Run("replay", func(b *testing.B) {
			measure(b, func() *harness.Result { return allPass(d.Cells("replay", "--toolchain", llvm, "c.sgc"), n) })
		})
	}, 1, 30, 300)
}

// testLabel names the tests of manyTests, which are fifty to a package.
func testLabel(i int) string { return fmt.Sprintf("//area%d/p%d:t%d", i/500, i/50, i) }

// manyTests returns packages of tests that pass.
func manyTests(n int) harness.Files {
	files := harness.Files{}
	for i := range n {
		dir, name, _ := strings.Cut(testLabel(i)[2:], ":")
		files[dir+"/pass.sh"] = "#!/bin/sh\n"
		files[dir+"/BUILD.bazel"] += fmt.Sprintf("sh_test(name = %q, size = \"small\", srcs = [\"pass.sh\"])\n", name)
	}
	return files
}

const asOf = "STRESSGATE_AS_OF=2027-01-01"

// manyEntries returns a policy that names each of some tests in turn, a hundred entries to a file.
func manyEntries(n, tests int) harness.Files {
	files := harness.Files{}
	for i := range n {
		name := fmt.Sprintf("policies/p%d.yaml", i/100)
		if files[name] == "" {
			files[name] = "known_issues:\n"
		}
		files[name] += fmt.Sprintf(`  - id: e%[1]d
    issue: https://github.com/org/shop/issues/1%[1]d
    owner: "@org/team%[2]d"
    reason: It loses a race with its server.
    expires: 2027-03-01
    tests: %[3]s
    cases: Suite.case%[1]d
    action: quarantine
    failure: {matches: 'lost race %[1]d at'}
`, i, i%20, testLabel(i%tests))
	}
	return files
}

func BenchmarkCommandPolicy(b *testing.B) {
	sizes(b, func(b *testing.B, n int) {
		d := harness.New(b, manyEntries(n, n))
		d.Env = []string{asOf}
		d.Write(harness.Files{"fails.c": "int main(void) { return 3; }\n", "fails.out": "", "expectations.txt": expectations(n)})
		d.Shell("git init -q && git add -A && git -c user.name=b -c user.email=b@example.com commit -qm base").Exits(0)
		d.Stressgate("run", "--toolchain", llvm, "--json", "results.json", "fails.c").Exits(1)
		d.Replace("policies/p0.yaml", "2027-03-01", "2027-03-02")
		for _, line := range []string{
			"check --no-bazel", "list", "explain --no-bazel " + testLabel(1), "diff --no-bazel --base HEAD", "renew --diff --days 80 e1",
			"add --diff --results results.json --owner me --issue https://github.com/org/shop/issues/2",
			"prune --diff --no-bazel --results results.json", "import --diff --owner me --tests //a:b expectations.txt",
		} {
			args := strings.Fields("policy " + line)
			b.Run(args[1], func(b *testing.B) { measure(b, func() *harness.Result { return d.Stressgate(args...).Exits(0) }) })
		}
	}, 10, 1000, 10_000)
}

// expectations returns a file in Chromium's format.
func expectations(n int) string {
	var text strings.Builder
	text.WriteString("# tags: [ linux mac ]\n# results: [ Failure ]\n")
	for i := range n {
		fmt.Fprintf(&text, "crbug.com/1%d [ linux ] suite/case%d [ Failure ]\n", i, i)
	}
	return text.String()
}

func BenchmarkCommandAdopt(b *testing.B) {
	sizes(b, func(b *testing.B, n int) {
		d := harness.New(b, manyTests(n))
		d.Write(harness.Files{"MODULE.bazel": `bazel_dep(name = "stressgate")`})
		measure(b, func() *harness.Result { return d.Stressgate("adopt", "--diff").Exits(0).Prints("with_policy") })
	}, 50, 5000, 50_000)
}

func BenchmarkCommandReport(b *testing.B) {
	sizes(b, func(b *testing.B, n int) {
		cells := make([]string, n)
		for i := range cells {
			cells[i] = fmt.Sprintf(`{"case": "cases/c%d.c", "config": %q, "compiler": "llvm 22.1.8", "executed": "native", `, i/len(eight), eight[i%len(eight)])
			if i%10 == 0 {
				cells[i] += fmt.Sprintf(`"outcome": "wrong-output", "verdict": "fail", "output": "%d", "expected": "-1", "reproduce": "stressgate run"}`, i)
			} else {
				cells[i] += `"outcome": "pass", "verdict": "pass"}`
			}
		}
		d := harness.New(b, harness.Files{"results.json": `{"version": 1, "verdict": "fail", "cells": [` + strings.Join(cells, ",") + "]}"})
		measure(b, func() *harness.Result {
			return d.Stressgate("report", "--html", "report.html", "--markdown", "summary.md", "results.json").Exits(1)
		})
	}, 10, 10_000, 100_000)
}
