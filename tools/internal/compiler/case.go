package compiler

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/yamlfile"
)

// Source is a file of a case.
type Source struct {
	// Name is a relative path that stays inside any directory it is joined to.
	Name string
	Data []byte
}

// Case is a program and what it should do.
type Case struct {
	// Name is the path from the workspace root.
	Name string
	// Sources starts with the file that names the case.
	Sources []Source
	// Includes are the files that the sources name in #include. They are not compiled by themselves.
	Includes []Source
	// Expected is what NAME.out holds, or nil if there is no such file.
	Expected *string

	Flags, Args, Env []string
	Stdin            string
	ExitCode         int
	// Timeout, if set, replaces the usual limit on the program's run.
	Timeout time.Duration

	// Package, if set, is the import path of the library package that the sources make up.
	Package string
	// HeapProfile names the one of Includes that is a heap profile of the program.
	HeapProfile string
	// Inlining lists the calls that must, or must not, be inlined.
	Inlining []ListedCall

	includeDirs []string
}

var settingsSuffixes = []string{".case.yaml", ".case.yml"}

// IsCompanion reports whether a file describes a case without being one.
func IsCompanion(name string) bool {
	return path.Ext(name) == ".out" || slices.ContainsFunc(settingsSuffixes, func(s string) bool { return strings.HasSuffix(name, s) })
}

// LoadCases reads the named cases with their companions, and returns them in order of name. A
// file that another case lists among its sources is not a case. locate turns a name into a path,
// or into "" if there is no such file.
func LoadCases(names []string, locate func(name string) string) ([]*Case, error) {
	var errs yamlfile.Errors
	l := loader{locate, &errs, map[string]bool{}}
	var cases []*Case
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if !IsCompanion(name) {
			cases = append(cases, l.load(name))
		}
	}
	// A file with an output or settings of its own stays a case, so that no case can vanish.
	cases = slices.DeleteFunc(cases, func(c *Case) bool {
		return l.claimed[c.Name] && c.Expected == nil && len(c.Sources) == 1 && c.Inlining == nil
	})
	return cases, errs.Err()
}

type loader struct {
	locate  func(string) string
	errs    *yamlfile.Errors
	claimed map[string]bool
}

// read returns a file's contents, and whether it exists.
func (l loader) read(name string) ([]byte, bool) {
	data, err := yamlfile.Read(l.locate(name))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(l.locate(name)); err != nil {
			return nil, false
		}
	}
	if err != nil {
		l.errs.Add(yamlfile.Pos{File: name}, "%v", err)
	}
	return data, true
}

func source(name string, data []byte) Source {
	return Source{strings.TrimPrefix(path.Clean("/"+name), "/"), data}
}

func (l loader) load(name string) *Case {
	data, found := l.read(name)
	if !found {
		l.errs.Add(yamlfile.Pos{File: name}, "no such file; check the path")
	}
	c := &Case{Name: name, Sources: []Source{source(name, data)}}
	stem := strings.TrimSuffix(name, path.Ext(name))
	if data, found := l.read(stem + ".out"); found {
		text := string(data[:min(len(data), proc.MaxOutput)])
		c.Expected = &text
	}
	documents := 0
	for _, suffix := range settingsSuffixes {
		data, _ := l.read(stem + suffix)
		for _, doc := range yamlfile.Parse(stem+suffix, data, l.errs) {
			if documents++; documents > 1 {
				doc.Errorf("the case already has settings; keep them in one document, in %s", stem+settingsSuffixes[0])
			}
			l.settings(c, doc)
		}
	}
	for _, dir := range c.includeDirs {
		c.Flags = append(c.Flags, "-I./"+source(dir, nil).Name)
	}
	seen := map[string]bool{}
	for _, s := range c.Sources {
		// A source outside the workspace has lost the root of its name.
		l.includes(c, strings.TrimSuffix(name, c.Sources[0].Name)+s.Name, s.Data, seen)
	}
	return c
}

var includeLine = lazy.Regexp(`(?m)^\x{feff}?[ \t]*#[ \t]*include[ \t]*(["<])([^">/\n][^">\n]*)[">]`)

