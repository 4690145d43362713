// Package harness runs stressgate as its users do: the real command, in a directory of files.
package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Root is the repository's root.
var Root = func() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}()

var scratch string

// Main is the TestMain of a package that uses the harness.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "stressgate-e2e-"); err != nil {
		panic(err)
	}
	// These would make the tests depend on how they were started.
	for _, name := range []string{"STRESSGATE_AS_OF", "BUILD_WORKING_DIRECTORY", "GITHUB_ACTIONS"} {
		_ = os.Unsetenv(name)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
}

var build = sync.OnceValues(func() (string, error) {
	// `go test` caches a result until a file that the test looked at changes, so look at them all.
	for _, dir := range []string{"tools", "platforms"} {
		_ = filepath.WalkDir(filepath.Join(Root, dir), func(path string, _ fs.DirEntry, _ error) error {
			_, err := os.Stat(path)
			return err
		})
	}
	path := filepath.Join(scratch, "stressgate")
	cmd := exec.Command("go", "build", "-o", path, "./tools/stressgate")
	cmd.Dir = Root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return path, nil
})

// Command returns the path of the stressgate command, built from this checkout.
func Command(t testing.TB) string {
	t.Helper()
	return Must(build())(t)
}

// Must turns a value and an error into the value, or fails the test: Must(f())(t).
func Must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// Files maps paths to contents. One that starts with #! is made executable.
type Files map[string]string

// ReadFiles returns the files under a directory.
func ReadFiles(t testing.TB, dir string) Files {
	t.Helper()
	files, tree := Files{}, os.DirFS(dir)
	if err := fs.WalkDir(tree, ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[name] = string(Must(fs.ReadFile(tree, name))(t))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

// Everything reports whether the tests that run a sample of a large corpus are to run all of it.
func Everything() bool { return os.Getenv("STRESSGATE_TEST_ALL") != "" }

// Dir is a directory to run commands in.
type Dir struct {
	T    testing.TB
	Path string
	// Env is added to the environment of each command.
	Env []string
}

// New makes a workspace that holds the files.
func New(t testing.TB, files Files) *Dir {
	t.Helper()
	d := &Dir{T: t, Path: Must(filepath.EvalSymlinks(t.TempDir()))(t)}
	d.Write(Files{"MODULE.bazel": ""})
	d.Write(files)
	return d
}

// Write adds or replaces files.
func (d *Dir) Write(files Files) {
	d.T.Helper()
	for name, text := range files {
		path, mode := filepath.Join(d.Path, name), fs.FileMode(0o666)
		if strings.HasPrefix(text, "#!") {
			mode = 0o777
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), mode)); err != nil {
			d.T.Fatal(err)
		}
	}
}

// Read returns a file's contents.
func (d *Dir) Read(name string) string {
	d.T.Helper()
	return string(Must(os.ReadFile(filepath.Join(d.Path, name)))(d.T))
}

// Replace edits a file, which must hold old.
func (d *Dir) Replace(name, old, replacement string) {
	d.T.Helper()
	text := d.Read(name)
	if !strings.Contains(text, old) {
		d.T.Fatalf("%s does not hold %q", name, old)
	}
	d.Write(Files{name: strings.ReplaceAll(text, old, replacement)})
}

// Repo returns the contents of a file of this repository.
func Repo(t testing.TB, name string) string {
	t.Helper()
	return (&Dir{T: t, Path: Root}).Read(name)
}

// Exec runs any program.
func (d *Dir) Exec(program string, args ...string) *Result {
	d.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = d.Path, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), d.Env...)
	if err := cmd.Run(); cmd.ProcessState == nil {
		d.T.Fatal(err)
	}
	return &Result{
		t: d.T, command: strings.Join(cmd.Args, " "), Code: cmd.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String(),
		Usage: cmd.ProcessState.SysUsage().(*syscall.Rusage),
	}
}

// Shell runs a command line as a user who pasted it would.
func (d *Dir) Shell(line string) *Result {
	d.T.Helper()
	return d.Exec("sh", "-c", line)
}

// Stressgate runs the command.
func (d *Dir) Stressgate(args ...string) *Result {
	d.T.Helper()
	return d.Exec(Command(d.T), args...)
}

// Cells runs a subcommand that takes --json, and reads that file into the result.
func (d *Dir) Cells(subcommand string, args ...string) *Result {
	d.T.Helper()
	return d.WithJSON(func(path string) *Result {
		return d.Stressgate(append([]string{subcommand, "--json", path}, args...)...)
	})
}

// WithJSON calls run with a path for --json, and reads the file into the result if it was written.
func (d *Dir) WithJSON(run func(path string) *Result) *Result {
	d.T.Helper()
	path := filepath.Join(d.T.TempDir(), "results.json")
	r := run(path)
	if data, err := os.ReadFile(path); err == nil {
		if err := json.Unmarshal(data, &r.Report); err != nil {
			d.T.Fatal(err)
		}
	}
	return r
}
