// Package yamlfile reads the YAML that users write: strictly, with a position and a remedy for
// every mistake, and without stopping at the first.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v4"

	"stressgate/tools/internal/fileio"
)

// Limits on one file.
const (
	MaxBytes = 16 << 20
	MaxDepth = 64
)

// Limits on the files of one Set together.
const (
	// MaxMarks limits the punctuation that can start a value, which is counted before any is parsed.
	MaxMarks = 2_000_000
	// MaxNodes and MaxText limit the values, and their bytes, after aliases are expanded.
	MaxNodes = 4_000_000
	MaxText  = 64 << 20
)

var fileLimit = fileio.Limit{Bytes: MaxBytes, Remedy: "split it"}

// Read returns a file's bytes, refusing one over MaxBytes without reading it all.
func Read(path string) ([]byte, error) { return fileLimit.Read(path) }

// ReadFrom is Read for a file that is not on disk.
func ReadFrom(r io.Reader) ([]byte, error) { return fileLimit.Stream("the file", r) }

// Load parses the file at path, and calls it name in messages.
func Load(name, path string, errs *Errors) []Node {
	data, err := Read(path)
	if err != nil {
		errs.Add(Pos{File: name}, "%v", err)
		return nil
	}
	return Parse(name, data, errs)
}

// Parse returns the documents in data that are not empty.
func Parse(name string, data []byte, errs *Errors) []Node { return new(Set).Parse(name, data, errs) }

// Set is some files that are in memory at once, and so share their limits.
type Set struct{ bytes, marks, nodes, text int }

// Full reports whether a file has taken the set past a limit.
func (s *Set) Full() bool {
	return s.marks > MaxMarks || s.nodes > MaxNodes || max(s.bytes, s.text) > MaxText
}

// Parse is Parse for one file of the set.
func (s *Set) Parse(name string, data []byte, errs *Errors) []Node {
	s.bytes += len(data)
	for _, mark := range []byte(",:-?[{") {
		s.marks += bytes.Count(data, []byte{mark})
	}
	if s.Full() {
		errs.Add(Pos{File: name}, "with this file the YAML has more than %d MiB, or %d of the marks , : - ? [ {; list less, with globs and patterns", MaxText>>20, MaxMarks)
		return nil
	}
	var docs []Node
	src := &source{name, errs}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var doc yaml.Node
		err := decoder.Decode(&doc)
		if errors.Is(err, io.EOF) {
			return docs
		}
		if err != nil {
			pos, text := Pos{File: name, Line: 1}, err.Error()
			if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
				pos.Line, pos.Column, text = max(syntax.Mark.Line, 1), syntax.Mark.Column, syntax.Message
				if begun := syntax.ContextMark.Line; begun > 0 && begun != pos.Line {
					text += fmt.Sprintf(" %s from line %d", syntax.ContextMsg, begun)
				}
			}
			errs.Add(pos, "not valid YAML: %s; save as UTF-8, indent with spaces, and quote a value that starts with @, * or holds \": \"", text)
			return docs
		}
		root := src.node(doc.Content[0])
		if !s.fits(root.raw, 0) {
			if s.Full() {
				root.Errorf("the YAML expands to more than %d values or %d MiB; use fewer aliases", MaxNodes, MaxText>>20)
			} else {
				root.Errorf("the YAML nests deeper than %d levels; flatten it, and look for an alias inside its own anchor", MaxDepth)
			}
			return docs
		}
		if !root.IsNull() {
			docs = append(docs, root)
		}
	}
}

// fits walks the expanded tree, which also catches an alias that contains itself.
func (s *Set) fits(n *yaml.Node, depth int) bool {
	if s.nodes, s.text = s.nodes+1, s.text+len(n.Value); s.Full() || depth > MaxDepth {
		return false
	}
	if n.Alias != nil {
		return s.fits(n.Alias, depth+1)
	}
	for _, child := range n.Content {
		if !s.fits(child, depth+1) {
			return false
		}
	}
	return true
}
