//go:build e2e && linux

package faults_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"stressgate/e2e/harness"
)

// e2e/command has the plainer kinds of unruly Go case.
const (
	cMain = "#include <stdio.h>\n#include <unistd.h>\nint main(void) {\n"
	// daemons starts four, each with its own session, no parent, and no environment or no output.
	daemons = cMain + `extern char **environ;
for (int i = 0; i < 4; i++) {
  int gone[2]; char c; pipe(gone);
  if (!fork()) {
    setsid();
    if (fork()) _exit(0);
    if (i % 2) { close(1); close(2); }
    close(gone[1]);
    execle("/bin/sleep", "sleep", "600", (char *)0, i % 2 ? environ : (char *[]){0});
  }
  close(gone[1]); read(gone[0], &c, 1);
}}`
)

func TestUnrulyCases(t *testing.T) {
	s := newSite(t, files{
		"hangs.c": cMain + "if (!fork()) execl(\"/bin/sleep\", \"sleep\", \"600\", (char *)0); pause(); }", "hangs.case.yaml": "timeout: 0.3",
		"forks.c": daemons, "floods.c": cMain + "for (static char b[1 << 16];;) write(1, b, sizeof b); }", "reads.c": cMain + "return getchar() != EOF; }",
		"hangs.cs":  "System.Threading.Thread.Sleep(-1);",
		"forks.cs":  `System.Diagnostics.Process.Start("setsid", "env -i sleep 600");`,
		"floods.cs": "var o = System.Console.OpenStandardOutput(); for (var b = new byte[1 << 16];;) o.Write(b);",
		"reads.cs":  "return System.Console.Read() + 1;",
		"hangs.out": "", "forks.out": "", "floods.out": "", "reads.out": "",
	})
	for _, run := range [][2]string{{".c", "default"}, {".cs", "default"}} {
		extension, config := run[0], run[1]
		// The command's own input has something to read, which no case may get.
		s.WithJSON(func(path string) *harness.Result {
			return s.shell(`echo typed | "$stressgate" run --config ` + config + " --json " + path + " *" + extension)
		}).Exits(1).Has("hangs"+extension, config, "timeout", "fail").Has("floods"+extension, config, "wrong-output", "fail").
			Has("forks"+extension, config, "pass", "pass").Has("reads"+extension, config, "pass", "pass")
	}
	s.Write(files{"hangs.c": "int main(void) { for (volatile int i = 0;; i = 0); }"})
	s.cells("run", "--config", "arm64", "hangs.c").Exits(1).Has("hangs.c", "arm64", "timeout", "fail")
}

// onSmallDisk runs a line with a private file system of the given options at $disk, which it must leave as it found it.
func (s *site) onSmallDisk(options, line string) *harness.Result {
	s.T.Helper()
	s.Env = append(s.Env, "disk="+s.T.TempDir(), "line="+line)
	return s.shell(`unshare --map-root-user --mount sh -c 'mount -t tmpfs -o ` + options + ` small "$disk" || exit 99
eval "$line"; code=$?; ls -A "$disk" | grep -v kept | sed "s/^/left behind: /"; exit $code'`).Omits("left behind")
}

