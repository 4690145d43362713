//go:build e2e

package replay_test

import (
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// module imports little, since a recording compiles all that is imported.
var module = files{
	"go.mod":            "module example.com/m\n\ngo 1.24\n",
	"sum/sum.go":        "package sum\n\nimport \"math/bits\"\n\nfunc Ones(xs []uint) (n int) {\n\tfor _, x := range xs {\n\t\tn += bits.OnesCount(x)\n\t}\n\treturn n\n}\n",
	"use/use.go":        "package use\n\nimport \"example.com/m/sum\"\n\nfunc Twice(xs []uint) int { return 2*sum.Ones(xs) + fast() }\n\n//line gen.y:7\nfunc Generated() []int { return append([]int{}, 1, 2) }\n",
	"use/fast.go":       "package use\n\nfunc fast() int\n",
	"use/fast_amd64.s":  "TEXT ·fast(SB),$0-8\n\tMOVQ $1, ret+0(FP)\n\tRET\n",
	"use/fast_arm64.s":  "TEXT ·fast(SB),$0-8\n\tMOVD ZR, ret+0(FP)\n\tRET\n",
	"use/unrelated.txt": "never read",
}

func TestGoBuild(t *testing.T) {
	d := harness.New(t, module)
	d.Env = []string{"SECRET_TOKEN=hunter2"}
	d.Shell("go build ./...").Exits(0) // The cache is warm.
	d.Stressgate("record", "-o", "m.sgc", "--", "go", "build", "./...").Exits(0).Prints("recorded 3 contexts with go", "pinned the paths")
	good := d.Read("m.sgc")
	d.Stressgate("record", "-o", "m.sgc", "--", "sh", "-c", "GOMAXPROCS=1 go build ./...").Exits(0)
	if d.Read("m.sgc") != good {
		t.Error("two recordings of one build differ")
	}
	d.Shell("unzip -p m.sgc").Exits(0).Prints("GOARCH=", "OnesCount").Omits("hunter2", "never read")

	d.Stressgate("record", "-o", "apple.sgc", "--", "env", "GOOS=darwin", "GOARCH=arm64", "go", "build", "-trimpath", "./...").Exits(0).Omits("pinned")
	d.Stressgate("replay", "merge", "-o", "all.sgc", "m.sgc", "apple.sgc", "m.sgc").Exits(0).Prints("merged 6 contexts")

	d.Stressgate("record", "-o", "m.sgc", "--", "true").Exits(1).Prints("nothing was compiled", "m.sgc was not written")
	d.Write(files{"use/use.go": "not Go"})
	d.Stressgate("record", "-o", "m.sgc", "--", "go", "build", "./...").Exits(1).Prints("the build failed")
	if d.Read("m.sgc") != good {
		t.Error("a failed recording changed the collection")
	}

	d = elsewhere(t, d, "all.sgc")
	d.Env = []string{"GOCACHE=off", "GOAMD64=v3"}
	d.Cells("replay", "--config", "default,arm64-apple,arm64-apple-no-r2r,pgo", "all.sgc").Exits(0).Prints("PASS: 12 replayed")
	d.Cells("replay", "--no-shortcuts", "--config", "default,arm64-apple", "all.sgc").Exits(0).Prints("PASS: 6 replayed")
	d.Env = nil
	reproduces(t, d, "all.sgc", "example.com/m/use", "output.a", "--toolchain", harness.HostGo(t))

	t.Run("base", func(t *testing.T) {
		const use = "example.com/m/use"
		d.Cells("replay", "--base", harness.HostGo(t), "--size-budget", "0", "all.sgc").Exits(0).Prints("code differs in 0 of 3 contexts")
		worse := "compile=" + harness.TamperedGo(t, harness.HostGo(t), `case "$*" in *use.go*) set -- -N "$@" ;; esac`)
		args := []string{"--tool", worse, "--base", harness.HostGo(t), "all.sgc"}
		d.Cells("replay", args...).Exits(0).Prints("code differs in 1 of 3", "top regressions", use+".Twice in "+use, "assembly of", "compile time")
		r := d.Cells("replay", append(args, "--size-budget", "1%")...).Exits(1).Has(use, "default", "replay-diff", "fail").Has("math/bits", "default", "pass", "pass")
		d.Shell(r.Cell(use, "default").Reproduce).Exits(1).Prints("the budget is 1%")
		d.Cells("replay", "--base-tool", worse, "--size-budget", "0", "all.sgc").Exits(0).Prints("top improvements")

		crash := "compile=" + harness.TamperedGo(t, harness.HostGo(t), `case "$*" in *use.go*) kill -SEGV $$ ;; esac`)
		d.Cells("replay", "--tool", crash, "--base", harness.HostGo(t), "all.sgc").Exits(1).Prints("not compared: " + use + " (compiler-crash)")
		d.Cells("replay", "--base-tool", crash, "all.sgc").Exits(0).Has(use, "default", "compiled", "pass")
		d.Stressgate("replay", "--size-budget", "1%", "all.sgc").Exits(2).Complains("add --base")
		d.Stressgate("replay", "--size-budget", "lots", "all.sgc").Exits(2).Complains("neither a number of bytes")
	})
}

// Contexts share their imports, which must go by content and not by path.
func TestGoImportsOfOneName(t *testing.T) {
	d := harness.New(t, module)
	d.Stressgate("record", "-o", "old.sgc", "--", "go", "build", "./...").Exits(0)
	d.Replace("sum/sum.go", "n += ", "n -= ")
	d.Stressgate("record", "-o", "new.sgc", "--", "go", "build", "./...").Exits(0)
	d.Stressgate("replay", "merge", "-o", "both.sgc", "old.sgc", "new.sgc").Exits(0)
	d.Cells("replay", "both.sgc").Exits(0).Has("example.com/m/use", "default", "pass", "pass").Has("example.com/m/use#2", "default", "pass", "pass")
}

// TestGoGeneratedSources has the inputs that the go command makes as it builds.
func TestGoGeneratedSources(t *testing.T) {
	d := harness.New(t, files{
		"go.mod": module["go.mod"], "text/a.txt": "embedded",
		"main.go": "package main\n\n// int two(void) { return 2; }\nimport \"C\"\nimport _ \"embed\"\n\n//go:embed text/a.txt\nvar a string\n\nfunc main() { println(a, C.two()) }\n",
	})
	d.Env = []string{"CGO_ENABLED=1"}
	d.Stressgate("record", "-o", "m.sgc", "--", "go", "build", ".").Exits(0).Omits("FAIL")
	d.Shell("./m").Exits(0).Complains("embedded 2")
	elsewhere(t, d, "m.sgc").Cells("replay", "--filter", "^(example.com/m|runtime/cgo|embed)$", "m.sgc").Exits(0).Prints("PASS: 3 replayed")
}

// TestGoTestMain compiles all that package testing imports, so it needs STRESSGATE_TEST_ALL.
func TestGoTestMain(t *testing.T) {
	if !harness.Everything() {
		t.Skip("set STRESSGATE_TEST_ALL to record a test binary")
	}
	d := harness.New(t, module)
	d.Write(files{"sum/sum_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestOnes(*testing.T) { Ones(nil) }\n"})
	d.Stressgate("record", "-o", "m.sgc", "--", "go", "test", "-cover", "./sum").Exits(0)
	elsewhere(t, d, "m.sgc").Cells("replay", "--filter", "^example.com", "m.sgc").Exits(0).Has("example.com/m/sum.test", "default", "pass", "pass")
}

// TestGoStandardLibrary takes all of std with STRESSGATE_TEST_ALL set, and a part of it otherwise.
func TestGoStandardLibrary(t *testing.T) {
	packages := []string{"unicode/utf8", "internal/abi", "internal/bytealg", "internal/runtime/atomic", "container/list"}
	if harness.Everything() {
		packages = []string{"std"}
	}
	d, old := harness.New(t, nil), harness.Installed(t, "go-1.26.2/go")
	d.Env = []string{"GOROOT=" + old, "GOTOOLCHAIN=local", "CGO_ENABLED=0"}
	d.Stressgate(append([]string{"record", "-o", "std.sgc", "--", old + "/bin/go", "build", "-trimpath"}, packages...)...).Exits(0).Prints("go 1.26.2")
	if size := len(d.Read("std.sgc")); size > 12_000_000 {
		t.Errorf("the collection has %d bytes, want at most 12 MB", size)
	}
	d = elsewhere(t, d, "std.sgc")
	d.Env = []string{"GOCACHE=" + t.TempDir()}
	for _, c := range d.Cells("replay", "--toolchain", old, "std.sgc").Exits(0).Cells {
		if c.Outcome != "pass" {
			t.Errorf("%s is %s", c.Case, c.Outcome)
		}
	}
	if strings.Contains(d.Shell("go version").Stdout, "go1.26.2 ") {
		t.Fatal("the Go on PATH must be another release than 1.26.2")
	}
	// The filter leaves this one's imports to be rebuilt for it.
	d.Cells("replay", "--filter", "^internal/bytealg$", "std.sgc").Exits(1).Has("internal/bytealg", "default", "replay-diff", "fail")
	d.Cells("replay", "--base", old, "std.sgc").Exits(0).Prints("against the base, go 1.26.2", "code size:").Omits("not compared")
}
