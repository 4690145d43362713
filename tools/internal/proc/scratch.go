package proc

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"stressgate/tools/internal/lazy"
)

// MaxScratch is the most that an untrusted process may keep in its scratch directory.
const MaxScratch = 1 << 30

// scratchLimit is MaxScratch, but for tests.
var scratchLimit int64 = MaxScratch

const scratchPrefix = "stressgate-"

// Scratch makes a new directory under parent (the temporary directory if empty). Its path has no
// links, since compilers see the real one and must trim it.
func Scratch(parent string) (string, error) {
	dir, err := os.MkdirTemp(parent, scratchPrefix)
	if err != nil {
		return "", fmt.Errorf("cannot make a scratch directory: %w; set TMPDIR to a directory that can be written", err)
	}
	resolved, err := filepath.Abs(dir)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return "", errors.Join(err, os.Remove(dir))
	}
	return resolved, nil
}

// InScratch calls work with a new Scratch directory, and removes it afterwards.
func InScratch[T any](parent string, work func(dir string) (T, error)) (T, error) {
	dir, err := Scratch(parent)
	if err != nil {
		var zero T
		return zero, err
	}
	defer func() { _ = RemoveAll(dir) }()
	return work(dir)
}

// RemoveAll removes a directory, whatever permissions a process left in it.
func RemoveAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, d fs.DirEntry, _ error) error {
		if d != nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}

var (
	scratchPath = lazy.Regexp(`/` + scratchPrefix + `\d+(/|$)`)
	noSpace     = lazy.Regexp(`(?i)(: |-- ')no space left on device`)
)

// isScratch tells a directory of ours from one of the user's.
func isScratch(dir string) bool { return scratchPath().MatchString(dir) }

// overfull reports whether a directory holds more than the limit. An empty file counts as a block.
func overfull(dir string) bool {
	const sector, block = 512, 4096
	var total int64
	_ = filepath.WalkDir(dir, func(_ string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := d.Info(); err == nil {
			total += max(info.Sys().(*syscall.Stat_t).Blocks*sector, block)
		}
		if total > scratchLimit {
			return fs.SkipAll
		}
		return nil
	})
	return total > scratchLimit
}

// fullDisk returns an error if a tool failed for lack of room in a scratch directory. That is no
// finding about a compiler, so no policy may cover it and no cache keep it.
func fullDisk(dir, output string) error {
	const least = 64 << 10 // A tool that maps its output is told only by a SIGBUS.
	var disk syscall.Statfs_t
	if isScratch(dir) && (noSpace().MatchString(output) || syscall.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < least) {
		return fmt.Errorf("a tool failed with %w; make room in %s and in the cache, or set TMPDIR or STRESSGATE_CACHE", syscall.ENOSPC, os.TempDir())
	}
	return nil
}
