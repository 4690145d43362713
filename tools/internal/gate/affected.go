package gate

import (
	"fmt"
	"slices"
	"strings"

	"stressgate/tools/internal/label"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/diff"
	"stressgate/tools/internal/yamlfile"
)

// Affected is the targets that a change can affect.
type Affected struct {
	labels   map[string]bool
	patterns []label.Pattern
}

// oneLabel is looser than a policy's labels, since the list has source files with any name.
var oneLabel = lazy.Regexp(`^(@@?[\w.~+-]*)?//[^:]*(:[^:]+)?$`)

// ReadAffected reads a list with one label or pattern on each line. What it cannot understand is an
// error, since leaving it out would excuse a check.
func ReadAffected(name string, data []byte) (*Affected, error) {
	a := &Affected{labels: map[string]bool{}}
	var errs yamlfile.Errors
	for i, line := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		line, _, _ = strings.Cut(" "+line, " #")
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		pattern, err := label.ParsePattern(strings.TrimSuffix(strings.TrimSuffix(line, ":*"), ":all-targets"))
		switch {
		case !oneLabel().MatchString(line) || strings.Count(line, "//") > 1 || err != nil && (!strings.Contains(line, ":") || decorated().MatchString(line)):
			errs.Add(yamlfile.Pos{File: name, Line: i + 1}, "%.80q is not one label; write one on each line, as //package:name, in UTF-8", line)
			return nil, errs.Err()
		case err != nil:
			a.labels[label.Canonical(line)] = true
		case pattern.Exact() && (strings.HasSuffix(line, ":*") || strings.HasSuffix(line, ":all-targets")):
			pkg, _, _ := strings.Cut(string(pattern), ":")
			a.add(label.Pattern(pkg + ":all"))
		default:
			a.add(pattern)
		}
	}
	return a, nil
}

// decorated matches a label with something after it, such as cquery's configuration or a table's column.
var decorated = lazy.Regexp(`[\t,"]$|\t| \(\w+\)$| [0-9a-f]{32,}$`)

func (a *Affected) add(pattern label.Pattern) {
	if pattern.Exact() {
		a.labels[string(pattern)] = true
	} else if !slices.Contains(a.patterns, pattern) {
		a.patterns = append(a.patterns, pattern)
	}
}

// AddPolicy adds the tests whose entries a change edits. The policy reaches them through another
// repository, where tools that compare build graphs do not look.
func (a *Affected) AddPolicy(base, head *policy.Policy) {
	for _, e := range diff.Moved(base, head) {
		if len(e.Tests) == 0 {
			a.add("//...")
		}
		for _, pattern := range e.Tests {
			a.add(pattern)
		}
	}
}

// AddRequired adds the checks that ask more than the base's did, which may never have been met.
func (a *Affected) AddRequired(base, head []policy.Requirement) {
	for _, r := range head {
		if !slices.ContainsFunc(base, func(old policy.Requirement) bool { return old.Tests == r.Tests && r.Accepts(old.Executed) }) {
			a.add(r.Tests)
		}
	}
}

// Has reports whether a target is affected. With no list, all are.
func (a *Affected) Has(name string) bool {
	return a == nil || a.labels[name] || slices.ContainsFunc(a.patterns, func(p label.Pattern) bool { return p.Matches(name) })
}

// touches reports whether a listed pattern has targets in common with a required one.
func (a *Affected) touches(required label.Pattern) bool {
	return a.Has(string(required)) || slices.ContainsFunc(a.patterns, func(p label.Pattern) bool { return required.Matches(string(p)) })
}

// within lists the labels that may be tests of a required check, going by their names.
func (a *Affected) within(required label.Pattern) []string {
	var names []string
	configurations := fmt.Sprint(required, "_")
	for name := range a.labels {
		if required.Matches(name) || strings.HasPrefix(name, configurations) {
			names = append(names, name)
		}
	}
	return names
}
