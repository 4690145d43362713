package adopt

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/lazy"
)

// Start describes a workspace's first use of stressgate.
type Start struct {
	Source
	// HostGo builds stressgate with the Go on PATH, where rules_go would download one.
	HostGo bool
	// PolicyDirs are the policy's directories, from the workspace root. New files go in the first.
	PolicyDirs []string
	// HasRequired and HasEntries say what the policy holds already.
	HasRequired, HasEntries bool
}

const (
	// rulesGo is the version in stressgate's own MODULE.bazel.
	rulesGo = "0.65.0"
	// goRelease is the Go that a workspace with none is given, since rules_go's default is too old.
	goRelease = "1.27.5"
)

const gateSettings = `# The gate blocks on any test that fails. These must also have run, whole, so list those that no
# change may drop or filter out: labels, or patterns such as //server/...
required:
  - %s
`

const knownIssues = `# Known failures. "stressgate policy add" drafts an entry from a failed run. One looks like this:
#
# known_issues:
#   - id: divide-by-zero
#     issue: https://example.com/issues/12
#     owner: calc-team
#     reason: Dividing by zero gives no error.
#     expires: YYYY-MM-DD
#     tests: //calc:calc_test
#     failure: {matches: want an error}
`

// Plan works out what the workspace lacks, and the label of its gate. It writes nothing, and its
// edits keep every byte that is there.
func (s Start) Plan(root string) (_ *Plan, gate string, _ error) {
	p := newPlan(root, nil)
	if _, err := p.readModule(); err != nil {
		return nil, "", err
	}
	if err := s.depend(p); err != nil {
		return nil, "", err
	}
	dirs := append([]string{"."}, s.PolicyDirs...)
	targets, err := p.declare(dirs, []target{{"merge_gate", "gate"}, {"policy_test", "policy_test"}})
	if err != nil {
		return nil, "", err
	}
	if !s.HasRequired {
		name := path.Join(s.PolicyDirs[0], "gate.yaml")
		if p.taken(name) {
			p.Unreached = append(p.Unreached, fmt.Sprintf("%s requires nothing; add \"required: %s\" to it", name, targets[1]))
		}
		p.create(name, fmt.Sprintf(gateSettings, targets[1]))
	}
	if !s.HasEntries {
		p.create(path.Join(s.PolicyDirs[0], "known_issues.yaml"), knownIssues)
	}
	return p, targets[0], nil
}

// taken reports whether anything, file or not, has a name.
func (p *Plan) taken(name string) bool { return fileio.Exists(filepath.Join(p.root, name)) }

func (p *Plan) create(name, text string) {
	if !p.taken(name) {
		p.Edits = append(p.Edits, Edit{Name: name, After: text})
	}
}

// extend adds paragraphs to a file that is open: load after its loads or its header, and the rest at its end.
func (p *Plan) extend(name, load string, paragraphs ...string) {
	f, newline := p.files[name], "\n"
	if strings.Contains(f.text, "\r\n") {
		newline = "\r\n"
	}
	text := f.text
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += newline
	}
	if load != "" {
		at := 0
		if i := f.loadIndex(); i > 0 {
			_, end := f.Stmt[i-1].Span()
			at = end.Line
		}
		lines := strings.SplitAfter(text, "\n")
		at = min(at, len(lines)-1)
		if load += newline; len(f.loads()) == 0 && at > 0 {
			load = newline + load
		} else if len(f.loads()) == 0 && text != "" {
			load += newline
		}
		text = strings.Join(slices.Insert(lines, at, load), "")
	}
	for _, paragraph := range paragraphs {
		if text != "" {
			text += newline
		}
		text += strings.ReplaceAll(paragraph+"\n", "\n", newline)
	}
	p.Edits = append(p.Edits, Edit{Name: name, Before: f.text, After: text})
}

var bzlmodOff = lazy.Regexp(`(?m)^\s*(common|build)\s[^#\n]*--(noenable_bzlmod|enable_bzlmod=(0|false|no))\b`)

// dependencyFile names the file in which the workspace keeps its dependencies.
func (p *Plan) dependencyFile() (string, error) {
	name := "WORKSPACE.bazel"
	if !p.has(name) {
		name = "WORKSPACE"
	}
	rc, err := p.read(".bazelrc")
	if err != nil || bzlmodOff().MatchString(rc.text) {
		return name, err
	}
	// Bazel 7 leaves a MODULE.bazel of comments in a workspace that has none.
	if len(p.files["MODULE.bazel"].Rules("")) == 0 && len(p.files[name].Rules("")) > 0 && !p.has("WORKSPACE.bzlmod") {
		return name, nil
	}
	return "MODULE.bazel", nil
}

