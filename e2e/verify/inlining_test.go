//go:build e2e

package verify_test

import (
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestLLVMAccountsForEveryCall(t *testing.T) {
	t.Parallel()
	copies := []string{examples + "inline_refusals.c", examples + "inline_refusals.case.yaml"}
	eachLLVM(t, nil, copies, func(d llvm) {
		d.verify("--tree", "inline_refusals.c").Exits(0).Prints(
			":17: ext: refused early: it has no body", ":18: (indirect): refused early: an indirect call", ":19: never: refused early: noinline",
			":20: wk: refused early: interposable", ":21: va: refused late: varargs", ":22: rec: refused late: recursive", ":23: small: inlined",
			":24: big: refused late: too costly", ":25: feat: refused early: conflicting attributes", ":26: sj: refused late: exposes returns twice",
			":27: ai: inlined", ":28: dead: gone: deleted", ":29: small: ", ":30: small: inlined", ":32: small: refused early: optnone",
			":10: ext: refused early: it has no body in this module; tail call: made")

		d.Write(harness.Files{"opt": "#!/bin/sh\n" + d.prefix + "/bin/opt \"$@\" 2>&1 | grep -v \"'big' not inlined\"\nexit 0\n"})
		d.verify("--check", "inlining", "--tool", "opt=opt", "inline_refusals.c").Exits(1).Has("inline_refusals.c", "default", "verifier-failure", "fail").
			Prints("inline_refusals.c:24: top -> big was not inlined, and the compiler gave no reason")

		d.Replace("inline_refusals.c", "int small(int x){return x*3;}", "int small(int x){"+strings.Repeat("x=ext(x);", 60)+"return x;}")
		d.verify("--check", "inlining", "inline_refusals.c").Exits(1).Prints("inline_refusals.c:23: top -> small must be inlined, but was refused late: too costly")
	})
}

func TestLLVMWithoutDebugInformation(t *testing.T) {
	t.Parallel()
	d := withLLVM(workspace(t, harness.Files{
		"a.ll":        "define linkonce_odr i32 @leaf(i32 %x) {\n  ret i32 %x\n}\r\n; A comment.\ndefine i32 @top(i32 %x) {\n\t%y = call i32 @leaf(i32 %x)\n  ret i32 %y\n}\n",
		"b.cpp":       "namespace n { inline int leaf(int x) { return x + 1; } }\nint top(int x) { return n::leaf(x); }\n",
		"a.case.yaml": "must_not_inline: leaf", "b.case.yaml": "must_inline: {caller: top, callee: leaf}",
	}), 22)
	d.verify("--check", "inlining", ".").Exits(1).Has("b.cpp", "default", "compiled", "pass").Prints("a.ll:6: top -> leaf must not be inlined, but was")
}

const goCalls = `package calls

type shape interface{ area() int }
type square struct{ side int }
type framed struct{ *square }

var _ shape = framed{}

func (s *square) area() int { return twice(s.side) }
func twice(x int) int       { return 2 * x }
func down(n int) int {
	if n == 0 {
		return 0
	}
	return down(n - 1)
}

func Top(f func() int, s shape, q *square) int {
	if false {
		twice(1)
	}
	return f() + s.area() + q.area()
}
`

func TestGoAccountsForEveryCall(t *testing.T) {
	t.Parallel()
	d := workspace(t, harness.Files{"calls.go": goCalls}, examples+"hot_path.go", examples+"hot_path.case.yaml")
	allCompiled(d.Cells("verify", "--tree", "."), 2).Prints(
		"calls.go:22: (indirect): refused early: a call through a function value", "calls.go:22: shape.area: refused early: a call through an interface",
		"calls.go:22: (*square).area: inlined\n      calls.go:22: twice: inlined", "calls.go:20: twice: gone: dead code",
		"calls.go:15: down: refused late: recursive", "hot_path.go:16: fail: refused early: marked go:noinline")
	d.Cells("verify", "--tree", "--config", "tailcall", "calls.go").Exits(0).Prints("twice: refused early: inlining is switched off", "tail call: made")

	d.Write(harness.Files{"calls.case.yaml": "must_inline:\n  - twice\n  - {caller: down, callee: twice}\nmust_not_inline: area\n"})
	d.Cells("verify", "--check", "inlining", "calls.go").Exits(1).
		Prints("calls.case.yaml:3: down -> twice matches no call site", "calls.go:22: Top -> (*square).area must not be inlined, but was").Omits("case.yaml:2")

	d.Replace("hot_path.go", "{ return (h ^", "{ "+strings.Repeat("h = h*h + 1; ", 30)+"return (h ^")
	d.Cells("verify", "--check", "inlining", "hot_path.go").Exits(1).Has("hot_path.go", "default", "verifier-failure", "fail").
		Prints("hot_path.go:20: Hash -> mix must be inlined, but was refused late: function too complex")
}

func TestGoReasonStripped(t *testing.T) {
	t.Parallel()
	d := workspace(t, nil, examples+"hot_path.go")
	// Only the run that writes a log is tampered with, so the library is the usual one.
	compile := harness.TamperedGo(t, harness.HostGo(t), `case "$*" in *-json=0,*)
  "$real" "$@" && for log in ../log/*/*.json; do grep -v cannotInlineFunction "$log" >../kept; mv ../kept "$log"; done; exit;;
esac`)
	d.Cells("verify", "--check", "inlining", "--tool", "compile="+compile, "hot_path.go").Exits(1).
		Prints("hot_path.go:16: Hash -> fail was not inlined, and the compiler gave no reason")
}

func TestBaseShowsChangedDecisions(t *testing.T) {
	t.Parallel()
	d := withLLVM(workspace(t, nil, examples+"inline_refusals.c"), 22)
	d.verify("--base", d.prefix, "inline_refusals.c").Exits(0).Prints("inline decisions changed since llvm 22", ": 0\n")
	d.Write(harness.Files{"opt": "#!/bin/sh\nexec " + d.prefix + "/bin/opt -inline-threshold=5000 \"$@\"\n"})
	d.verify("--base", withLLVM(d.Dir, 19).prefix, "--tool", "opt=opt", "inline_refusals.c").Exits(0).
		Prints("changed since llvm 19", "inline_refusals.c:24: top -> big: was refused late: too costly", "; now inlined").Omits("top -> never")
	d.verify("--base", d.prefix, "--check", "ir", "inline_refusals.c").Exits(2).Complains("add --check inlining")
}

const csharpCalls = `using System;
using System.Runtime.CompilerServices;
public static class Calls
{
    static int Leaf(int x) => x + 1;
    static int Small(int x) => Leaf(x) * 3;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Never(int x) => x;
    static int Grown(int x) { BODY return x; }
    public static int Top(int x, Func<int, int> f, IComparable<int> c)
    {
        x += f(x);
        x += c.CompareTo(x);
        x += Small(x);
        x += Grown(x);
        return Never(x);
    }
}
`

func TestDotNet(t *testing.T) {
	t.Parallel()
	d := workspace(t, harness.Files{
		"calls.cs":        strings.Replace(csharpCalls, "BODY", strings.Repeat("x = x * x + 1; ", 60), 1),
		"calls.case.yaml": "must_inline: [Small, Calls.Grown]\nmust_not_inline: Never",
	})
	d.Env = []string{"PATH=" + harness.Installed(t, "dotnet-sdk/lib/dotnet") + ":/usr/bin:/bin"}
	d.Cells("verify", "--tree", "--check", "ir,inlining,memprof", "calls.cs").Exits(1).Prints(
		"calls.cs:11: System.Func.Invoke: refused early", "calls.cs:12: System.IComparable.CompareTo: refused early",
		"calls.cs:13: Calls.Small: inlined\n      calls.cs:13: Calls.Leaf: inlined", "calls.cs:15: Calls.Never: refused early: noinline", "tail call: made",
		"calls.cs:14: Calls.Top -> Calls.Grown must be inlined, but was refused late: too many il bytes",
		"has no IR verifier, since it is a release build", "has no summary of allocation contexts").Omits("Small must", "no reason")
}
