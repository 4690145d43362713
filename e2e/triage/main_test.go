//go:build e2e

// Package triage_test runs bisect and reduce on real bugs of real compilers.
package triage_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type files = harness.Files

func llvm(t *testing.T, major int) string {
	t.Helper()
	return harness.Installed(t, fmt.Sprintf("/usr/lib/llvm-%d", major))
}

// withCase returns a workspace that has one of this repository's cases, under its base name.
func withCase(t *testing.T, path string) *harness.Dir {
	t.Helper()
	out := strings.TrimSuffix(path, filepath.Ext(path)) + ".out"
	return harness.New(t, files{filepath.Base(path): harness.Repo(t, path), filepath.Base(out): harness.Repo(t, out)})
}

// states checks facts of a report, given as pairs of a label and a pattern for all of its text.
func states(t *testing.T, r *harness.Result, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !regexp.MustCompile(`(?m)^` + pairs[i] + `: +(` + pairs[i+1] + `)$`).MatchString(r.Stdout) {
			r.Fatalf("%q is not %q", pairs[i], pairs[i+1])
		}
	}
}

// script runs a copy of the folder "report" elsewhere, with another toolchain if one is given.
func script(t *testing.T, d *harness.Dir, toolchain string) *harness.Result {
	t.Helper()
	if text := d.Read("report/run.sh"); strings.Contains(text, harness.Command(t)) || strings.Contains(text, d.Path+"/report") || strings.Contains(text, "/stressgate-") {
		t.Fatalf("the script depends on stressgate, or on where it was made:\n%s", text)
	}
	moved := filepath.Join(t.TempDir(), "it's moved")
	d.Exec("cp", "-R", "report", moved).Exits(0)
	return (&harness.Dir{T: t, Path: "/", Env: []string{"TOOLCHAIN=" + toolchain}}).Exec(filepath.Join(moved, "run.sh"))
}

// becomesKnown checks that the draft entry, as it is, covers the one cell of a command.
func becomesKnown(t *testing.T, d *harness.Dir, subcommand string, args ...string) {
	t.Helper()
	d.Cells(subcommand, args...).Exits(1)
	d.Write(files{"policies/draft.yaml": d.Read("report/policy.yaml")})
	if r := d.Cells(subcommand, args...).Exits(0); len(r.Cells) != 1 || r.Cells[0].Verdict != "known" {
		r.Fatalf("the cell is not known")
	}
}

// reducedTo checks the size of a reduced case, and logs what the reduction cost.
func reducedTo(t *testing.T, d *harness.Dir, r *harness.Result, name string, most int) {
	t.Helper()
	text := d.Read("report/case/" + name)
	lines := strings.Count(text, "\n")
	t.Logf("from %d lines to %d in %d CPU seconds:\n%s", strings.Count(d.Read(name), "\n"), lines, r.Usage.Utime.Sec+r.Usage.Stime.Sec, text)
	if lines > most {
		r.Fatalf("the result has %d lines, want at most %d", lines, most)
	}
	states(t, r, "script", "run.sh shows the failure")
}

// padded returns how many functions hide a bug: enough for 300 lines with STRESSGATE_TEST_ALL=1.
func padded(full int) int {
	if harness.Everything() {
		return full
	}
	return 1
}
