package policy

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/yamlfile"
)

// DefaultDir is where a workspace keeps its policy unless it lists other directories.
const DefaultDir = "policies"

// Entry is a known issue, or an unsupported case.
type Entry struct {
	Rule
	Pos                  yamlfile.Pos
	Issue, Owner, Reason string
	// Expires is the last day on which the entry holds, as midnight UTC.
	Expires time.Time
}

// Name is what messages call the entry. An unsupported one has no id of its own.
func (e *Entry) Name() string {
	if e.Action == Unsupported {
		return "unsupported entry"
	}
	return "entry " + e.ID
}

// Policy is everything in the policy files.
type Policy struct {
	Entries []*Entry
	Gate    Gate
	// Variables holds the user's own "when" keys, each with the values that it can take.
	Variables map[string][]string

	byID map[string]*Entry
}

// CheckVariable returns an error unless the policy declares that a variable can have a value.
func (p *Policy) CheckVariable(name, value string) error {
	values, declared := p.Variables[name]
	if !declared {
		return yamlfile.Unknown("variable", name, slices.Collect(maps.Keys(p.Variables)))
	}
	if !slices.Contains(values, value) {
		return yamlfile.Unknown(name, value, values)
	}
	return nil
}

// ParseVariables turns NAME=VALUE assignments into facts. An entry that asks about a variable
// with no value does not apply.
func (p *Policy) ParseVariables(assignments []string) (Facts, error) {
	facts := Facts{}
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		if err := p.CheckVariable(name, value); err != nil {
			return nil, fmt.Errorf("%s: %w", assignment, err)
		}
		facts[name] = append(facts[name], value)
	}
	return facts, nil
}

// Rules returns what affects results.
func (p *Policy) Rules() Rules {
	rules := make(Rules, len(p.Entries))
	for i, e := range p.Entries {
		rules[i] = &e.Rule
	}
	return rules
}

// Entry finds a known issue by its id, or returns nil.
func (p *Policy) Entry(id string) *Entry { return p.byID[id] }

// File is a policy file: what messages call it, and where it is.
type File struct {
	Name string `json:"name"`
	Path string `json:"path"`
}

// IsFile reports whether a file in a policy directory is part of the policy. Hidden files, such
// as an editor's locks, are not.
func IsFile(name string) bool {
	ext := strings.ToLower(filepath.Ext(name))
	return (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(filepath.Base(name), ".")
}

// Find lists the policy files under some directories, named from the workspace root.
func Find(root string, dirs []string) ([]File, error) {
	w := walker{root: root}
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s is not a directory; --policy takes a directory of YAML files", dir)
		}
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		if err := w.walk(dir, 0); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(w.files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(w.files), nil
}

// MaxDirDepth ends a loop of links. rules/private/policy_repository.bzl has the same limit.
const MaxDirDepth = 16

// MaxDirEntries limits the files and directories of any kind under the policy's directories.
const MaxDirEntries = 100_000

type walker struct {
	root  string
	files []File
	seen  int
}

// walk follows links, as Bazel does, so that the gate and the tests see the same files.
func (w *walker) walk(dir string, depth int) error {
	if depth >= MaxDirDepth {
		return fmt.Errorf("%s: policy directories nest deeper than %d; look for a link that loops", dir, MaxDirDepth)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if w.seen += len(entries); w.seen > MaxDirEntries {
		return fmt.Errorf("%s: the policy's directories hold more than %d files; keep the policy in a directory of its own", dir, MaxDirEntries)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		isDir := entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			info, err := os.Stat(path)
			isDir = err == nil && info.IsDir()
		}
		if isDir && !strings.HasPrefix(entry.Name(), ".") {
			if err := w.walk(path, depth+1); err != nil {
				return err
			}
		} else if IsFile(path) {
			name := path
			if rel, err := filepath.Rel(w.root, path); err == nil && filepath.IsLocal(rel) {
				name = rel
			}
			w.files = append(w.files, File{name, path})
		}
	}
	return nil
}

// Load reads policy files. The error lists every mistake in them.
func Load(files []File, catalog *config.Catalog) (*Policy, error) {
	return LoadFrom(files, catalog, yamlfile.Read)
}

// LoadFrom is Load for files that read supplies by their paths, such as those of a commit.
func LoadFrom(files []File, catalog *config.Catalog, read func(path string) ([]byte, error)) (*Policy, error) {
	var errs yamlfile.Errors
	p := parser{
		Policy: &Policy{
			Gate:      Gate{Profiles: map[string][]Requirement{}, MaxDays: 90, WarnDays: 14, OnExpiry: BlockAll, Keys: map[string]yamlfile.Pos{}},
			Variables: map[string][]string{},
			byID:      map[string]*Entry{},
		},
		vocabulary: builtinVocabulary(catalog),
	}
	var docs []yamlfile.Node
	var set yamlfile.Set
	for _, f := range files {
		if set.Full() {
			break
		}
		if data, err := read(f.Path); err != nil {
			errs.Add(yamlfile.Pos{File: f.Name}, "%v", err)
		} else {
			docs = append(docs, set.Parse(f.Name, data, &errs)...)
		}
	}
	p.documents(docs)
	return p.Policy, errs.Err()
}
