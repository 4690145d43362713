package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"stressgate/tools/internal/compiler"
)

// Draft is a collection that has not been written yet. It holds names and digests, never files.
type Draft struct {
	compiler string
	contexts map[string]drafted
	// blobs says where each file is.
	blobs map[string]compiler.Archive
}

type drafted struct {
	Entry
	// depth is one more than that of its deepest import.
	depth int
	// command orders contexts of one name, so that an edit to a source does not swap them.
	command string
}

// Add adds a context, with all that it imports.
func (d *Draft) Add(from compiler.Archive, id string) error {
	if _, ok := d.contexts[id]; ok {
		return nil
	}
	c, err := from.Compilation(id)
	if err != nil {
		return err
	}
	if d.contexts == nil {
		d.compiler, d.contexts, d.blobs = c.Compiler, map[string]drafted{}, map[string]compiler.Archive{}
	}
	if c.Compiler != d.compiler {
		return fmt.Errorf("a collection holds one compiler's contexts, and these are of both %s and %s", d.compiler, c.Compiler)
	}
	added := drafted{Entry: Entry{c.Name, c.Machine, id}, command: compiler.Digest([]byte(strings.Join(c.Args, "\x00")))}
	for _, imported := range c.Imports {
		if err := d.Add(from, imported); err != nil {
			return err
		}
		added.depth = max(added.depth, d.contexts[imported].depth+1)
	}
	for _, digest := range c.Files {
		d.blobs[digest] = from
	}
	d.contexts[id], d.blobs[id] = added, from
	return nil
}

// Manifest lists the contexts. Where several have one name, the later ones get #2, #3 and so on.
func (d *Draft) Manifest() Manifest {
	m := Manifest{Version: FormatVersion, Compiler: d.compiler}
	taken := map[Entry]bool{}
	for _, c := range slices.SortedFunc(maps.Values(d.contexts), func(a, b drafted) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.Name, b.Name), cmp.Compare(a.String(), b.String()),
			cmp.Compare(a.command, b.command), cmp.Compare(a.ID, b.ID))
	}) {
		e := Entry{Name: c.Name, Machine: c.Machine}
		for n := 2; taken[e]; n++ {
			e.Name = fmt.Sprintf("%s#%d", c.Name, n)
		}
		taken[e] = true
		e.ID = c.ID
		m.Contexts = append(m.Contexts, e)
	}
	return m
}

// Write replaces the file at path atomically.
func (d *Draft) Write(path string) error {
	manifest, err := json.MarshalIndent(d.Manifest(), "", " ")
	if err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	var members []member
	for _, digest := range slices.Sorted(maps.Keys(d.blobs)) {
		members = append(members, member{blobDir + digest, func() ([]byte, error) { return d.blobs[digest].Read(digest) }})
	}
	if err := pack(file, append(members, member{manifestName, func() ([]byte, error) { return manifest, nil }})); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
