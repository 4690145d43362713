package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// walk visits a command's subcommands, and then the command.
func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	for _, sub := range cmd.Commands() {
		walk(sub, visit)
	}
	visit(cmd)
}

// examples are for the commands that cobra makes.
var examples = map[string]string{
	"help":                  "policy add",
	"completion bash":       "> ~/.local/share/bash-completion/completions/stressgate",
	"completion fish":       "> ~/.config/fish/completions/stressgate.fish",
	"completion powershell": "| Out-String | Invoke-Expression",
	"completion zsh":        `> "${fpath[1]}/_stressgate"`,
}

// addExample gives examples to a command that has none. A group takes one from each member.
func addExample(cmd *cobra.Command) {
	if cmd.Example != "" {
		return
	}
	var lines []string
	if args, ok := examples[strings.TrimPrefix(cmd.CommandPath(), "stressgate ")]; ok {
		lines = append(lines, "  "+cmd.CommandPath()+" "+args)
	}
	for _, sub := range cmd.Commands() {
		for line := range strings.SplitSeq(sub.Example, "\n") {
			if strings.HasPrefix(strings.TrimSpace(line), sub.CommandPath()) {
				lines = append(lines, line)
				break
			}
		}
	}
	cmd.Example = strings.Join(lines, "\n")
}
