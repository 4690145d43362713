// Package replay records compilations into a collection, and replays them.
//
// A collection is a zip file. manifest.json lists the contexts by id, and blobs/SHA256 holds each
// context and each distinct file once. Entries are in order and carry no dates, so the same
// recording has the same bytes. docs/replay.md describes the format.
package replay

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/proc"
)

// FormatVersion is the version of the collection format.
const FormatVersion = 1

// Limits on a collection. The sizes are after decompression.
const (
	// MaxFileBytes limits each file.
	MaxFileBytes = 256 << 20
	// MaxContextBytes limits the files of one context, which are written out together.
	MaxContextBytes = 4 << 30
	// MaxTotalBytes and MaxMembers limit the whole.
	MaxTotalBytes = 256 << 30
	MaxMembers    = 1_000_000
	// maxDirectoryBytes holds the zip directory of that many. It is read before they can be counted.
	maxDirectoryBytes = 128 * MaxMembers
)

const (
	manifestName = "manifest.json"
	blobDir      = "blobs/"
)

// Manifest describes a collection.
type Manifest struct {
	Version  int    `json:"version"`
	Compiler string `json:"compiler"`
	// Contexts has each context after those that it imports.
	Contexts []Entry `json:"contexts"`
}

// Entry is a context in the manifest. No two have the same name and machine.
type Entry struct {
	Name string `json:"name"`
	config.Machine
	ID string `json:"id"`
}

// Collection is an open collection. It is read one context at a time.
type Collection struct {
	Manifest
	path, scratch string
	file          *os.File
	archive       *zip.Reader
	entries       map[string]*zip.File
}

