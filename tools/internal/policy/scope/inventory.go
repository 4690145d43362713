// Package scope works out what entries reach: which of a workspace's tests and cases, under which
// conditions, and where two entries meet. It only narrows the search; package policy does the matching.
package scope

import (
	"path"
	"slices"
	"sort"
	"strings"

	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// Test is a Bazel test target.
type Test struct {
	Label string
	// Suites holds the other labels by which an entry may name it.
	Suites []string
	// Adopted says that it obeys the policy.
	Adopted bool
	// Cases lists its case files. It is nil if its cases are known only from its results.
	Cases []string
	// Config is its configuration, if it is one of stressgate's tests, and Facts follows from that.
	Config string
	Facts  policy.Facts
}

// Labels lists every label by which an entry may name the test.
func (t *Test) Labels() []string { return append([]string{t.Label}, t.Suites...) }

// Inventory is what exists in a workspace.
type Inventory struct {
	// Listed says that Bazel listed the tests. If not, nothing is known about any label.
	Listed bool

	extensions    []string
	files, suites *Names
	labels        []string
	byLabel       map[string][]*Test
	groups        map[label.Pattern]*Group
}

// NewInventory holds a workspace's files. Those with one of the extensions can be cases.
func NewInventory(files, extensions []string) *Inventory {
	return &Inventory{files: NewNames(files), extensions: extensions, byLabel: map[string][]*Test{}, groups: map[label.Pattern]*Group{}}
}

// SetTests adds every test of the main repository that will be asked about, and the labels of
// all test_suites, of which only stressgate's own pass entries on to their tests.
func (inv *Inventory) SetTests(tests []Test, suites []string) {
	inv.suites = NewNames(suites)
	inv.Listed, inv.byLabel = true, make(map[string][]*Test, len(tests))
	for i := range tests {
		for _, name := range tests[i].Labels() {
			if inv.byLabel[name] == nil {
				inv.labels = append(inv.labels, name)
			}
			inv.byLabel[name] = append(inv.byLabel[name], &tests[i])
		}
	}
	slices.Sort(inv.labels)
}

// Test finds a test by its own label, or returns nil.
func (inv *Inventory) Test(name string) *Test {
	for _, t := range inv.byLabel[name] {
		if t.Label == name {
			return t
		}
	}
	return nil
}

// Group is the tests that one pattern covers.
type Group struct {
	Tests []*Test
	// Cases holds their case files, and Open says that some have cases which are not files.
	Cases *Names
	Open  bool
}

// Group returns what a pattern covers, or nil if that is not known.
func (inv *Inventory) Group(p label.Pattern) *Group {
	if !inv.Listed || strings.HasPrefix(string(p), "@") {
		return nil
	}
	if g := inv.groups[p]; g != nil {
		return g
	}
	names := []string{string(p)}
	if dir, ok := strings.CutSuffix(string(p), "/..."); ok {
		names = slices.Concat(withPrefix(inv.labels, dir+":"), withPrefix(inv.labels, dir+"/"))
	} else if !p.Exact() {
		names = withPrefix(inv.labels, strings.TrimSuffix(string(p), "all"))
	}
	g, seen := &Group{}, map[*Test]bool{}
	var cases []string
	for _, name := range names {
		for _, t := range inv.byLabel[name] {
			if seen[t] || !p.Matches(name) {
				continue
			}
			seen[t], g.Tests, cases = true, append(g.Tests, t), append(cases, t.Cases...)
			g.Open = g.Open || t.Cases == nil
		}
	}
	g.Cases, inv.groups[p] = NewNames(cases), g
	return g
}

// IsSource reports whether a glob names source files, as a test framework's case names do not.
func (inv *Inventory) IsSource(g policy.Glob) bool {
	return slices.Contains(inv.extensions, path.Ext(string(g)))
}

// Files lists the workspace's case files that a glob covers.
func (inv *Inventory) Files(g policy.Glob) []string {
	return slices.DeleteFunc(inv.files.Matching(g), func(name string) bool { return !g.Literal() && !inv.IsSource(policy.Glob(name)) })
}

// Presence is whether something that an entry names exists.
type Presence int

// The answers.
const (
	Unknown Presence = iota
	Absent
	// Missing is a source that is not among the files. A build may still generate it.
	Missing
	Present
)

// Target says whether a pattern covers any test.
func (inv *Inventory) Target(p label.Pattern) Presence {
	switch g := inv.Group(p); {
	case g == nil:
		return Unknown
	case len(g.Tests) == 0 && !inv.suites.Has(policy.Glob(p)):
		return Absent
	}
	return Present
}

// Case says whether one of an entry's globs covers any case. The names of JUnit cases and of
// replayed compilations are not files, so they are never found to be absent.
func (inv *Inventory) Case(e *policy.Entry, glob policy.Glob) Presence {
	closed, open := len(e.Tests) > 0, false
	for _, p := range e.Tests {
		g := inv.Group(p)
		if g != nil && g.Cases.Has(glob) {
			return Present
		}
		closed, open = closed && g != nil && !g.Open && (len(g.Tests) > 0 || inv.Target(p) == Absent), open || g != nil && g.Open && p.Exact()
	}
	replayed := slices.Contains(e.Failure.Outcomes, result.ReplayDiff) || slices.Contains(e.Failure.Outcomes, result.ReplayMiss)
	switch {
	case closed && !replayed && (inv.IsSource(glob) || !glob.Literal()):
		return Absent
	case inv.files.Has(glob):
		return Present
	case inv.IsSource(glob) && !open && !replayed && (len(e.Tests) == 0 || inv.hasDirectory(glob)):
		return Missing
	}
	return Unknown
}

// hasDirectory tells a path from the name of a subtest, such as TestCompile/a.go.
func (inv *Inventory) hasDirectory(g policy.Glob) bool {
	prefix, _, _ := strings.Cut(string(g), "*")
	return len(withPrefix(inv.files.sorted, path.Dir(prefix)+"/")) > 0
}

// Names is a set of case names that a glob can search without trying them all.
type Names struct{ sorted, reversed []string }

// NewNames takes over a list of names.
func NewNames(names []string) *Names {
	slices.Sort(names)
	return &Names{sorted: slices.Compact(names)}
}

func withPrefix(sorted []string, prefix string) []string {
	rest := sorted[sort.SearchStrings(sorted, prefix):]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i], prefix) })]
}

