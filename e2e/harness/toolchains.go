package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Cache is where the launchers install things.
func Cache() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("STRESSGATE_CACHE"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache")), "stressgate"))
}

// Installed returns a path inside something that tools/setup installs. A test never skips for
// lack of it.
func Installed(t testing.TB, path string) string {
	t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(Cache(), path)
	}
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run tools/setup", err)
	}
	return path
}

// HostGo returns the GOROOT of the Go on PATH.
func HostGo(t testing.TB) string {
	t.Helper()
	return strings.TrimSpace(string(Must(exec.Command("go", "env", "GOROOT").Output())(t)))
}

// FaultyGo returns a GOROOT that miscompiles stale_field_pointer.go and trips its own verifier on
// test/range4.go. It has that directory, which not every distribution of Go does.
func FaultyGo(t testing.TB) string {
	t.Helper()
	return Installed(t, "go-1.26.2/go")
}

// OlderGo returns a GOROOT from before that miscompile.
func OlderGo(t testing.TB) string {
	t.Helper()
	return Installed(t, "go-1.24.13/go")
}

// TamperedGo returns a script for `--tool compile=`, which runs the given lines and then the real
// compiler of goroot, $real. It is for injecting faults that no released compiler has.
func TamperedGo(t testing.TB, goroot, lines string) string {
	t.Helper()
	compile := filepath.Join(goroot, "pkg", "tool", runtime.GOOS+"_"+runtime.GOARCH, "compile")
	d := &Dir{T: t, Path: t.TempDir()}
	d.Write(Files{"compile": "#!/bin/sh\nreal='" + compile + "'\n" + lines + "\nexec \"$real\" \"$@\"\n"})
	return filepath.Join(d.Path, "compile")
}
