// The wrapper runs an ordinary test for with_policy, and applies the policy to what it reports.
//
//	wrapper RUNFILES SPEC [ARGUMENT...]
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"stressgate/tools/internal/bazel/ordinary"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/result"
)

type spec struct {
	ordinary.Spec
	// Policy is the target's share of the policy, or empty if the policy is turned off.
	Policy string `json:"policy"`
}

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: wrapper RUNFILES SPEC [ARGUMENT...]")
		os.Exit(2)
	}
	var s spec
	root := os.Args[1]
	err := result.ReadJSON(filepath.Join(root, os.Args[2]), &s)
	t := &ordinary.Test{Spec: s.Spec, Args: os.Args[3:], NoPolicy: s.Policy == ""}
	t.Label, t.Executable = label.Canonical(t.Label), filepath.Join(root, t.Executable)
	if err == nil && label.Canonical(os.Getenv("TEST_TARGET")) != t.Label {
		// Another target is using this one as a program, and the report is not ours to write.
		err = syscall.Exec(t.Executable, append([]string{t.Executable}, t.Args...), os.Environ())
	}
	if err == nil && !t.NoPolicy {
		err = result.ReadJSON(filepath.Join(root, s.Policy), &t.Policy)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "with_policy:", err)
		os.Exit(1)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var report *result.Report
	if t.Test, err = testenv.Begin(); err == nil {
		report, err = t.Report(ctx)
	}
	code := testenv.End(t.Label, report, err)
	stop()
	os.Exit(code)
}