// includes adds the files that one file includes, and those that they do. One that is not found
// may be behind an #if, or be the compiler's own.
func (l loader) includes(c *Case, name string, data []byte, seen map[string]bool) {
	if !bytes.Contains(data, []byte("include")) {
		return
	}
	for _, m := range includeLine().FindAllSubmatch(data, -1) {
		dirs := c.includeDirs
		if m[1][0] == '"' {
			dirs = append([]string{path.Dir(name)}, dirs...)
		}
		for _, dir := range dirs {
			included := path.Join(dir, string(m[2]))
			// <memory> may be the name of a directory too.
			if info, err := os.Stat(l.locate(included)); seen[included] || err == nil && info.IsDir() {
				continue
			}
			seen[included] = true
			if data, found := l.read(included); found {
				c.Includes = append(c.Includes, source(included, data))
				l.includes(c, included, data, seen)
			}
		}
	}
}

// expand returns the files that an item of "sources" stands for. A * matches files beside the case.
func (l loader) expand(c *Case, item yamlfile.Node) []string {
	pattern := item.Text()
	if !strings.Contains(pattern, "*") {
		return []string{path.Join(path.Dir(c.Name), pattern)}
	}
	entries, _ := os.ReadDir(filepath.Dir(l.locate(c.Name)))
	var names []string
	for _, e := range entries {
		name := path.Join(path.Dir(c.Name), e.Name())
		if ok, _ := path.Match(path.Clean(pattern), e.Name()); ok && !e.IsDir() && e.Name()[0] != '.' && !IsCompanion(name) && l.locate(name) != "" {
			names = append(names, name)
		}
	}
	if names == nil {
		item.Errorf("no file beside the case matches %q; list the files of other directories by name", pattern)
	}
	return names
}

// named reads a file that an item of the settings names.
func (l loader) named(item yamlfile.Node, name string) Source {
	data, found := l.read(name)
	if !found {
		item.Errorf("there is no file %s; give a path from this file's directory, and under Bazel list it in srcs or data", name)
	}
	return source(name, data)
}

func (l loader) settings(c *Case, doc yamlfile.Node) {
	doc.Document(yamlfile.Fields{
		"flags":           func(n yamlfile.Node) { c.Flags = n.Strings() },
		"args":            func(n yamlfile.Node) { c.Args = n.Strings() },
		"env":             func(n yamlfile.Node) { c.Env = n.Env() },
		"stdin":           func(n yamlfile.Node) { c.Stdin = n.Raw() },
		"exit_code":       func(n yamlfile.Node) { c.ExitCode = n.Int(0, 255) },
		"timeout":         func(n yamlfile.Node) { c.Timeout = n.Duration() },
		"package":         func(n yamlfile.Node) { c.Package = n.Text() },
		"must_inline":     func(n yamlfile.Node) { c.Inlining = append(c.Inlining, listedCalls(n, true)...) },
		"must_not_inline": func(n yamlfile.Node) { c.Inlining = append(c.Inlining, listedCalls(n, false)...) },
		"heap_profile": func(n yamlfile.Node) {
			profile := l.named(n, path.Join(path.Dir(c.Name), n.Text()))
			c.HeapProfile, c.Includes = profile.Name, append(c.Includes, profile)
		},
		"include_dirs": func(n yamlfile.Node) {
			for _, item := range n.List() {
				if path.IsAbs(item.Text()) {
					item.Errorf("give a path from this file's directory; for the machine's own headers, put -I%s in flags", item.Text())
				}
				c.includeDirs = append(c.includeDirs, path.Join(path.Dir(c.Name), item.Text()))
			}
		},
		"sources": func(n yamlfile.Node) {
			listed := map[string]bool{c.Name: true}
			for _, item := range n.List() {
				for _, name := range l.expand(c, item) {
					if !listed[name] {
						listed[name], l.claimed[name] = true, true
						c.Sources = append(c.Sources, l.named(item, name))
					}
				}
			}
		},
	})
}

// Probe returns a witness's program as a case.
func Probe(file, text string) *Case {
	return &Case{Name: file, Sources: []Source{source(file, []byte(text))}}
}

// Context returns the case's own part of a compilation.
func (c *Case) Context() *Context {
	unit := &Context{Flags: c.Flags, Files: map[string][]byte{}}
	for _, s := range c.Sources {
		unit.Sources = append(unit.Sources, s.Name)
		unit.Files[s.Name] = s.Data
	}
	for _, s := range c.Includes {
		unit.Files[s.Name] = s.Data
	}
	return unit
}

// Write puts the context's files under dir. Compiling there, by relative names, keeps this
// machine's paths out of messages and objects.
func (c *Context) Write(dir string) error {
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		if err := WriteFile(filepath.Join(dir, name), c.Files[name]); err != nil {
			return err
		}
	}
	return nil
}