// depend makes the workspace depend on stressgate, unless it does.
func (s Start) depend(p *Plan) error {
	name, err := p.dependencyFile()
	if err != nil {
		return err
	}
	calls, err := p.calls(name)
	if err != nil {
		return err
	}
	named := func(name string) int {
		return slices.IndexFunc(calls, func(r *build.Rule) bool { return r.ExplicitName() == name })
	}
	if i := named("stressgate"); i >= 0 {
		if p.stressgate = repoName(calls[i]); calls[i].Kind() == "module" || calls[i].Kind() == "workspace" {
			p.stressgate = ""
		}
		if s.Source != (Source{}) || s.HostGo {
			p.Unreached = append(p.Unreached, name+" depends on stressgate already; to get it or Go from elsewhere, edit that file")
		}
		return nil
	}
	from, err := s.fetch(p.root)
	if err != nil {
		return err
	}
	if name != "MODULE.bazel" {
		p.extend(name, "", s.workspaceLines(from)...)
		return nil
	}
	lines := []string{`bazel_dep(name = "stressgate")`, fmt.Sprintf(`%s(module_name = "stressgate", %s)`, from.override, from.attrs)}
	if !slices.ContainsFunc(calls, func(r *build.Rule) bool { return strings.Contains(build.FormatString(r.Call), `"go_sdk"`) }) {
		repo, sdk := "rules_go", fmt.Sprintf("download(version = %q)", goRelease)
		if i := named(repo); i >= 0 {
			repo = repoName(calls[i])
		} else {
			lines = append(lines, fmt.Sprintf("bazel_dep(name = %q, version = %q)", repo, rulesGo))
		}
		if s.HostGo {
			sdk = "host()"
		}
		lines = append(lines, fmt.Sprintf(`use_extension("@%s//go:extensions.bzl", "go_sdk").%s`, repo, sdk))
	} else if s.HostGo {
		p.Unreached = append(p.Unreached, name+" chooses its Go already, so --host-go changed nothing")
	}
	p.extend(name, "", strings.Join(lines, "\n"))
	return nil
}

func (s Start) workspaceLines(from fetch) (lines []string) {
	if from.bzl != "" {
		lines = append(lines, fmt.Sprintf(`load("@bazel_tools//tools/build_defs/repo:%s", %q)`, from.bzl, from.rule))
	}
	options := ""
	if s.HostGo {
		options = `go_version = "host"`
	}
	return append(lines, fmt.Sprintf(`%s(name = "stressgate", %s)`, from.rule, from.attrs),
		`load("@stressgate//rules:dependencies.bzl", "stressgate_dependencies")`, "stressgate_dependencies()",
		`load("@stressgate//rules:repositories.bzl", "stressgate_repositories")`, "stressgate_repositories("+options+")")
}

// calls lists the calls in a file, and in those that it includes.
func (p *Plan) calls(name string) (calls []*build.Rule, _ error) {
	for names := []string{name}; len(names) > 0; names = names[1:] {
		f, err := p.open(names[0])
		if err != nil {
			return nil, err
		}
		build.Walk(f.File, func(expr build.Expr, _ []build.Expr) {
			call, ok := expr.(*build.CallExpr)
			if !ok {
				return
			}
			calls = append(calls, build.NewRule(call))
			if build.NewRule(call).Kind() == "include" && len(call.List) == 1 {
				included := strings.Trim(strings.Replace(build.FormatString(call.List[0]), ":", "/", 1), `"/`)
				if p.files[included] == nil {
					names = append(names, included)
				}
			}
		})
	}
	return calls, nil
}

type target struct{ rule, name string }

// declare returns the targets' labels. It adds to the root package those that no package in dirs has.
func (p *Plan) declare(dirs []string, targets []target) (labels []string, _ error) {
	found := map[string]string{}
	for _, dir := range dirs {
		f, err := p.open(p.buildFile(dir))
		if err != nil {
			return nil, err
		}
		for _, load := range f.loads() {
			for i, symbol := range load.From {
				if rules := f.Rules(load.To[i].Name); len(rules) > 0 && load.Module.Value == p.defs() {
					found[symbol.Name] = cmp.Or(found[symbol.Name], "//"+strings.TrimPrefix(path.Clean("/"+dir), "/")+":"+rules[0].Name())
				}
			}
		}
	}
	name := p.buildFile(".")
	f := p.files[name]
	var symbols, calls []string
	for _, t := range targets {
		if found[t.rule] == "" {
			// An executable cannot share its name with a directory that has outputs.
			for f.RuleNamed(t.name) != nil || p.taken(t.name) {
				t.name = "stressgate_" + t.name
			}
			local, symbol := t.rule, quote(t.rule)
			if f.bound()[local] {
				local = "stressgate_" + local
				symbol = local + " = " + symbol
			}
			symbols, calls = append(symbols, symbol), append(calls, fmt.Sprintf("%s(name = %q)", local, t.name))
			found[t.rule] = "//:" + t.name
		}
		labels = append(labels, found[t.rule])
	}
	if calls != nil {
		slices.Sort(symbols) // Those with another name go last, as Starlark demands.
		p.extend(name, fmt.Sprintf("load(%q, %s)", p.defs(), strings.Join(symbols, ", ")), calls...)
	}
	return labels, nil
}
