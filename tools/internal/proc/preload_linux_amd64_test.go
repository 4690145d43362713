package proc

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

func shell(t *testing.T, script string, args ...string) Command {
	t.Helper()
	return Command{Args: append([]string{"/bin/sh", "-c", script}, args...), Dir: t.TempDir(), Env: []string{"NAME=a value", "PATH=/usr/bin:/bin"}, Timeout: time.Minute}
}

func preloader(t *testing.T) *Preloader {
	t.Helper()
	p := &Preloader{}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func run(t *testing.T, p *Preloader, c Command) Result {
	t.Helper()
	c.Preloader = p
	r, err := Run(t.Context(), c)
	if err != nil {
		t.Error(err)
	}
	return r
}

// forks reports whether the shell is a copy. The kernel remembers only the image's arguments.
func forks(t *testing.T, p *Preloader) bool {
	t.Helper()
	r := run(t, p, shell(t, `cat /proc/$$/cmdline; true`))
	if !r.OK() {
		t.Errorf("%+v", r)
	}
	return r.Output == "/bin/sh\x00"
}

func TestACopyActsAsANewProcess(t *testing.T) {
	p := preloader(t)
	slow := shell(t, "echo started; sleep 60; true")
	slow.Timeout = time.Second
	for name, c := range map[string]Command{
		"arguments":   shell(t, `printf '[%s]' "$0" "$@"`, "zero", "", "naïve word", strings.Repeat("long", 5000)),
		"directory":   shell(t, `pwd -P`),
		"environment": shell(t, `echo "$NAME" "$HOME"`),
		"files":       shell(t, `echo out; echo err >&2; echo out; cat; ls /proc/$$/fd; true`),
		"family":      shell(t, `read -r pid _ _ parent group _ </proc/$$/stat; echo "$parent" $((pid - group))`),
		"exit code":   shell(t, `exit 3`),
		"signal":      shell(t, `kill -SEGV $$`),
		"flood":       shell(t, `exec 2>&-; trap '' PIPE; yes; sleep 60`),
		"time-out":    slow,
	} {
		if got, want := run(t, p, c), run(t, nil, c); got != want {
			t.Errorf("%s: got %.200v, want %.200v", name, got, want)
		}
	}
	if !forks(t, p) || forks(t, nil) {
		t.Error("want a copy with a Preloader, and only then")
	}
}

func TestCopiesRunTogether(t *testing.T) {
	p := preloader(t)
	var all sync.WaitGroup
	for i := range 200 {
		all.Go(func() {
			if r := run(t, p, shell(t, `echo "$0"`, strconv.Itoa(i))); r.Output != strconv.Itoa(i)+"\n" || !r.OK() {
				t.Errorf("run %d: %+v", i, r)
			}
		})
	}
	all.Wait()
	if !forks(t, p) {
		t.Error("the Preloader gave up")
	}
}

func images(p *Preloader) (pids []int) {
	for _, idle := range p.idle {
		for _, im := range idle {
			pids = append(pids, im.pid)
		}
	}
	return pids
}

func TestCloseEndsTheImages(t *testing.T) {
	p := preloader(t)
	forks(t, p)
	forks(t, p)
	pids := images(p)
	if _ = p.Close(); len(pids) != 1 || syscall.Kill(pids[0], 0) == nil {
		t.Errorf("want one image, which has ended, of %v", pids)
	}
}

func TestAKilledImageFailsNoRun(t *testing.T) {
	p := preloader(t)
	forks(t, p)
	_ = syscall.Kill(images(p)[0], syscall.SIGKILL)
	if forks(t, p) || images(p) != nil {
		t.Error("the image is still in use")
	}
}

func TestWhatCannotBeForkedStartsAsUsual(t *testing.T) {
	script := filepath.Join(t.TempDir(), "script")
	if err := os.WriteFile(script, []byte("#!/bin/sh\necho \"$1\"\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	scripted, fed := shell(t, ""), shell(t, "cat")
	scripted.Args, fed.Stdin = []string{script, "word"}, "word\n"
	for name, c := range map[string]Command{"a script": scripted, "input": fed} {
		if r := run(t, preloader(t), c); r.Output != "word\n" || !r.OK() {
			t.Errorf("%s: %+v", name, r)
		}
	}
	nowhere := shell(t, "true")
	nowhere.Dir += "/missing"
	for name, c := range map[string]Command{"no directory": nowhere, "a NUL": shell(t, "true\x00; false")} {
		c.Preloader = preloader(t)
		if r, err := Run(t.Context(), c); err == nil {
			t.Errorf("%s: %+v", name, r)
		}
	}
}
