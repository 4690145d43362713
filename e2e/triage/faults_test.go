//go:build e2e

package triage_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// faultyGCC returns a workspace whose compiler "cc" is GCC with a fault, which is a line of shell
// that runs before each optimised compilation.
func faultyGCC(t *testing.T, fault string, more files) *harness.Dir {
	t.Helper()
	d := harness.New(t, more)
	d.Write(files{
		"tools/cc": "#!/bin/sh\nstate='" + d.Path + "/state'\nfor source; do :; done\ncase \"$*\" in *-O2*-c*) " + fault + " ;; esac\nexec gcc \"$@\"\n",
		"platforms/stressgate.yaml": `compilers:
  cc:
    extensions: [.c]
    tools: {cc: tools/cc}
    commands:
      version: "{cc} -dumpfullversion"
      compile: "{cc} {flags} -o {object} -c {source}"
      link: "{cc} {objects} -o {program}"
    flags: {optimised: [-O2], unoptimised: [-O0]}
    patterns: {crash: internal compiler error}
`})
	return d
}

func withCC(d *harness.Dir, command string, args ...string) *harness.Result {
	d.T.Helper()
	return d.Stressgate(append([]string{command, "--compiler", "cc", "-o", "report"}, args...)...)
}

// answer prints 42, unless a fault defines one of its macros.
const answer = `int puts(const char *);
int main(void) {
#ifdef HANG
  int pause(void);
  pause();
#elif defined FLOOD
  for (;;) puts("a line that never stops coming, again and again and again and again and again");
#elif defined WRONG
  puts("41");
#else
  puts("42");
#endif
}
`

func TestBaseline(t *testing.T) {
	t.Parallel()
	d := faultyGCC(t, `case $source in *once.c) [ -e "$state" ] || { : >"$state"; set -- -DWRONG "$@"; } ;; esac`,
		files{"good.c": answer, "once.c": answer, "stale.c": answer, "stale.out": "43\n", "broken.c": "int main(void) {\n", "taken/file": "mine"})
	for _, command := range []string{"bisect", "reduce"} {
		withCC(d, command, "good.c").Exits(2).Complains("good.c does not fail under default in 5 runs")
		withCC(d, command, "stale.c").Exits(2).Complains("the reference fails too", "does not print what the .out file holds")
		withCC(d, command, "broken.c").Exits(2).Complains("the reference fails too", "compile-error")
		withCC(d, command, "missing.c").Exits(2).Complains("missing.c: no such file")
		withCC(d, command, "taken").Exits(2).Complains("taken is not a case")
		withCC(d, command, "good.c", "stale.c").Exits(2).Complains("takes one case")
		withCC(d, command).Exits(2).Complains("name one case")
		withCC(d, command, "--config", "all", "good.c").Exits(2).Complains("takes one configuration")
		withCC(d, command, "--budget", "0s", "good.c").Exits(2).Complains("--budget must be positive")
		withCC(d, command, "--tool", "cvise=missing", "good.c").Exits(2).Complains("--tool cvise=missing")
		withCC(d, command, "-o", "taken", "good.c").Exits(2).Complains("taken exists")
	}
	withCC(d, "bisect", "once.c").Exits(2).Complains("a failure that rare cannot be searched for")
	if _, err := os.Stat(filepath.Join(d.Path, "report")); err == nil || d.Read("taken/file") != "mine" {
		t.Error("a refused call wrote something")
	}
}

func TestUnsteadyFailure(t *testing.T) {
	t.Parallel()
	// With -fno-inline, every fourth compilation goes wrong, so two attempts at a trial are too few.
	d := faultyGCC(t, `case "$*" in *-fno-inline*a.c) echo >>"$state"; [ $(($(wc -l <"$state") % 4)) != 0 ] || set -- -DWRONG "$@" ;; esac`, files{"a.c": answer})
	d.Write(files{"platforms/stressgate.yaml": d.Read("platforms/stressgate.yaml") + `recipes:
  cc:
    tailcall:
      flags: [-fno-ident, -fno-inline, -fno-builtin]
      witnesses: [{what: code, probe: p.c, source: "static int f(int n) { return n * 3; } int g(int n) { return f(n); }", expect: differs}]
`})
	r := withCC(d, "bisect", "--config", "tailcall", "a.c")
	states(t, r.Exits(0), "unsteady", ".*up to 12 times", "settings", "-fno-inline")
	if entry := d.Read("report/policy.yaml"); !strings.Contains(entry, "action: quarantine") {
		t.Errorf("the entry would fail whenever the case passes:\n%s", entry)
	}
}

func TestEndlessFailures(t *testing.T) {
	t.Parallel()
	for fault, says := range map[string]string{`set -- -DHANG "$@"`: "the exit status is 124", `set -- -DFLOOD "$@"`: "WRONG: the output"} {
		d := faultyGCC(t, fault, files{"a.c": answer, "a.case.yaml": "timeout: 2s"})
		states(t, withCC(d, "bisect", "a.c").Exits(0), "script", "run.sh shows the failure")
		script(t, d, "").Exits(1).Prints(says)
	}
}