func reverse(text string) string {
	b := []byte(text)
	slices.Reverse(b)
	return string(b)
}

// ends returns the text that every name which a glob covers starts with, and ends with. A slash
// beside ** is not part of either, since ** may stand for no directory at all.
func ends(g policy.Glob) (prefix, suffix string) {
	text := string(g)
	first, last := strings.Index(text, "*"), strings.LastIndex(text, "*")
	if first < 0 {
		return text, text
	}
	prefix, suffix = text[:first], text[last+1:]
	if strings.HasPrefix(text[first:], "**") {
		prefix = strings.TrimSuffix(prefix, "/")
	}
	if strings.HasSuffix(text[:last+1], "**") {
		suffix = strings.TrimPrefix(suffix, "/")
	}
	return prefix, suffix
}

// each yields the names that a glob covers, searching from whichever end of it says more.
func (n *Names) each(g policy.Glob, yield func(string) bool) {
	const few = 64
	prefix, suffix := ends(g)
	candidates, spell := withPrefix(n.sorted, prefix), func(name string) string { return name }
	if g.Literal() {
		candidates = candidates[:min(len(candidates), 1)]
	} else if len(candidates) > few && suffix != "" {
		if n.reversed == nil {
			for _, name := range n.sorted {
				n.reversed = append(n.reversed, reverse(name))
			}
			slices.Sort(n.reversed)
		}
		if fromEnd := withPrefix(n.reversed, reverse(suffix)); len(fromEnd) < len(candidates) {
			candidates, spell = fromEnd, reverse
		}
	}
	for _, candidate := range candidates {
		if name := spell(candidate); g.Matches(name) && !yield(name) {
			return
		}
	}
}

// Has reports whether a glob covers some name.
func (n *Names) Has(g policy.Glob) (found bool) {
	n.each(g, func(string) bool { found = true; return false })
	return found
}

// Matching lists the names that a glob covers.
func (n *Names) Matching(g policy.Glob) (names []string) {
	n.each(g, func(name string) bool { names = append(names, name); return true })
	slices.Sort(names)
	return names
}