func TestFullDisk(t *testing.T) {
	s := newSite(t, files{
		"fills.c": cMain + `FILE *f = fopen("big", "w"); static char b[1 << 20];
for (int i = 0; i < 64; i++) if (!fwrite(b, sizeof b, 1, f)) { perror("big"); return 1; } }`, "fills.out": "",
		"hello.c": llvm.hello, "hello.go": golang.hello, "hello.cs": dotnet.hello, "hello.out": "hello\n",
		"large.c": "char large[1 << 20] = {1};\n" + llvm.hello, "large.cs": `var large = "` + strings.Repeat("x", 400<<10) + `";` + "\nreturn large.Length;",
		"policies/a.yaml": knownIssue,
	})
	// The case has only itself to blame, and its files are gone before the next.
	s.onSmallDisk("size=16m", `TMPDIR=$disk "$stressgate" run --jobs 1 fills.c hello.c`).Exits(1).Prints("run-failure", "big: No space left", "1 failed, 1 passed")
	s.onSmallDisk("size=16m,noexec", `TMPDIR=$disk "$stressgate" run hello.c`).Exits(2).Complains("mounted noexec")
	// A compiler that has no room has not failed.
	s.cells("run", "hello.go", "hello.cs").Exits(0)
	for _, name := range []string{"hello.go", "large.c", "large.cs"} {
		s.onSmallDisk("size=640k", `TMPDIR=$disk "$stressgate" run `+name).Exits(2).Complains("no space left on device")
	}
	// A file that cannot be written whole stays as it was.
	const fill = `echo old >$disk/kept; cp policies/a.yaml $disk/kept.yaml; head -c 64k /dev/zero >$disk/kept.fill 2>/dev/null
`
	s.shell(`"$stressgate" run --json results.json hello.c`, "results.json").Exits(0)
	for _, command := range []string{
		"run --json $disk/kept hello.c", "report --html $disk/kept results.json", "report --markdown $disk/kept results.json",
		"record -o $disk/kept hello.c", "policy renew e --as-of 2027-01-10 --policy $disk",
	} {
		s.onSmallDisk("size=16k", fill+`"$stressgate" `+command+`; code=$?; cat $disk/kept; cmp policies/a.yaml $disk/kept.yaml || code=98; (exit $code)`).
			Exits(2).Complains("no space left on device").Prints("old\n")
	}
}

func TestKilledCompiler(t *testing.T) {
	s := newSite(t, files{
		"a.c": llvm.hello, "a.go": golang.hello, "a.out": "hello\n", "b.cs": dotnet.hello,
		"a.cs": `System.Diagnostics.Process.Start("sleep", "600").WaitForExit();` + dotnet.hello, "b.out": "hello\n",
	})
	// Each has started a child and written half of its output.
	const dies = `case "$*" in *-o*) for word; do [ "$last" != -o ] || echo half >"$word"; last=$word; done
/bin/sleep 600 >/dev/null 2>&1 & kill -KILL $$ ;; esac`
	for _, tool := range []string{"clang", "llc"} {
		s.cells("run", "--config", "x86-tailcall", "--tool", tool+"="+script(t, llvm.root(t)+"/bin/"+tool, dies), "a.c").Exits(1).
			Has("a.c", "x86-tailcall", "compiler-crash", "fail").Prints("was killed")
	}
	compile := "compile=" + harness.TamperedGo(t, golang.root(t), dies)
	s.cells("run", "--tool", compile, "a.go").Exits(1).Has("a.go", "default", "compiler-crash", "fail").Prints("building the standard library")
	s.shell(`"$stressgate" record -o a.sgc a.go`, "a.sgc").Exits(0)
	s.cells("replay", "--tool", compile, "a.sgc").Exits(1).Has("a.go", "default", "compiler-crash", "fail").Prints("was killed")
	s.shell(`"$stressgate" record -o a.sgc --tool '` + compile + `' a.go`).Exits(1).Prints("a.sgc was not written")

	// The C# compiler stays running between cases, and is started again.
	s.tidily(func() {
		j := s.start(harness.Command(t), "run", "--jobs", "1", "a.cs", "b.cs")
		waiting := j.below("sleep 600")
		check(t, syscall.Kill(j.below("VBCSCompiler.dll"), syscall.SIGKILL))
		check(t, syscall.Kill(waiting, syscall.SIGKILL))
		j.ends(0, "2 passed")
	})
}

func TestEndlessDatabase(t *testing.T) {
	s := newSite(t, nil)
	check(t, os.WriteFile(s.tmp+".json", nil, 0o666))
	check(t, os.Truncate(s.tmp+".json", 1<<30+1))
	s.shell(`"$stressgate" record -o a.sgc --compile-commands "$TMPDIR.json"`).Exits(2).Complains("larger than 1024 MiB")
}

func TestCaseThatFillsItsDirectory(t *testing.T) {
	s := newSite(t, files{"fills.out": "", "fills.c": "#include <fcntl.h>\n" + cMain + `posix_fallocate(creat("big", 0666), 0, 1100 << 20); pause(); }`})
	s.cells("run", "fills.c").Exits(1).Has("fills.c", "default", "run-failure", "fail").Prints("kept more than 1024 MiB")
}
