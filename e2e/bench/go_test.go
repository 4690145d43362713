//go:build e2e

package bench_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func BenchmarkPeerTestdir(b *testing.B) {
	const n = 300
	goroot := harness.FaultyGo(b) // The one on PATH may have no test directory.
	all, files := harness.PlainGoCases(b, goroot)
	var names, patterns []string
	for i := range n {
		name := all[i*len(all)/n]
		names, patterns = append(names, name), append(patterns, "^Test$/^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
	}
	d := harness.New(b, files)
	d.Env = []string{"GOROOT=" + goroot, "PATH=" + goroot + "/bin:/usr/bin:/bin"}
	ours := func(names []string) {
		allPass(d.Cells("run", append([]string{"-j2", "--toolchain", goroot}, names...)...), len(names))
	}
	// The peer's runner is built beforehand, as ours is.
	runner := filepath.Join(d.Path, "testdir.test")
	d.Exec(goroot+"/bin/go", "test", "-c", "-o", runner, "cmd/internal/testdir").Exits(0)
	inGoroot := &harness.Dir{T: b, Path: filepath.Join(goroot, "src", "cmd", "internal", "testdir"), Env: d.Env}
	peer := func(patterns []string) {
		r := inGoroot.Exec(runner, "-test.v", "-test.parallel=2", "-test.run", strings.Join(patterns, "|")).Exits(0)
		if passed := strings.Count(r.Stdout, "--- PASS: Test/"); passed != len(patterns) {
			r.Fatalf("%d cases passed, want %d", passed, len(patterns))
		}
	}
	ours(names) // Each side builds its library.
	peer(patterns[:1])
	race(b, func() { ours(names) }, func() { peer(patterns) })
}

// forStd makes a directory in which to build the standard library.
func forStd(b *testing.B) *harness.Dir {
	d := harness.New(b, nil)
	d.Env = []string{"CGO_ENABLED=0", "GOCACHE=" + b.TempDir()}
	harness.Command(b)
	return d
}

func recordStd(d *harness.Dir) {
	d.Stressgate("record", "-o", "std.sgc", "--", "go", "build", "std").Exits(0)
}

func BenchmarkPeerRecordStd(b *testing.B) {
	d := forStd(b)
	race(b, func() { recordStd(d) }, func() { d.Exec("go", "build", "-a", "std").Exits(0) })
}

func BenchmarkPeerReplayStd(b *testing.B) {
	d, bin := forStd(b), b.TempDir()
	(&harness.Dir{T: b, Path: bin, Env: []string{"GOBIN=" + bin}}).Exec("go", "install", "golang.org/x/tools/cmd/toolstash@v0.54.0").Exits(0)
	recordStd(d)
	contexts := len(strings.Fields(d.Exec("go", "list", "-f", "{{if .GoFiles}}{{.ImportPath}}{{end}}", "std").Exits(0).Stdout)) - 1 // unsafe is not compiled.

	// toolstash keeps its copies of the tools inside GOROOT.
	goroot := filepath.Join(b.TempDir(), "go")
	d.Exec("cp", "-rL", "--no-preserve=ownership", harness.HostGo(b), goroot).Exits(0)
	d.Exec("chmod", "-R", "u+w", goroot).Exits(0)
	peer := &harness.Dir{T: b, Path: d.Path, Env: append([]string{"GOROOT=" + goroot, "PATH=" + goroot + "/bin:" + bin + ":/usr/bin:/bin"}, d.Env...)}
	peer.Shell("toolstash save").Exits(0)
	race(b, func() { allPass(d.Cells("replay", "-j2", "std.sgc"), contexts) }, func() { peer.Shell("go build -a -toolexec 'toolstash -cmp' std").Exits(0) })
}
