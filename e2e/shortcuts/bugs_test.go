//go:build e2e

package shortcuts_test

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"stressgate/e2e/harness"
)

// bugs returns the examples that a compiler's policy has entries for.
func bugs(t *testing.T, compiler string) []string {
	names := regexp.MustCompile(`examples/\w+/\w+\.\w+`).FindAllString(harness.Repo(t, "policies/"+compiler+".yaml"), -1)
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// racy fails only if the optimiser's thread is quicker than the program, so no two runs need agree.
const racy = "examples/dotnet/pgo_peeled_switch.cs"

func TestRealBugs(t *testing.T) {
	const llvmConfigs = "default,x86,x86-tailcall,arm64-apple-no-r2r,arm64-apple-tailcall-minopts"
	dotnet := func(version string) string { return harness.Installed(t, "dotnet-"+version+"/lib/dotnet") }
	sdk := dotnet("sdk")
	var found sync.Map
	t.Cleanup(func() {
		for _, name := range slices.Concat(bugs(t, "go"), bugs(t, "llvm"), bugs(t, "dotnet")) {
			if _, ok := found.Load(name); !ok {
				t.Errorf("no run here shows the bug of %s; add its toolchain and configuration", name)
			}
		}
	})
	for _, run := range []struct{ name, toolchain, configs string }{
		{"go", harness.FaultyGo(t), "default,x86-tailcall,minopts"},
		{"llvm 16", llvm(t, 16), llvmConfigs},
		{"llvm 19", llvm(t, 19), llvmConfigs},
		{"llvm 22", llvm(t, 22), llvmConfigs},
		{"dotnet 7", dotnet("7.0.0"), "osr,minopts"},
		{"dotnet 8", dotnet("8.0.0"), "fullopts,minopts"},
		{"dotnet 10", dotnet("10.0.0"), "fullopts,minopts"},
	} {
		t.Run(run.name, func(t *testing.T) {
			t.Parallel()
			compiler, _, _ := strings.Cut(run.name, " ")
			repo := &harness.Dir{T: t, Path: harness.Root}
			args := append([]string{"--toolchain", run.toolchain, "--config", run.configs}, bugs(t, compiler)...)
			switch compiler {
			case "dotnet":
				repo.Env = []string{"PATH=" + sdk + ":/usr/bin:/bin"}
			case "go": // Batching needs company.
				args = append(args, "examples/go/tail_method_value.go", "examples/go/tail_recover.go", "examples/go/settings.go")
			}
			// A miscompiled program can print an address. The entries' signatures still check its output.
			for _, c := range bothWays(repo, []string{"Output"}, "run", args...).Exits(0).Cells {
				if c.Verdict == "known" {
					found.Store(c.Case, true)
				}
			}
		})
	}
	t.Run("dotnet pgo", func(t *testing.T) {
		t.Parallel()
		repo := &harness.Dir{T: t, Path: harness.Root, Env: []string{"PATH=" + sdk + ":/usr/bin:/bin"}}
		for _, flag := range []string{off + "=false", off} {
			shown := false
			for try := 0; try < 10 && !shown; try++ {
				shown = repo.Cells("run", flag, "--toolchain", sdk, "--config", "pgo", racy).Exits(0).Cell(racy, "pgo").Verdict == "known"
			}
			if !shown {
				t.Errorf("with %s, the bug never showed", flag)
			}
		}
		found.Store(racy, true)
	})
}

func TestExamples(t *testing.T) {
	t.Parallel()
	repo := &harness.Dir{T: t, Path: harness.Root}
	bothWays(repo, nil, "run", "--toolchain", llvm(t, 22), "--config", "default,x86-jitstress2,memprof,arm64-apple-no-r2r",
		"--filter", `heap_contexts|settings|unwind|library_formats|tail_thunks|wide_`, "examples/llvm").Exits(0)
}

func TestVerifierFindings(t *testing.T) {
	t.Parallel()
	repo := &harness.Dir{T: t, Path: harness.Root}
	for major, checks := range map[int]string{16: "ir", 22: "ir,inlining,memprof"} {
		r := bothWays(repo, nil, "verify", "--no-policy", "--compiler", "llvm", "--toolchain", llvm(t, major), "--check", checks,
			"--config", "default,arm64-apple-tailcall", "examples/verifier", "e2e/llvm/testdata")
		if got := r.Exits(1).Cell("e2e/llvm/testdata/use_before_def.ll", "default").Outcome; got != "verifier-failure" {
			t.Errorf("invalid IR is %s on LLVM %d", got, major)
		}
	}
}
