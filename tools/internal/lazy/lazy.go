// Package lazy puts off compiling a package's regular expressions. The command starts once for each
// step of a build that it records or stresses, and needs few of them then.
package lazy

import (
	"os"
	"regexp"
	"strings"
	"sync"
)

// inTest is told from the program's name, so as not to link package testing into the command.
var inTest = strings.HasSuffix(os.Args[0], ".test")

// Regexp returns a function that compiles a pattern when it is first called. Under `go test` the
// pattern is compiled at once, so that a mistake in it fails every test.
func Regexp(pattern string) func() *regexp.Regexp {
	compiled := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	if inTest {
		compiled()
	}
	return compiled
}
