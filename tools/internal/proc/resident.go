package proc

import (
	"context"
	_ "embed"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// ResidentSource is the C source of the library that Residents preloads.
//
//go:embed resident.c.txt
var ResidentSource string

// These are the library's READY and MAX_REQUEST.
const (
	readyMark  = -1
	maxRequest = 64 << 10
)

// residentEnv loads the library, and binds symbols once for all runs. The heap gets room to grow in
// pages that stay mapped, and the kernel is given no per-thread area to write to.
var residentEnv = []string{"LD_PRELOAD=/proc/self/fd/4", "LD_BIND_NOW=1", "GLIBC_TUNABLES=glibc.malloc.top_pad=16777216:glibc.pthread.rseq=0"}

// patrol is how often a running command is checked against its limits.
const patrol = 20 * time.Millisecond

// resident is a tool that has been started with the library.
type resident struct {
	cmd    *exec.Cmd
	socket *os.File
	// output is not a pipe, which would wake this process for each of a tool's unbuffered words.
	output *os.File
	ended  bool
}

func startResident(c Command, library []byte) (*resident, error) {
	preload, err := memoryFile()
	if err != nil {
		return nil, err
	}
	defer preload.Close()
	if _, err := preload.Write(library); err != nil {
		return nil, err
	}
	output, err := memoryFile()
	if err != nil {
		return nil, err
	}
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, errors.Join(err, output.Close())
	}
	defer theirs.Close()
	// The argument is for a tool that ignores the library, and runs.
	cmd := &exec.Cmd{
		Path: c.Args[0], Args: []string{c.Args[0], "--version"}, Dir: "/", Env: slices.Concat(c.Env, residentEnv),
		Stdout: output, Stderr: output, ExtraFiles: []*os.File{theirs, preload}, SysProcAttr: ownGroup(),
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, output.Close(), ours.Close())
	}
	return &resident{cmd: cmd, socket: ours, output: output}, nil
}

// ready waits until the tool can take a request, and ends it if it cannot. One that has printed
// something by then would have printed it in every run.
func (r *resident) ready(ctx context.Context, timeout time.Duration) bool {
	if n, err := r.await(ctx, timeout); err == nil && n == readyMark && r.printed() == 0 {
		return true
	}
	r.close()
	return false
}

var errFlooded = errors.New("too much output")

// await returns the library's next number.
func (r *resident) await(ctx context.Context, timeout time.Duration) (n int32, err error) {
	for start := time.Now(); ; {
		_ = r.socket.SetReadDeadline(time.Now().Add(min(patrol, timeout-time.Since(start))))
		switch err := binary.Read(r.socket, binary.NativeEndian, &n); {
		case !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(start) >= timeout:
			return n, err
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case r.printed() > MaxOutput:
			return 0, errFlooded
		}
	}
}

// printed returns the size of the output. The tool shares the file's offset.
func (r *resident) printed() int64 {
	size, _ := r.output.Seek(0, io.SeekCurrent)
	return size
}

// run sends a request to a tool that is ready. Whatever then happens is that command's result: a
// second try could hide a compiler that fails only now and then.
func (r *resident) run(ctx context.Context, request string, timeout time.Duration) (Result, error) {
	_, err := r.socket.Write(append(binary.NativeEndian.AppendUint32(nil, uint32(len(request))), request...))
	var n int32
	if err == nil {
		n, err = r.await(ctx, timeout)
	}
	res, status := Result{TimedOut: errors.Is(err, os.ErrDeadlineExceeded)}, syscall.WaitStatus(n)
	if err != nil {
		defer r.close()
		r.kill()
		status = syscall.WaitStatus(syscall.SIGKILL)
	}
	if res.Code = status.ExitStatus(); status.Signaled() {
		res.Signal = status.Signal()
	}
	output := make([]byte, min(r.printed(), MaxOutput+1))
	_, readErr := r.output.ReadAt(output, 0)
	_, seekErr := r.output.Seek(0, io.SeekStart)
	res.Output, res.Flooded = string(output), len(output) > MaxOutput
	if err := errors.Join(readErr, seekErr, r.output.Truncate(0)); ctx.Err() == nil {
		return res, err
	}
	return Result{}, context.Cause(ctx)
}

func (r *resident) kill() { _ = syscall.Kill(-r.cmd.Process.Pid, syscall.SIGKILL) }

func (r *resident) close() {
	r.kill()
	_, _, _ = r.cmd.Wait(), r.socket.Close(), r.output.Close()
	r.ended = true
}
