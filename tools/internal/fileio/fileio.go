// Package fileio reads a file up to a limit, and writes one whole or not at all.
package fileio

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Limit is the most that one kind of file may hold.
type Limit struct {
	Bytes int64
	// Remedy says what to do with a larger one.
	Remedy string
}

// Exceeded is the error for something that is over the limit.
func (l Limit) Exceeded(what string) error {
	return fmt.Errorf("%s is larger than %d MiB; %s", what, l.Bytes>>20, l.Remedy)
}

// Read returns a file's bytes. A regular file that is over the limit is refused unread.
func (l Limit) Read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > l.Bytes {
		return nil, l.Exceeded(path)
	}
	return l.read(path, f, info.Size())
}

// Stream is Read for a stream, which messages call what.
func (l Limit) Stream(what string, r io.Reader) ([]byte, error) { return l.read(what, r, 0) }

func (l Limit) read(what string, r io.Reader, expected int64) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	n, err := data.ReadFrom(io.LimitReader(r, l.Bytes+1))
	if n > l.Bytes {
		return nil, l.Exceeded(what)
	}
	return data.Bytes(), err
}

// Write replaces a regular file atomically. A link, or a device such as /dev/stdout, is written through.
func Write(path string, data []byte) error {
	return WriteWith(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteWith is Write for what a function writes. If that fails, a regular file stays as it was.
func WriteWith(path string, write func(io.Writer) error) (err error) {
	defer func() { err = CannotWrite(path, err) }()
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
		if err != nil {
			return err
		}
		return errors.Join(write(f), f.Close())
	}
	f, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o666), renameio.WithExistingPermissions(), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return err
	}
	defer func() { _ = f.Cleanup() }()
	if err := write(f); err != nil {
		return err
	}
	return f.CloseAtomicallyReplace()
}

// CannotWrite makes an error name the file that was wanted, and not a temporary one beside it.
func CannotWrite(path string, err error) error {
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w; check its directory's permissions and free space", path, cause.Err)
	}
	return err
}
