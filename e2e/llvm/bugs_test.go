//go:build e2e

package llvm_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestRealBugs(t *testing.T) {
	t.Parallel()
	repo := &harness.Dir{T: t, Path: harness.Root}
	bugs := []struct {
		name, config, outcome string
		failsOn               []int
	}{
		{"examples/llvm/musttail_stack_args.ll", "x86-tailcall", "run-failure", []int{22}},
		{"examples/llvm/tailcc_two_branches.ll", "x86-tailcall", "run-failure", []int{16, 19}},
		{"e2e/llvm/testdata/struct_return_popped_twice.ll", "x86-tailcall", "run-failure", []int{16, 19}},
		{"examples/llvm/callee_pop_spill.ll", "arm64-apple-tailcall-minopts", "run-failure", []int{16}},
		{"examples/llvm/funnel_shift_zero.ll", "arm64-apple-no-r2r", "run-failure", []int{16, 19}},
		{"examples/llvm/objc_bundle_undefined.ll", "arm64-apple-tailcall", "verifier-failure", []int{16}},
		{"e2e/llvm/testdata/objc_bundle_undefined.ll", "arm64-apple-tailcall", "verifier-failure", []int{16}},
	}
	names := map[string][]string{}
	for _, bug := range bugs {
		names[bug.config] = append(names[bug.config], bug.name)
	}
	for _, major := range []int{16, 19, 22} {
		runs := map[string]*harness.Result{}
		for config := range names {
			runs[config] = repo.Cells("run", append([]string{"--toolchain", prefix(t, major), "--config", config}, names[config]...)...)
		}
		for _, bug := range bugs {
			outcome, verdict := "pass", "pass"
			switch fails := slices.Contains(bug.failsOn, major); {
			case fails && strings.HasPrefix(bug.name, "examples/"):
				outcome, verdict = bug.outcome, "known"
			case fails:
				outcome, verdict = bug.outcome, "fail"
			case strings.HasPrefix(bug.name, "e2e/llvm/testdata/objc"): // It has no main.
				outcome = "compiled"
			}
			runs[bug.config].Has(bug.name, bug.config, outcome, verdict)
		}
	}
}

func TestVerifyFindsTheBundle(t *testing.T) {
	t.Parallel()
	const name = "e2e/llvm/testdata/objc_bundle_undefined.ll"
	for major, outcome := range map[int]string{16: "verifier-failure", 19: "compiled", 22: "compiled"} {
		r := (&harness.Dir{T: t, Path: harness.Root}).Cells("verify", "--toolchain", prefix(t, major), "--config", "arm64-apple", name)
		says(t, r, name, "arm64-apple", outcome, "")
	}
}

// The bug has no report, so it has no entry. LLVM 19 has it too, but happens to reload a harmless value.
func TestReloadAfterCalleePops(t *testing.T) {
	t.Parallel()
	const name, config = "e2e/llvm/testdata/callee_pop_reload.c", "arm64-apple-tailcall-minopts"
	on22(&harness.Dir{T: t, Path: harness.Root}, "run", "--config", config+",arm64-apple-tailcall", name).Exits(1).
		Has(name, config, "wrong-output", "fail").Has(name, "arm64-apple-tailcall", "pass", "pass")
}

// With STRESSGATE_TEST_ALL=1, TestExamples covers every configuration on every release.
func TestExamples(t *testing.T) {
	t.Parallel()
	repo := &harness.Dir{T: t, Path: harness.Root}
	r := on22(repo, "run", "--config", "x86-tailcall,arm64-apple-no-r2r", "examples/llvm").Exits(0)
	for _, c := range r.Cells {
		if c.Config == "arm64-apple-no-r2r" && c.Executed != "emulated" && !strings.Contains(c.Case, "unwind") {
			t.Errorf("%s was not emulated: %s", c.Case, c.Detail)
		}
	}
	if len(r.Cells) < 2*30 {
		t.Errorf("there are only %d cells", len(r.Cells))
	}
	for _, major := range []int{16, 19, 22} {
		if harness.Everything() {
			repo.Cells("run", "--toolchain", prefix(t, major), "--config", "all", "examples/llvm").Exits(0)
		}
	}
}

func TestEveryConfiguration(t *testing.T) {
	t.Parallel()
	repo := &harness.Dir{T: t, Path: harness.Root}
	const name = "examples/llvm/heap_contexts.cpp"
	for _, major := range []int{16, 19, 22} {
		r := repo.Cells("run", "--toolchain", prefix(t, major), "--config", "all", "--seed", fmt.Sprint(major), name).Exits(0).Prints("left out osr")
		for _, c := range r.Cells {
			r.Has(name, c.Config, "pass", "pass")
		}
		if major == 16 {
			r.Prints("left out memprof", "LLVM 17 or later")
		} else if r.Cell(name, "memprof").Evidence["clones"] == 0 {
			t.Errorf("LLVM %d cloned nothing", major)
		}
	}
}

// With STRESSGATE_TEST_ALL=1, TestNoFalseAlarm runs 200 programs.
func TestNoFalseAlarm(t *testing.T) {
	t.Parallel()
	d, count := harness.New(t, nil), 2
	if harness.Everything() {
		count = 200
	}
	for seed := 1; count > 0; seed++ {
		name := fmt.Sprintf("cases/%d", seed)
		// A pointer to a packed field is undefined behaviour.
		program := d.Shell(fmt.Sprintf("csmith --seed %d --no-packed-struct --max-funcs 4 --max-block-depth 3 --max-array-dim 2 --concise", seed)).Exits(0).Stdout
		d.Write(harness.Files{"trial.c": program})
		d.Shell("gcc -w -I/usr/include/csmith trial.c -o trial").Exits(0)
		if d.Shell("ulimit -t 1; ./trial").Code == 0 { // Some never end.
			d.Write(harness.Files{name + ".c": program, name + ".case.yaml": "flags: [-w, -I/usr/include/csmith]"})
			count--
		}
	}
	r := on22(d, "run", "--config", "all", "cases").Exits(0)
	for _, c := range r.Cells {
		r.Has(c.Case, c.Config, "pass", "pass")
	}
}
