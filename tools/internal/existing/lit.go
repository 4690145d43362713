package existing

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"stressgate/tools/internal/bazel/ordinary"
	"stressgate/tools/internal/bazel/testcase"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/llvm"
	"stressgate/tools/internal/junit"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// litSeparator comes between the suite and the path in a lit test's name.
const litSeparator = " :: "

// aroundLit runs the harness with options for any lit in it. lit ignores XML_OUTPUT_FILE, and
// drops the variables that it does not know, but it reads LIT_OPTS.
func (h *harness) aroundLit(run func(env []string) (ordinary.Ending, error)) (ordinary.Ending, error) {
	// In a file, a second run of lit would overwrite the failures of the first.
	path := filepath.Join(h.hooks.Dir, "lit.json")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return ordinary.Ending{}, err
	}
	defer func() { _ = os.Remove(path) }()
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return ordinary.Ending{}, err
	}
	defer pipe.Close()
	written := make(chan []byte, 1)
	go func() { written <- readToNUL(pipe) }()

	// A known failure must keep neither lit's other tests nor the harness's later commands from running,
	// and slower tools must not make lit leave tests out. The time is lit's default, a week.
	options := []string{"--output=" + path, "--path=" + h.route.Path[0], "--ignore-fail", "--max-failures=" + strconv.Itoa(math.MaxInt32), "--max-time=604800"}
	for _, tool := range slices.Sorted(maps.Keys(h.route.Tools)) {
		options = append(options, "--param="+tool+"="+h.route.Tools[tool]) // This is how LLVM's own suites find a tool.
	}
	if filter := os.Getenv(ordinary.FilterVariable); filter != "" {
		options = append(options, "--filter="+filter)
	}
	var skipped []junit.Case
	var patterns []string
	for _, r := range only(h.Test.Policy.Rules, func(g policy.Glob) bool {
		return strings.Contains(string(g), litSeparator) || strings.HasPrefix(string(g), "*")
	}) {
		for i := 0; i < len(r.Cases) && (policy.Rules{r}).Skips() != nil; i++ {
			skipped = append(skipped, junit.Case{Name: string(r.Cases[i]), Skipped: &junit.Message{}})
			patterns = append(patterns, r.Cases[i].Regexp())
		}
	}
	if patterns != nil {
		options = append(options, "--filter-out="+strings.Join(patterns, "|"))
	}
	e, err := run([]string{"LIT_OPTS=" + os.Getenv("LIT_OPTS") + " " + proc.ShellLine(options...)})
	if _, endErr := pipe.Write([]byte{0}); err != nil || endErr != nil {
		return e, errors.Join(err, endErr)
	}
	if report, err := testcase.ReadLit(bytes.NewReader(<-written)); err != nil {
		e.Report, e.ReportErr = nil, err
	} else if report != nil {
		e.Report, e.ReportErr, report.Cases = report, nil, append(report.Cases, skipped...)
	}
	return e, nil
}

func readToNUL(r io.Reader) []byte {
	text, _ := bufio.NewReader(r).ReadBytes(0) // What is cut short is not JSON.
	return bytes.TrimSuffix(text, []byte{0})
}

// litTemporary is where %t points for a test.
var litTemporary = lazy.Regexp(`/Output/([^/]+?)\.tmp.*`)

// attribute gives each trace to the tests whose file or temporary files it used, by their paths
// in their suites. Those that fit no test are under "".
func attribute(traces []compiler.Trace, paths map[string]bool) map[string][]compiler.Trace {
	byPath := map[string][]compiler.Trace{}
	for _, t := range traces {
		owners := map[string]bool{}
		for _, file := range t.Files {
			for rest, more := litTemporary().ReplaceAllString(file, "/$1"), true; more; {
				if _, rest, more = strings.Cut(rest, "/"); paths[rest] {
					owners[rest], more = true, false
				}
			}
		}
		if len(owners) == 0 {
			owners[""] = true
		}
		for path := range owners {
			byPath[path] = append(byPath[path], t)
		}
	}
	return byPath
}

func litPath(name string) string {
	_, path, _ := strings.Cut(name, litSeparator)
	return path
}

func mismatched(t compiler.Trace) bool { return t.Mismatch }

