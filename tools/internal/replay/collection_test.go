package replay

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/property"
	"stressgate/tools/internal/result"
)

type failer interface {
	Helper()
	Fatal(...any)
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// memory is an archive that is only a map.
type memory map[string][]byte

func (m memory) Read(digest string) ([]byte, error)                   { return m[digest], nil }
func (m memory) Compilation(id string) (*compiler.Compilation, error) { return decode(m[id]) }
func (memory) Scratch() string                                        { return "" }

func (m memory) keep(data []byte) string {
	m[compiler.Digest(data)] = data
	return compiler.Digest(data)
}

func someContexts(t *rapid.T) (blobs memory, ids []string) {
	blobs = memory{}
	word := rapid.SampledFrom([]string{"a", "a#2", "b/c d", "é"})
	for i := range rapid.IntRange(1, 6).Draw(t, "contexts") {
		c := compiler.Compilation{
			Name: word.Draw(t, "name"), Compiler: "go", OS: "linux", Arch: rapid.SampledFrom([]string{"x86", "arm64"}).Draw(t, "arch"),
			Args: rapid.SliceOfN(rapid.String(), 0, 2).Draw(t, "args"), Sources: []string{"main"}, Files: map[string]string{}, Output: "digest",
		}
		for _, name := range append(rapid.SliceOfNDistinct(word, 0, 3, rapid.ID).Draw(t, "files"), "main") {
			c.Files[name] = blobs.keep(rapid.SliceOfN(rapid.Byte(), 0, 2).Draw(t, "data"))
		}
		if earlier := rapid.IntRange(-1, i-1).Draw(t, "import"); earlier >= 0 {
			c.Imports = map[string]string{"main": ids[earlier]}
		}
		ids = append(ids, blobs.keep(must(json.Marshal(c))(t)))
	}
	return blobs, ids
}

func written(t *rapid.T, path string, from compiler.Archive, ids []string) []byte {
	var d Draft
	for _, id := range ids {
		must(0, d.Add(from, id))(t)
	}
	must(0, d.Write(path))(t)
	return must(os.ReadFile(path))(t)
}

// contents reads all that a collection's contexts reach.
func contents(path string) (memory, error) {
	c, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer c.Close()
	all := memory{}
	for _, e := range c.Contexts {
		unit, err := c.Compilation(e.ID)
		if err != nil {
			return nil, err
		}
		for _, digest := range append(slices.Collect(maps.Values(unit.Files)), e.ID) {
			if all[digest], err = c.Read(digest); err != nil {
				return nil, err
			}
		}
	}
	return all, c.Check()
}

func TestFormatAgainstModel(t *testing.T) {
	dir := t.TempDir()
	path, other := filepath.Join(dir, "c.sgc"), filepath.Join(dir, "other.sgc")
	same := cmp.Comparer(bytes.Equal)
	property.Check(t, func(t *rapid.T) {
		blobs, ids := someContexts(t)
		data := written(t, path, blobs, ids)
		if diff := cmp.Diff(blobs, must(contents(path))(t), same); diff != "" {
			t.Fatalf("it does not hold what was put in:\n%s", diff)
		}

		// Any zip tool reads it as docs/replay.md says.
		archive := must(zip.NewReader(bytes.NewReader(data), int64(len(data))))(t)
		var manifest struct {
			Contexts []struct{ Name, Arch, ID string }
		}
		must(0, json.Unmarshal(must(fs.ReadFile(archive, "manifest.json"))(t), &manifest))(t)
		listed, names := map[string]bool{}, map[string]bool{}
		for _, e := range manifest.Contexts {
			var c struct{ Imports map[string]string }
			must(0, json.Unmarshal(must(fs.ReadFile(archive, "blobs/"+e.ID))(t), &c))(t)
			if imported := c.Imports["main"]; listed[e.ID] || names[e.Name+" "+e.Arch] || imported != "" && !listed[imported] {
				t.Fatalf("%v is repeated, or comes before its import", e)
			}
			listed[e.ID], names[e.Name+" "+e.Arch] = true, true
		}
		if len(archive.File) != len(blobs)+1 || slices.ContainsFunc(ids, func(id string) bool { return !listed[id] }) {
			t.Fatalf("%d members and %d contexts, for %d blobs and %v", len(archive.File), len(listed), len(blobs), ids)
		}

		// Merging it with itself, in any order, gives the same bytes.
		c := must(Open(path))(t)
		defer c.Close()
		if !bytes.Equal(data, written(t, other, c, rapid.Permutation(slices.Concat(ids, ids)).Draw(t, "order"))) {
			t.Fatal("the same contexts gave other bytes")
		}

		// Damage is refused, or has touched nothing that is read.
		at := rapid.IntRange(0, len(data)-1).Draw(t, "at")
		if data[at] ^= 1 << rapid.IntRange(0, 7).Draw(t, "bit"); rapid.Bool().Draw(t, "cut") {
			data = data[:at]
		}
		must(0, os.WriteFile(other, data, 0o666))(t)
		if got, err := contents(other); err == nil && !cmp.Equal(blobs, got, same) {
			t.Fatal("damage went unseen")
		}
	})
}

// claiming writes a collection whose members have the given sizes in its directory, and no data.
func claiming(t failer, path string, size uint64, names []string, whole map[string][]byte) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range names {
		must(w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size}))(t)
	}
	for name, data := range whole {
		must(must(w.CreateHeader(&zip.FileHeader{Name: name}))(t).Write(data))(t)
	}
	must(0, w.Close())(t)
	must(0, os.WriteFile(path, out.Bytes(), 0o666))(t)
}

func TestLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "c.sgc")
	refuses := func(want string) {
		t.Helper()
		if _, err := contents(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	names, wide := []string{}, compiler.Compilation{Name: "wide", Sources: []string{"0"}, Output: "digest", Files: map[string]string{}}
	for i := range MaxTotalBytes/MaxFileBytes + 1 {
		names, wide.Files[fmt.Sprint(i)] = append(names, fmt.Sprint(blobDir, i)), "0"
	}
	claiming(t, path, MaxFileBytes+1, names[:1], nil)
	refuses("blobs/0 is larger than 256 MiB")
	claiming(t, path, MaxFileBytes, names, nil)
	refuses("more than 256 GiB")
	claiming(t, path, 0, []string{"a", "a"}, nil)
	refuses(`"a" twice`)
	context := must(json.Marshal(wide))(t)
	id := compiler.Digest(context)
	claiming(t, path, MaxFileBytes, names[:1], map[string][]byte{blobDir + id: context, manifestName: []byte(`{"version": 1, "contexts": [{"id": "` + id + `"}]}`)})
	refuses(`more than 4 GiB of files in context "wide"`)

	// A directory of one record, repeated. Readers go by its records, and not by its stated count.
	claiming(t, path, 0, []string{"a"}, nil)
	one := must(os.ReadFile(path))(t)
	start, end := bytes.Index(one, []byte("PK\x01\x02")), bytes.Index(one, []byte("PK\x05\x06"))
	const records = 16<<16 + 1 // The count has 16 bits.
	tail := slices.Clone(one[end:])
	binary.LittleEndian.PutUint32(tail[12:], uint32(records*(end-start)))
	must(0, os.WriteFile(path, slices.Concat(one[:start], bytes.Repeat(one[start:end], records), tail), 0o666))(t)
	refuses("more than 1000000 members")
}

func TestDirectoryIsMetered(t *testing.T) {
	m := &meteredFile{File: must(os.Open("/dev/zero"))(t), room: 100}
	defer m.Close()
	if n, err := io.Copy(io.Discard, io.NewSectionReader(m, 0, 1<<20)); n > 100 || err == nil {
		t.Errorf("read %d bytes, %v", n, err)
	}
}

// FuzzOpen tries any bytes as a collection, and as the manifest and the context of a sound zip file.
// A context that is accepted cannot write outside its root.
func FuzzOpen(f *testing.F) {
	path := filepath.Join(f.TempDir(), "c.sgc")
	const manifest = `{"version": 1, "compiler": "go", "contexts": [{"name": "a", "os": "linux", "id": "ID"}]}`
	claiming(f, path, 0, nil, map[string][]byte{manifestName: []byte(`{"version": 1}`)})
	f.Add(string(must(os.ReadFile(path))(f)), "")
	f.Add(manifest, `{"dir": "src", "sources": ["./a.go"], "files": {"src/a.go": "d"}, "imports": {"b": "c"}, "output": "d"}`)
	f.Add(manifest, `{"failure": {"outcome": "timeout"}}`)
	f.Fuzz(func(t *testing.T, manifest, context string) {
		id := compiler.Digest([]byte(context))
		if context == "" {
			must(0, os.WriteFile(path, []byte(manifest), 0o666))(t)
		} else {
			claiming(t, path, 0, nil, map[string][]byte{manifestName: []byte(strings.ReplaceAll(manifest, "ID", id)), blobDir + id: []byte(context)})
		}
		if _, err := contents(path); err != nil && !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%v does not name the file", err)
		}
		if c, err := decode([]byte(context)); err == nil {
			for _, name := range slices.Concat(slices.Collect(maps.Keys(c.Files)), slices.Collect(maps.Keys(c.Imports)), []string{filepath.Clean(c.Dir)}) {
				if !filepath.IsLocal(name) {
					t.Errorf("accepted the path %q", name)
				}
			}
			if len(c.Sources) == 0 && c.Failure == nil {
				t.Error("accepted a context with nothing to replay")
			}
		}
	})
}

func FuzzParseBudget(f *testing.F) {
	f.Add(".5 %")
	f.Add("64")
	f.Fuzz(func(t *testing.T, text string) {
		if b, err := ParseBudget(text); err == nil && (b.percent != strings.HasSuffix(text, "%") || !b.allows(&result.Change{BaseBytes: 9, Bytes: 9})) {
			t.Errorf("%q is %+v", text, b)
		}
	})
}
