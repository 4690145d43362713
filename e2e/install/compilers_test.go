//go:build e2e

package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"stressgate/e2e/harness"
)

const compilersModule = `
stressgate = use_extension("@stressgate//rules:extensions.bzl", "stressgate")
stressgate.llvm(name = "absent", prefix = "/nowhere")
stressgate.llvm(name = "swapped", prefix = "${LLVM_UNDER_TEST}")
use_repo(stressgate, "stressgate_compilers")
`

// The driver is a compiler that is built in the workspace, and reads a file of its own.
const driver = `package main

import (
	"os"
	"strings"
	"syscall"

	"github.com/bazelbuild/rules_go/go/runfiles"
)

func main() {
	path, _ := runfiles.Rlocation("_main/flags.txt")
	flags, err := os.ReadFile(path)
	if err != nil {
		panic(err)
	}
	args := append(strings.Fields("gcc -DLEVEL=1 "+string(flags)), os.Args[1:]...)
	panic(syscall.Exec("/usr/bin/gcc", args, os.Environ()))
}
`

const compilersBuild = `
load("@rules_go//go:def.bzl", "go_binary")
load("@stressgate//rules:defs.bzl", "custom_compiler", "llvm_compiler", "merge_gate", "stress_suite")

merge_gate(name = "gate")

go_binary(name = "driver", srcs = ["driver.go"], data = ["flags.txt"], deps = ["@rules_go//go/runfiles"], tags = ["manual"])
custom_compiler(name = "gcc", tools = {"cc": ":driver"})
stress_suite(name = "own", srcs = ["level.c", "plain.c"], compiler = ":gcc", configs = ["x86-tailcall"])

stress_suite(name = "go", srcs = ["a.go"], configs = ["arm64"])
stress_suite(name = "absent", srcs = ["plain.c"], compiler = "absent")
stress_suite(name = "llvm", srcs = ["tail.ll"], compiler = "swapped", configs = ["x86"], tags = ["manual"])

llvm_compiler(name = "patched_llvm", prefix = ["@stressgate_compilers//:swapped"], tools = {"llc": "llc.sh"}, tags = ["manual"])
stress_suite(name = "patched", srcs = ["tail.ll"], compiler = ":patched_llvm", configs = ["x86"], tags = ["manual"])
`

// ownCompilers turns a Bzlmod workspace into that of a team with compilers of its own. bin is its PATH.
func ownCompilers(t *testing.T, b *harness.Bazel, bin string) {
	b.Shell("rm -r cases checks policies").Exits(0)
	b.Write(files{
		"MODULE.bazel": b.Read("MODULE.bazel") + compilersModule, "BUILD.bazel": compilersBuild,
		"platforms/stressgate.yaml": harness.Repo(t, "e2e/custom/testdata/platforms/stressgate.yaml"),
		"driver.go":                 driver, "flags.txt": "-DNAME=2",
		"level.c": "#include <stdio.h>\nint main(void) { printf(\"%d %d\\n\", LEVEL, NAME); }", "level.out": "1 2\n",
		"plain.c": "int main(void) { return 0; }",
		"a.go":    "package main\nfunc main() {}", "a.out": "",
		"tail.ll": harness.Repo(t, "examples/llvm/musttail_stack_args.ll"), "tail.out": harness.Repo(t, "examples/llvm/musttail_stack_args.out"),
		"llc.sh":             "#!/bin/sh\nexec /usr/lib/llvm-19/bin/llc \"$@\"\n",
		"policies/gate.yaml": "required: //:own\nprofiles: {everything: {required: //...}}",
	})
	b.Commit()
	llvm := filepath.Join(t.TempDir(), "llvm")
	b.Env = append(b.Env, "LLVM_UNDER_TEST="+llvm)
	link := func(t *testing.T, target, path string) {
		_ = os.Remove(path)
		if err := os.Symlink(target, path); err != nil {
			t.Fatal(err)
		}
	}

	b.Step("an absent compiler is skipped, unless it is required", func(_ *testing.T, b *harness.Bazel) {
		b.Gate().Exits(0).Has("level.c", "x86-tailcall", "pass", "pass").Prints("//:absent_default", "skipped as incompatible")
		b.Gate("--profile", "everything").Exits(1).Prints("//:absent_default was skipped as incompatible")
	})

	b.Step("installing qemu turns a cached compiled into a run", func(t *testing.T, b *harness.Bazel) {
		b.Gate().Exits(0).Has("a.go", "arm64", "compiled", "pass")
		link(t, harness.Must(exec.LookPath("qemu-aarch64"))(t), filepath.Join(bin, "qemu-aarch64"))
		if r, ran := b.Test("//..."); !slices.Equal(ran, []string{"//:go_arm64"}) {
			r.Fatalf("re-ran %v", ran)
		}
		b.Gate().Exits(0).Has("a.go", "arm64", "pass", "pass")
	})

	b.Step("a compiler built in the workspace is rebuilt and retested", func(_ *testing.T, b *harness.Bazel) {
		b.Replace("driver.go", "LEVEL=1", "LEVEL=9")
		r, ran := b.Test("//...")
		if r.Exits(3).Prints(`line 1 is "9 2"`); !slices.Equal(ran, []string{"//:own_x86-tailcall"}) {
			r.Fatalf("re-ran %v", ran)
		}
		b.Write(files{"policies/gate.yaml": "unsupported: {reason: r, cases: level.c, when: {compiler: gcc}}"})
		b.Run("test", "//:own").Exits(0)
		b.Run("test", "--@stressgate//rules:no_policy", "//:own").Exits(3)
	})

	b.Step("replacing an installed compiler re-runs its tests", func(t *testing.T, b *harness.Bazel) {
		link(t, harness.Installed(t, "/usr/lib/llvm-19"), llvm)
		b.Gate("--", "//:llvm", "//:own").Exits(0).Has("tail.ll", "x86", "pass", "pass")
		link(t, harness.Installed(t, "/usr/lib/llvm-22"), llvm)
		b.Gate("--", "//:llvm", "//:patched", "//:own").Exits(1).Has("tail.ll", "//:llvm_x86", "run-failure", "fail").Has("tail.ll", "//:patched_x86", "pass", "pass")
	})

	b.Step("a policy directory can come and go", func(t *testing.T, b *harness.Bazel) {
		b.Write(files{"policies/sub/naïve name.yaml": "nonsense: 1"})
		b.Run("test", "//:go").Exits(1).Complains(`name.yaml:1:1: unknown key "nonsense"`)
		if err := os.RemoveAll(filepath.Join(b.Path, "policies/sub")); err != nil {
			t.Fatal(err)
		}
		b.Run("test", "//:go").Exits(0)
	})
}
