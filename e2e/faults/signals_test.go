//go:build e2e && linux

package faults_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"stressgate/e2e/harness"
)

// A terminal signals the whole job. CI and kill signal only the command.
var interruptions = map[string]func(*job){
	"Ctrl-C":  func(j *job) { check(j.t, syscall.Kill(-j.Process.Pid, syscall.SIGINT)) },
	"SIGTERM": func(j *job) { check(j.t, j.Process.Signal(syscall.SIGTERM)) },
}

const sleepsInC = cMain + `execl("/bin/sleep", "sleep", "600", (char *)0); }`

func TestInterruptedCommands(t *testing.T) {
	hangs := `case "$*" in *-o*) PATH=/bin:/usr/bin sleep 600 ;; esac`
	compile, clang := harness.TamperedGo(t, golang.root(t), hangs), script(t, llvm.root(t)+"/bin/clang", hangs)
	for name, interrupt := range interruptions {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, files{
				"a.c": sleepsInC, "a.cs": `System.Diagnostics.Process.Start("sleep", "600").WaitForExit();`, "a.go": golang.hello, "a.out": "",
				"results.json": "{}",
			})
			s.shell(`"$stressgate" record -o a.sgc a.go`, "a.sgc").Exits(0)
			for _, c := range []struct {
				line string
				code int
				says string
			}{
				{"run --json results.json a.c", 1, "cut short"},
				{"run --json results.json a.cs", 1, "cut short"},
				{"run --json results.json --tool compile=" + compile + " a.go", 1, "cut short"},
				{"replay --json results.json --tool compile=" + compile + " a.sgc", 1, "cut short"},
				{"record -o a.sgc --tool clang=" + clang + " a.c", 2, "signal"},
				{"record -o a.sgc a.cs", 2, "signal"},
				{"record -o a.sgc -- sleep 600", 1, "a.sgc was not written"},
			} {
				s.tidily(func() {
					j := s.start(harness.Command(t), strings.Fields(c.line)...)
					j.below("sleep 600")
					interrupt(j)
					j.ends(c.code, c.says)
				}, "results.json")
				s.Stressgate("report", "results.json").Exits(1)
			}
		})
	}
}

func TestInterruptedEdits(t *testing.T) {
	for name, interrupt := range interruptions {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, files{"policies/a.yaml": knownIssue, "BUILD": "", "bazel": "#!/bin/sh\nexec sleep 600\n"})
			s.Env = append(s.Env, "STRESSGATE_AS_OF=2027-01-10")
			s.tidily(func() {
				// The first waits for Bazel with the policy locked, and the second waits for the first.
				first := s.start(harness.Command(t), "policy", "prune", "--bazel", "./bazel")
				first.below("sleep 600")
				second := s.start(harness.Command(t), "policy", "renew", "e")
				await(func() bool {
					open, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", second.Process.Pid))
					return slices.ContainsFunc(open, func(fd string) bool { target, _ := os.Readlink(fd); return target == s.Path })
				})
				interrupt(second)
				second.ends(2, "nothing was written")
				interrupt(first)
				first.ends(2, "nothing was written")
			})
			s.shell(`"$stressgate" policy renew e`, "policies/a.yaml").Exits(0)
		})
	}
}

func TestInterruptedGate(t *testing.T) {
	b := harness.NewBazel(t, files{
		"MODULE.bazel": "bazel_dep(name = 'stressgate')\nlocal_path_override(module_name = 'stressgate', path = '{root}')\n",
		".bazelrc":     "common --repo_env=BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN=1\n",
		"BUILD":        "load(':script.bzl', 'script_test')\nscript_test(name = 'hangs')\n",
		"script.bzl": `def _impl(ctx):
    ctx.actions.write(ctx.outputs.executable, "#!/bin/sh\nsleep 600\n", is_executable = True)

script_test = rule(_impl, test = True)
`})
	s := newSite(t, nil)
	s.Path = b.Path
	server := harness.Must(strconv.Atoi(strings.TrimSpace(b.Run("info", "server_pid").Exits(0).Stdout)))(t)
	// Bazel's shutdown waits until the server has been reaped, which falls to this process.
	go func() { _, _ = syscall.Wait4(server, nil, 0, nil) }()
	for _, interrupt := range interruptions {
		s.tidily(func() {
			j := s.start(harness.Command(t), "gate", "--bazel", b.Launcher, "--json", "results.json")
			test := j.under(server, "sleep 600")
			interrupt(j)
			j.ends(1, "FAIL")
			if !await(func() bool { return ended(test) }) {
				t.Error("the test is still running")
			}
		}, "results.json", "MODULE.bazel.lock")
	}
}

func TestClosedPipeAndNohup(t *testing.T) {
	s := newSite(t, files{"a.go": golang.hello, "a.c": cMain + `system("sleep 600"); }`, "a.out": "", "a.case.yaml": "timeout: 600"})
	s.Replace("a.c", "<stdio.h>", "<stdlib.h>")
	s.shell(`"$stressgate" record -o a.sgc a.go`, "a.sgc").Exits(0)
	s.tidily(func() {
		r, w, err := os.Pipe()
		check(t, errors.Join(err, r.Close()))
		defer w.Close()
		cmd := exec.Command(harness.Command(t), "replay", "--json", "results.json", "a.sgc")
		cmd.Dir, cmd.Env, cmd.Stdout = s.Path, append(os.Environ(), s.Env...), w
		check(t, cmd.Run())
	}, "results.json")
	s.Stressgate("report", "results.json").Exits(0)

	s.tidily(func() {
		j := s.start("nohup", harness.Command(t), "run", "a.c")
		waiting := j.below("sleep 600")
		check(t, errors.Join(j.Process.Signal(syscall.SIGHUP), syscall.Kill(waiting, syscall.SIGINT)))
		j.ends(0, "1 passed")
	})
}

// A command that waits for input looks at no signal, so a later one must end it.
func TestSecondInterrupt(t *testing.T) {
	s := newSite(t, nil)
	s.tidily(func() {
		check(t, syscall.Mkfifo(s.Path+"/pipe", 0o666))
		j := s.start(harness.Command(t), "report", "pipe")
		writer := harness.Must(os.OpenFile(s.Path+"/pipe", os.O_WRONLY, 0))(t)
		defer writer.Close()
		await(func() bool { return j.Process.Signal(syscall.SIGTERM) != nil || ended(j.Process.Pid) })
		j.ends(-1)
	})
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
