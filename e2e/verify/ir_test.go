//go:build e2e

package verify_test

import (
	"os"
	"path/filepath"
	"testing"

	"stressgate/e2e/harness"
)

func TestInvalidInputNeverReachesTheBackEnd(t *testing.T) {
	t.Parallel()
	copies := []string{llvmTestdata + "gep_on_struct_value.ll", testdata + "use_before_def.ll"}
	eachLLVM(t, harness.Files{"wrong.c": "int f(void) { return g; }\n"}, copies, func(d llvm) {
		d.Write(harness.Files{"llc": "#!/bin/sh\necho \"$@\" >>" + d.Path + "/calls\nexec " + d.prefix + "/bin/llc \"$@\"\n"})
		d.verify("--tool", "llc=llc", ".").Exits(1).
			Has("gep_on_struct_value.ll", "default", "verifier-failure", "fail").
			Has("use_before_def.ll", "default", "verifier-failure", "fail").
			Has("wrong.c", "default", "compile-error", "fail").
			Prints("gep_on_struct_value.ll:4: in third, in the input: base of getelementptr must be a pointer at: %field = getelementptr",
				"use_before_def.ll:2: in early, in the input: Instruction does not dominate all uses! at: %a = add i32 %b, 1")
		d.Exec("grep", "-e", "gep_on", "-e", "use_before", "calls").Exits(1)
	})
}

const twoMistakes = `define i32 @early(i32 %x) {
  %a = add i32 %b, 1
  %b = add i32 %x, 2
  ret i32 %a
}
define i32 @circular() {
  %c = add i32 %c, 1
  ret i32 %c
}
`

func TestEachComplaintIsAFinding(t *testing.T) {
	t.Parallel()
	withLLVM(workspace(t, harness.Files{"a.ll": twoMistakes}), 22).verify("a.ll").Exits(1).
		Prints("a.ll:2: in early, in the input: Instruction does not dominate", "a.ll:7: in circular, in the input: Only PHI nodes")
}

func TestPassThatBreaksTheIR(t *testing.T) {
	t.Parallel()
	// The pass is LLVM's own, made for testing its verifier.
	eachLLVM(t, harness.Files{"a.c": "\nint twice(int x) { return 2 * x; }\n"}, nil, func(d llvm) {
		d.Write(harness.Files{"opt": "#!/bin/bash\nexec " + d.prefix + "/bin/opt \"${@/default<O2>/function(sroa,trigger-verifier-error)}\"\n"})
		d.verify("--tool", "opt=opt", "a.c").Exits(1).Has("a.c", "default", "verifier-failure", "fail").
			Prints("a.c:2: in twice, after pass TriggerVerifierErrorPass: Terminator found in the middle of a basic block!")
	})
}

func TestMachineCode(t *testing.T) {
	t.Parallel()
	const name, config = "objc_bundle_undefined.ll", "arm64-apple-no-r2r"
	withLLVM(workspace(t, nil, llvmTestdata+name), 16).verify("--config", config, name).Exits(1).Has(name, config, "verifier-failure", "fail").
		Prints(name + ":4: in retain_result, after pass AArch64 pseudo instruction expansion pass: Using an undefined physical register at: BUNDLE")
}

func TestGoNamesThePass(t *testing.T) {
	t.Parallel()
	goroot := harness.FaultyGo(t)
	source := harness.Must(os.ReadFile(filepath.Join(goroot, "test", "range4.go")))(t)
	workspace(t, harness.Files{"range4.go": string(source)}).Cells("verify", "--toolchain", goroot, "range4.go").Exits(1).
		Prints("range4.go:260: in func9", ", after pass early deadcode", "two live memory values")
}

func TestGoRefusesToTurnTheVerifierOff(t *testing.T) {
	t.Parallel()
	d := workspace(t, harness.Files{"a.go": "package a\n", "a.case.yaml": "flags: [-d=ssa/check/off]"})
	d.Cells("verify", "a.go").Exits(2).Complains("-d=ssa/check/off", "turns the verifier off")
}

func TestIncludeDirectories(t *testing.T) {
	t.Parallel()
	d := withLLVM(workspace(t, harness.Files{
		"lib/src/a.c": "#include <lib/api.h>\nint f(void) { return answer(); }\n", "lib/src/a.case.yaml": "include_dirs: ../include\nmust_inline: answer\n",
		"lib/include/lib/api.h": "#include \"lib/value.h\"\nstatic int answer(void) { return VALUE; }\n", "lib/include/lib/value.h": "#define VALUE 42\n",
	}), 22)
	allCompiled(d.verify("--check", "ir,inlining", "lib"), 2)
}

func TestBitcode(t *testing.T) {
	t.Parallel()
	d := withLLVM(workspace(t, harness.Files{"junk.bc": "BC\xc0\xde junk"}, examples+recursion, testdata+"use_before_def.ll"), 22)
	d.tool("opt", recursion, "-o", "plain.bc")
	d.tool("opt", "-thinlto-bc", recursion, "-o", "thin.bc")
	d.tool("opt", "-disable-verify", "use_before_def.ll", "-o", "invalid.bc")
	allCompiled(d.verify("--check", "ir,inlining,memprof", "plain.bc", "thin.bc"), 6)
	d.verify("--config", "default,arm64", "plain.bc", "invalid.bc", "junk.bc").Exits(1).Has("plain.bc", "arm64", "not-run", "skipped").
		Has("junk.bc", "default", "verifier-failure", "fail").Prints("invalid.bc: in early, in the input: Instruction does not dominate")
}