// Open reads and checks a collection's manifest.
func Open(path string) (*Collection, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	c := &Collection{path: path, file: file, entries: map[string]*zip.File{}}
	if err = c.readDirectory(); err == nil {
		err = c.readManifest()
	}
	if err == nil {
		c.scratch, err = proc.Scratch("")
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return c, nil
}

// Close releases the file, and removes the scratch directory.
func (c *Collection) Close() error { return errors.Join(c.file.Close(), proc.RemoveAll(c.scratch)) }

// Scratch implements compiler.Archive.
func (c *Collection) Scratch() string { return c.scratch }

func (c *Collection) damaged(err error) error {
	return fmt.Errorf("%s is damaged, or is not a collection (%w); record it again", c.path, err)
}

func (c *Collection) tooLarge(format string, args ...any) error {
	return fmt.Errorf("%s %s; record the build in parts", c.path, fmt.Sprintf(format, args...))
}

// meteredFile ends once it has given some bytes, unless it has been freed.
type meteredFile struct {
	*os.File
	room int
	free bool
}

func (m *meteredFile) ReadAt(data []byte, offset int64) (int, error) {
	if !m.free {
		if m.room -= len(data); m.room < 0 {
			return 0, io.ErrUnexpectedEOF
		}
	}
	return m.File.ReadAt(data, offset)
}

func (c *Collection) readDirectory() error {
	info, err := c.file.Stat()
	if err != nil {
		return err
	}
	metered := &meteredFile{File: c.file, room: maxDirectoryBytes}
	c.archive, err = zip.NewReader(metered, info.Size())
	if metered.free = true; metered.room < 0 || err == nil && len(c.archive.File) > MaxMembers {
		return c.tooLarge("has more than %d members", MaxMembers)
	} else if err != nil {
		return c.damaged(err)
	}
	var total uint64
	for _, f := range c.archive.File {
		if !fs.ValidPath(strings.TrimSuffix(f.Name, "/")) {
			return c.damaged(fmt.Errorf("it has the path %q, outside its root", f.Name))
		}
		if c.entries[f.Name] != nil {
			return c.damaged(fmt.Errorf("it has %q twice", f.Name))
		}
		// The zip reader fails if an entry is longer than it claims to be.
		if f.UncompressedSize64 > MaxFileBytes {
			return c.damaged(fmt.Errorf("%s is larger than %d MiB", f.Name, MaxFileBytes>>20))
		}
		if total += f.UncompressedSize64; total > MaxTotalBytes {
			return c.tooLarge("holds more than %d GiB", MaxTotalBytes>>30)
		}
		c.entries[f.Name] = f
	}
	return nil
}

func (c *Collection) readManifest() error {
	data, err := c.entry(manifestName)
	if err != nil {
		return c.damaged(err)
	}
	// Another version may give the other fields other types.
	err = fileio.DecodeJSON(data, &c.Manifest)
	switch {
	case c.Version > FormatVersion:
		return fmt.Errorf("%s has collection format %d, and this stressgate reads %d; upgrade stressgate", c.path, c.Version, FormatVersion)
	case err != nil:
		return c.damaged(err)
	case c.Version != FormatVersion:
		return c.damaged(errors.New("it has no format version"))
	}
	seen := map[Entry]bool{}
	for _, e := range c.Contexts {
		if e.ID = ""; seen[e] {
			return c.damaged(fmt.Errorf("it has two contexts %q for %s", e.Name, e.Machine))
		}
		seen[e] = true
	}
	return nil
}

func (c *Collection) entry(name string) ([]byte, error) {
	f := c.entries[name]
	if f == nil {
		return nil, fmt.Errorf("it lacks %q", name)
	}
	r, err := f.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(r)
}

// Read returns a file, checked against its digest.
func (c *Collection) Read(digest string) ([]byte, error) {
	data, err := c.entry(blobDir + digest)
	if err == nil && compiler.Digest(data) != digest {
		err = fmt.Errorf("%s does not match its digest", blobDir+digest)
	}
	if err != nil {
		return nil, c.damaged(err)
	}
	return data, nil
}

// Compilation returns a context whose paths all stay inside its root.
func (c *Collection) Compilation(id string) (*compiler.Compilation, error) {
	data, err := c.Read(id)
	if err != nil {
		return nil, err
	}
	unit, err := decode(data)
	if err != nil {
		return nil, c.damaged(err)
	}
	var total uint64
	for _, digest := range unit.Files {
		if f := c.entries[blobDir+digest]; f != nil {
			total += f.UncompressedSize64
		}
	}
	if total > MaxContextBytes {
		return nil, c.tooLarge("has more than %d GiB of files in context %q", MaxContextBytes>>30, unit.Name)
	}
	return unit, nil
}

func decode(data []byte) (*compiler.Compilation, error) {
	var c compiler.Compilation
	if err := fileio.DecodeJSON(data, &c); err != nil {
		return nil, err
	}
	paths := []string{filepath.Clean(c.Dir)}
	for name := range c.Files {
		paths = append(paths, name)
	}
	for name := range c.Imports {
		paths = append(paths, name)
	}
	if i := slices.IndexFunc(paths, func(name string) bool { return !fs.ValidPath(name) }); i >= 0 {
		return nil, fmt.Errorf("context %q has the path %q, outside its root", c.Name, paths[i])
	}
	for _, name := range c.Sources {
		if c.Files[c.Rooted(name)] == "" || strings.HasPrefix(name, "-") || strings.HasPrefix(name, "@") {
			return nil, fmt.Errorf("context %q lacks its source %q", c.Name, name)
		}
	}
	if c.Failure == nil && (c.Output == "" || len(c.Sources) == 0) || c.Failure != nil && !c.Failure.Outcome.Bad() {
		return nil, fmt.Errorf("context %q has neither an output nor a failure", c.Name)
	}
	return &c, nil
}

// Check reads every file, to find any damage.
func (c *Collection) Check() error {
	for _, f := range c.archive.File {
		if digest, ok := strings.CutPrefix(f.Name, blobDir); ok && digest != "" {
			if _, err := c.Read(digest); err != nil {
				return err
			}
		}
	}
	return nil
}
