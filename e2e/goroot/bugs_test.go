//go:build e2e

package goroot_test

import (
	"os"
	"path/filepath"
	"testing"

	"stressgate/e2e/harness"
)

const stale = "examples/go/stale_field_pointer.go"

func TestEveryConfiguration(t *testing.T) {
	repo := &harness.Dir{T: t, Path: harness.Root}
	r := repo.Cells("run", "--toolchain", harness.FaultyGo(t), "--config", "all",
		stale, "examples/go/tail_method_value.go", "examples/go/inline_devirtualised.go").Exits(0).Prints("left out osr")
	for config, want := range map[string][3]string{
		"x86-tailcall": {"wrong-output", "known", "native"}, "arm64-no-r2r": {"wrong-output", "known", "emulated"},
		"arm64-apple-no-r2r": {"compiled", "pass", "no"}, "minopts": {"pass", "pass", "native"},
		"gcstress": {"wrong-output", "known", "native"}, "pgo": {"wrong-output", "known", "native"},
	} {
		if got := r.Has(stale, config, want[0], want[1]).Cell(stale, config).Executed; got != want[2] {
			t.Errorf("%s executed %q, want %q", config, got, want[2])
		}
	}
	// Under no-r2r, another seed would need libraries that no other test shares.
	r = repo.Cells("run", "--toolchain", harness.FaultyGo(t), "--config", "x86,jitstress1,jitstress2,x86-tailcall+jitstress1", "--seed", "7",
		stale, "examples/go/tail_method_value.go", "examples/go/inline_devirtualised.go").Exits(0)
	if with, without := r.Cell(stale, "jitstress1").Seed, r.Cell(stale, "x86").Seed; with != 7 || without != 0 {
		t.Errorf("the seeds are %d and %d", with, without)
	}

	repo.Env = []string{"PATH=/nowhere"}
	repo.Cells("run", "--toolchain", harness.FaultyGo(t), "--config", "arm64", stale).Exits(0).
		Has(stale, "arm64", "compiled", "pass").Prints("install qemu-aarch64")
}

func TestEntryIsBoundToReleases(t *testing.T) {
	repo := &harness.Dir{T: t, Path: harness.Root}
	repo.Cells("run", "--toolchain", harness.OlderGo(t), stale).Exits(0).Has(stale, "default", "pass", "pass")
	repo.Cells("run", "--toolchain", harness.HostGo(t), "--no-policy", stale).Exits(0).Has(stale, "default", "pass", "pass")

	// No release between those is to be had, so a compiler that says it is one stands in: fixed, then not.
	// One script is both, so that they share a library.
	later := harness.TamperedGo(t, harness.FaultyGo(t), `[ "$1" = -V ] && echo "compile version go1.27.0" && exit
case "$0 $*" in *-fixed\ *stale_field_pointer.go) set -- -N -l "$@" ;; esac`)
	repo.Exec("cp", later, later+"-fixed").Exits(0)
	repo.Cells("run", "--toolchain", harness.FaultyGo(t), "--tool", "compile="+later+"-fixed", stale).Exits(0).Has(stale, "default", "pass", "pass")
	repo.Cells("run", "--toolchain", harness.FaultyGo(t), "--tool", "compile="+later, stale).Exits(0).
		Has(stale, "default", "wrong-output", "known").Prints("go-stale-field-pointer-other-releases")
}

func TestVerifierCannotBeTurnedOff(t *testing.T) {
	goroot := harness.FaultyGo(t)
	d := harness.New(t, harness.Files{
		"range4.go":  string(harness.Must(os.ReadFile(filepath.Join(goroot, "test", "range4.go")))(t)),
		"library.go": "package library\n\nfunc F(n int) int { return n + 1 }\n",
	})
	d.Cells("verify", "--toolchain", goroot, ".").Exits(1).Prints("range4.go:260:2", "two live memory values").
		Has("range4.go", "default", "verifier-failure", "fail").Has("library.go", "default", "compiled", "pass")
	d.Write(harness.Files{"range4.case.yaml": "flags: -d=ssa/check/off"})
	d.Stressgate("verify", "--toolchain", goroot, ".").Exits(2).Complains("turns the verifier off")
	d.Cells("run", "--toolchain", goroot, "--config", "default,jitstress1", "range4.go").Exits(1).
		Has("range4.go", "default", "pass", "pass").Has("range4.go", "jitstress1", "verifier-failure", "fail")
}
