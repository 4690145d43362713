package golang

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"

	"stressgate/tools/internal/lazy"
)

func parseAlone(source []byte) (*token.FileSet, *ast.File, error) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", source, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		err = fmt.Errorf("it is not Go: %w", err)
	}
	return files, file, err
}

// Prune is Tidy, and also removes the functions that nothing leads to. A reducer would pick at their
// statements one by one.
func Prune(source []byte) ([]byte, error) {
	files, file, err := parseAlone(source)
	if err != nil {
		return nil, err
	}
	unused, reached := map[string]*ast.FuncDecl{}, []ast.Node{}
	for _, d := range file.Decls {
		if f, ok := d.(*ast.FuncDecl); ok && f.Recv == nil && f.Name.Name != "main" && f.Name.Name != "init" {
			unused[f.Name.Name] = f
		} else {
			reached = append(reached, d)
		}
	}
	for i := 0; i < len(reached); i++ {
		for n := range ast.Preorder(reached[i]) {
			if name, ok := n.(*ast.Ident); ok && unused[name.Name] != nil {
				reached = append(reached, unused[name.Name])
				delete(unused, name.Name)
			}
		}
	}
	source, offset := slices.Clone(source), files.File(file.Pos()).Offset
	for _, d := range slices.Backward(file.Decls) {
		if f, ok := d.(*ast.FuncDecl); ok && unused[f.Name.Name] == f {
			start := f.Pos()
			if f.Doc != nil {
				start = f.Doc.Pos()
			}
			source = slices.Delete(source, offset(start), offset(f.End()))
		}
	}
	return Tidy(source)
}

var majorSuffix = lazy.Regexp(`/v\d+$`)

// Tidy formats a file and removes the imports that it does not use, which a reducer cannot remove
// in one step with their last use. It fails if the file cannot be parsed.
func Tidy(source []byte) ([]byte, error) {
	files, file, err := parseAlone(source)
	if err != nil {
		return nil, err
	}
	used := map[string]bool{"_": true, ".": true}
	ast.Inspect(file, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok {
				used[name.Name] = true
			}
		}
		return true
	})
	file.Decls = slices.DeleteFunc(file.Decls, func(d ast.Decl) bool {
		group, ok := d.(*ast.GenDecl)
		if !ok || group.Tok != token.IMPORT {
			return false
		}
		group.Specs = slices.DeleteFunc(group.Specs, func(s ast.Spec) bool {
			spec := s.(*ast.ImportSpec)
			if spec.Name != nil {
				return !used[spec.Name.Name]
			}
			imported, _ := strconv.Unquote(spec.Path.Value)
			return !used[path.Base(majorSuffix().ReplaceAllString(imported, ""))]
		})
		return len(group.Specs) == 0
	})
	var tidy bytes.Buffer
	err = format.Node(&tidy, files, file)
	return tidy.Bytes(), err
}
