//go:build e2e

package llvm_test

import (
	"os"
	"path/filepath"
	"testing"

	"stressgate/e2e/harness"
)

func TestPartialPrefixes(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{"a.c": helloC, "b.ll": helloIR})
	r := d.Cells("run", "--toolchain", partial(t, "llc", "opt", "lld"), "--config", "x86-tailcall,arm64-apple", ".").Exits(0)
	says(t, r, "a.c", "x86-tailcall", "not-run", "no bin/clang")
	says(t, r, "b.ll", "x86-tailcall", "pass", "")
	says(t, r, "b.ll", "arm64-apple", "not-run", "no bin/clang")

	bare := partial(t, "llc", "opt")
	says(t, d.Cells("run", "--toolchain", bare, "b.ll").Exits(0), "b.ll", "default", "pass", "")
	noLLD := partial(t, "llc", "opt", "clang")
	says(t, d.Cells("run", "--toolchain", noLLD, "--config", "arm64", "b.ll").Exits(1), "b.ll", "arm64", "not-run", "no bin/lld")
	d.Cells("run", "--toolchain", bare, "--tool", "lld="+prefix(t, 19)+"/bin/lld", "--config", "x86", "b.ll").Has("b.ll", "x86", "pass", "pass")
	d.Cells("verify", "--toolchain", bare, "--config", "arm64-apple-no-r2r", "b.ll").Exits(0)
	d.Stressgate("run", "--toolchain", d.Path, "b.ll").Exits(2).Complains("not an LLVM prefix")
}

func TestWithNothingOnPath(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{"a.c": helloC})
	harness.Command(t)
	d.Env = []string{"PATH="}
	r := d.Cells("run", "--config", "x86,arm64-apple", "a.c").Exits(0)
	says(t, r, "a.c", "x86", "pass", "")
	says(t, r, "a.c", "arm64-apple", "compiled", "install qemu-aarch64")
}

func TestSysroot(t *testing.T) {
	t.Parallel()
	root := partial(t, "llc", "opt", "lld", "clang-22")
	mirror := func(patterns ...string) {
		for _, pattern := range patterns {
			for _, path := range harness.Must(filepath.Glob(pattern))(t) {
				link(t, path, filepath.Join(root, "sysroot", path))
			}
		}
	}
	const gcc = "/usr/lib/gcc/x86_64-linux-gnu/*/"
	mirror("/usr/include/*", gcc+"crt*.o", gcc+"lib*", "/usr/lib/x86_64-linux-gnu/crt?.o", "/usr/lib/x86_64-linux-gnu/lib[cm].so",
		"/usr/lib/x86_64-linux-gnu/libc_nonshared.a", "/usr/lib/x86_64-linux-gnu/libgcc_s.so.1", "/usr/lib/x86_64-linux-gnu/libstdc++.so.6",
		"/lib/x86_64-linux-gnu/lib[cm].so.6", "/lib/x86_64-linux-gnu/libmvec.so.1", "/lib64/ld-linux-x86-64.so.2")
	if err := os.WriteFile(filepath.Join(root, "sysroot/usr/include/only_here.h"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	d := harness.New(t, harness.Files{"a.c": helloC, "b.out": "1\n", "b.cpp": `#include <only_here.h>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
int main() {
  Dl_info libc;
  try { throw dladdr(stdout, &libc); } catch (int) { std::printf("%d\n", std::strstr(libc.dli_fname, "/sysroot/") != nullptr); }
}
`})
	run := func() *harness.Result { return d.Cells("run", "--toolchain", root, "--config", "default,x86", ".") }
	r := run()
	says(t, r, "b.cpp", "default", "pass", "")
	says(t, r, "a.c", "x86", "compiled", "no C library")

	mirror(gcc+"32", "/usr/lib32", "/lib32", "/lib/ld-linux.so.2")
	says(t, run(), "b.cpp", "x86", "pass", "")
}

// tampered returns the arguments that replace a tool with a script, in which $real is the real one.
func tampered(t *testing.T, tool, script string) []string {
	t.Helper()
	d := harness.New(t, harness.Files{tool: "#!/bin/sh\nreal=" + prefix(t, 22) + "/bin/" + tool + "\n" + script + "\nexec $real \"$@\"\n"})
	return []string{"--tool", tool + "=" + filepath.Join(d.Path, tool)}
}

func TestFaultyTools(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{"a.ll": helloIR, "a.out": "hello\n"})
	for _, test := range []struct{ script, config, outcome, text string }{
		{`for a; do shift; [ "$a" = -tailcallopt ] || set -- "$@" "$a"; done`, "x86-tailcall", "inert", "0 tail jumps"},
		{`case "$*" in *a.ll*) exit 0;; esac`, "x86-tailcall", "compiler-crash", "wrote no output"},
		{`case "$*" in *a.ll*) kill -SEGV $$;; esac`, "x86-tailcall", "compiler-crash", "crashed"},
	} {
		r := on22(d, "run", append(tampered(t, "llc", test.script), "--config", test.config, "a.ll")...).Exits(1)
		says(t, r, "a.ll", test.config, test.outcome, test.text)
	}
}

func TestNoR2RStressesTheRuntime(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{"a.out": "", "a.c": "#include <string.h>\nchar *volatile s = \"abc\";\nint main(void) { return strlen(s) != 3; }\n"})
	// This optimiser breaks strlen, and so harms only a program whose library it compiled.
	broken := tampered(t, "opt", `for last; do :; done
$real "$@" && $real -S "$last" | sed '/^define.*@strlen(/,/^}/s/ret i64 .*/ret i64 0/' >broken.ll && exec $real broken.ll -o "$last"
exit 1`)
	r := on22(d, "run", append(broken, "--config", "no-r2r,arm64-apple-no-r2r,fullopts,arm64-apple-tailcall", "a.c")...)
	for config, outcome := range map[string]string{"no-r2r": "run-failure", "arm64-apple-no-r2r": "run-failure", "fullopts": "pass", "arm64-apple-tailcall": "pass"} {
		says(t, r, "a.c", config, outcome, "")
	}
}