// reviewLit corrects each test by what the compiler did for it.
func (h *harness) reviewLit(report *junit.Suite, cases []testcase.Case) []testcase.Case {
	paths := map[string]bool{}
	for _, c := range report.Cases {
		paths[litPath(c.Name)] = litPath(c.Name) != ""
	}
	byPath := attribute(h.traces, paths)
	stray := byPath[""]
	passed, forgiven := false, false
	for i, reported := range report.Cases { // The cases are in the report's order, and then the whole.
		o, traces := &cases[i].Observation, byPath[litPath(reported.Name)]
		switch {
		case reported.Skipped != nil:
			o.Detail = "lit has it as " + reported.Skipped.Type
		case reported.Failure != nil || slices.ContainsFunc(traces, mismatched):
			forgiven = h.reviewLitFailure(o, reported.Failure, traces) || forgiven
		case !slices.ContainsFunc(traces, stressed):
			*o = result.Observation{Outcome: result.NotRun, Executed: result.NotExecuted, Detail: "it passed, but was not seen to call the compiler under the configuration"}
			if i := slices.IndexFunc(traces, func(t compiler.Trace) bool { return t.Why != "" }); i >= 0 {
				o.Detail = "it passed unstressed, since " + traces[i].Why
			}
		case slices.ContainsFunc(stray, mismatched):
			*o, forgiven = uncounted("a check that fits no test failed, and may have been this one's"), true
		default:
			passed = true
		}
		h.howRun(o, traces)
	}
	crash := slices.IndexFunc(stray, crashed)
	switch {
	case !slices.ContainsFunc(cases, func(c testcase.Case) bool { return c.Outcome != result.NotRun }) && slices.ContainsFunc(stray, stressed):
		// Each tool read a pipe and wrote to one, so only the suite can be said to have passed.
		o := result.Observation{Outcome: result.Passed, Executed: result.Native}
		h.howRun(&o, stray)
		cases = append(cases, whole(o))
	case !forgiven || slices.ContainsFunc(cases, isWhole):
	case crash >= 0:
		o := stray[crash].Failure.Observation
		o.Detail += ", in a test that cannot be told"
		cases = append(cases, whole(o))
	case !passed:
		cases = append(cases, whole(result.Observation{
			Outcome: result.RunFailure, Executed: result.NotExecuted,
			Detail: "only crashes and verifier failures count, but no test passed at all, so nothing shows that the suite works",
		}))
	}
	return cases
}

func uncounted(why string) result.Observation {
	return result.Observation{Outcome: result.Compiled, Executed: result.NotExecuted, Detail: why + "; only crashes and verifier failures count"}
}

// litExit finds how a test ended, and how each of its commands did. A pipeline's status is only
// that of its last command to fail.
var litExit = lazy.Regexp(`(?m)(?:^Exit Code:|error: command failed with exit status:) (\S+)$`)

// mismatchExits are how FileCheck, grep and diff report a difference, and how a command ends whose
// reader has left early. They report empty input or a bad pattern with 2.
var mismatchExits = []string{"1", strconv.Itoa(-int(syscall.SIGPIPE)), strconv.Itoa(128 + int(syscall.SIGPIPE)), strconv.Itoa(llvm.ExitBrokenPipe)}

var (
	// litEcho matches what lit prints of a test's own commands, in each release and with either shell.
	// It is there however the test fails, so no entry should match it.
	litEcho = lazy.Regexp(`(?m)^(Script:\n--\n(?s:.*?)^--|# RUN: at line \d+\n.*|(# executed command:|RUN: at line \d+:|\+) .*|\$ ".*|Command Output \(\w+\):\n--)\n|^# \| `)
	// litCommand finds the start of each RUN line.
	litCommand = lazy.Regexp(`RUN: at line (\d+)`)
)

// reviewLitFailure gives a test that failed its outcome, and reports whether that does not count.
// The failure is nil if only a check that was let through failed.
func (h *harness) reviewLitFailure(o *result.Observation, failure *junit.Message, traces []compiler.Trace) bool {
	ordinaryExit := failure == nil || failure.Type == "XPASS"
	if failure != nil && failure.Type == "FAIL" {
		exits := litExit().FindAllStringSubmatch(failure.Text, -1)
		ordinaryExit = exits != nil && !slices.ContainsFunc(exits, func(m []string) bool { return !slices.Contains(mismatchExits, m[1]) })
	}
	if begun := litCommand().FindAllStringSubmatch(o.Output, -1); begun != nil {
		o.Detail = "its RUN at line " + begun[len(begun)-1][1] + " failed"
	}
	o.Output = litEcho().ReplaceAllString(o.Output, "")
	blame := slices.IndexFunc(traces, crashed)
	if blame < 0 && failure != nil {
		blame = slices.IndexFunc(traces, func(t compiler.Trace) bool { return t.Failure != nil })
	}
	switch {
	case failure != nil && failure.Type == "TIMEOUT":
		o.Outcome, o.Detail = result.Timeout, "lit ended the test at its time limit"
	case blame >= 0:
		printed := o.Output
		*o = traces[blame].Failure.Observation
		o.Output += printed
	case h.CrashesOnly && ordinaryExit && slices.ContainsFunc(traces, stressed):
		*o = uncounted("its own checks failed")
		return true
	case failure == nil:
		o.Outcome, o.Detail = result.RunFailure, "a check failed, though nothing in the test was seen to be stressed"
	}
	return false
}
