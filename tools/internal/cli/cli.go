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
	if len(args) > 3 && args[1] == stepWord { // A build makes hundreds of these calls, which need none of the commands.
		if err := a.recordStep(ctx, args[2], args[3:]); err != nil {
			fmt.Fprintln(stderr, "stressgate:", err)
			return exitUsage
		}
		return exitOK
	}
	root := a.rootCommand()
	root.SetArgs(args[1:])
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

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "stressgate",
		Short: "Run compilers under stress, apply a known-failure policy, and gate merges",
		Long: `Run compilers under stress, apply a known-failure policy, and gate merges.

Exit codes: 0, nothing blocks; 1, something does; 2, the call or its input is wrong.
Verdicts are coloured on a terminal, unless NO_COLOR is set.`,
		Example: `  stressgate init --path ../stressgate
  stressgate run --config x86-tailcall --config arm64-apple-no-r2r examples/go
  stressgate gate --base origin/main
  stressgate doctor`,
		Version:       version(),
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
		a.runCommand(), a.verifyCommand(), a.recordCommand(), a.replayCommand(), a.policyCommand(), a.initCommand(), a.adoptCommand(),
		a.gateCommand(), a.reportCommand(), a.doctorCommand(), a.execCommand(), a.bisectCommand(), a.reduceCommand(),
	)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	walk(root, addExample)
	walk(root, addCompletions)
	return root
}