func TestCaseSettingsReachTheFolder(t *testing.T) {
	t.Parallel()
	d := faultyGCC(t, `set -- -DOFF=1 "$@"`, files{
		"it's/a.c": "#include <stdio.h>\n#include <stdlib.h>\n#include \"b.h\"\n" +
			"int main(int n, char **v) { printf(\"%s %s %c %d\\n\", v[1], getenv(\"V\"), getchar(), b()); return 3; }\n",
		"it's/more/b.c":    "#ifndef OFF\n#define OFF 0\n#endif\nint b(void) { return BASE + OFF; }\n",
		"it's/more/b.h":    "int b(void);\n",
		"it's/a.case.yaml": `{sources: [more/b.c, more/b.h], include_dirs: [more], flags: [-DBASE=7], args: ["$(x) 'y'"], env: {V: "a b"}, stdin: q, exit_code: 3}`,
	})
	withCC(d, "bisect", "it's/a.c").Exits(0)
	script(t, d, "").Exits(1).Prints("$(x) 'y' a b q 8\n", "WRONG: the output")
	d.Cells("run", "--compiler", "cc", "report/case/a.c").Has("report/case/a.c", "default", "wrong-output", "fail")
	becomesKnown(t, d, "run", "--compiler", "cc", "it's/a.c")
}

// Two crashes hide in this program, and the second is the easier to reduce to.
const (
	twoCrashes = "int unused;\nint first;\nint second;\nint needed;\nint main(void) { return 0; }\n"
	crashes    = `ice() { echo "$source:1:1: internal compiler error: in $1"; exit 1; }
! grep -q first "$source" || ! grep -q needed "$source" || ice expand; ! grep -q second "$source" || ice reload`
)

// offering returns a stand-in for C-Vise, which offers candidates in turn and then runs a last line.
func offering(d *harness.Dir, extension, last string, candidates ...string) string {
	text := "#!/bin/sh\nwhile [ $# -gt 2 ]; do shift; done\n"
	for i, candidate := range candidates {
		name := "candidates/" + string(rune('a'+i))
		d.Write(files{name: candidate})
		text += "cp '" + d.Path + "/" + name + "' case" + extension + `; "${1#--test=}" && echo ` + name + " >>'" + d.Path + "/accepted'\n"
	}
	d.Write(files{"reducer": text + last + "\n", "accepted": ""})
	return filepath.Join(d.Path, "reducer")
}

const finish = "echo Reduced test-case"

func TestReduceKeepsToOneCrash(t *testing.T) {
	t.Parallel()
	d := faultyGCC(t, crashes, files{"a.c": twoCrashes})
	const main = "int main(void) { return 0; }\n"
	reducer := offering(d, ".c", finish, "int second;\n"+main, "first needed\n", main, "", "int first, needed;\n"+main)
	withCC(d, "reduce", "--tool", "cvise="+reducer, "a.c").Exits(0)
	if got := d.Read("accepted"); got != "candidates/e\n" {
		t.Errorf("accepted %q", got)
	}
	script(t, d, "").Exits(1).Prints("in expand")
	becomesKnown(t, d, "run", "--compiler", "cc", "a.c")

	d = faultyGCC(t, `echo "internal compiler error: always"; exit 1`, files{"a.c": twoCrashes})
	withCC(d, "reduce", "a.c").Exits(2).Complains("a program that does nothing fails in the same way")
}

func TestCViseOnC(t *testing.T) {
	t.Parallel()
	d := faultyGCC(t, crashes, files{"a.c": "int first, needed, second;\nint main() {}\n"})
	withCC(d, "reduce", "--budget", "1h", "a.c").Exits(0)
	if got := d.Read("report/case/a.c"); strings.Contains(got, "second") {
		t.Errorf("the result is:\n%s", got)
	}
	script(t, d, "").Exits(1).Prints("in expand")
}

func TestStoppingKeepsTheBest(t *testing.T) {
	t.Parallel()
	const best = "int first, needed;\nint main(void) { return 0; }\n"
	prepare := func(last string) (*harness.Dir, []string) {
		d := faultyGCC(t, crashes, files{"a.c": twoCrashes})
		return d, []string{"reduce", "--compiler", "cc", "-o", "report", "--tool", "cvise=" + offering(d, ".c", last, best), "a.c"}
	}
	kept := func(d *harness.Dir, why string) {
		t.Helper()
		if got := d.Read("report/case/a.c"); got != best || d.Read("a.c") != twoCrashes || !strings.Contains(d.Read("report/README.md"), why) {
			t.Errorf("the result is %q, and the report:\n%s", got, d.Read("report/README.md"))
		}
		script(t, d, "").Exits(1).Prints("in expand")
	}

	d, args := prepare("echo Traceback")
	d.Stressgate(args...).Exits(1)
	kept(d, "gave up (exit status 0): Traceback")

	// The reducer says through a pipe that its candidate has been judged.
	pipe := filepath.Join(t.TempDir(), "pipe")
	d, args = prepare("echo >'" + pipe + "'; sleep 600")
	d.Exec("mkfifo", pipe).Exits(0)
	cmd, scratch := exec.Command(harness.Command(t), args...), t.TempDir()
	cmd.Dir, cmd.Env = d.Path, append(os.Environ(), "TMPDIR="+scratch)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	judged := harness.Must(os.Open(pipe))(t)
	defer func() { _ = judged.Close() }()
	harness.Must(bufio.NewReader(judged).ReadString('\n'))(t)
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("it ended with %s", cmd.ProcessState)
	}
	kept(d, "it was interrupted")
	if left := harness.Must(os.ReadDir(scratch))(t); len(left) > 0 {
		t.Errorf("it left %v", left)
	}

	d, args = prepare("sleep 600")
	states(t, d.Stressgate(append(args, "--budget", "1s")...).Exits(1), "stopped", "the budget of 1s ran out.*", "script", "run.sh shows the failure")
}
