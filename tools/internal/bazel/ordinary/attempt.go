package ordinary

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"stressgate/tools/internal/bazel/testcase"
	"stressgate/tools/internal/junit"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// exitFailed is how frameworks say that they ran to the end and some case failed. Any other
// failing exit may have left cases unrun, as a Go panic's does.
const exitFailed = 1

// Ending is how one run of the test's process ended.
type Ending struct {
	proc.Result
	seconds float64
	// premature means that the framework did not reach its own end.
	premature bool
	// Report is nil if there is none, or if ReportErr says why it is unreadable.
	Report    *junit.Suite
	ReportErr error
}

// failure returns the case that stands for the test as a whole, had it failed.
func (e Ending) failure() testcase.Case {
	return testcase.Case{Seconds: e.seconds, Outcome: result.RunFailure, Executed: result.Native, Output: e.Output, Status: e.Status()}
}

func (e Ending) unaccounted() string { return e.Status() + ", which no failing case accounts for" }

var goVerbose = lazy.Regexp(`^--?test\.v(=|$)`)

// head keeps the start of an output.
type head struct{ strings.Builder }

func (h *head) Write(p []byte) (int, error) {
	h.Builder.Write(p[:min(len(p), proc.MaxOutput-h.Len())])
	return len(p), nil
}

// execute runs the test once, with a report of its own. All but the first run that counts get
// a new TEST_TMPDIR, as Bazel's retries do.
func (t *Test) execute(ctx context.Context, args []string, log io.Writer, first bool, env ...string) (Ending, error) {
	return proc.InScratch(os.Getenv("TEST_TMPDIR"), func(dir string) (Ending, error) {
		xml, programs, premature := filepath.Join(dir, "test.xml"), filepath.Join(dir, "programs"), filepath.Join(dir, "premature")
		command := slices.Concat([]string{t.Executable}, args)
		var output head
		out := io.MultiWriter(log, &output)
		var frames *testcase.GoOutput
		if s := t.Stress; s != nil {
			if t.GoPackage != "" {
				// rules_go makes its report by starting the test again, which would leave the emulator.
				frames, env = &testcase.GoOutput{Class: t.goClass(), Log: out}, append(env, "GO_TEST_WRAP=0")
				command, out = slices.Concat([]string{t.Executable, "-test.v=test2json"}, slices.DeleteFunc(slices.Clone(args), goVerbose().MatchString)), frames
			}
			command, env = slices.Concat(s.Prefix, command), slices.Concat(s.Env, env)
			if s.Limit > 0 {
				var cancel context.CancelFunc
				ctx, cancel = context.WithTimeout(ctx, s.Limit)
				defer cancel()
				env = append(env, fmt.Sprintf("TEST_TIMEOUT=%d", s.Limit/time.Second+1))
			}
		}
		cmd := exec.Command(command[0], command[1:]...)
		_, limited := ctx.Deadline()
		if limited {
			// Otherwise the test stays in our group, and Bazel signals it as it always did.
			cmd = exec.CommandContext(ctx, command[0], command[1:]...)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
		} else if t.Label == "" { // Outside Bazel, nobody else may signal it.
			cmd = exec.CommandContext(ctx, command[0], command[1:]...)
			proc.InterruptTree(cmd)
		}
		cmd.Env = append(slices.Concat(withoutFailFast(os.Environ()), env), "XML_OUTPUT_FILE="+xml, "TEST_PREMATURE_EXIT_FILE="+premature)
		if t.GoPackage != "" {
			cmd.Env = append(cmd.Env, "GO_TEST_WRAP_TESTV=1") // Or passing cases are not reported.
		}
		if t.harness() != nil && os.Getenv("GTEST_OUTPUT") == "" { // Given a directory, each program writes a report of its own.
			cmd.Env = append(cmd.Env, "GTEST_OUTPUT=xml:"+programs+"/")
		}
		if !first {
			tmp := filepath.Join(dir, "tmp")
			if err := os.Mkdir(tmp, 0o777); err != nil {
				return Ending{}, err
			}
			cmd.Env = append(cmd.Env, "TEST_TMPDIR="+tmp)
		}
		cmd.Stdin, cmd.Stdout, cmd.WaitDelay = os.Stdin, out, time.Second
		cmd.Stderr = cmd.Stdout
		start := time.Now()
		if err := cmd.Run(); cmd.ProcessState == nil {
			return Ending{}, fmt.Errorf("cannot run the test: %w", err)
		}
		if limited {
			_ = cmd.Cancel() // Ends what the test left running, if anything.
		}
		e := Ending{seconds: math.Round(time.Since(start).Seconds()*1000) / 1000}
		if frames != nil {
			e.Report = frames.Report()
		}
		e.Output, e.Code, e.TimedOut = output.String(), cmd.ProcessState.ExitCode(), ctx.Err() != nil
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			e.Signal = status.Signal()
		}
		_, err := os.Stat(premature)
		e.premature = err == nil
		if frames == nil {
			e.Report, e.ReportErr = readReports(xml, programs)
		}
		t.googleTest = t.googleTest || e.Report != nil && e.Report.Name == googleSuite
		return e, nil
	})
}

// attempt runs the test once, and lists its cases.
func (t *Test) attempt(ctx context.Context, args []string, first bool, env ...string) (Ending, []testcase.Case, error) {
	if t.harness() == nil {
		e, err := t.execute(ctx, args, t.log(), first, env...)
		if err != nil {
			return e, nil, err
		}
		cases := t.observe(e)
		return e, cases, t.clearParents(ctx, args, cases)
	}
	e, err := t.harness().Around(func(more []string) (Ending, error) {
		return t.execute(ctx, args, t.log(), first, slices.Concat(env, more)...)
	})
	if err != nil {
		return e, nil, err
	}
	t.lit = t.lit || e.Report != nil && e.Report.Name == testcase.LitSuite
	cases, err := t.harness().Review(ctx, e, t.observe(e))
	return e, cases, err
}

// observe lists the cases of a run. The test as a whole is among them if they do not account
// for how it ended.
func (t *Test) observe(e Ending) []testcase.Case {
	var cases []testcase.Case
	if e.Report != nil {
		cases = testcase.List(e.Report, t.GoPackage != "")
	}
	failed, unfinished := false, false
	for i, c := range cases {
		if failed, unfinished = failed || c.Outcome.Bad(), unfinished || c.Unfinished; c.Go {
			cases[i].Class = t.goClass() // The report's may be from the name that we gave the original.
		}
	}
	whole := e.failure()
	switch {
	case e.TimedOut:
		whole.Outcome, whole.Status, whole.Detail = result.Timeout, "", "the test ran out of time"
	case e.premature || unfinished:
		whole.Detail = "the test stopped in the middle of its cases: " + e.Status()
	case e.ReportErr != nil:
		whole.Detail = fmt.Sprintf("the test's report is unreadable: %v", e.ReportErr)
	case e.Code != 0 && e.Report == nil:
		whole.Detail = e.Status() + ", with no JUnit report"
	case e.Code != 0 && (e.Code != exitFailed || !failed || t.lit): // lit is told to exit 0.
		whole.Detail = e.unaccounted()
	case len(cases) > 0 || e.Report != nil && (t.GoPackage != "" || t.googleTest || t.lit):
		return cases // Those three list every case, so with none, none ran.
	default:
		whole.Observation = result.Observation{Outcome: result.Passed, Executed: result.Native}
	}
	return append(cases, whole)
}
