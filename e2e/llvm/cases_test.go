//go:build e2e

package llvm_test

import (
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestVerify(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{
		"gep.ll":     harness.Repo(t, "e2e/llvm/testdata/gep_on_struct_value.ll"),
		"order.ll":   harness.Repo(t, "e2e/llvm/testdata/use_before_def.ll"),
		"profile.ll": harness.Repo(t, "e2e/llvm/testdata/memprof_direct_recursion.ll"),
		"debug.ll":   "define void @f() !dbg !0 {\n  ret void\n}\n!0 = distinct !DISubprogram(spFlags: DISPFlagDefinition)\n!llvm.module.flags = !{!1}\n!1 = !{i32 2, !\"Debug Info Version\", i32 3}\n",
		"riscv.ll":   "target triple = \"riscv64-unknown-linux-gnu\"\ndefine void @f() {\n  ret void\n}\n",
		"library.c":  "int twice(int n) { return 2 * n; }\n",
		"typo.c":     "int f(void) { return nothing; }\n",
		"empty.ll":   "",
		"crash.c":    "#pragma clang __debug llvm_fatal_error\n",
	})
	for _, major := range []int{16, 22} {
		r := d.Cells("verify", "--toolchain", prefix(t, major), "--config", "default,arm64-apple-tailcall", ".").Exits(1)
		for _, config := range []string{"default", "arm64-apple-tailcall"} {
			says(t, r, "gep.ll", config, "verifier-failure", "getelementptr")
			says(t, r, "order.ll", config, "verifier-failure", "%a = add i32 %b, 1")
			says(t, r, "debug.ll", config, "verifier-failure", "compile unit")
			says(t, r, "library.c", config, "compiled", "")
			says(t, r, "typo.c", config, "compile-error", "typo.c:1:22")
			says(t, r, "empty.ll", config, "compile-error", "empty")
			says(t, r, "crash.c", config, "compiler-crash", "")
		}
		says(t, r, "riscv.ll", "default", "compiled", "")
		says(t, r, "riscv.ll", "arm64-apple-tailcall", "not-run", "riscv64")
	}
	r := on22(d, "run", "--config", "memprof,fullopts", "profile.ll", "order.ll", "gep.ll")
	says(t, r, "profile.ll", "memprof", "pass", "")
	says(t, r, "order.ll", "fullopts", "verifier-failure", "dominate")
	says(t, r, "gep.ll", "memprof", "verifier-failure", "getelementptr")
}

func TestTheVerifiersStayOn(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{"a.ll": helloIR, "b.c": helloC, "b.case.yaml": "flags: [-mllvm, -verify-machineinstrs=0]", "platforms/stressgate.yaml": `
modes: {blind: No verifier, idle: Nothing, typo: A wrong option}
recipes:
  llvm:
    blind: {flags: [-O3|-disable-verify], witnesses: [{probe: mixed.ll}]}
    idle: {flags: [-O2], witnesses: [{probe: mixed.ll}]}
    typo: {options: {pases: gvn}, witnesses: [{probe: mixed.ll}]}
`})
	on22(d, "verify", "--config", "blind", "a.ll").Exits(2).Complains("stressgate.yaml:5", "-disable-verify")
	on22(d, "verify", "b.c").Exits(2).Complains("b.c", "-verify-machineinstrs=0")
	on22(d, "run", "--config", "typo", "a.ll").Exits(2).Complains(`did you mean "passes"`)
	on22(d, "run", "--config", "idle", "a.ll").Exits(1).Has("a.ll", "idle", "inert", "fail")
}

func TestTailCallsAreCounted(t *testing.T) {
	t.Parallel()
	// -O0 must not keep the stress away.
	d := harness.New(t, harness.Files{"a.case.yaml": "flags: [-O0]", "a.out": "", "a.c": `
volatile int sink;
int c(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) { return sink = a + j; }
int b(int x, int y) { return c(x, y, x, y, x, y, x, y, x, y); }
int a(int x) { return b(x, x); }
int main(void) { return a(2) != 4; }
`})
	r := on22(d, "run", "--config", "x86-tailcall,arm64-apple-tailcall-minopts", "a.c").Exits(0)
	for _, c := range r.Cells {
		if got := c.Evidence["tail calls"]; got != 2 {
			t.Errorf("%s made %d tail calls, want 2", c.Config, got)
		}
	}
}

func TestWhatCannotRunSaysSo(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{
		"header.cpp":   "#include <cerrno>\nint main() {}\n",
		"typo.c":       "#include <stdoi.h>\nint main(void) {}\n",
		"function.c":   "int getpid(void);\nint main(void) { return !getpid(); }\n",
		"thread.c":     "_Thread_local volatile int n;\nint main(void) { return n; }\n",
		"format.c":     "#include <stdio.h>\nint main(void) { printf(\"%a\", 1.0); }\n",
		"library.c":    "int twice(int n) { return 2 * n; }\n",
		"mainless.c":   "int mian(void) { return 0; }\n",
		"mainless.out": "",
		"x86.ll":       "target triple = \"i686-pc-linux-gnu\"\n" + helloIR,
	})
	r := on22(d, "run", "--config", "x86,arm64,arm64-apple", ".").Exits(1)
	for _, config := range []string{"arm64", "arm64-apple"} {
		says(t, r, "header.cpp", config, "not-run", "'cerrno' file not found")
		says(t, r, "typo.c", config, "compile-error", "stdoi.h")
		says(t, r, "function.c", config, "compiled", "getpid")
		says(t, r, "thread.c", config, "compiled", "lacks")
		says(t, r, "format.c", config, "run-failure", "cannot print %a")
		says(t, r, "library.c", config, "compiled", "no main")
		says(t, r, "mainless.c", config, "compile-error", "no main")
		says(t, r, "x86.ll", config, "not-run", "i686-pc-linux-gnu")
	}
	for _, name := range []string{"header.cpp", "function.c", "thread.c", "format.c", "x86.ll"} {
		says(t, r, name, "x86", "pass", "")
	}
}

func TestCasesAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{
		"-saved on windows.ll":  "\ufeff" + strings.ReplaceAll(helloIR, "\n", "\r\n"),
		"-saved on windows.out": "hello\n",
		"wrong.c":               helloC,
		"wrong.out":             "goodbye\n",
		// The optimiser must know the size of a pointer, though the file does not say.
		"size.ll":         "define i32 @main() {\n  %end = getelementptr ptr, ptr null, i32 1\n  %n = ptrtoint ptr %end to i32\n  ret i32 %n\n}\n",
		"size.case.yaml":  "exit_code: 4",
		"streams.c":       "#include <stdio.h>\nint main(void) { puts(\"out\"); fputs(\"err\\n\", stderr); }\n",
		"streams.out":     "err\nout\n",
		"mixed.c":         "int answer(void);\nint main(void) { return answer(); }\n",
		"mixed.case.yaml": "{sources: [answer.ll], exit_code: 42, flags: [-lm]}",
		"answer.ll":       "define i32 @answer() {\n  ret i32 42\n}\n",
	})
	r := d.Cells("run", "--toolchain", prefix(t, 16), "--config", "x86-tailcall-fullopts,arm64-apple", ".").Exits(1)
	says(t, r, "size.ll", "x86-tailcall-fullopts", "pass", "")
	for _, config := range []string{"x86-tailcall-fullopts", "arm64-apple"} {
		says(t, r, "wrong.c", config, "wrong-output", "goodbye")
		for _, name := range []string{"-saved on windows.ll", "streams.c", "mixed.c"} {
			says(t, r, name, config, "pass", "")
		}
	}
}
