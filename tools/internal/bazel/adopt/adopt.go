// Package adopt edits a workspace so that it uses stressgate. Start gives it the starting files, and
// NewPlan has its existing tests declared through with_policy.
//
// Each test rule is wrapped once, in a file under Dir, and the files that used the rule load it
// from there. So the targets themselves are not edited, and later ones are adopted too.
package adopt

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"stressgate/tools/internal/fileio"
)

// Dir is the package that holds the wrapped rules.
const Dir = "tools/with_policy"

// DefaultRules are the rules that are known to work through with_policy.
var DefaultRules = []string{"cc_test", "go_test", "py_test", "sh_test"}

// Edit is a change to one file, named from the workspace root.
type Edit struct {
	Name          string
	Before, After string
}

// Plan is what adopting a workspace takes.
type Plan struct {
	// Edits has the files that others load first, so that every prefix of it leaves a working workspace.
	Edits []Edit
	// Unreached says what is left to the user, such as tests that are declared in a way that adopt cannot edit.
	Unreached []string

	root  string
	rules []string
	// self is the module's name, and stressgate is what it calls this one.
	self, stressgate string
	// wrapped maps the name of each file under Dir to its rules, and those to the file that they
	// come from, which is "" for a native rule.
	wrapped map[string]map[string]string
	files   map[string]*file
}

func newPlan(root string, rules []string) *Plan {
	return &Plan{root: root, rules: rules, stressgate: "stressgate", wrapped: map[string]map[string]string{}, files: map[string]*file{}}
}

// NewPlan works out the edits for the rules under some directories, which are named from the
// workspace root. It writes nothing.
func NewPlan(root string, dirs, rules []string) (*Plan, error) {
	p := newPlan(root, rules)
	if depends, err := p.readModule(); err != nil {
		return nil, err
	} else if !depends { // The edits would break it.
		return nil, fmt.Errorf("%s does not depend on stressgate; run `stressgate init` first", root)
	}
	names, err := p.find(dirs)
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, name := range names {
		errs = append(errs, p.visit(name))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if err := errors.Join(p.writeWrappers(), p.directGazelle()); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		if f := p.files[name]; f.changed {
			edit := Edit{Name: name, Before: f.text, After: f.format()}
			if path.Dir(name) == Dir {
				p.Edits = slices.Insert(p.Edits, 0, edit)
			} else {
				p.Edits = append(p.Edits, edit)
			}
		}
	}
	return p, nil
}

// Apply makes the edits. Each file is replaced atomically, and a link stays a link.
func (p *Plan) Apply() error {
	for _, e := range p.Edits {
		name := filepath.Join(p.root, e.Name)
		if target, err := filepath.EvalSymlinks(name); err == nil {
			name = target
		}
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			return err
		}
		if err := fileio.Write(name, []byte(e.After)); err != nil {
			return err
		}
	}
	return nil
}

