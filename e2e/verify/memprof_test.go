//go:build e2e

package verify_test

import (
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

const recursion = "memprof_direct_recursion.ll"

func TestContexts(t *testing.T) {
	t.Parallel()
	consistent := []string{recursion, "memprof_empty_context.ll", "memprof_mutual_recursion.ll"}
	copies := []string{examples + consistent[0], examples + consistent[1], examples + consistent[2], testdata + "memprof_bad_prefix.ll"}
	eachLLVM(t, harness.Files{"plain.c": "int f(void) { return 1; }\n"}, copies, func(d llvm) {
		allCompiled(d.verify(append([]string{"--check", "memprof"}, consistent...)...), 3)
		allCompiled(d.verify("--check", "memprof", "--config", "arm64-apple", consistent[2]), 1)
		allCompiled(d.verify("memprof_bad_prefix.ll"), 1)
		d.verify("--check", "memprof", "memprof_bad_prefix.ll", "plain.c").Exits(1).
			Has("memprof_bad_prefix.ll", "default", "verifier-failure", "fail").Has("plain.c", "default", "not-run", "skipped").
			Prints("memprof_bad_prefix.ll:6: in grab, the !callsite [99] of the call to _Znam is not a prefix of its cold context [10 20 42]")
	})
}

func TestTamperedSummary(t *testing.T) {
	t.Parallel()
	eachLLVM(t, nil, []string{examples + recursion}, func(d llvm) {
		d.tool("opt", "-thinlto-bc", recursion, "-o", "summarised")
		d.tool("llvm-dis", "summarised", "-o", "intact.ll")
		intact := d.Read("intact.ll")
		d.Write(harness.Files{
			"uncollapsed.ll": strings.Replace(intact, "stackIds: (20, 30, 41)", "stackIds: (20, 30, 30, 30, 41)", 1),
			"stale.ll":       strings.Replace(intact, "@grab(), !callsite", "@grab(), !other", 1),
		})
		d.verify("--check", "memprof", "intact.ll", "uncollapsed.ll", "stale.ll").Exits(1).Has("intact.ll", "default", "compiled", "pass").
			Has("uncollapsed.ll", "default", "verifier-failure", "fail").Has("stale.ll", "default", "verifier-failure", "fail").
			Prints("the summary has the context notcold [20 30 30 30 41] for the call to _Znam, and !memprof gives notcold [20 30 41]",
				"the summary has the stack ids [20] for the call to descend, and !callsite gives [30]")
	})
}

func TestMadeUpProfile(t *testing.T) {
	t.Parallel()
	d := withLLVM(workspace(t, harness.Files{"a.cpp": `__attribute__((noinline)) int *make() { return new int; }
int *volatile sink;
void a() { sink = make(); }
void b() { sink = make(); }
`}), 22)
	allCompiled(d.verify("--check", "memprof", "--config", "memprof", "a.cpp"), 1).Prints("allocations with !memprof under memprof: 1")
}

func TestRealProfileAcrossModules(t *testing.T) {
	t.Parallel()
	files := harness.Files{"profiled.case.yaml": `sources: pool.cpp
heap_profile: heap.memprofdata
flags: [-mllvm, -memprof-ave-lifetime-cold-threshold=1, -mllvm, -memprof-lifetime-access-density-cold-threshold=5]
`}
	eachLLVM(t, files, []string{testdata + "profiled.cpp", testdata + "pool.cpp"}, func(d llvm) {
		d.tool("clang++", "-O2", "-fmemory-profile", "-gline-tables-only", "-fdebug-info-for-profiling", "-fno-omit-frame-pointer",
			"-mno-omit-leaf-frame-pointer", "-fno-optimize-sibling-calls", "-fno-pie", "-no-pie", "-fuse-ld=lld", "-Wl,--build-id,--no-rosegment",
			"profiled.cpp", "pool.cpp", "-o", "program")
		d.Shell("MEMPROF_OPTIONS=log_path=stdout ./program >heap.raw").Exits(0)
		d.tool("llvm-profdata", "merge", "heap.raw", "--profiled-binary", "program", "-o", "heap.memprofdata")
		r := allCompiled(d.verify("--check", "memprof", "profiled.cpp"), 1)
		if r.Cells[0].Evidence["allocations with !memprof"] == 0 {
			r.Fatalf("the profile gave no !memprof metadata")
		}
		d.Write(harness.Files{"other.cpp": "int *f() { return new int; }\n", "other.case.yaml": "heap_profile: heap.memprofdata"})
		d.verify("--check", "memprof", "other.cpp").Exits(1).Prints("heap.memprofdata gives no allocation !memprof metadata")
	})
}

func TestStaleIndex(t *testing.T) {
	t.Parallel()
	d := withLLVM(workspace(t, harness.Files{"a.case.yaml": "sources: a.bc.thinlto.bc"}, examples+recursion), 22)
	d.tool("opt", "-thinlto-bc", recursion, "-o", "a.bc")
	d.tool("ld.lld", "--thinlto-index-only", "-e", "main", "--unresolved-symbols=ignore-all", "-mllvm", "-enable-memprof-context-disambiguation",
		"-mllvm", "-supports-hot-cold-new", "a.bc")
	allCompiled(d.verify("--check", "memprof", "a.bc"), 1)
	d.Replace(recursion, "  ret i32 0", "  call ptr @descend(i32 1), !callsite !{i64 43}\n  ret i32 0")
	d.tool("opt", "-thinlto-bc", recursion, "-o", "a.bc")
	d.verify("--check", "memprof", "a.bc").Exits(1).Has("a.bc", "default", "verifier-failure", "fail").
		Prints("the index a.bc.thinlto.bc is stale for main: it lacks the call to descend with !callsite [43]")
}
