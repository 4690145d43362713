//go:build e2e

package bench_test

import (
	"fmt"
	"os"
	"testing"

	"stressgate/e2e/harness"
)

// overhead times a command with stress and without.
func overhead(b *testing.B, stressed, plain func()) {
	stressed()
	plain()
	f := figures{}
	for b.Loop() {
		f.cost("plain-", plain)
		f.cost("", stressed)
	}
	f.report(b)
}

// BenchmarkCommandExecLit has a lit suite whose tests each run llc and FileCheck.
func BenchmarkCommandExecLit(b *testing.B) {
	sizes(b, func(b *testing.B, n int) {
		d := harness.New(b, harness.Files{"lit.cfg": "import lit.formats\nconfig.name = 's'\nconfig.test_format = lit.formats.ShTest()\nconfig.suffixes = ['.ll']\n"})
		for i := range n {
			d.Write(harness.Files{fmt.Sprintf("t%d.ll", i): fmt.Sprintf("; RUN: llc < %%s | FileCheck %%s\n; CHECK: f%d:\ndefine i32 @f%[1]d() { ret i32 %[1]d }\n", i)})
		}
		d.Env = []string{"PATH=" + llvm + "/bin:" + os.Getenv("PATH")}
		overhead(b, func() {
			allPass(d.Cells("exec", "--toolchain", llvm, "--config", "jitstress-regs", "--", "lit", "-j2", "-q", "."), n)
		}, func() { d.Shell("lit -j2 -q .").Exits(0) })
	}, 1, 100, 1000)
}

func BenchmarkCommandExecGo(b *testing.B) {
	sizes(b, func(b *testing.B, n int) {
		d := harness.New(b, harness.Files{"go.mod": "module m\n"})
		for i := range n {
			d.Write(harness.Files{fmt.Sprintf("p%d/a_test.go", i): "package p\nimport \"testing\"\nfunc TestA(t *testing.T) { t.Log(1) }\n"})
		}
		overhead(b, func() {
			allPass(d.Cells("exec", "--config", "jitstress2", "--", "go", "test", "./..."), n)
		}, func() { d.Shell("go test -count=1 ./...").Exits(0) })
	}, 1, 30)
}

// BenchmarkBazelMatrix has one go_test with that many cases, which is built already.
func BenchmarkBazelMatrix(b *testing.B) {
	w := workspace(b, `load("@rules_go//go:def.bzl", "go_test")
load("@stressgate//rules:defs.bzl", "stress_matrix")
go_test(name = "plain", srcs = ["a_test.go"])
stress_matrix(name = "stressed", tests = [":plain"], configs = ["x86-tailcall"])`, harness.Files{})
	sizes(b, func(b *testing.B, n int) {
		w.Write(harness.Files{"a_test.go": fmt.Sprintf("package p\nimport \"testing\"\nfunc TestA(t *testing.T) { for range %d { t.Run(\"\", func(*testing.T) {}) } }\n", n)})
		test := func(target string) func() {
			return func() { w.Run("test", "--nocache_test_results", target).Exits(0).Prints("Executed 1 out of 1") }
		}
		overhead(b, test("//:stressed"), test("//:plain"))
	}, 1, 1000, 100_000)
}

func BenchmarkCommandBisect(b *testing.B) {
	harness.Command(b)
	for name, args := range map[string][]string{
		"llvm":   {"--config", "x86-tailcall", "--toolchain", "/usr/lib/llvm-19", "e2e/llvm/testdata/struct_return_popped_twice.ll"},
		"dotnet": {"--config", "tailcall", "--toolchain", harness.Installed(b, "dotnet-10.0.0/lib/dotnet"), "examples/dotnet/tail_stack_args.cs"},
		"go":     {"--toolchain", harness.FaultyGo(b), "examples/go/stale_field_pointer.go"},
	} {
		b.Run(name, func(b *testing.B) {
			d := &harness.Dir{T: b, Path: harness.Root, Env: []string{"PATH=" + harness.Installed(b, "dotnet-sdk/lib/dotnet") + ":" + os.Getenv("PATH")}}
			bisect := func() *harness.Result {
				return d.Stressgate(append([]string{"bisect", "-o", b.TempDir() + "/report"}, args...)...).Exits(0)
			}
			bisect()
			measure(b, bisect)
		})
	}
}
