// Package callback runs a search tool, such as a reducer, whose test is a function of this process.
//
// The tool is given a script that starts this program again to Ask, over a socket in a private
// directory. So the compiler is opened once, however many tests there are.
package callback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"stressgate/tools/internal/proc"
)

// Subcommand is the words after the program's name that lead to Ask.
var Subcommand = []string{"reduce", "ask"}

// Question is one run of the test.
type Question struct {
	// Dir is where the tool ran it.
	Dir  string
	Args []string
}

// Answer is how that run ends.
type Answer struct {
	OK     bool
	Output string
}

// Tool is a program that runs a test many times.
type Tool struct {
	// Command prepares a new directory for the tool to run in, and returns its command line.
	Command func(dir, test string) ([]string, error)
	// Test may be called concurrently. An error ends the tool.
	Test func(context.Context, Question) (Answer, error)
}

// maxParent leaves room in a socket's path, which has about 100 bytes, for the tool's own sockets.
const maxParent = 32

// Run runs the tool to its end, and leaves none of its processes or files.
func (t Tool) Run(ctx context.Context) (proc.Result, error) {
	parent := os.TempDir()
	// C-Vise gives the test's path to a shell, unquoted.
	if len(parent) > maxParent || proc.ShellLine(parent) != parent {
		parent = "/tmp"
	}
	return proc.InScratch(parent, func(dir string) (proc.Result, error) {
		self, err := os.Executable()
		if err != nil {
			return proc.Result{}, err
		}
		socket, test, work := filepath.Join(dir, "socket"), filepath.Join(dir, "test"), filepath.Join(dir, "work")
		script := fmt.Sprintf("#!/bin/sh\nexec %s \"$@\"\n", proc.ShellLine(slices.Concat([]string{self}, Subcommand, []string{socket})...))
		if err := errors.Join(os.WriteFile(test, []byte(script), 0o700), os.Mkdir(work, 0o700)); err != nil {
			return proc.Result{}, err
		}
		args, err := t.Command(work, test)
		if err != nil {
			return proc.Result{}, err
		}
		listener, err := net.Listen("unix", socket)
		if err != nil {
			return proc.Result{}, err
		}
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		var serving sync.WaitGroup
		serving.Go(func() {
			for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
				serving.Go(func() {
					if err := t.serve(ctx, conn); err != nil {
						stop(err)
					}
				})
			}
		})
		// Under `bazel run`, that variable would take the test out of the tool's directory.
		env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BUILD_WORKING_DIRECTORY=") })
		r, err := proc.Run(ctx, proc.Command{Args: args, Dir: work, Env: append(env, "TMPDIR="+dir), Timeout: math.MaxInt64, Untrusted: true})
		_ = listener.Close()
		serving.Wait()
		return r, err
	})
}

// serve answers one question. A tool ends the tests that it no longer needs, so a broken connection
// is no error.
func (t Tool) serve(ctx context.Context, conn net.Conn) error {
	defer func() { _ = conn.Close() }()
	var q Question
	if json.NewDecoder(conn).Decode(&q) == nil {
		a, err := t.Test(ctx, q)
		if err != nil {
			return err
		}
		_ = json.NewEncoder(conn).Encode(a)
	}
	return nil
}

// Ask is the test's side: it prints the answer's output, and reports whether the test succeeds.
func Ask(socket string, args []string, stdout io.Writer) (bool, error) {
	dir, err := os.Getwd()
	if err != nil {
		return false, err
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close() }()
	var a Answer
	if err = json.NewEncoder(conn).Encode(Question{dir, args}); err == nil {
		err = json.NewDecoder(conn).Decode(&a)
	}
	fmt.Fprint(stdout, a.Output)
	return a.OK, err
}
