package fileio

import (
	"errors"
	"io/fs"
	"os"
)

// Exists is false only if nothing has that name. A broken link, or a file that cannot be reached,
// is there, so that reading it gives an error and it is not passed over.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
