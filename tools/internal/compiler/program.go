package compiler

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// emulatedSlowdown multiplies the time that an emulated program may take.
const emulatedSlowdown = 4

// Executor is how a configuration's programs run on this machine.
type Executor struct {
	Executed result.Executed
	// Why says why they cannot, if they cannot.
	Why string
	// Prefix goes before the program on the command line.
	Prefix   []string
	Env      []string
	Slowdown int
	Timeout  time.Duration
}

// Executor finds the way to run a platform's programs under some recipes.
func (o Options) Executor(p config.Platform, recipes []config.Recipe) Executor {
	e := Executor{Executed: result.Native, Slowdown: 1, Timeout: o.Timeout}
	for _, r := range recipes {
		e.Env = append(e.Env, r.Env...)
		e.Slowdown = max(e.Slowdown, r.Slowdown)
	}
	host := config.Host()
	switch {
	case host.Runs(p.Machine):
	case p.Emulator == "" || host.OS != "linux":
		e.Executed, e.Why = result.NotExecuted, fmt.Sprintf("%s code does not run on %s", p.Machine, host)
	case o.Emulator(p.Emulator) == "":
		e.Executed, e.Why = result.NotExecuted, fmt.Sprintf("install %s to run %s code", p.Emulator, p.Machine)
	default:
		e.Executed, e.Prefix = result.Emulated, []string{o.Emulator(p.Emulator)}
		e.Slowdown *= emulatedSlowdown
	}
	return e
}

// Program is a case that has been built.
type Program struct {
	Executor
	// Command runs it from a subdirectory of the one it was built in. A relative path keeps the
	// program's own name the same in every cell.
	Command []string
	// Evidence counts the marks that stress left in it.
	Evidence map[string]int
}

// Limit is how long the program may run.
func (p *Program) Limit(c *Case) time.Duration {
	return cmp.Or(c.Timeout, p.Timeout) * time.Duration(p.Slowdown)
}

// Run executes the program that was built in dir, in an empty directory and a fixed environment.
func (p *Program) Run(ctx context.Context, c *Case, dir string) (proc.Result, error) {
	home := filepath.Join(dir, "run")
	if err := proc.RemoveAll(home); err != nil {
		return proc.Result{}, err
	}
	if err := os.Mkdir(home, 0o777); err != nil {
		return proc.Result{}, err
	}
	env := []string{"PATH=/usr/bin:/bin", "HOME=" + home, "TMPDIR=" + home, "LC_ALL=C", "TZ=UTC"}
	return RunTraced(ctx, proc.Command{
		Args: slices.Concat(p.Prefix, p.Command, c.Args), Dir: home, Env: slices.Concat(env, p.Env, c.Env),
		Stdin: c.Stdin, Timeout: p.Limit(c), Untrusted: true,
	})
}

// Tracer is given each step of a build and each run of a program, with the function that runs it.
type Tracer func(c proc.Command, run func() (proc.Result, error)) (proc.Result, error)

type tracerKey struct{}

// Traced returns a context under which every command passes through t.
func Traced(ctx context.Context, t Tracer) context.Context {
	return context.WithValue(ctx, tracerKey{}, t)
}

// RunTraced is proc.Run for the commands of a build, which a bug report must be able to repeat.
func RunTraced(ctx context.Context, c proc.Command) (proc.Result, error) {
	if t, ok := ctx.Value(tracerKey{}).(Tracer); ok {
		return t(c, func() (proc.Result, error) { return proc.Run(ctx, c) })
	}
	return proc.Run(ctx, c)
}

// Step runs one tool of a compiler and returns what it printed. A time-out, a flood or a signal
// means the same for every compiler; diagnose tells apart the other failures.
func Step(ctx context.Context, what string, c proc.Command, diagnose func(what string, r proc.Result) *result.Failure) (string, error) {
	r, err := RunTraced(ctx, c)
	switch {
	case err != nil:
		return "", err
	case r.OK():
		return r.Output, nil
	case r.TimedOut:
		return "", result.Failf(result.Timeout, r.Output, "%s did not finish in %s", what, c.Timeout)
	case r.Flooded:
		return "", result.Failf(result.CompilerCrash, r.Output, "%s printed more than %d MiB", what, proc.MaxOutput>>20)
	case r.Signal == syscall.SIGKILL:
		f := result.Failf(result.CompilerCrash, r.Output, "%s was killed, perhaps for lack of memory", what)
		f.Status, f.Transient = r.Status(), true
		return "", f
	}
	f := diagnose(what, r)
	f.Status = r.Status()
	return "", f
}

// Produced returns a Failure if a tool that reported success left no file at path.
func Produced(what, path string) error {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return result.Failf(result.CompilerCrash, "", "%s exited 0 but wrote no output", what)
	}
	return nil
}

// ProbeOutput builds and runs a probe, for a witness of what happens at run time.
func ProbeOutput(ctx context.Context, plan Plan, probe *Case, dir string) (string, error) {
	program, err := plan.Build(ctx, probe, dir)
	if err != nil {
		return "", err
	}
	if program.Executed == result.NotExecuted {
		return "", ErrUnobservable
	}
	return program.Output(ctx, probe, dir)
}

// Output runs a program, which must succeed, and returns what it printed.
func (p *Program) Output(ctx context.Context, probe *Case, dir string) (string, error) {
	r, err := p.Run(ctx, probe, dir)
	if err != nil {
		return "", err
	}
	if f := p.Ending(probe, r); f != nil {
		return "", f
	}
	return r.Output, nil
}

// Ending returns what was wrong with the way that a run ended, or nil.
func (p *Program) Ending(c *Case, r proc.Result) *result.Failure {
	var f *result.Failure
	switch {
	case r.Flooded:
		f = result.Failf(result.WrongOutput, r.Output, "the program printed more than %d MiB", proc.MaxOutput>>20)
	case r.Overfull:
		f = result.Failf(result.RunFailure, r.Output, "the program kept more than %d MiB in its directory", proc.MaxScratch>>20)
	case r.TimedOut:
		f = result.Failf(result.Timeout, r.Output, "the program did not finish in %s", p.Limit(c))
	case r.Code != c.ExitCode:
		f = result.Failf(result.RunFailure, r.Output, "the program ended with %s, want exit status %d", r.Status(), c.ExitCode)
		f.Status, f.Transient = r.Status(), r.Signal == syscall.SIGKILL
	default:
		return nil
	}
	f.Executed = p.Executed
	return f
}
