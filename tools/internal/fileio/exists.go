package fileio

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Exists is false only if nothing has that name. A broken link, or a file that cannot be reached,
// is there, so that reading it gives an error and it is not passed over.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// Same reports whether two paths name one file, which need not exist yet. An empty path names none.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a != "" && b != "" && filepath.Clean(a) == filepath.Clean(b) || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
