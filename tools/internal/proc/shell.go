package proc

import (
	"strings"

	"stressgate/tools/internal/lazy"
)

var plainWord = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// ShellLine returns a command as a POSIX shell would need it typed.
func ShellLine(args ...string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		if words[i] = arg; !plainWord().MatchString(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
