//go:build e2e && linux

// Package faults_test runs the command where things go wrong. After each run it checks that no
// process, temporary file or half-written file is left.
package faults_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"stressgate/e2e/harness"
)

// Every orphan becomes a child of this process, however it hides. So these tests run one at a time.
func TestMain(m *testing.M) {
	const setChildSubreaper = 36
	if _, _, err := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); err != 0 {
		panic(err)
	}
	harness.Main(m)
}

type files = harness.Files

// language is a compiler, with a case that prints "hello".
type language struct{ name, extension, hello, stress string }

var (
	golang    = language{"go", ".go", "package main\nfunc main() { println(\"hello\") }\n", "tailcall"}
	llvm      = language{"llvm", ".c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n", "arm64-apple"}
	dotnet    = language{"dotnet", ".cs", "System.Console.WriteLine(\"hello\");\n", "tailcall"}
	languages = []language{golang, llvm, dotnet}
)

func (l language) root(t testing.TB) string {
	switch l {
	case llvm:
		return harness.Installed(t, "/usr/lib/llvm-22")
	case dotnet:
		return harness.Installed(t, "dotnet-sdk/lib/dotnet")
	}
	return harness.HostGo(t)
}

// site is a workspace with a temporary directory of its own.
type site struct {
	*harness.Dir
	tmp string
}

func newSite(t *testing.T, contents files) *site {
	harness.Command(t)
	s := &site{harness.New(t, contents), t.TempDir()}
	s.Env = []string{"TMPDIR=" + s.tmp, "PATH=" + strings.Join([]string{dotnet.root(t), llvm.root(t) + "/bin", os.Getenv("PATH")}, ":")}
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// await waits for something that is bound to happen. Its limit only ends a test that has failed.
func await(done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			return false
		}
	}
	return true
}

func children(pid int) (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(data)) {
			child, _ := strconv.Atoi(field)
			pids = append(pids, child)
		}
	}
	return pids
}

func commandLine(pid int) string {
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.ReplaceAll(string(data), "\x00", " ")
}

func ended(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err != nil || bytes.Contains(status, []byte("State:\tZ"))
}

func snapshot(dir string) files {
	all := files{}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if name == ".git" {
			return fs.SkipDir
		}
		if err == nil && d.Type().IsRegular() {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			all[name] = string(data)
		}
		return nil
	})
	return all
}

// tidily calls run, which may change only the given files, or those under them, and must leave nothing else.
func (s *site) tidily(run func(), writes ...string) {
	t := s.T
	t.Helper()
	before, earlier := snapshot(s.Path), children(os.Getpid())
	defer func() {
		t.Helper()
		var left []int
		// What was killed, or lost its input, takes a moment to go. The tests' strays sleep for far longer.
		await(func() bool {
			left = slices.DeleteFunc(children(os.Getpid()), func(pid int) bool {
				if slices.Contains(earlier, pid) {
					return true
				}
				reaped, _ := syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
				return reaped == pid
			})
			return len(left) == 0 || slices.ContainsFunc(left, sleeps)
		})
		for _, pid := range left {
			t.Errorf("process %d is left: %s", pid, commandLine(pid))
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if entries, _ := os.ReadDir(s.tmp); len(entries) > 0 {
			t.Errorf("temporary files are left: %v", entries)
		}
		after := snapshot(s.Path)
		for name, text := range after {
			old, existed := before[name]
			allowed := slices.ContainsFunc(writes, func(w string) bool { return name == w || strings.HasPrefix(name, w+"/") })
			if changed := !existed || old != text; changed && (!allowed || name == "results.json" && !json.Valid([]byte(text))) {
				t.Errorf("%s was written: %.200q", name, text)
			}
		}
		for name := range before {
			if _, ok := after[name]; !ok {
				t.Errorf("%s was lost", name)
			}
		}
	}()
	run()
}

// sleeps reports whether a process is one of the tests' strays, and has not been signalled.
func sleeps(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return strings.HasPrefix(commandLine(pid), "sleep 600") && bytes.Contains(status, []byte("State:\tS")) && bytes.Contains(status, []byte("ShdPnd:\t0000000000000000"))
}

// cells runs a subcommand that takes --json, and that writes nothing else.
func (s *site) cells(subcommand string, args ...string) (r *harness.Result) {
	s.T.Helper()
	s.tidily(func() { r = s.Cells(subcommand, args...) })
	return r
}

// shell runs a line in which $stressgate is the command.
func (s *site) shell(line string, writes ...string) (r *harness.Result) {
	s.T.Helper()
	s.tidily(func() { r = s.Shell("export stressgate='" + harness.Command(s.T) + "'\n" + line) }, writes...)
	return r
}

// job is a command that is running in a process group of its own, as a shell's job is.
type job struct {
	*exec.Cmd
	t      testing.TB
	output string
}

// start runs a program whose input never ends.
func (s *site) start(program string, args ...string) *job {
	j := &job{exec.Command(program, args...), s.T, filepath.Join(s.T.TempDir(), "output")}
	output := harness.Must(os.Create(j.output))(s.T)
	defer output.Close()
	j.Dir, j.Env, j.Stdout, j.Stderr, j.SysProcAttr = s.Path, append(os.Environ(), s.Env...), output, output, &syscall.SysProcAttr{Setpgid: true}
	harness.Must(j.StdinPipe())(s.T)
	check(s.T, j.Start())
	return j
}

func (j *job) printed() string { return string(harness.Must(os.ReadFile(j.output))(j.t)) }

// below waits for a descendant whose command line holds some text, and returns it.
func (j *job) below(text string) int {
	j.t.Helper()
	return j.under(j.Process.Pid, text)
}

// under is below for a descendant of the server that does the job's work.
func (j *job) under(root int, text string) (found int) {
	j.t.Helper()
	if !await(func() bool {
		for queue := children(root); len(queue) > 0; queue = append(queue[1:], children(queue[0])...) {
			if strings.HasPrefix(commandLine(queue[0]), text) || strings.Contains(commandLine(queue[0]), "/"+text) {
				found = queue[0]
			}
		}
		return found != 0 || ended(j.Process.Pid)
	}) || found == 0 {
		_ = j.Process.Kill()
		j.t.Fatalf("%s never ran %q:\n%s", j, text, j.printed())
	}
	return found
}

// ends waits for the job, and checks its exit code and output.
func (j *job) ends(code int, texts ...string) {
	j.t.Helper()
	stuck := time.AfterFunc(3*time.Minute, func() { _ = j.Process.Kill() })
	defer stuck.Stop()
	_ = j.Wait()
	if j.ProcessState.ExitCode() != code || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(j.printed(), text) }) {
		j.t.Errorf("%s ended with %s, want %d and %q:\n%s", j, j.ProcessState, code, texts, j.printed())
	}
}

// script returns the path of a stand-in for a tool, which runs the given lines and then the tool.
func script(t *testing.T, tool, lines string) string {
	d := &harness.Dir{T: t, Path: t.TempDir()}
	d.Write(files{"tool": "#!/bin/sh\n" + lines + "\nexec '" + tool + "' \"$@\"\n"})
	return d.Path + "/tool"
}

const knownIssue = "known_issues:\n  - {id: e, issue: 'https://github.com/golang/go/issues/1', owner: o, reason: r, expires: 2027-01-20, tests: //:gone, action: skip}\n"
