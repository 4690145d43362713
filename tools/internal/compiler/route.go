package compiler

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// Router is a Plan that can reach tests which were not written for stressgate.
type Router interface {
	// Installation returns the options that open this very compiler again, whatever PATH holds.
	Installation() Options
	// Route says how a command is put under the plan, or returns *config.Unsupported.
	Route(ctx context.Context, h Hooks) (*Route, error)
	// ObserveThrough is Observe, by the route that the traces show the tests to have taken.
	ObserveThrough(ctx context.Context, w config.Witness, h Hooks, traces []Trace, dir string) (string, error)
}

// Installation is Router's method, for a compiler that embeds its Options and has filled in Root.
func (o Options) Installation() Options { return o }

// RunHook is the hook that runs a test program which the compiler built, and judges its cases.
const RunHook = "stressgate-run"

// Hooks are the ways in which a command comes back to stressgate.
type Hooks struct {
	// Dir is the route's own. It lasts until the witnesses have been observed.
	Dir string
	// Script writes an executable that calls the plan's Shim for a tool, and returns its path.
	// Whatever the environment, it does the same.
	Script func(tool string) (string, error)
	// CrashesOnly asks that a check of the generated code not stop a test.
	CrashesOnly bool
}

// Route is the way from a command to the compiler.
type Route struct {
	Executor
	// Variables go into the command's environment, and Path in front of its PATH.
	Variables, Path []string
	// Tools has the script for each tool that a lit suite may be told to use.
	Tools map[string]string
	// Advice says what a harness must do for the route to hold.
	Advice string
	// Collect, if set, returns the traces of a run that no hook left, given what it printed.
	Collect func(output string) ([]Trace, error)
}

// Trace is one use of the compiler by a test.
type Trace struct {
	Tool string `json:"tool"`
	// Stressed means that the configuration was applied. If not, Why may say why.
	Stressed bool   `json:"stressed,omitempty"`
	Why      string `json:"why,omitempty"`
	// Failure is what went wrong. It is Inert if the test undid the configuration.
	Failure *result.Failure `json:"failure,omitempty"`
	// Mismatch marks a check of the generated code that failed, and was let through.
	Mismatch bool `json:"mismatch,omitempty"`
	// Linked means that it made a program.
	Linked bool `json:"linked,omitempty"`
	// Files has the paths that the tool was given, Wrote those of its outputs, and Took the objects
	// and archives that it linked.
	Files []string `json:"files,omitempty"`
	Wrote []string `json:"wrote,omitempty"`
	Took  []string `json:"took,omitempty"`
	// Env is what the test added to the compiler's settings.
	Env []string `json:"env,omitempty"`
}

// Shimmer is a Router that stands in for tools.
type Shimmer interface {
	// Shim does what a tool would, under the plan, with this process's directory and streams, and
	// fills in the trace.
	Shim(ctx context.Context, args []string, h Hooks, trace *Trace) (proc.Result, error)
}

// Toolchain is a Router that can be Bazel's C toolchain.
type Toolchain interface {
	// Act compiles or links as the C compiler's driver would. A failure of the compiler under test is
	// no error: it goes into the output, for Inspect to find.
	Act(ctx context.Context, args []string) error
}

// Flagger is a Router whose whole effect on a build is some flags, which a Bazel transition sets.
type Flagger interface {
	BuildFlags() []string
}

// Action is what a build did for one package of a test program.
type Action struct {
	Package string   `json:"package"`
	Flags   []string `json:"flags"`
	// Library marks the compiler's own library, and Foreign the work of another compiler.
	Library bool `json:"library"`
	Foreign bool `json:"foreign"`
}

// Built is a test program that was built under a plan.
type Built struct {
	Executor
	// GoPackage is the package that a Go program tests, if it says.
	GoPackage string
	Traces    []Trace
}

// Inspector is a Router that can tell how a program was built.
type Inspector interface {
	// Inspect returns a Failure if the program failed to build, or was not built under the plan.
	// Actions is nil unless Bazel built it.
	Inspect(program string, actions []Action) (*Built, error)
}

// Inertf returns the Failure for stress that did not reach a test.
func Inertf(format string, args ...any) *result.Failure {
	f := result.Failf(result.Inert, "", format, args...)
	f.Status = f.Detail
	return f
}

// Attached returns a tool's command, with this process's streams and more in its environment.
func Attached(ctx context.Context, args []string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = slices.Concat(os.Environ(), env), os.Stdin, os.Stdout, os.Stderr
	return cmd
}

// tee passes a stream on, and keeps its end, where a tool's complaint is.
type tee struct {
	to   *os.File
	kept []byte
}

func (t *tee) Write(p []byte) (int, error) {
	if t.kept = append(t.kept, p...); len(t.kept) > proc.MaxOutput {
		t.kept = slices.Clone(t.kept[len(t.kept)-proc.MaxOutput/2:])
	}
	return t.to.Write(p)
}

// Watch runs an Attached command. The result's Output is a copy of its standard error.
func Watch(cmd *exec.Cmd) (proc.Result, error) {
	stderr := &tee{to: os.Stderr}
	cmd.Stderr = stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return proc.Result{}, errors.Join(fmt.Errorf("cannot run %s", cmd.Path), err)
	}
	r := proc.Result{Output: string(stderr.kept), Code: cmd.ProcessState.ExitCode()}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		r.Signal = status.Signal()
	}
	return r, nil
}
