//go:build e2e

// Package bench_test times stressgate, beside its peers where it has any. It has no tests:
//
//	go test -tags e2e -bench . -benchtime 3x ./e2e/bench
//
// Each figure is the median of the rounds. A run whose verdict is wrong ends its benchmark.
package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// figures holds each round's value, by unit.
type figures map[string][]float64

func (f figures) add(unit string, value float64) { f[unit] = append(f[unit], value) }

// time records the wall time of some work, and returns it.
func (f figures) time(prefix string, work func()) float64 {
	start := time.Now()
	work()
	wall := time.Since(start).Seconds()
	f.add(prefix+"s", wall)
	return wall
}

// cost is time, with the CPU time too.
func (f figures) cost(prefix string, work func()) float64 {
	before := childrenCPU()
	defer func() { f.add(prefix+"cpu-s", (childrenCPU() - before).Seconds()) }()
	return f.time(prefix, work)
}

// childrenCPU leaves out a Bazel server, which is no child.
func childrenCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (f figures) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, values := range f {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

// race times both sides in turn, so that a busy spell on the machine slows them alike.
func race(b *testing.B, ours, peer func()) {
	f := figures{}
	for b.Loop() {
		f.add("speed-up", f.cost("peer-", peer)/f.cost("", ours))
	}
	f.report(b)
}

// measure times a command that has no peer. The memory is that of its largest process.
func measure(b *testing.B, command func() *harness.Result) {
	f := figures{}
	for b.Loop() {
		f.cost("", func() { f.add("MB", float64(command().Usage.Maxrss)/1024) })
	}
	f.report(b)
}

// allPass checks that a run had that many cells, and that each was executed and passed.
func allPass(r *harness.Result, cells int) *harness.Result {
	if len(r.Exits(0).Cells) != cells || slices.ContainsFunc(r.Cells, func(c harness.Cell) bool { return c.Outcome != "pass" }) {
		r.Fatalf("want %d cells that pass, of %d", cells, len(r.Cells))
	}
	return r
}

// copies returns n cases, made from the one-file examples that match a pattern. Each gets a line
// of its own, from the format unique, so that no two compile to the same code.
func copies(b *testing.B, pattern, unique string, n int, except ...string) harness.Files {
	var originals []string
	for _, path := range harness.Must(filepath.Glob(filepath.Join(harness.Root, pattern)))(b) {
		stem := strings.TrimSuffix(path, filepath.Ext(path))
		_, noOutput := os.Stat(stem + ".out")
		_, noSettings := os.Stat(stem + ".case.yaml")
		if noOutput == nil && noSettings != nil && !slices.Contains(except, filepath.Base(path)) {
			originals = append(originals, strings.TrimPrefix(stem, harness.Root))
		}
	}
	files, ext := harness.Files{}, filepath.Ext(pattern)
	for i := range n {
		stem := originals[i%len(originals)]
		name := fmt.Sprintf("cases/%s_%d", filepath.Base(stem), i)
		files[name+ext] = harness.Repo(b, stem+ext) + fmt.Sprintf(unique+"\n", i)
		files[name+".out"] = harness.Repo(b, stem+".out")
	}
	return files
}
