// The worker is behind every Bazel action and test that uses a compiler under test.
//
//	worker ACTION SPEC OUTPUT    as an action
//	STRESSGATE_SPEC=SPEC worker  as a test
//
// rules/private/spec.bzl writes the SPEC file.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/result"
)

const noShortcutsFlag = "--no-shortcuts"

func main() { os.Exit(run()) }

func run() int {
	var s spec
	if path := os.Getenv("STRESSGATE_SPEC"); path != "" {
		err := result.ReadJSON(path, &s)
		if s.noShortcuts = slices.Equal(os.Args[1:], []string{noShortcutsFlag}); len(os.Args) > 1 && !s.noShortcuts {
			err = fmt.Errorf("the test takes no arguments but %s, and was given %q; use --test_filter to select cases", noShortcutsFlag, os.Args[1:])
		}
		return testenv.Main(s.Label, func(ctx context.Context, t testenv.Test) (*result.Report, error) {
			if err != nil {
				return nil, err
			}
			return s.test(ctx, t)
		})
	}
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: worker ACTION SPEC OUTPUT")
		return 2
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	err := result.ReadJSON(os.Args[2], &s)
	if err == nil {
		err = s.action(ctx, os.Args[1], os.Args[3])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}