// IsWorkspace reports whether Bazel takes a directory for the root of a workspace.
func IsWorkspace(dir string) bool {
	// On a file system that ignores case, a directory called workspace is not a marker.
	return slices.ContainsFunc([]string{"MODULE.bazel", "REPO.bazel", "WORKSPACE.bazel", "WORKSPACE"},
		func(marker string) bool { return isFile(filepath.Join(dir, marker)) })
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func (p *Plan) has(name string) bool { return isFile(filepath.Join(p.root, name)) }

// readModule learns the workspace's names, and reports whether it may be able to load stressgate.
func (p *Plan) readModule() (found bool, _ error) {
	for _, name := range []string{"WORKSPACE", "WORKSPACE.bazel", "WORKSPACE.bzlmod", "MODULE.bazel"} {
		f, err := p.open(name)
		if err != nil {
			return false, err
		}
		// What another file declares for it cannot be seen here.
		found = found || strings.Contains(f.text, "stressgate") || len(f.Rules("include")) > 0
		for _, r := range f.Rules("") {
			switch {
			case r.Kind() == "module" || r.Kind() == "workspace":
				p.self = repoName(r)
			case r.Kind() == "bazel_dep" && r.Name() == "stressgate":
				p.stressgate = repoName(r)
			}
		}
	}
	return found, nil
}

// defs is the label of stressgate's rules.
func (p *Plan) defs() string {
	if p.stressgate == "" {
		return "//rules:defs.bzl"
	}
	return "@" + p.stressgate + "//rules:defs.bzl"
}

func repoName(r *build.Rule) string {
	if name := r.AttrString("repo_name"); name != "" {
		return name
	}
	return r.Name()
}

// buildFile names the file that Bazel reads for a package, or the one that it should have.
func (p *Plan) buildFile(dir string) string {
	if !p.has(path.Join(dir, "BUILD.bazel")) && p.has(path.Join(dir, "BUILD")) {
		return path.Join(dir, "BUILD")
	}
	return path.Join(dir, "BUILD.bazel")
}

// find lists the BUILD and .bzl files. It leaves out links to directories, such as bazel-out.
func (p *Plan) find(dirs []string) ([]string, error) {
	ignore, err := os.ReadFile(filepath.Join(p.root, ".bazelignore"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	ignored := map[string]bool{".git": true, Dir: true}
	for line := range strings.Lines(string(ignore)) {
		if line = strings.TrimSpace(line); line != "" {
			ignored[path.Clean(line)] = true
		}
	}
	var names []string
	for _, dir := range dirs {
		err := fs.WalkDir(os.DirFS(p.root), dir, func(name string, d fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case d.IsDir() && ignored[name]:
				return fs.SkipDir
			case d.IsDir() && name != "." && IsWorkspace(filepath.Join(p.root, name)):
				p.Unreached = append(p.Unreached, name+": a workspace of its own; run adopt there if it uses stressgate")
				return fs.SkipDir
			case (path.Ext(name) == ".bzl" || strings.HasPrefix(d.Name(), "BUILD") && name == p.buildFile(path.Dir(name))) && p.has(name):
				names = append(names, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// wrapper notes that a rule is to be wrapped, and returns the label of the file that does it.
// Rules from different repositories get different files, since they may have the same name.
func (p *Plan) wrapper(rule, origin string) string {
	name := "native.bzl"
	if origin != "" {
		name = repoOf(origin) + ".bzl"
	}
	if p.wrapped[name] == nil {
		p.wrapped[name] = map[string]string{}
	}
	if _, ok := p.wrapped[name][rule]; !ok {
		p.wrapped[name][rule] = origin
	}
	return "//" + Dir + ":" + name
}

func (p *Plan) writeWrappers() error {
	for name, rules := range p.wrapped {
		f, err := p.open(path.Join(Dir, name))
		if err != nil {
			return err
		}
		if f.missing {
			f.Stmt = append(f.Stmt, &build.StringExpr{Value: "Test rules that obey the known-failure policy. `stressgate adopt` adds to this file.", TripleQuote: true})
		}
		for _, rule := range slices.Sorted(maps.Keys(rules)) {
			if f.bound()[rule] {
				continue
			}
			original := "native." + rule
			if rules[rule] != "" {
				original = "_" + rule
				f.load(rules[rule], ident(original), ident(rule))
			}
			if !f.bound()["with_policy"] {
				f.load(p.defs(), ident("with_policy"), ident("with_policy"))
			}
			f.Stmt = append(f.Stmt, &build.AssignExpr{LHS: ident(rule), Op: "=", RHS: &build.CallExpr{X: ident("with_policy"), List: []build.Expr{ident(original)}, ForceCompact: true}})
			f.changed = true
		}
		if f, err = p.open(p.buildFile(Dir)); err != nil {
			return err
		}
		if f.missing && !f.changed {
			note := build.Comment{Token: "# The test rules that obey the known-failure policy."}
			f.Stmt, f.changed = []build.Expr{&build.CommentBlock{After: []build.Comment{note}}}, true
		}
	}
	return nil
}

// directGazelle tells Gazelle where to load the rules from, or it would put the old loads back.
// Go is the only language that it has without a plug-in, which the root package would mention.
func (p *Plan) directGazelle() error {
	f, err := p.open(p.buildFile("."))
	if err != nil {
		return err
	}
	mapped := map[string]bool{}
	for _, directive := range mapKind().FindAllStringSubmatch(f.text, -1) {
		mapped[directive[1]] = true
	}
	var block build.CommentBlock
	for _, name := range slices.Sorted(maps.Keys(p.wrapped)) {
		for _, rule := range slices.Sorted(maps.Keys(p.wrapped[name])) {
			if !mapped[rule] && p.wrapped[name][rule] != "" && (rule == "go_test" || strings.Contains(f.text, "gazelle")) {
				mapped[rule] = true
				block.After = append(block.After, build.Comment{Token: fmt.Sprintf("# gazelle:map_kind %s %s //%s:%s", rule, rule, Dir, name)})
			}
		}
	}
	if block.After != nil {
		f.Stmt, f.changed = append(f.Stmt, &block), true
	}
	return nil
}
