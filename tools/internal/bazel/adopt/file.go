package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// file is a Starlark file that may be edited.
type file struct {
	*build.File
	text             string
	missing, changed bool
	// tidy means that buildifier would leave it as it was found.
	tidy bool
}

func ident(name string) *build.Ident { return &build.Ident{Name: name} }

func (p *Plan) read(name string) (*file, error) {
	data, err := os.ReadFile(filepath.Join(p.root, name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return &file{text: string(data), missing: err != nil}, nil
}

func (f *file) parse(name string) error {
	text := []byte(strings.ReplaceAll(f.text, "\r\n", "\n"))
	scratch, err := build.Parse(name, text)
	if err != nil {
		return fmt.Errorf("%w; fix the file, or list its directory in .bazelignore", err)
	}
	f.tidy = string(build.Format(scratch)) == string(text) // Formatting rewrites the tree.
	f.File, err = build.Parse(name, text)
	return err
}

// open returns a file with the edits so far. One that does not exist is empty.
func (p *Plan) open(name string) (*file, error) {
	if f := p.files[name]; f != nil {
		return f, nil
	}
	f, err := p.read(name)
	if err != nil {
		return nil, err
	}
	if err := f.parse(name); err != nil {
		return nil, err
	}
	p.files[name] = f
	return f, nil
}

// format keeps a tidy file tidy, and reorders nothing in any other.
func (f *file) format() string {
	format := build.FormatWithoutRewriting
	if f.tidy {
		format = build.Format
	}
	text := string(format(f.File))
	if strings.Contains(f.text, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func (f *file) loads() []*build.LoadStmt {
	var loads []*build.LoadStmt
	for _, stmt := range f.Stmt {
		if load, ok := stmt.(*build.LoadStmt); ok {
			loads = append(loads, load)
		}
	}
	return loads
}

// bound returns the names that the file loads or defines at its top level.
func (f *file) bound() map[string]bool {
	names := map[string]bool{}
	for _, stmt := range f.Stmt {
		switch stmt := stmt.(type) {
		case *build.LoadStmt:
			for _, local := range stmt.To {
				names[local.Name] = true
			}
		case *build.DefStmt:
			names[stmt.Name] = true
		case *build.AssignExpr:
			build.Walk(stmt.LHS, func(x build.Expr, _ []build.Expr) {
				if name, ok := x.(*build.Ident); ok {
					names[name.Name] = true
				}
			})
		}
	}
	return names
}

// load makes the file load a symbol under a local name.
func (f *file) load(module string, local, symbol *build.Ident) {
	f.changed = true
	for _, load := range f.loads() {
		if load.Module.Value == module {
			load.To, load.From = append(load.To, local), append(load.From, symbol)
			return
		}
	}
	load := &build.LoadStmt{Module: &build.StringExpr{Value: module}, To: []*build.Ident{local}, From: []*build.Ident{symbol}, ForceCompact: true}
	f.Stmt = slices.Insert(f.Stmt, f.loadIndex(), build.Expr(load))
}

// loadIndex is where a new load goes: after the others, or else after the file's header and docstring.
func (f *file) loadIndex() (at int) {
	for i, stmt := range f.Stmt {
		switch stmt.(type) {
		case *build.LoadStmt:
			at = i + 1
		case *build.CommentBlock, *build.StringExpr:
			if at == i && len(f.loads()) == 0 {
				at++
			}
		}
	}
	return at
}
