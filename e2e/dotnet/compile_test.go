//go:build e2e

package dotnet

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"stressgate/e2e/harness"
)

func mixedCases() harness.Files {
	return harness.Files{
		"no reference, yet.cs": prints("2"),
		"bad.cs":               prints("missing"),
		"throws.cs":            `throw new System.Exception("boom");`, "throws.out": "",
		"defined.cs": "#if LOUD\n" + prints("3") + "#endif\n", "defined.out": "3\n", "defined.case.yaml": "flags: [-define:LOUD]\n",
		"strict.cs": "int unused;\n" + prints("4"), "strict.case.yaml": "flags: [-warnaserror]\n",
		"flag.cs": prints("5"), "flag.case.yaml": "flags: [-no-such-flag]\n",
		"windows.cs": "\ufeff" + strings.ReplaceAll(prints("\n\"é\".Length"), "\n", "\r\n"), "windows.out": "1\r\n",
		"latin1.cs": prints("(int)'\xe9'"), "latin1.out": "65533\n",
		"path.cs": prints("Here()") + `static string Here([System.Runtime.CompilerServices.CallerFilePath] string p = "") => p;`, "path.out": "./path.cs\n",
	}
}

// spoilt returns an SDK in which one file of the C# compiler has other bytes.
func spoilt(t *testing.T, name string, change func([]byte) []byte) string {
	root := t.TempDir()
	place(t, os.Symlink, sdk(t), root, runtimeFiles...)
	place(t, func(from, to string) error {
		switch base := filepath.Base(from); {
		case base == name:
			return os.WriteFile(to, change(harness.Must(os.ReadFile(from))(t)), 0o666)
		case strings.HasPrefix(base, "Microsoft."):
			return os.Symlink(from, to)
		}
		return copyFile(from, to)
	}, sdk(t), root, compilerFiles...)
	return root
}

// cutShort leaves too little of an assembly to run.
func cutShort(data []byte) []byte { return data[:len(data)/2] }

func TestADiagnosticLandsOnItsOwnCase(t *testing.T) {
	d := workspace(t, mixedCases())
	r := d.Cells("run", ".").Exits(1).Has("throws.cs", "default", "run-failure", "fail").Has("no reference, yet.cs", "default", "pass", "pass")
	for name, want := range map[string]string{"bad.cs": "bad.cs(1,26): error CS0103", "strict.cs": "strict.cs(1,5): error CS0168", "flag.cs": "error CS2007"} {
		if c := r.Cell(name, "default"); c.Outcome != "compile-error" || !strings.HasPrefix(c.Output, want) {
			r.Fatalf("%s is %s with %q, want compile-error with %q", name, c.Outcome, c.Output, want)
		}
	}
	// Those were csc's doing. These are the server's, and csc must agree.
	served := []string{"defined.cs", "windows.cs", "latin1.cs", "path.cs"}
	alone := d.Cells("run", append(served, "--no-shortcuts")...)
	for _, name := range served {
		r.Has(name, "default", "pass", "pass")
		alone.Has(name, "default", "pass", "pass")
	}
}

func TestCscTakesOverFromABrokenServer(t *testing.T) {
	for name, change := range map[string]func([]byte) []byte{
		"it is empty":       func([]byte) []byte { return nil },
		"it does not start": cutShort,
		// The commit that stressgate finds first is then not the server's.
		"it refuses the request": func(data []byte) []byte {
			copy(data[0x4e:], "\x01\x00\x28"+strings.Repeat("0", 40)+"\x00\x00")
			return data
		},
	} {
		t.Run(name, func(t *testing.T) {
			workspace(t, hello()).Cells("run", "--tool", "sdk="+spoilt(t, "VBCSCompiler.dll", change), ".").Exits(0).Has("a.cs", "default", "pass", "pass")
		})
	}
}

// With csc taken away, only the server can have compiled these.
func TestOrdinaryCasesNeedNoCompilerProcessOfTheirOwn(t *testing.T) {
	d := workspace(t, harness.Files{"0_bad.cs": prints("missing")})
	for i := 1; i <= 5; i++ {
		d.Write(harness.Files{fmt.Sprint(i, ".cs"): prints(fmt.Sprint(i)), fmt.Sprint(i, ".out"): fmt.Sprintln(i)})
	}
	broken := "sdk=" + spoilt(t, "csc.dll", cutShort)
	r := d.Cells("run", "--tool", broken, ".").Has("0_bad.cs", "default", "compiler-crash", "fail")
	for i := 1; i <= 5; i++ {
		r.Has(fmt.Sprint(i, ".cs"), "default", "pass", "pass")
	}
	d.Cells("run", "--tool", broken, "--no-shortcuts", "1.cs").Has("1.cs", "default", "compiler-crash", "fail")
}

// The first case kills the server as it runs. With csc taken away, only a new one can compile the second.
func TestAServerThatEndsIsReplaced(t *testing.T) {
	d := workspace(t, hello())
	d.Write(harness.Files{"0.out": "", "0.cs": findServer + `var process = Process.GetProcessById(int.Parse(server));
process.Kill();
while (Directory.Exists("/proc/" + server)) System.Threading.Thread.Sleep(10);
`})
	d.Cells("run", "-j1", "--tool", "sdk="+spoilt(t, "csc.dll", cutShort), ".").Exits(0).Has("a.cs", "default", "pass", "pass")
}

// findServer is the start of a case that needs the process ids of its stressgate, and of that one's server.
const findServer = `using System.Diagnostics; using System.IO; using System.Linq;
int parent = int.Parse(File.ReadAllText("/proc/self/stat").Split(' ')[3]);
string Command(string dir) { try { return File.ReadAllText(dir + "/cmdline"); } catch { return ""; } }
string server = Path.GetFileName(Directory.GetDirectories("/proc").Single(dir => Command(dir).Contains($"-pipename:stressgate-csc-{parent}-")));
`

func TestTheServerLeavesNothing(t *testing.T) {
	d := workspace(t, harness.Files{"a.out": "", "a.cs": findServer + "if (args.Length > 0) Process.GetProcessById(parent).Kill();"})
	for args, status := range map[string]string{"[]": "0", "[kill]": "137"} {
		d.Write(harness.Files{"a.case.yaml": "args: " + args})
		fields := strings.Fields(d.Shell("TMPDIR='" + t.TempDir() + "' '" + harness.Command(t) + `' run a.cs >&2 & wait $! && echo 0 $! || echo $? $!`).Stdout)
		if fields[0] != status {
			t.Fatalf("stressgate ended with %s, want %s", fields[0], status)
		}
		name := "stressgate-csc-" + fields[1] + "-"
		if files := d.Shell("ls /tmp /tmp/.dotnet/shm/global").Stdout; strings.Contains(files, name) {
			t.Errorf("a file %s* is left", name)
		}
		for deadline := time.Now().Add(time.Minute); strings.Contains(d.Shell("cat /proc/[0-9]*/cmdline").Stdout, name); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("the server %s* is still running", name)
			}
		}
	}
}
