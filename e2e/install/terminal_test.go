//go:build e2e

package install_test

import (
	"slices"
	"testing"

	"stressgate/e2e/harness"
)

// onTerminal runs a command line on a pseudo-terminal. $S is stressgate.
func onTerminal(d *harness.Dir, line string, env ...string) *harness.Result {
	d.T.Helper()
	own := *d
	own.Env = slices.Concat(d.Env, []string{"S=" + harness.Command(d.T), "SHELL=/bin/sh", "TERM=xterm", "NO_COLOR="}, env)
	return own.Exec("script", "--quiet", "--return", "--command", line, "/dev/null")
}

func TestColour(t *testing.T) {
	const program = "package main\nfunc main() {}"
	d := bare(t, files{"good.go": program, "good.out": "", "bad.go": program, "bad.out": "something\n"})
	onTerminal(d, `"$S" run good.go`).Exits(0).Prints("\x1b[1;32mPASS\x1b[0m: 1 passed")
	onTerminal(d, `"$S" run --json r.json bad.go`).Exits(1).Prints("\x1b[1;31mFAIL\x1b[0m bad.go")
	onTerminal(d, `"$S" run bad.go`, "NO_COLOR=1").Exits(1).Prints("FAIL bad.go", "FAIL: 1 failed", "[1/1]").Omits("\x1b[1", "\x1b[0")
	onTerminal(d, `"$S" report r.json`, "TERM=dumb").Exits(1).Prints("FAIL bad.go").Omits("\x1b")
	onTerminal(d, `"$S" report r.json >out.txt; cat out.txt`).Prints("FAIL bad.go").Omits("\x1b")
}
