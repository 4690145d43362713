// Package triage goes from a failing cell to its cause. Bisect finds the settings, the pass and the
// release to blame, and Reduce shrinks the program. Each leaves a folder for a bug report.
package triage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
)

// Tools names the programs that search for triage, which are no part of a compiler.
var Tools = []string{"bisect", cvise, llvmReduce}

// Options say what failed, and where the report goes.
type Options struct {
	Subject Subject
	Config  config.Config
	// Toolchains each open one installation of the compiler.
	Toolchains []func(ctx context.Context, shortcuts bool) (compiler.Compiler, error)
	// Tools gives the paths of some of Tools, and Cache is where one may be installed.
	Tools map[string]string
	Cache string
	// Timeout limits each step of a trial, and Budget the search, which starts after the baseline.
	Timeout, Budget time.Duration
	// Jobs is how many candidates a reducer tries at once.
	Jobs int
	// AllowUndefined reduces a program even if nothing can show that it is free of undefined behaviour.
	AllowUndefined bool
	// Dir is the folder to make. It must not exist.
	Dir string
	// Catalog and Expires go into the draft policy entry.
	Catalog *config.Catalog
	Expires time.Time
	// Reproduce returns the command that runs the cell on the toolchain with that index.
	Reproduce func(toolchain int, c result.Cell) string
	// Progress is told what happens, one line at a time.
	Progress func(line string)
}

// Fact is one line of a report.
type Fact struct{ Label, Text string }

// Report is what was found.
type Report struct {
	Facts []Fact
	// Finished is false if the search was cut short, or a part of it could not be done.
	Finished bool
}

// Bisect finds what a failure depends on.
func Bisect(ctx context.Context, o Options) (*Report, error) {
	return inSession(ctx, o, func(s *session) error { return s.investigate(ctx, s.bisect, nil) })
}

// Reduce shrinks the program of a failure.
func Reduce(ctx context.Context, o Options) (*Report, error) {
	return inSession(ctx, o, func(s *session) error {
		r, err := newReduction(ctx, s)
		if err != nil {
			return err
		}
		return s.investigate(ctx, r.search, r.confirm)
	})
}

// inSession calls work once the baseline is sound.
func inSession(ctx context.Context, o Options, work func(*session) error) (*Report, error) {
	s := &session{Options: o, program: o.Subject.program(), report: Report{Finished: true}}
	defer s.close()
	err := s.open(ctx, false)
	if err == nil {
		err = s.checkBaseline(ctx)
	}
	if err == nil {
		err = work(s)
	}
	return &s.report, err
}

// investigate runs a search within the budget, and writes the folder however that ends.
func (s *session) investigate(ctx context.Context, search, confirm func(context.Context) error) error {
	if err := os.Mkdir(s.Dir, 0o777); err != nil {
		return err
	}
	if err := s.Subject.save(s.Dir, s.program, s.want); err != nil {
		return err
	}
	limited, cancel := context.WithTimeoutCause(ctx, s.Budget, fmt.Errorf("the budget of %s ran out; raise --budget to go further", s.Budget))
	defer cancel()
	if err := search(limited); err != nil {
		if limited.Err() != nil {
			err = context.Cause(limited)
		}
		if ctx.Err() != nil {
			err = errors.New("it was interrupted")
		}
		s.unfinished("stopped", err.Error())
	}
	s.log("writing %s", s.Dir)
	// A compiler may remember the interruption as the result of a step.
	ctx = context.WithoutCancel(ctx)
	err := s.open(ctx, false)
	if err == nil && confirm != nil {
		err = confirm(ctx)
	}
	if err == nil {
		err = s.writeFolder(ctx)
	}
	if err != nil {
		return fmt.Errorf("%s has the case, but not the rest of the report: %w", s.Dir, err)
	}
	return nil
}

func (s *session) state(label, format string, args ...any) {
	s.report.Facts = append(s.report.Facts, Fact{label, fmt.Sprintf(format, args...)})
}

func (s *session) unfinished(label, text string) {
	s.state(label, "%s", text)
	s.report.Finished = false
}

func (s *session) log(format string, args ...any) { s.Progress(fmt.Sprintf(format, args...)) }
