package harness

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Bazel is a workspace with a Bazel server of its own.
type Bazel struct {
	*Dir
	// Launcher is the tools/bazel that runs it.
	Launcher string
}

// NewBazel makes a git repository of the files, as a user of this checkout would have. "{root}"
// in them stands for the checkout. The server is shut down, and its files removed, with the test.
func NewBazel(t testing.TB, files Files) *Bazel {
	t.Helper()
	d := New(t, Files{"WORKSPACE.bzlmod": ""}) // Bazel 7's default one would fetch rules_cc.
	for name, text := range files {
		d.Write(Files{name: strings.ReplaceAll(text, "{root}", Root)})
	}
	return start(d, filepath.Join(Root, "tools", "bazel"))
}

// Clone is NewBazel for a copy of this checkout, with its uncommitted changes.
func Clone(t testing.TB) *Bazel {
	t.Helper()
	d, here := New(t, nil), &Dir{T: t, Path: Root}
	for name := range strings.SplitSeq(here.Exec("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").Exits(0).Stdout, "\x00") {
		if data, err := os.ReadFile(filepath.Join(Root, name)); err == nil {
			d.Write(Files{name: string(data)})
		}
	}
	// The copy is as old as the checkout, so that its entries have not expired either.
	d.Env = []string{"GIT_COMMITTER_DATE=" + strings.TrimSpace(here.Exec("git", "log", "-1", "--format=%cI").Exits(0).Stdout)}
	return start(d, filepath.Join(d.Path, "tools", "bazel"))
}

func start(d *Dir, launcher string) *Bazel {
	d.T.Helper()
	rc, _ := os.ReadFile(filepath.Join(d.Path, ".bazelrc"))
	if _, test := d.T.(*testing.T); test { // Its server will not live to repay Java's optimising compiler.
		rc = append(rc, "\nstartup --host_jvm_args=-XX:TieredStopAtLevel=1"...)
	}
	d.Write(Files{".bazelrc": string(rc) + `
startup --max_idle_secs=600
build --incompatible_strict_action_env --symlink_prefix=/
# The sandbox hides /tmp, where the checkout may be.
build '--sandbox_add_mount_pair=` + Root + `'
# Workspaces share what they build, which spares each a Go standard library.
build '--disk_cache=` + filepath.Join(Cache(), "bazel-disk-cache") + `'
`})
	b := &Bazel{d, launcher}
	d.Exec("git", "init", "--quiet", "--initial-branch=main").Exits(0)
	b.Commit()
	d.T.Cleanup(func() { d.Exec(launcher, "clean", "--expunge").Exits(0) })
	return b
}

// Commit commits everything.
func (b *Bazel) Commit() {
	b.T.Helper()
	b.Exec("git", "add", "--all").Exits(0)
	b.Exec("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "--quiet", "--allow-empty", "-m", "test").Exits(0)
}

// Step runs a subtest, and then puts the files back as they were committed.
func (b *Bazel) Step(name string, step func(t *testing.T, b *Bazel)) {
	b.T.(*testing.T).Run(name, func(t *testing.T) {
		own := &Bazel{&Dir{T: t, Path: b.Path, Env: slices.Clone(b.Env)}, b.Launcher}
		defer own.Shell("git reset --quiet --hard && git clean --quiet -d --force")
		step(t, own)
	})
}

// Run runs Bazel.
func (b *Bazel) Run(args ...string) *Result {
	b.T.Helper()
	return b.Exec(b.Launcher, args...)
}

// Gate runs //:gate with args, and reads its JSON into the result.
func (b *Bazel) Gate(args ...string) *Result {
	b.T.Helper()
	return b.WithJSON(func(path string) *Result {
		return b.Run(append([]string{"run", "//:gate", "--", "--json", path}, args...)...)
	})
}

// Test runs `bazel test`, and lists the tests whose inputs differ from those of their last run.
func (b *Bazel) Test(args ...string) (*Result, []string) {
	b.T.Helper()
	stream := filepath.Join(b.T.TempDir(), "events.json")
	r := b.Run(append([]string{"test", "--test_output=errors", "--build_event_json_file=" + stream}, args...)...)
	f := Must(os.Open(stream))(b.T)
	defer f.Close()
	var ran []string
	for events := json.NewDecoder(bufio.NewReader(f)); events.More(); {
		var e struct {
			ID         struct{ TestResult struct{ Label string } }
			TestResult *struct{ CachedLocally bool }
		}
		if err := events.Decode(&e); err != nil {
			b.T.Fatal(err)
		}
		if e.TestResult != nil && !e.TestResult.CachedLocally {
			ran = append(ran, e.ID.TestResult.Label)
		}
	}
	slices.Sort(ran)
	return r, slices.Compact(ran)
}

// TestLog returns a file that a test left, such as "pkg/name/test.xml".
func (b *Bazel) TestLog(name string) string {
	b.T.Helper()
	logs := strings.TrimSpace(b.Run("info", "bazel-testlogs").Exits(0).Stdout)
	return (&Dir{T: b.T, Path: logs}).Read(name)
}
