package golang

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
)

// position is how the compiler tells call sites and functions apart.
type position struct {
	compiler.Place
	column int
}

// at returns a position as the compiler reports it, which is with no column past the 254th.
func at(file string, line, column int) position {
	if column >= 255 {
		column = 0
	}
	return position{compiler.Place{File: file, Line: line}, column}
}

// sourceCall is a call as the source shows it. The compiler is silent about most that it refuses.
type sourceCall struct {
	position
	caller, callee string
	// body is the place of the callee, if that has a body in this package.
	body *position
	// obvious is why the call is no candidate, if the source shows that.
	obvious string
	// static means that the call names its callee.
	static bool
}

type callFinder struct {
	files  *token.FileSet
	info   *types.Info
	pkg    *types.Package
	bodies map[types.Object]position
	calls  []sourceCall
}

// sourceCalls lists the calls in a case that compiles.
func (p *plan) sourceCalls(c *compiler.Case, lib *library) ([]sourceCall, error) {
	f := callFinder{files: token.NewFileSet(), bodies: map[types.Object]position{}, info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
	}}
	var files []*ast.File
	var err error
	for _, s := range c.Sources {
		file, parseErr := parser.ParseFile(f.files, s.Name, s.Data, parser.SkipObjectResolution)
		files, err = append(files, file), cmp.Or(err, parseErr)
	}
	if err == nil {
		checker := types.Config{
			Sizes:    types.SizesFor("gc", p.goarch()),
			Importer: importer.ForCompiler(f.files, "gc", func(path string) (io.ReadCloser, error) { return os.Open(lib.Archives[path]) }),
		}
		f.pkg, err = checker.Check(cmp.Or(c.Package, "main"), f.files, files, f.info)
	}
	if err != nil {
		return nil, &config.Unsupported{Reason: fmt.Sprintf("the call sites cannot be listed (%v); build stressgate with a Go as new as the one under test", err)}
	}
	var decls []ast.Decl
	for _, file := range files {
		decls = append(decls, file.Decls...)
	}
	for _, decl := range decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
			start := fn.Name.Pos()
			if fn.Recv != nil {
				start = fn.Recv.Opening
			}
			f.bodies[f.info.Defs[fn.Name]] = f.position(start)
		}
	}
	for _, decl := range decls {
		caller := "init"
		if fn, ok := decl.(*ast.FuncDecl); ok {
			caller = f.name(f.info.Defs[fn.Name].(*types.Func))
		}
		ast.Inspect(decl, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok {
				f.add(caller, call)
			}
			return true
		})
	}
	return f.calls, nil
}

func (f *callFinder) position(pos token.Pos) position {
	p := f.files.Position(pos)
	return at(p.Filename, p.Line, p.Column)
}

// guardedIntrinsic matches the intrinsics that leave a call behind. They are never candidates.
var guardedIntrinsic = lazy.Regexp(`^(math\.(Floor|Ceil|Trunc|RoundToEven|FMA)|(math/bits|internal/runtime/sys)\.OnesCount\d*)$`)

func (f *callFinder) add(caller string, call *ast.CallExpr) {
	if t := f.info.Types[call.Fun]; t.IsType() || t.IsBuiltin() {
		return
	}
	found := sourceCall{position: f.position(call.Lparen), caller: caller, callee: compiler.Indirect, obvious: "a call through a function value"}
	var name *ast.Ident
	fun := ast.Unparen(call.Fun)
	switch generic := fun.(type) {
	case *ast.IndexExpr:
		fun = generic.X
	case *ast.IndexListExpr:
		fun = generic.X
	}
	methodExpression := false
	switch fun := fun.(type) {
	case *ast.Ident:
		name = fun
	case *ast.SelectorExpr:
		name, methodExpression = fun.Sel, f.info.Types[fun.X].IsType()
	case *ast.FuncLit:
		body := f.position(fun.Pos())
		found.callee, found.body, found.obvious = "(literal)", &body, "a function literal that was not resolved"
	}
	if fn, ok := f.info.Uses[name].(*types.Func); ok {
		found.callee, found.static, found.obvious = f.name(fn), true, ""
		receiver := fn.Signature().Recv()
		body, defined := f.bodies[fn.Origin()]
		switch {
		case receiver != nil && types.IsInterface(receiver.Type()):
			found.static, found.obvious = false, "a call through an interface"
		case guardedIntrinsic().MatchString(fn.FullName()):
			found.obvious = "an intrinsic, or a function with no body to inline"
		case fn.Pkg() != f.pkg:
			found.obvious = "its package exports no body to inline"
		case !defined:
			found.obvious = "it has no body"
		case methodExpression:
			found.body, found.obvious = &body, "a method expression that needs a wrapper"
		default:
			found.body = &body
		}
	}
	f.calls = append(f.calls, found)
}

// name spells a function as the compiler does, without type arguments.
func (f *callFinder) name(fn *types.Func) string {
	name := fn.Name()
	if receiver := fn.Signature().Recv(); receiver != nil {
		typ := plainName(types.TypeString(receiver.Type(), func(*types.Package) string { return "" }))
		if strings.HasPrefix(typ, "*") {
			typ = "(" + typ + ")"
		}
		name = typ + "." + name
	}
	if fn.Pkg() != nil && fn.Pkg() != f.pkg {
		name = fn.Pkg().Name() + "." + name
	}
	return name
}

var typeArguments = lazy.Regexp(`\[.*\]`)

func plainName(name string) string { return typeArguments().ReplaceAllString(name, "") }
