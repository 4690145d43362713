// Package cli is the stressgate command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitOK      = 0
	exitBlocked = 1
	exitUsage   = 2
)

// errBlocked ends a command that has already said what blocks.
var errBlocked = errors.New("blocked")

// app is what every command shares.
type app struct {
	// program is how the user called us, for commands that they can paste.
	program        string
	stdout, stderr io.Writer
}

// Main runs the command line in args, which starts with the program, and returns the exit code.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{args[0], stdout, stderr}
	root := &cobra.Command{
		Use:   "stressgate",
		Short: "Run compilers under stress, apply a known-failure policy, and gate merges",
		Long: `Run compilers under stress, apply a known-failure policy, and gate merges.

Exit codes: 0, nothing blocks; 1, something does; 2, the call or its input is wrong.`,
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(*cobra.Command, []string) error {
			// `bazel run` starts us among our runfiles, and the user's paths are from where they were.
			if dir := os.Getenv("BUILD_WORKING_DIRECTORY"); dir != "" {
				return os.Chdir(dir)
			}
			return nil
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.AddCommand(
		a.runCommand(), a.verifyCommand(), a.recordCommand(), a.replayCommand(), a.policyCommand(), a.adoptCommand(), a.gateCommand(),
		a.reportCommand(), a.doctorCommand(), a.execCommand(), a.bisectCommand(), a.reduceCommand(),
	)
	root.SetArgs(args[1:])
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch cmd, err := root.ExecuteContextC(ctx); {
	case err == nil:
		return exitOK
	case errors.Is(err, errBlocked):
		return exitBlocked
	default:
		a.complain(cmd, err)
		return exitUsage
	}
}
