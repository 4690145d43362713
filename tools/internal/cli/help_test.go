package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func newRoot() *cobra.Command { return (&app{stdout: io.Discard, stderr: io.Discard}).rootCommand() }

var shellWord = regexp.MustCompile(`(?:"[^"]*"|'[^']*'|[^\s"'])+`)

// parseExample parses the call of stressgate in a line of shell, and returns the command that it runs.
func parseExample(line string) (string, error) {
	words := shellWord.FindAllString(line, -1)
	start := slices.Index(words, "stressgate")
	if start < 0 {
		return "", nil
	}
	var args []string
	for _, word := range words[start+1:] {
		if strings.ContainsAny(word[:1], "|&><;#") {
			break
		}
		args = append(args, strings.NewReplacer(`"`, "", "'", "").Replace(word))
	}
	cmd, args, err := newRoot().Find(args)
	if err != nil {
		return "", err
	}
	if err := cmd.ParseFlags(args); err != nil {
		return "", err
	}
	return cmd.CommandPath(), errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
}

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	walk(newRoot(), func(cmd *cobra.Command) {
		if cmd.Hidden {
			return
		}
		var help strings.Builder
		code := Main(context.Background(), append(strings.Fields(cmd.CommandPath()), "--help"), &help, io.Discard)
		if code != exitOK || cmd.Short == "" || !strings.Contains(help.String(), fmt.Sprintf("Examples:\n%s\n", cmd.Example)) {
			t.Errorf("%s --help exits %d, and prints:\n%s", cmd.CommandPath(), code, &help)
		}
		shown := false
		for line := range strings.Lines(strings.ReplaceAll(cmd.Example, "\\\n", "")) {
			path, err := parseExample(line)
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
			shown = shown || strings.HasPrefix(path, cmd.CommandPath())
		}
		if !shown {
			t.Errorf("no example runs %s", cmd.CommandPath())
		}
	})
}

func TestWrongExamplesDoNotParse(t *testing.T) {
	for _, args := range []string{"rnu a.go", "run --confg x86 a.go", "run --seed x a.go", "run", "policy renwe x", "init --git URL"} {
		if _, err := parseExample("stressgate " + args); err == nil {
			t.Errorf("%q parses", args)
		}
	}
}
