package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"stressgate/tools/internal/bazel/adopt"
	"stressgate/tools/internal/bazel/query"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/gate"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/history"
	"stressgate/tools/internal/policy/scope"
)

// listing is what exists of the things that some entries name.
type listing struct {
	*scope.Inventory
	tests []query.Test
	// unlisted says why the tests were not listed, if an entry names some.
	unlisted string
}

// list looks for the entries' files and asks Bazel for their tests. With an error from Bazel
// comes a listing of the files alone.
func (r *policyRun) list(ctx context.Context, entries []*policy.Entry) (listing, error) {
	w := r.workspace
	var extensions []string
	for _, kind := range all.For(w.catalog) {
		extensions = append(extensions, kind.Extensions...)
	}
	l := listing{Inventory: scope.NewInventory(scope.FindFiles(w.root, entries), extensions)}
	bazel, err := gate.FindBazel(w.root)
	if r.bazel != "" {
		if bazel, err = exec.LookPath(r.bazel); err == nil {
			bazel, err = filepath.Abs(bazel)
		}
		if err != nil {
			return l, fmt.Errorf("--bazel: %w", err)
		}
	}
	switch {
	case !slices.ContainsFunc(entries, func(e *policy.Entry) bool { return len(e.Tests) > 0 }):
	case r.noBazel:
		l.unlisted = "Bazel was not to be run"
	case !adopt.IsWorkspace(w.root):
		l.unlisted = "this is not a Bazel workspace"
	case err != nil:
		l.unlisted = err.Error()
	default:
		if patterns := packages(w, entries); len(patterns) > 0 {
			if l.tests, err = query.Tests(ctx, bazel, w.root, patterns...); err != nil {
				l.unlisted = err.Error()
				return l, fmt.Errorf("%w; mend that, or pass --no-bazel", err)
			}
		}
		l.describe(w)
	}
	return l, nil
}

// packages returns the patterns that list every test which some entries could name. It leaves out
// those with no BUILD file, so that a failed query means a broken package and never a missing one.
func packages(w *workspace, entries []*policy.Entry) []label.Pattern {
	var named []string
	for _, e := range entries {
		for _, p := range e.Tests {
			if pkg, _, _ := strings.Cut(string(p), ":"); strings.HasPrefix(pkg, "//") {
				named = append(named, pkg)
			}
		}
	}
	slices.Sort(named)
	var patterns []label.Pattern
	for _, pkg := range slices.Compact(named) {
		dir, recursive := strings.CutSuffix(pkg[1:], "/...")
		top, found := filepath.Join(w.root, dir)+"/", false // The slash follows a link.
		_ = filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
			switch {
			case err != nil:
				found = fileio.Exists(filepath.Clean(path)) // Let Bazel say what is wrong with it.
			case d.IsDir() && path != top && !recursive:
				return fs.SkipDir
			default:
				found = !d.IsDir() && (d.Name() == "BUILD" || d.Name() == "BUILD.bazel")
				if recursive && !found && d.Type()&fs.ModeSymlink != 0 { // Bazel follows a link to a directory.
					info, err := os.Stat(path)
					found = err == nil && info.IsDir()
				}
			}
			if found {
				return fs.SkipAll
			}
			return nil
		})
		if found && recursive {
			patterns = append(patterns, label.Pattern(pkg))
		} else if found {
			patterns = append(patterns, label.Pattern(pkg+":all"))
		}
	}
	return patterns
}

// describe gives Bazel's answer to the inventory.
func (l listing) describe(w *workspace) {
	tests := make([]scope.Test, len(l.tests))
	var suites []string
	for i, t := range l.tests {
		tests[i] = scope.Test{Label: t.Label, Suites: t.Names()[1:], Adopted: t.Own || t.Adopted}
		suites = append(suites, t.Suites...)
		if !t.Own {
			tests[i].Facts = policy.Facts{"config": {}, "mode": {}, "compiler": {}}
			continue
		}
		if !t.MoreSources {
			tests[i].Cases = t.Sources
		}
		for _, suite := range tests[i].Suites {
			if c, err := w.catalog.Expand(strings.TrimPrefix(t.Label, suite+"_")); err == nil {
				tests[i].Config, tests[i].Facts = c.Name, scope.ConfigFacts(c)
			}
		}
	}
	l.SetTests(tests, suites)
}

// deleted returns the test of whether a source that is not among the files is gone for good: git
// once had it, and no suite in its package lists it, as it would a rule's output, or has sources
// that only a build could list.
func (r *policyRun) deleted(ctx context.Context) func(policy.Glob) bool {
	open := sync.OnceValues(func() (*history.Repo, error) { return history.Open(ctx, r.workspace.root) })
	listings := map[label.Pattern]listing{}
	return func(glob policy.Glob) bool {
		if repo, err := open(); err != nil || !repo.Tracked(ctx, glob) {
			return false
		}
		pkg := enclosingPackage(r.workspace, glob)
		if pkg == "" {
			return true
		}
		l, asked := listings[pkg]
		if !asked {
			l, _ = r.list(ctx, []*policy.Entry{{Tests: []label.Pattern{pkg}}})
			listings[pkg] = l
		}
		return l.Listed && !slices.ContainsFunc(l.tests, func(t query.Test) bool {
			return t.Own && (t.MoreSources || slices.ContainsFunc(t.Sources, glob.Matches))
		})
	}
}

// enclosingPackage returns the tests of the package that a glob's files would be in, or "".
func enclosingPackage(w *workspace, glob policy.Glob) label.Pattern {
	dir, _, _ := strings.Cut(string(glob), "*")
	for dir = "/" + dir + "_"; dir != "/"; {
		if dir = filepath.Dir(dir); fileio.Exists(filepath.Join(w.root, dir, "BUILD")) || fileio.Exists(filepath.Join(w.root, dir, "BUILD.bazel")) {
			return label.Pattern("/" + dir + ":all")
		}
	}
	return ""
}
