package adopt

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"stressgate/tools/internal/lazy"

	"github.com/bazelbuild/buildtools/build"
)

var mapKind = lazy.Regexp(`(?m)^\s*#\s*gazelle:map_kind\s+(\S+)\s+\S+\s+(\S+)`)

// repoOf returns the repository in a label, or "".
func repoOf(label string) string {
	if !strings.HasPrefix(label, "@") {
		return ""
	}
	repo, _, _ := strings.Cut(strings.TrimLeft(label, "@"), "//")
	return repo
}

// foreign reports whether a .bzl file is another repository's, where we cannot edit its macros.
func (p *Plan) foreign(module string) bool {
	return !slices.Contains([]string{"", p.self, p.stressgate}, repoOf(module))
}

func (p *Plan) unreached(f *file, line int, format string, args ...any) {
	p.Unreached = append(p.Unreached, fmt.Sprintf("%s:%d: ", f.Path, line)+fmt.Sprintf(format, args...))
}

func (p *Plan) otherRule(f *file, at build.Expr, rule string) {
	start, _ := at.Span()
	p.unreached(f, start.Line, "%s is not adopted; if it declares one test by the name that it is given, pass --rule %s", rule, rule)
}

// visit edits one BUILD or .bzl file.
func (p *Plan) visit(name string) error {
	f, err := p.read(name)
	if err != nil || !strings.Contains(f.text, "test") && !strings.Contains(f.text, "getattr") {
		return err
	}
	if err := f.parse(name); err != nil {
		if strings.HasSuffix(name, ".bzl") { // Templates are often named so.
			p.Unreached = append(p.Unreached, err.Error())
			return nil
		}
		return err
	}
	// What is passed to with_policy has been adopted by hand.
	byHand := map[string]bool{}
	build.Walk(f.File, func(x build.Expr, _ []build.Expr) {
		if call, ok := x.(*build.CallExpr); ok && len(call.List) > 0 && strings.HasSuffix(callee(call), "with_policy") {
			byHand[build.FormatString(call.List[0])] = true
		}
	})
	p.moveLoads(f, byHand)
	p.replaceNatives(f, byHand)
	for _, m := range mapKind().FindAllStringSubmatchIndex(f.text, -1) {
		if rule, module := f.text[m[2]:m[3]], f.text[m[4]:m[5]]; slices.Contains(p.rules, rule) && p.foreign(module) {
			p.unreached(f, 1+strings.Count(f.text[:m[2]], "\n"), "Gazelle will load %s from %s; point this directive at a file in //%s", rule, module, Dir)
		}
	}
	if f.changed {
		p.files[name] = f
	}
	return nil
}

func callee(call *build.CallExpr) string {
	if name, ok := call.X.(*build.Ident); ok {
		return name.Name
	}
	return ""
}

func (p *Plan) isTest(name string) bool {
	return slices.Contains(p.rules, name) || strings.HasSuffix(name, "_test") || strings.HasSuffix(name, "_test_suite")
}

// moveLoads loads other repositories' test rules from their wrappers instead.
func (p *Plan) moveLoads(f *file, byHand map[string]bool) {
	for _, load := range f.loads() {
		origin := load.Module.Value
		if !p.foreign(origin) {
			continue
		}
		var moved []int
		module := ""
		for i, symbol := range load.From {
			switch {
			case byHand[load.To[i].Name]:
			case slices.Contains(p.rules, symbol.Name):
				moved, module = append(moved, i), p.wrapper(symbol.Name, origin)
			case p.isTest(symbol.Name):
				p.otherRule(f, symbol, symbol.Name)
			}
		}
		if len(moved) == len(load.From) { // The statement stays, with its comments.
			load.Module.Value, f.changed = module, true
			continue
		}
		for _, i := range slices.Backward(moved) {
			f.load(module, load.To[i], load.From[i])
			load.To, load.From = slices.Delete(load.To, i, i+1), slices.Delete(load.From, i, i+1)
		}
	}
}

// replaceNatives loads wrappers for Bazel's own test rules, which a BUILD file calls with no load
// and a macro reaches through "native".
func (p *Plan) replaceNatives(f *file, byHand map[string]bool) {
	bound, used := f.bound(), map[string]bool{}
	build.Walk(f.File, func(x build.Expr, _ []build.Expr) {
		if name, ok := x.(*build.Ident); ok {
			used[name.Name] = true
		}
	})
	locals := map[string]string{}
	reach := func(at build.Expr, rule, local string) string {
		if _, done := locals[rule]; !done && slices.Contains(p.rules, rule) {
			locals[rule] = local
		} else if !done {
			locals[rule] = ""
			p.otherRule(f, at, rule)
		}
		return locals[rule]
	}
	build.Edit(f.File, func(x build.Expr, _ []build.Expr) build.Expr {
		switch x := x.(type) {
		case *build.DotExpr:
			if !isNative(x.X) || !p.isTest(x.Name) || byHand["native."+x.Name] {
				break
			}
			local := x.Name
			for used[local] || bound[local] {
				local = "_" + local
			}
			if local = reach(x, x.Name, local); local != "" {
				return &build.Ident{Comments: x.Comments, NamePos: x.NamePos, Name: local}
			}
		case *build.CallExpr:
			switch name := callee(x); {
			case f.Type == build.TypeBuild && p.isTest(name) && !bound[name]:
				reach(x, name, name)
			case name == "getattr" && len(x.List) > 0 && isNative(x.List[0]):
				p.unreached(f, x.ListStart.Line, "getattr(native, ...) may be a test rule; if so, pass it to with_policy")
			case name == "rule" && build.NewRule(x).AttrLiteral("test") == "True":
				p.unreached(f, x.ListStart.Line, "a test rule is defined here; pass it to with_policy, and call the result")
			}
		}
		return nil
	})
	for _, rule := range slices.Sorted(maps.Keys(locals)) {
		if locals[rule] != "" {
			f.load(p.wrapper(rule, ""), ident(locals[rule]), ident(rule))
		}
	}
}

func isNative(x build.Expr) bool {
	name, ok := x.(*build.Ident)
	return ok && name.Name == "native"
}
