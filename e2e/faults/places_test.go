//go:build e2e && linux

package faults_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

const odd = "a späce's 日本"

func oddDir(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), odd)
	check(t, os.Mkdir(dir, 0o777))
	return dir
}

// One cache serves all of this, since Go's library takes seconds to build.
func TestOddPathsAndASharedCache(t *testing.T) {
	s := newSite(t, nil)
	s.Path, s.tmp = oddDir(t), oddDir(t)
	s.Env = append(s.Env, "TMPDIR="+s.tmp, "STRESSGATE_CACHE="+oddDir(t), "odd="+odd)
	s.Write(files{"MODULE.bazel": "", odd + "/" + odd + ".out": "hello\n"})
	toolchains := map[language]string{}
	for _, l := range languages {
		s.Write(files{odd + "/" + odd + l.extension: l.hello})
		toolchains[l] = filepath.Join(oddDir(t), odd)
		check(t, os.Symlink(l.root(t), toolchains[l]))
	}

	// A run is interrupted while it fills the cache, and then two share what it left.
	s.tidily(func() {
		j := s.start(harness.Command(t), "run", odd+"/"+odd+".go")
		j.below("compile -o")
		interruptions["SIGTERM"](j)
		j.ends(1, "cut short")
		first, second := s.start(harness.Command(t), "run", odd), s.start(harness.Command(t), "run", odd)
		first.ends(0, "3 passed natively")
		second.ends(0, "3 passed natively")
	})

	for _, l := range languages {
		t.Run(l.name, func(t *testing.T) {
			s := &site{&harness.Dir{T: t, Path: s.Path, Env: append(s.Env, "toolchain="+toolchains[l])}, s.tmp}
			name := odd + "/" + odd + l.extension
			r := s.cells("run", "--toolchain", toolchains[l], "--config", "default,"+l.stress, name).Exits(0).Has(name, l.stress, "pass", "pass")
			s.shell(r.Cell(name, "default").Reproduce).Exits(0).Prints("1 passed natively")
			s.cells("verify", "--toolchain", toolchains[l], "--check", "inlining", name).Exits(0)
			s.shell(`"$stressgate" record --toolchain "$toolchain" -o "$odd.sgc" "$odd/$odd`+l.extension+`"`, odd+".sgc").Exits(0)
			s.cells("replay", "--toolchain", toolchains[l], odd+".sgc").Exits(0).Prints("replayed")
		})
	}
	s.shell(`"$stressgate" record -o "$odd.sgc" -- clang -c "$odd/$odd.c" -o "$odd.o"`, odd+".sgc", odd+".o").Exits(0)
	s.cells("replay", odd+".sgc").Exits(0).Prints("1 replayed")
}

// asUser runs a line with no privilege. Root becomes a user who owns root's files, and so still
// finds the toolchains, but whom their permissions bind.
func (s *site) asUser(line string, writes ...string) *harness.Result {
	s.T.Helper()
	if os.Getuid() == 0 {
		s.Env, line = append(s.Env, "line="+line), `unshare --map-user=1000 --map-group=1000 sh -c "$line"`
	}
	return s.shell(line, writes...)
}

func (s *site) makeReadOnly() {
	s.Shell("chmod -R a-w .").Exits(0)
	s.T.Cleanup(func() { s.Shell("chmod -R u+w .") })
	s.asUser("touch new").Exits(1)
}

func TestReadOnlyCheckout(t *testing.T) {
	s := newSite(t, files{"a.c": llvm.hello, "a.go": golang.hello, "a.cs": dotnet.hello, "policies/a.yaml": knownIssue, "old.json": "{}", "list.txt": "crbug.com/1 a [ Skip ]"})
	s.Env = append(s.Env, "STRESSGATE_AS_OF=2027-01-10", "out="+t.TempDir())
	s.makeReadOnly()
	s.asUser(`"$stressgate" run --json $out/r.json . && "$stressgate" report --html $out/r.html $out/r.json &&
"$stressgate" record -o $out/a.sgc a.c && "$stressgate" replay $out/a.sgc && "$stressgate" policy check --no-bazel && "$stressgate" policy renew e --diff`).
		Exits(0).Prints("3 passed natively", "1 replayed", "+  - {id: e")
	for command, file := range map[string]string{
		"run --json old.json a.c": "old.json", "report --markdown new.md $out/r.json": "new.md",
		"policy renew e": "policies/a.yaml", "policy import list.txt --owner o": "policies/list.yaml",
	} {
		s.asUser(`"$stressgate" ` + command).Exits(2).Complains("cannot write " + file + ": permission denied")
	}
	s.asUser(`"$stressgate" record -o a.sgc a.c`).Exits(2).Complains("a.sgc", "permission denied")
	s.asUser(`TMPDIR=$PWD "$stressgate" run a.c`).Exits(2).Complains("set TMPDIR")
}

const locksInC = "#include <sys/stat.h>\n" + cMain + `mkdir("a", 0777); mkdir("a/b", 0777); fopen("a/b/c", "w"); chmod("a/b", 0500); chmod("a", 0); chmod(".", 0); chmod("..", 0500); }`

func TestUserWithNoHome(t *testing.T) {
	s := newSite(t, files{"a.c": llvm.hello, "a.go": golang.hello, "a.cs": dotnet.hello, "a.out": "hello\n", "locks.c": locksInC, "locks.out": ""})
	s.makeReadOnly()
	const unset = "unset XDG_CACHE_HOME XDG_CONFIG_HOME STRESSGATE_CACHE HOME; "
	s.asUser(unset + `HOME=$PWD "$stressgate" run .`).Exits(0).Prints("4 passed natively")
	s.asUser(unset + `"$stressgate" run a.c a.cs`).Exits(0).Prints("2 passed natively")
	s.asUser(`STRESSGATE_CACHE=$PWD/cache "$stressgate" run a.go`).Exits(2).Complains("cache", "permission denied")
}

// With no .out file the case runs twice in one directory.
func TestReferenceThatLocksItsDirectory(t *testing.T) {
	s := newSite(t, files{"locks.c": strings.Replace(locksInC, `chmod("..", 0500);`, "", 1)})
	s.asUser(`"$stressgate" run locks.c`).Exits(0).Prints("1 passed natively")
}

func TestGoBuildWithAnOddCache(t *testing.T) {
	s := newSite(t, files{"go.mod": "module lib\n", "lib.go": "package lib\nfunc F() int { return 1 }\n"})
	s.Env = append(s.Env, "quoted="+oddDir(t), "spaced="+filepath.Join(t.TempDir(), "a späce"))
	s.shell(`STRESSGATE_CACHE=$quoted "$stressgate" record -o a.sgc -- go build .`, "a.sgc").Exits(0).Prints("recorded 1 context")
	s.shell(`STRESSGATE_CACHE=$spaced "$stressgate" record -o a.sgc -- go build .`, "a.sgc").Exits(0).Prints("recorded 1 context")
}

func TestCacheOfAnotherUser(t *testing.T) {
	s := newSite(t, files{"a.c": llvm.hello})
	cache := t.TempDir()
	check(t, os.Mkdir(cache+"/stressgate", 0o555))
	s.asUser(`unset STRESSGATE_CACHE; XDG_CACHE_HOME=`+cache+` "$stressgate" record -o a.sgc -- clang -c a.c`, "a.sgc", "a.o").Exits(0)
}
