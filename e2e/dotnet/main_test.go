//go:build e2e

// Package dotnet tests the command on real .NET runtimes.
package dotnet

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

// sdkRuntime is the version of the runtime that comes with the SDK.
const sdkRuntime = "10.0.12"

func sdk(t *testing.T) string { return harness.Installed(t, "dotnet-sdk/lib/dotnet") }

func root(t *testing.T, version string) string {
	if version == sdkRuntime {
		return sdk(t)
	}
	return harness.Installed(t, "dotnet-"+version+"/lib/dotnet")
}

func frameworkDir(version string) string { return "shared/Microsoft.NETCore.App/" + version }

func jit(t *testing.T, version string) string {
	return filepath.Join(root(t, version), frameworkDir(version), "libclrjit.so")
}

// workspace has the SDK on PATH, the files, and each of the named examples.
func workspace(t *testing.T, files harness.Files, examples ...string) *harness.Dir {
	d := harness.New(t, files)
	d.Env = []string{"PATH=" + sdk(t) + ":/usr/bin:/bin"}
	for _, name := range examples {
		for _, file := range []string{name + ".cs", name + ".out"} {
			d.Write(harness.Files{file: harness.Repo(t, "examples/dotnet/"+file)})
		}
	}
	return d
}

// prints returns a case whose output is the value of an expression.
func prints(expression string) string { return "System.Console.WriteLine(" + expression + ");\n" }

func hello() harness.Files { return harness.Files{"a.cs": prints("6 * 7"), "a.out": "42\n"} }

// place puts the files of from that match some patterns into to, with os.Symlink or copyFile.
func place(t *testing.T, put func(from, to string) error, from, to string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		names := harness.Must(fs.Glob(os.DirFS(from), pattern))(t)
		if names == nil {
			t.Fatalf("%s has no %s", from, pattern)
		}
		for _, name := range names {
			check(t, os.MkdirAll(filepath.Dir(filepath.Join(to, name)), 0o777))
			check(t, put(filepath.Join(from, name), filepath.Join(to, name)))
		}
	}
}

func copyFile(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o555)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The files that docs/dotnet.md says are needed.
var (
	runtimeFiles  = []string{"dotnet", "host/fxr/*/libhostfxr.so", frameworkDir("*/*")}
	compilerFiles = []string{"sdk/*/Roslyn/bincore/csc.*", "sdk/*/Roslyn/bincore/VBCSCompiler.*", "sdk/*/Roslyn/bincore/Microsoft.CodeAnalysis*.dll"}
)
