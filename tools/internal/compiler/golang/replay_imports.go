package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

func importFile(path string) string { return importDir + path + ".a" }

// importPath is the inverse of importFile, and "" for any other file of a context.
func importPath(name string) string {
	path, ok := strings.CutPrefix(strings.TrimSuffix(name, ".a"), importDir)
	if !ok || strings.ContainsAny(path, "\n=") {
		return ""
	}
	return path
}

// importConfig lists the imports of a context that is unpacked in root. place says where each is.
func importConfig(c *compiler.Compilation, root string, place func(name string) (string, error)) ([]byte, error) {
	var text []byte
	renames, _ := os.ReadFile(filepath.Join(root, importMap))
	for line := range strings.Lines(string(renames)) {
		if strings.HasPrefix(line, "importmap ") {
			text = fmt.Appendln(text, strings.TrimSpace(line))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if path := importPath(name); path != "" {
			file, err := place(name)
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "packagefile %s=%s\n", path, file)
		}
	}
	return text, nil
}

// imported returns a file that holds one of a context's imports. One Go version cannot read
// another's export data, so for another version it is rebuilt if its sources were recorded.
func (t *toolchain) imported(ctx context.Context, c *compiler.Compilation, name string, from compiler.Archive) (string, error) {
	if id := c.Imports[name]; id != "" && c.Version != t.version {
		return t.rebuilt(ctx, id, from)
	}
	return t.unpacked.Get([2]string{from.Scratch(), c.Files[name]}, func() (string, error) {
		data, err := from.Read(c.Files[name])
		if err != nil {
			return "", err
		}
		return share(from, data)
	})
}

// rebuilt returns a file with a context's export data as this toolchain writes it with no stress.
func (t *toolchain) rebuilt(ctx context.Context, id string, from compiler.Archive) (string, error) {
	c, err := from.Compilation(id)
	if err != nil {
		return "", err
	}
	return t.exports.Get(exportKey(c), func() (string, error) {
		if len(c.Sources) == 0 {
			return "", compiler.Missed("", "package "+c.Name+" in source form")
		}
		return proc.InScratch("", func(dir string) (string, error) {
			plain := &plan{toolchain: t}
			command, err := plain.unpack(ctx, c, from, dir, !t.NoShortcuts)
			if err != nil {
				return "", err
			}
			replayed, err := runUnpacked(ctx, c, command, dir, nil, t.roomyHeap(ctx)...)
			if err != nil {
				return "", result.During("rebuilding package "+c.Name, err)
			}
			return keepExport(from, replayed.Output)
		})
	})
}

func exportKey(c *compiler.Compilation) string {
	data, _ := json.Marshal(c)
	return compiler.Digest(data)
}

func keepExport(from compiler.Archive, archive []byte) (string, error) {
	data, err := exportData(archive)
	if err != nil {
		return "", result.Failf(result.CompilerCrash, "", "the compiler's output is not a Go archive")
	}
	return share(from, data)
}

// share writes a file that lasts as long as the archive.
func share(from compiler.Archive, data []byte) (string, error) {
	f, err := os.CreateTemp(from.Scratch(), "export-")
	if err != nil {
		return "", err
	}
	_, err = f.Write(data)
	return f.Name(), errors.Join(err, f.Close())
}
