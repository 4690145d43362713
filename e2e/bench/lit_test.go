//go:build e2e

package bench_test

import (
	"fmt"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

const llvm = "/usr/lib/llvm-22"

// recipe is a configuration as lit's user would spell it. With no passes it is plain clang -O2.
type recipe struct {
	x86              bool
	passes, opt, llc string
}

const tailPasses = "default<O0>,internalize,globalopt,function(sroa,simplifycfg,tailcallelim)"

var recipes = map[string]recipe{
	"default":              {},
	"x86":                  {x86: true},
	"tailcall":             {passes: tailPasses, llc: "-O2 -tailcallopt"},
	"x86-tailcall":         {x86: true, passes: tailPasses, llc: "-O2 -tailcallopt"},
	"x86-tailcall-minopts": {x86: true, passes: tailPasses + ",default<O0>", llc: "-O0 -tailcallopt"},
	"minopts":              {passes: "default<O0>", llc: "-O0"},
	"fullopts":             {passes: "default<O3>", llc: "-O3"},
	"inline-stress":        {passes: "default<O2>", opt: "-inline-threshold=5000", llc: "-O2"},
}

var eight = []string{"default", "x86", "tailcall", "x86-tailcall", "x86-tailcall-minopts", "minopts", "fullopts", "inline-stress"}

// script returns the RUN lines of one cell.
func (r recipe) script(stem string) string {
	clang := "clang -ffp-contract=off -fuse-ld=gold -Wno-unused-command-line-argument"
	if r.x86 {
		clang += " -m32 -msse2 -mfpmath=sse"
	}
	source := "%S/../../" + stem
	lines := []string{fmt.Sprintf("%s -O2 %s.c -lm -o %%t", clang, source)}
	if r.passes != "" {
		lines = []string{
			fmt.Sprintf("%s -O2 -fno-pic -c -emit-llvm -Xclang -disable-llvm-passes %s.c -o %%t.bc", clang, source),
			fmt.Sprintf("opt -verify-each -internalize-public-api-list=main '-passes=%s' %s %%t.bc -o %%t.opt.bc", r.passes, r.opt),
			fmt.Sprintf("llc -verify-machineinstrs %s -filetype=obj %%t.opt.bc -o %%t.o", r.llc),
			clang + " -no-pie %t.o -lm -o %t",
		}
	}
	return "RUN: " + strings.Join(append(lines, "%t > %t.actual 2>&1", "diff "+source+".out %t.actual"), "\nRUN: ") + "\n"
}

const litConfig = `import os, lit.formats
config.name = "peer"
config.test_format = lit.formats.ShTest(execute_external=False)
config.suffixes = [".test"]
config.environment["PATH"] = "` + llvm + `/bin:" + os.environ["PATH"]
`

func cCases(b *testing.B, n int) harness.Files {
	return copies(b, "examples/llvm/*.c", "__attribute__((used)) int copy = %d;", n)
}

// lit writes a test for each cell, and returns the way to run them all.
func lit(b *testing.B, cases harness.Files, configs []string) func() {
	d := harness.New(b, cases)
	d.Write(harness.Files{"lit/lit.cfg": litConfig})
	cells := 0
	for name := range cases {
		if stem, ok := strings.CutSuffix(name, ".c"); ok {
			for _, config := range configs {
				d.Write(harness.Files{fmt.Sprintf("lit/%s/%d.test", config, cells): recipes[config].script(stem)})
				cells++
			}
		}
	}
	return func() {
		d.Exec(harness.Installed(b, llvm+"/bin/lit"), "-j2", "-sv", "lit").Exits(0).Prints(fmt.Sprintf("Passed: %d ", cells))
	}
}

func raceLit(b *testing.B, n int, configs ...string) {
	cases := cCases(b, n)
	d := harness.New(b, cases)
	harness.Command(b)
	race(b, func() {
		allPass(d.Cells("run", "-j2", "--toolchain", llvm, "--config", strings.Join(configs, ","), "cases"), n*len(configs))
	}, lit(b, cases, configs))
}

func BenchmarkPeerLitMatrix(b *testing.B)   { raceLit(b, 50, eight...) }
func BenchmarkPeerLitX86(b *testing.B)      { raceLit(b, 200, "x86") }
func BenchmarkPeerLitTailcall(b *testing.B) { raceLit(b, 200, "x86-tailcall") }

func BenchmarkPeerLitBazel(b *testing.B) {
	cases := cCases(b, 50)
	w := workspace(b, fmt.Sprintf(`stress_suite(name = "c", srcs = glob(["cases/*.c"]), compiler = "llvm22", configs = ["%s"])`, strings.Join(eight, `", "`)), cases)
	ours := func() {
		touch(w, cases)
		w.Run("test", "//:c").Exits(0).Prints("Executed 8 out of 8 tests: 8 tests pass")
	}
	ours()
	ours()
	race(b, ours, lit(b, cases, eight))
}
