//go:build e2e

// Package shortcuts_test checks that no shortcut changes a verdict.
package shortcuts_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const off = "--no-shortcuts"

func llvm(t testing.TB, major int) string {
	t.Helper()
	return harness.Installed(t, fmt.Sprintf("/usr/lib/llvm-%d", major))
}

// address differs between any two processes. The machine verifier prints some.
var address = regexp.MustCompile(`0x[0-9a-f]{12}`)

// bothWays runs a command with shortcuts and without, and returns the first result. They must agree
// in all but time and the fields to ignore.
func bothWays(d *harness.Dir, ignore []string, subcommand string, args ...string) *harness.Result {
	d.T.Helper()
	fast, slow := d.Cells(subcommand, append(args, "-j1")...), d.Cells(subcommand, append(args, "-j1", off)...)
	if len(fast.Exits(slow.Code).Cells) == 0 {
		fast.Fatalf("there is no cell")
	}
	sameText := cmp.Comparer(func(a, b string) bool { return address.ReplaceAllString(a, "") == address.ReplaceAllString(b, "") })
	if diff := cmp.Diff(slow.Report, fast.Report, sameText, cmpopts.IgnoreFields(harness.Cell{}, append(ignore, "Seconds", "Reproduce")...)); diff != "" {
		d.T.Errorf("%s %q (-without shortcuts +with):\n%s", subcommand, args, diff)
	}
	return fast
}

const helloC = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n"

const helloIR = "@text = constant [6 x i8] c\"hello\\00\"\ndeclare i32 @puts(ptr)\ndefine i32 @main() {\n  call i32 @puts(ptr @text)\n  ret i32 0\n}\n"

// add adds a case that must print hello.
func add(files harness.Files, stem, extension, source string) {
	files["cases/"+stem+extension], files["cases/"+stem+".out"] = source, "hello\n"
}

// entry returns an entry of a policy for some cases.
func entry(id, cases, rest string) string {
	return fmt.Sprintf("  - {id: %s, issue: 'https://example.com/issues/1', owner: '@a', reason: A test., expires: 2099-01-01, cases: '%s', %s}\n", id, cases, rest)
}
