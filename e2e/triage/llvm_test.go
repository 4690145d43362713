//go:build e2e

package triage_test

import (
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestBisectLLVM(t *testing.T) {
	t.Parallel()
	const name = "struct_return_popped_twice.ll"
	d := withCase(t, "e2e/llvm/testdata/"+name)
	d.Stressgate("bisect", "--config", "x86-tailcall+inline-stress", name, "--toolchain", llvm(t, 19)).Exits(2).Complains("it is inert")
	args := []string{"--config", "x86-tailcall+no-r2r", "--toolchain", llvm(t, 19), name}
	r := d.Stressgate(append(append([]string{"bisect", "-o", "report"}, args...), "--toolchain", llvm(t, 22), "--toolchain", llvm(t, 16))...).Exits(0)
	states(t, r, "modes", "tailcall", "settings", "llc -tailcallopt", "pass", `X86 DAG->DAG Instruction Selection on function \(main\); .*`,
		"first fails", `llvm 16\..*`, "first fixed", `llvm 22\..*`)
	script(t, d, "").Exits(1).Prints("WRONG: the exit status")
	script(t, d, llvm(t, 22)).Exits(0).Prints("got 31 want 31")
	becomesKnown(t, d, "run", args...)
}

func TestBisectEmulated(t *testing.T) {
	t.Parallel()
	d := withCase(t, "examples/llvm/funnel_shift_zero.ll")
	r := d.Stressgate("bisect", "-o", "report", "--config", "arm64-apple-no-r2r", "--toolchain", llvm(t, 19), "funnel_shift_zero.ll").Exits(0)
	states(t, r, "modes", "none is needed", "pass", `AArch64 Instruction Selection on function \(is_clear\); .*`)
	script(t, d, "").Exits(1).Prints("WRONG: the exit status is 1")
}

// The optimiser is right to take a signed overflow as impossible. So the case is at fault, and
// reduce must say so, but bisect has a pass of opt to find.
func TestUndefinedCase(t *testing.T) {
	t.Parallel()
	const grows = "__attribute__((noinline)) int grows(int n) { return n + 1 > n; }\nvolatile int most = 2147483647;\n"
	// Only with the verifiers on, when opt runs by itself, is the code not position-independent.
	d := harness.New(t, files{
		"a.c": grows + "int main(void) { return grows(most); }\n",
		"b.c": grows + "int main(void) {\n#ifndef __PIC__\nreturn grows(most);\n#endif\n}\n",
	})
	for name, tool := range map[string]string{"a.c": "clang -mllvm", "b.c": "opt"} {
		r := d.Stressgate("bisect", "--config", "fullopts", "--toolchain", llvm(t, 19), name).Exits(0)
		states(t, r, "pass", `\w+Pass on grows; it fails with `+tool+" -opt-bisect-limit=.*")
	}
	d.Stressgate("reduce", "--toolchain", llvm(t, 19), "a.c").Exits(2).Complains("has undefined behaviour", "signed integer overflow", "--allow-undefined")
	d.Stressgate("reduce", "--toolchain", llvm(t, 19), "--allow-undefined", "--tool", "cvise="+offering(d, ".c", finish), "a.c").Exits(0).Prints("unguarded:")
}

func TestReduceLLVM(t *testing.T) {
	t.Parallel()
	programs := files{"a.ll": hiddenInIR(padded(22))}
	if harness.Everything() {
		programs["a.c"], programs["a.cpp"] = hiddenInC(25), hiddenInC(25)
	}
	for name, text := range programs {
		d := harness.New(t, files{name: text})
		r := d.Stressgate("reduce", "-o", "report", "--budget", "1h", "--config", "x86-tailcall", "--toolchain", llvm(t, 19), name).Exits(0)
		reducedTo(t, d, r, name, 20)
		if strings.Contains(d.Read("report/case/"+name), ", i32 0, align") {
			t.Error("the struct is returned into an empty alloca")
		}
		script(t, d, llvm(t, 22)).Exits(0)
		d.Stressgate("run", "--config", "x86-tailcall", "--toolchain", llvm(t, 19), "report/case").Exits(1)
		d.Stressgate("run", "--config", "x86-tailcall", "--toolchain", llvm(t, 22), "report/case").Exits(0)
	}
}

func TestReduceBitcode(t *testing.T) {
	t.Parallel()
	d := harness.New(t, files{"a.txt": hiddenInIR(1)})
	d.Exec(llvm(t, 19)+"/bin/llvm-as", "a.txt", "-o", "a.bc").Exits(0)
	r := d.Stressgate("reduce", "-o", "report", "--budget", "1h", "--config", "x86-tailcall", "--toolchain", llvm(t, 19), "a.bc").Exits(0)
	states(t, r, "script", "run.sh shows the failure")
	d.Exec(llvm(t, 19)+"/bin/llvm-dis", "report/case/a.bc", "-o", "-").Exits(0).Prints("@main").Omits("@step")
	script(t, d, llvm(t, 22)).Exits(0)
}

// Each candidate still crashes under stress, and all but the last have something wrong.
func TestReduceRefusesUndefinedBehaviour(t *testing.T) {
	t.Parallel()
	inC := func(statements string) string {
		return "struct pair { int a, b; };\nvolatile int one = 1, sink;\n__attribute__((used)) struct pair make(void) { struct pair p = {1, 2}; return p; }\n" +
			"int main(void) { " + statements + " make(); return 0; }\n"
	}
	inIR := func(instructions string) string {
		return "@sink = global i32 0\ndefine void @fill(ptr sret({ i32, i32 }) %out) {\n  ret void\n}\ndefine i32 @main() {\n  %pair = alloca { i32, i32 }\n" +
			instructions + "\n  call void @fill(ptr sret({ i32, i32 }) %pair)\n  ret i32 0\n}\n"
	}
	for extension, c := range map[string]struct {
		tool, original string
		candidates     []string
		refusals       []string
	}{
		".c": {"cvise", inC("sink = 1; sink = 2;"), []string{
			inC("int unset; sink = unset;"), inC("sink = 2147483647 + one;"), inC("int unset[2]; if (((volatile int *)unset)[one]) sink = 1;"),
			inC("*(volatile int *)0 = 1;"), inC(""),
		}, []string{"-Wuninitialized", "with AddressSanitizer and UBSan, it is stopped", "with MemorySanitizer, it is stopped"}},
		".cpp": {"cvise", inC("sink = 1; sink = 2;"), []string{inC("int *gone = new int(1); delete gone; sink = *gone;"), inC("")},
			[]string{"with AddressSanitizer and UBSan, it is stopped"}},
		".ll": {"llvm-reduce", inIR("store i32 1, ptr @sink"), []string{
			inIR("store i32 undef, ptr @sink"), inIR("%past = getelementptr i32, ptr @sink, i32 1\n%v = load i32, ptr %past"), inIR(""),
		}, []string{"store has undef", "Undefined behavior: Buffer overflow"}},
	} {
		d := harness.New(t, files{"a" + extension: c.original})
		d.Stressgate("reduce", "-o", "report", "--config", "x86-tailcall", "--toolchain", llvm(t, 19),
			"--tool", c.tool+"="+offering(d, extension, finish, c.candidates...), "a"+extension).Exits(0).Prints(c.refusals...)
		if got, want := d.Read("accepted"), "candidates/"+string(rune('a'+len(c.candidates)-1))+"\n"; got != want {
			t.Errorf("of the %s candidates, it accepted %q", extension, got)
		}
		script(t, d, llvm(t, 22)).Exits(0)
	}
}

func TestLLVMContext(t *testing.T) {
	t.Parallel()
	const name = "a.ll"
	d := harness.New(t, files{name: harness.Repo(t, "e2e/llvm/testdata/objc_bundle_undefined.ll")})
	recorded(t, d, []string{name}, "--toolchain", llvm(t, 16), "--platform", "arm64-apple", name)
	args := []string{"--config", "arm64-apple-tailcall", "--toolchain", llvm(t, 16), "a.sgc"}
	r := d.Stressgate(append(append([]string{"bisect", "-o", "report"}, args...), "--toolchain", llvm(t, 19))...).Exits(0)
	states(t, r, "settings", "the verifiers", "first fixed", `llvm 19\..*`, "pass", "none that is optional: .*")
	script(t, d, "").Complains("Bad machine code")
	script(t, d, llvm(t, 19)).Exits(0)
	becomesKnown(t, d, "replay", args...)
}

func TestNondeterministicContext(t *testing.T) {
	t.Parallel()
	d := harness.New(t, files{
		"a.ll": "define void @f() {\n  ret void\n}\n",
		"llc":  "#!/bin/sh\n" + llvm(t, 19) + "/bin/llc \"$@\" || exit\nfor last; do :; done\ncase \"$*\" in *-tailcallopt*a.ll*) echo $$ >>\"$last\" ;; esac\n",
	})
	recorded(t, d, []string{"a.ll"}, "--toolchain", llvm(t, 19), "a.ll")
	r := d.Stressgate("bisect", "-o", "report", "--config", "tailcall", "--toolchain", llvm(t, 19), "--tool", "llc=llc", "a.sgc").Exits(0)
	states(t, r, "failure", ".* is nondeterministic: .*", "settings", "llc -tailcallopt")
	script(t, d, "").Exits(1).Prints("two compilations differ")
}

func TestAnotherReleaseIsTheReference(t *testing.T) {
	t.Parallel()
	const name = "musttail_stack_args.ll"
	d := withCase(t, "examples/llvm/"+name)
	d.Stressgate("bisect", "--config", "x86", "--toolchain", llvm(t, 22), name).Exits(2).Complains("the reference fails too", "add a --toolchain")
	r := d.Stressgate("bisect", "--config", "x86", "--toolchain", llvm(t, 19), "--toolchain", llvm(t, 22), name).Exits(0)
	states(t, r, "reference", `llvm 19[.\d]+ passes`, "first fails", `llvm 22\..*`)
}

func TestClangContext(t *testing.T) {
	t.Parallel()
	d := harness.New(t, files{
		"a.c": "#include \"a.h\"\n#include \"b.h\"\nint f(int n) { return culprit(n) / 7; }\n", "a.h": "int culprit(int);\n", "b.h": "int other(int);\n",
		"llc": "#!/bin/sh\nfor input; do case $input in *.bc) ! grep -q culprit \"$input\" || { echo 'LLVM ERROR: Cannot select'; exit 1; } ;; esac; done\n" +
			"exec " + llvm(t, 19) + "/bin/llc \"$@\"\n",
	})
	recorded(t, d, []string{"a.c", "a.h", "b.h"}, "--", llvm(t, 19)+"/bin/clang", "-O2", "-c", "a.c")
	r := d.Stressgate("bisect", "--toolchain", llvm(t, 22), "--toolchain", llvm(t, 19), "a.sgc").Exits(0)
	states(t, r, "failure", ".* is replay-diff: .*", "first fails", `llvm 22\..*`)
	d.Stressgate("reduce", "--toolchain", llvm(t, 22), "a.sgc").Exits(2).Complains("differs from its recording")

	reducer := offering(d, ".c", finish, "#include \"a.h\"\nvoid f(void) { culprit(0); }\n")
	r = d.Stressgate("reduce", "-o", "report", "--config", "tailcall", "--toolchain", llvm(t, 19), "--tool", "llc=llc", "--tool", "cvise="+reducer, "a.sgc").Exits(0)
	if got := d.Exec("ls", "report/case").Stdout; got != "a.c\na.h\n" || strings.Contains(d.Read("report/case/a.c"), "/ 7") {
		r.Fatalf("the result has %q", got)
	}
	script(t, d, "").Exits(1).Prints("Cannot select")
}
