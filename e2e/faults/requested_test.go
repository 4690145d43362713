//go:build e2e && linux

package faults_test

import (
	"os"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// With no .out file the case runs twice in one directory.
func TestReferenceThatLocksItsDirectory(t *testing.T) {
	s := newSite(t, files{"locks.c": strings.Replace(locksInC, `chmod("..", 0500);`, "", 1)})
	s.asUser(`"$stressgate" run locks.c`).Exits(0).Prints("1 passed natively")
}

func TestTerminatedBuildTakesItsChildren(t *testing.T) {
	s := newSite(t, nil)
	s.tidily(func() {
		j := s.start(harness.Command(t), "record", "-o", "a.sgc", "--", "sh", "-c", "(sleep 600; echo late); echo later")
		j.below("sleep 600")
		interruptions["SIGTERM"](j)
		j.ends(1, "a.sgc was not written")
	})
}

func TestGoBuildWithAnOddCache(t *testing.T) {
	s := newSite(t, files{"go.mod": "module lib\n", "lib.go": "package lib\nfunc F() int { return 1 }\n"})
	s.Env = append(s.Env, "STRESSGATE_CACHE="+oddDir(t))
	s.shell(`"$stressgate" record -o a.sgc -- go build .`, "a.sgc").Exits(0).Prints("recorded 1 context")
}

func TestCacheOfAnotherUser(t *testing.T) {
	s := newSite(t, files{"a.c": llvm.hello})
	cache := t.TempDir()
	check(t, os.Mkdir(cache+"/stressgate", 0o555))
	s.asUser(`unset STRESSGATE_CACHE; XDG_CACHE_HOME=`+cache+` "$stressgate" record -o a.sgc -- clang -c a.c`, "a.sgc", "a.o").Exits(0)
}

func TestEndlessDatabase(t *testing.T) {
	s := newSite(t, nil)
	check(t, os.WriteFile(s.tmp+".json", nil, 0o666))
	check(t, os.Truncate(s.tmp+".json", 1<<30+1))
	s.shell(`"$stressgate" record -o a.sgc --compile-commands "$TMPDIR.json"`).Exits(2).Complains("larger than 1024 MiB")
}
