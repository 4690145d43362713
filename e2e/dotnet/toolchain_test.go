//go:build e2e

package dotnet

import (
	"os"
	"path/filepath"
	"testing"

	"stressgate/e2e/harness"
)

const tailBug = "tail_stack_args.cs"

func TestASwappedJITIsTheOneTested(t *testing.T) {
	d := workspace(t, nil, "tail_stack_args")
	swap := func(runtime, library string) *harness.Result {
		return d.Cells("run", "--toolchain", root(t, runtime), "--tool", "jit="+library, "--config", "fullopts", tailBug)
	}
	swap("10.0.0", jit(t, "10.0.12")).Exits(0)
	r := swap("10.0.12", jit(t, "10.0.0")).Exits(1).Has(tailBug, "fullopts", "wrong-output", "fail").Prints("with dotnet 10.0.0")
	d.Shell(r.Cell(tailBug, "fullopts").Reproduce).Exits(1)
	d.Stressgate("run", "--config", "fullopts", tailBug).Exits(0) // The runtime is as it was.

	swap("10.0.12", jit(t, "8.0.0")).Exits(1).Has(tailBug, "fullopts", "compiler-crash", "fail").Prints("from the same branch")
	swap("10.0.12", "missing.so").Exits(2).Complains("missing.so")
	swap("10.0.12", tailBug).Exits(2).Complains("is not a Linux or macOS binary")
}

// Bazel gives a test links or copies of single files, and no PATH or HOME.
func TestASandboxsLayout(t *testing.T) {
	for name, put := range map[string]func(from, to string) error{"links": os.Symlink, "copies": copyFile} {
		t.Run(name, func(t *testing.T) {
			d := workspace(t, nil, "tail_stack_args")
			place(t, put, root(t, "10.0.0"), filepath.Join(d.Path, "runtime"), runtimeFiles...)
			place(t, put, sdk(t), filepath.Join(d.Path, "sdk"), append(compilerFiles, runtimeFiles...)...)
			d.Shell("for csc in sdk/sdk/*/Roslyn/bincore/csc.dll; do rm -f $csc; : >$csc; done").Exits(0) // The server must work here too.
			scratch := t.TempDir()
			list := func() string { return d.Shell("/usr/bin/find . -printf '%p %T@\n'").Exits(0).Stdout }
			before := list()
			d.Env = []string{"PATH=", "HOME=", "XDG_CACHE_HOME=", "STRESSGATE_CACHE=", "TMPDIR=" + scratch}
			d.Cells("run", "--toolchain", "runtime", "--tool", "sdk=sdk", "--config", "default,fullopts", tailBug).
				Has(tailBug, "default", "pass", "pass").Has(tailBug, "fullopts", "wrong-output", "fail")
			if left := harness.Must(os.ReadDir(scratch))(t); len(left) > 0 || list() != before {
				t.Errorf("the run changed its inputs, or left %v behind", left)
			}
		})
	}
}

// The dotnet command follows its own link, which would take it past the files that it was given.
func TestARootOfLinksIsTakenAsItStands(t *testing.T) {
	d := workspace(t, nil, "tail_stack_args")
	mixed := t.TempDir()
	place(t, os.Symlink, sdk(t), mixed, runtimeFiles...)
	link := filepath.Join(mixed, frameworkDir(sdkRuntime), "libclrjit.so")
	check(t, os.Remove(link))
	check(t, os.Symlink(jit(t, "10.0.0"), link))
	d.Cells("run", "--toolchain", mixed, "--config", "fullopts", tailBug).Has(tailBug, "fullopts", "wrong-output", "fail")
}

func TestOneOfSeveralRuntimes(t *testing.T) {
	d := workspace(t, harness.Files{"a.cs": prints("System.Environment.Version")})
	both := t.TempDir()
	place(t, os.Symlink, root(t, "10.0.0"), both, runtimeFiles...)
	place(t, os.Symlink, root(t, "9.0.3"), both, frameworkDir("*/*"))
	for version, toolchain := range map[string]string{"10.0.0": both, "9.0.3": filepath.Join(both, frameworkDir("9.0.3"))} {
		d.Write(harness.Files{"a.out": version + "\n"})
		r := d.Cells("run", "--toolchain", toolchain, "a.cs").Exits(0)
		if got := r.Cell("a.cs", "default").Compiler; got != "dotnet "+version {
			r.Fatalf("the compiler is %s, want dotnet %s", got, version)
		}
	}
}

func TestAMissingToolchainSaysWhatToDo(t *testing.T) {
	d := workspace(t, hello())
	d.Stressgate("run", "--toolchain", ".", "a.cs").Exits(2).Complains("is not a .NET root")
	d.Stressgate("run", "--tool", "sdk="+root(t, "8.0.0"), "a.cs").Exits(2).Complains("has no .NET SDK")
	d.Stressgate("run", "--tool", "jti=a.cs", "a.cs").Exits(2).Complains(`unknown tool "jti"`)
	d.Env = []string{"PATH="}
	d.Stressgate("run", "a.cs").Exits(2).Complains("no dotnet on PATH")
	d.Stressgate("run", "--toolchain", root(t, "8.0.0"), "a.cs").Exits(2).Complains("no .NET SDK", "--tool sdk=")
}
