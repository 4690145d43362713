// The matrix tool is behind stress_matrix.
//
//	STRESSGATE_SPEC=SPEC matrix [ARGUMENT...]  is a test
//	matrix --hook DIR TOOL [ARGUMENT...]       is a shim in that test
//	matrix --act SPEC CONFIG SEED [ARGUMENT...] is the C compiler of a cc_test's build
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"stressgate/tools/internal/bazel/ordinary"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/existing"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/result"
)

const specVariable = "STRESSGATE_SPEC"

type spec struct {
	existing.Setting
	Test ordinary.Spec     `json:"test"`
	Env  map[string]string `json:"env"`
	// Labels are the others by which an entry may name the test.
	Labels []string `json:"labels"`
	// Seconds is the original's time-out.
	Seconds int `json:"seconds"`
	// Route is go_test, cc_test or harness.
	Route       string            `json:"route"`
	Actions     []compiler.Action `json:"actions"`
	CrashesOnly bool              `json:"crashes_only"`
	// Undescribed marks a configuration of the workspace's that the transition knew nothing of.
	Undescribed bool `json:"undescribed"`
	// Policy is empty if the policy is turned off.
	Policy string `json:"policy"`
}

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	path := os.Getenv(specVariable)
	if len(args) > 0 && args[0] == "--hook" {
		existing.Hook(context.Background(), args[1:])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if path == "" {
		if len(args) < 4 || args[0] != "--act" {
			fmt.Fprintln(os.Stderr, "usage: matrix --act SPEC CONFIG SEED [ARGUMENT...]")
			return 2
		}
		if err := act(ctx, args[1], args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, "stress_matrix:", err)
			return 1
		}
		return 0
	}
	ctx, cancel := testenv.BeforeTimeout(ctx)
	defer cancel()
	var s spec
	var report *result.Report
	t, err := testenv.Begin()
	if err = errors.Join(err, result.ReadJSON(path, &s), os.Unsetenv(specVariable)); err == nil {
		report, err = s.test(ctx, t, args)
	}
	for i, other := range s.Labels {
		s.Labels[i] = label.Canonical(other)
	}
	for i := 0; report != nil && i < len(report.Cells); i++ {
		report.Cells[i].Labels = s.Labels
	}
	return testenv.End(label.Canonical(s.Test.Label), report, err)
}

func act(ctx context.Context, path string, args []string) error {
	var s existing.Setting
	seed, err := strconv.Atoi(args[1])
	// Bazel's PWD is /proc/self/cwd, and paths from that would not hold in a tool's own directory.
	if err := errors.Join(err, result.ReadJSON(path, &s), os.Unsetenv("PWD")); err != nil {
		return err
	}
	s.Config, s.Seed = args[0], seed
	r, err := s.Open(ctx)
	if err != nil {
		return err
	}
	return r.Act(ctx, args[2:])
}

func (s *spec) test(ctx context.Context, t testenv.Test, args []string) (*result.Report, error) {
	r, err := s.Open(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label.Canonical(s.Test.Label), err)
	}
	self, selfErr := filepath.Abs(os.Args[0])
	r.Self, r.Limit, r.CrashesOnly = []string{self, "--hook"}, time.Duration(s.Seconds)*time.Second, s.CrashesOnly
	r.Test = ordinary.Test{Spec: s.Test, Test: t, Args: slices.Concat(s.Test.Declared, args), NoPolicy: s.Policy == ""}
	r.Test.Label = label.Canonical(s.Test.Label)
	r.Test.Executable, err = filepath.Abs(s.Test.Executable)
	if err = errors.Join(err, selfErr); s.Policy != "" {
		err = errors.Join(err, result.ReadJSON(s.Policy, &r.Test.Policy.Rules))
	}
	if dir := os.Getenv("TEST_TMPDIR"); dir != "" {
		err = errors.Join(err, os.Setenv("TMPDIR", dir))
	}
	for name, value := range s.Env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err != nil {
		return nil, err
	}
	if s.Route == "harness" {
		return r.Harness(ctx)
	}
	report, err := r.Program(ctx, s.Actions)
	if err == nil && s.Undescribed && slices.ContainsFunc(report.Cells, func(c result.Cell) bool { return c.Outcome == result.Inert }) {
		report.Notes = append(report.Notes, "a transition cannot read platforms/stressgate.yaml, so give stress_matrix "+r.Describe())
	}
	return report, err
}
