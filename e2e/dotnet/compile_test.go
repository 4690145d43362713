//go:build e2e

package dotnet

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func mixedCases() harness.Files {
	return harness.Files{
		"good.cs": prints("1"), "good.out": "1\n",
		"no reference, yet.cs": prints("2"),
		"bad.cs":               prints("missing"),
		"throws.cs":            `throw new System.Exception("boom");`, "throws.out": "",
		"defined.cs": "#if LOUD\n" + prints("3") + "#endif\n", "defined.out": "3\n", "defined.case.yaml": "flags: [-define:LOUD]\n",
		"strict.cs": "int unused;\n" + prints("4"), "strict.case.yaml": "flags: [-warnaserror]\n",
		"flag.cs": prints("5"), "flag.case.yaml": "flags: [-no-such-flag]\n",
		"windows.cs": "\ufeff" + strings.ReplaceAll(prints("\n\"é\".Length"), "\n", "\r\n"), "windows.out": "1\r\n",
		"path.cs": prints("Here()") + `static string Here([System.Runtime.CompilerServices.CallerFilePath] string p = "") => p;`, "path.out": "./path.cs\n",
	}
}

func checkMixedCases(t *testing.T, r *harness.Result) {
	t.Helper()
	for _, name := range []string{"good.cs", "no reference, yet.cs", "defined.cs", "windows.cs", "path.cs"} {
		r.Has(name, "default", "pass", "pass")
	}
	r.Exits(1).Has("throws.cs", "default", "run-failure", "fail")
	for name, want := range map[string]string{"bad.cs": "bad.cs(1,26): error CS0103", "strict.cs": "strict.cs(1,5): error CS0168", "flag.cs": "error CS2007"} {
		if c := r.Cell(name, "default"); c.Outcome != "compile-error" || !strings.HasPrefix(c.Output, want) {
			r.Fatalf("%s is %s with %q, want compile-error with %q", name, c.Outcome, c.Output, want)
		}
	}
}

func TestADiagnosticLandsOnItsOwnCase(t *testing.T) {
	checkMixedCases(t, workspace(t, mixedCases()).Cells("run", "."))
}

// With the server's code spoilt, every case goes to csc, and must fare the same.
func TestTheServerChangesNoVerdict(t *testing.T) {
	d := workspace(t, mixedCases())
	cache := t.TempDir()
	d.Env = append(d.Env, "STRESSGATE_CACHE="+cache)
	d.Stressgate("run", "good.cs").Exits(0)
	saved := harness.Must(os.ReadDir(cache + "/dotnet"))(t)
	check(t, os.WriteFile(cache+"/dotnet/"+saved[0].Name(), []byte(`"AAAA"`), 0o666))
	checkMixedCases(t, d.Cells("run", "."))
}

// With csc taken away, only the server can have compiled these.
func TestOrdinaryCasesNeedNoCompilerProcessOfTheirOwn(t *testing.T) {
	d := workspace(t, nil)
	for i := range 5 {
		d.Write(harness.Files{fmt.Sprint(i, ".cs"): prints(fmt.Sprint(i)), fmt.Sprint(i, ".out"): fmt.Sprintln(i)})
	}
	d.Stressgate("run", "0.cs").Exits(0) // This leaves the server's code in the cache.
	broken := t.TempDir()
	place(t, os.Symlink, sdk(t), broken, runtimeFiles...)
	place(t, os.Symlink, sdk(t), broken, compilerFiles[1:]...)
	place(t, func(_, to string) error { return os.WriteFile(to, nil, 0o666) }, sdk(t), broken, compilerFiles[0])
	d.Write(harness.Files{"bad.cs": prints("missing")})
	r := d.Cells("run", "--tool", "sdk="+broken, ".").Has("bad.cs", "default", "compiler-crash", "fail")
	for i := range 5 {
		r.Has(fmt.Sprint(i, ".cs"), "default", "pass", "pass")
	}
	d.Cells("run", "--tool", "sdk="+broken, "--no-shortcuts", "0.cs").Has("0.cs", "default", "compiler-crash", "fail")
}
