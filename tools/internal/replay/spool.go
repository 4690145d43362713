package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"stressgate/tools/internal/compiler"
)

// Spool is a directory that gathers a recording. Any number of processes may add to it at once.
type Spool string

const contextMark = ".context"

// Scratch implements compiler.Archive.
func (s Spool) Scratch() string { return string(s) }

func (s Spool) path(name string) string { return filepath.Join(string(s), name) }

// Read implements compiler.Archive.
func (s Spool) Read(digest string) ([]byte, error) { return os.ReadFile(s.path(digest)) }

// Compilation implements compiler.Archive.
func (s Spool) Compilation(id string) (*compiler.Compilation, error) {
	data, err := s.Read(id)
	if err != nil {
		return nil, err
	}
	return decode(data)
}

func (s Spool) keep(data []byte) (string, error) {
	digest := compiler.Digest(data)
	if _, err := os.Stat(s.path(digest)); err == nil {
		return digest, nil
	}
	f, err := os.CreateTemp(string(s), "new-")
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	if err := errors.Join(err, f.Close()); err != nil {
		return "", err
	}
	return digest, os.Rename(f.Name(), s.path(digest))
}

// Put implements compiler.Sink.
func (s Spool) Put(c *compiler.Compilation, name string, data []byte) (err error) {
	if len(data) > MaxFileBytes {
		return fmt.Errorf("%s is larger than the %d MiB that a collection takes", name, MaxFileBytes>>20)
	}
	if c.Files == nil {
		c.Files = map[string]string{}
	}
	c.Files[name], err = s.keep(data)
	return err
}

// Add implements compiler.Sink.
func (s Spool) Add(c *compiler.Compilation) (string, error) {
	data, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	id, err := s.keep(data)
	if err != nil {
		return "", err
	}
	return id, os.WriteFile(s.path(id+contextMark), nil, 0o666)
}

// Draft returns all that has been added.
func (s Spool) Draft() (*Draft, error) {
	files, err := os.ReadDir(string(s))
	d := &Draft{}
	for _, f := range files {
		if id, ok := strings.CutSuffix(f.Name(), contextMark); ok && err == nil {
			err = d.Add(s, id)
		}
	}
	return d, err
}

// Clear removes the files, several at once, since each may wait for the disk.
func (s Spool) Clear() {
	const atOnce = 16
	files, _ := os.ReadDir(string(s))
	var removing errgroup.Group
	removing.SetLimit(atOnce)
	for _, f := range files {
		removing.Go(func() error { return os.Remove(s.path(f.Name())) })
	}
	_ = removing.Wait() // What is left goes with the directory.
}
