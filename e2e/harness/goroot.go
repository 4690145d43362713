package harness

import (
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// PlainGoCases returns the `// run` cases of GOROOT/test that take no arguments, have no build
// constraint, and import only what fmt does. There, a case with no .out file must print nothing.
func PlainGoCases(t testing.TB, goroot string) (names []string, all Files) {
	d := &Dir{T: t, Path: filepath.Join(goroot, "test"), Env: []string{"GOROOT=" + goroot}}
	allowed := strings.Fields(d.Exec(filepath.Join(goroot, "bin", "go"), "list", "-deps", "fmt").Exits(0).Stdout)
	all = Files{}
	for _, pattern := range []string{"*.go", "*/*.go", "*/*/*.go"} {
		for _, path := range Must(filepath.Glob(filepath.Join(d.Path, pattern)))(t) {
			name := strings.TrimPrefix(path, d.Path+"/")
			data, _ := os.ReadFile(path)
			text := string(data)
			if !strings.HasPrefix(text, "// run\n") || strings.Contains(text, "\n//go:build") || strings.Contains(name, ".dir/") {
				continue
			}
			plain := true
			for _, spec := range Must(parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly))(t).Imports {
				plain = plain && slices.Contains(allowed, Must(strconv.Unquote(spec.Path.Value))(t))
			}
			if plain {
				out, _ := os.ReadFile(strings.TrimSuffix(path, "go") + "out")
				names, all[name], all[strings.TrimSuffix(name, "go")+"out"] = append(names, name), text, string(out)
			}
		}
	}
	return names, all
}
