// Package proc runs a process with limits on its time, its output and its files, and leaves
// nothing of it running.
package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// MaxOutput is the most that a process may print before it is ended.
const MaxOutput = 16 << 20

// MaxListing is the same for what goes to Command.Stdout.
const MaxListing = 1 << 30

// watchTime is the least time between two looks at a scratch directory. Few processes live so long.
const watchTime = 250 * time.Millisecond

// drainTime is how long output is awaited from descendants that could not be ended.
const drainTime = 2 * time.Second

// Command describes a process.
type Command struct {
	// Args[0] is a path, absolute or from Dir. PATH is not searched.
	Args []string
	Dir  string
	// Env is the whole environment. Nothing is inherited.
	Env     []string
	Stdin   string
	Timeout time.Duration
	// Stdout, if set, takes standard output in place of Result.Output.
	Stdout io.Writer
	// Untrusted also hunts down descendants that left the process group. If Dir is a scratch
	// directory, it may hold only MaxScratch.
	Untrusted bool
	// Preloader, if set, may spare the program its loading.
	Preloader *Preloader
}

// Result is how a process ended.
type Result struct {
	// Output is stdout and stderr, in the order written.
	Output string
	// Code is the exit code, or -1 after a signal.
	Code     int
	Signal   syscall.Signal
	TimedOut bool
	// Flooded means that it printed more than MaxOutput, or MaxListing.
	Flooded bool
	// Overfull means that it was ended for keeping more than MaxScratch in its directory.
	Overfull bool
}

// OK reports whether the process ran to its end and exited 0.
func (r Result) OK() bool { return r.Code == 0 && !r.TimedOut && !r.Flooded && !r.Overfull }

// Status describes the exit code or signal.
func (r Result) Status() string {
	if r.Overfull {
		return fmt.Sprintf("more than %d GiB of files in its directory", MaxScratch>>30)
	}
	if r.Signal != 0 {
		return "signal: " + r.Signal.String()
	}
	return fmt.Sprintf("exit status %d", r.Code)
}

var serial atomic.Int64

// Run runs the command to its end. The error is for a process that could not start, a tool that met
// a full disk, or a cancelled context.
func Run(ctx context.Context, c Command) (Result, error) {
	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	// With a pipe of our own, Wait returns when the process exits, even if a child holds the pipe.
	r, w, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer r.Close()
	// A process is ended by cancelling this, from whichever goroutine finds the cause.
	running, end := context.WithCancel(ctx)
	defer end()
	output, listing := &bytes.Buffer{}, &cappedWriter{c.Stdout, MaxListing, end}
	var mark string
	if c.Untrusted {
		// The mark has a fixed length, so that it does not move the program's stack.
		mark = fmt.Sprintf("STRESSGATE_PROCESS=%08x%08x", os.Getpid(), serial.Add(1))
	}
	process, wait, err := c.launch(ctx, w, listing, mark)
	_ = w.Close() // Nothing was written to it here.
	if err != nil {
		return Result{}, err
	}

	drained := make(chan struct{})
	go func() {
		defer close(drained)
		if n, _ := output.ReadFrom(io.LimitReader(r, MaxOutput+1)); n > MaxOutput {
			end()
		}
	}()
	var state *os.ProcessState
	exited := make(chan error, 1)
	go func() {
		var err error
		state, err = wait()
		exited <- err
		end()
	}()

	res := c.supervise(running)
	if c.Untrusted {
		killStrays(process.Pid, mark, r)
	}
	_ = syscall.Kill(-process.Pid, syscall.SIGKILL) // The group is usually gone already.
	_ = process.Kill()                              // It may have moved to another group.
	waitErr := <-exited
	_ = r.SetReadDeadline(time.Now().Add(drainTime))
	<-drained

	if ctx.Err() != nil {
		return Result{}, context.Cause(ctx)
	}
	if state == nil {
		return Result{}, waitErr
	}
	res.Output, res.Flooded, res.Code = output.String(), output.Len() > MaxOutput || listing.room < 0, state.ExitCode()
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		res.Signal = status.Signal()
	}
	if res.Overfull {
		res.Code = -1 // It may have exited while its files were counted.
	}
	if !res.OK() && !c.Untrusted {
		return res, fullDisk(c.Dir, res.Output)
	}
	return res, nil
}

// launch returns the process, and the function that awaits it.
func (c Command) launch(ctx context.Context, output *os.File, listing io.Writer, mark string) (*os.Process, func() (*os.ProcessState, error), error) {
	if process := c.Preloader.start(ctx, c, output); process != nil {
		return process, process.Wait, nil
	}
	env := append(make([]string, 0, len(c.Env)+1), c.Env...)
	if mark != "" {
		env = append(env, mark)
	}
	for pause := time.Millisecond; ; pause *= 2 {
		cmd := &exec.Cmd{Path: c.Args[0], Args: c.Args, Dir: c.Dir, Env: env, Stdout: output, Stderr: output, SysProcAttr: ownGroup(), WaitDelay: drainTime}
		if c.Stdin != "" {
			cmd.Stdin = strings.NewReader(c.Stdin)
		}
		if c.Stdout != nil {
			cmd.Stdout = listing
		}
		switch err := cmd.Start(); {
		case errors.Is(err, syscall.ETXTBSY) && pause < time.Second:
			// A program that was just written stays open in any child that is between fork and exec.
			time.Sleep(pause)
		case errors.Is(err, syscall.EACCES) && c.Untrusted && isScratch(c.Dir):
			return nil, nil, fmt.Errorf("%w; if %s is mounted noexec, set TMPDIR to another directory", err, os.TempDir())
		default:
			return cmd.Process, func() (*os.ProcessState, error) {
				err := cmd.Wait()
				return cmd.ProcessState, err
			}, err
		}
	}
}

// supervise returns when running ends, or with the limit that the process has passed.
func (c Command) supervise(running context.Context) Result {
	timer := time.NewTimer(c.Timeout)
	defer timer.Stop()
	var watch <-chan time.Time
	if c.Untrusted {
		watch = time.After(watchTime)
	}
	for {
		select {
		case <-running.Done():
			return Result{}
		case <-timer.C:
			return Result{TimedOut: running.Err() == nil}
		case began := <-watch:
			if !isScratch(c.Dir) {
				continue
			}
			if overfull(c.Dir) {
				return Result{Overfull: true}
			}
			watch = time.After(watchTime + 4*time.Since(began))
		}
	}
}

// cappedWriter calls full, and fails, once it has been given more than it has room for.
type cappedWriter struct {
	to   io.Writer
	room int
	full func()
}

func (w *cappedWriter) Write(data []byte) (int, error) {
	if w.room -= len(data); w.room < 0 {
		w.full()
		return 0, io.ErrShortWrite
	}
	return w.to.Write(data)
}
