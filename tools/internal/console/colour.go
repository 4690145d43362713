package console

import (
	"io"
	"io/fs"
	"os"
)

// Verdict returns a word in red if it blocks, and in green if not, when w is a terminal.
func Verdict(w io.Writer, word string, blocks bool) string {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return word
	}
	if info, err := file.Stat(); err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return word
	}
	if blocks {
		return "\x1b[1;31m" + word + "\x1b[0m"
	}
	return "\x1b[1;32m" + word + "\x1b[0m"
}
