// Package label parses Bazel labels and target patterns.
package label

import (
	"fmt"
	"path"
	"strings"

	"github.com/bazelbuild/buildtools/labels"
)

// Canonical returns the one spelling of a label that stressgate compares and prints:
// //pkg:name, with @repo in front unless it is the main repository.
func Canonical(text string) string {
	l := labels.Parse(text)
	return format(l.Repository, l.Package) + ":" + l.Target
}

func format(repo, pkg string) string {
	if repo == "" {
		return "//" + pkg
	}
	return "@" + repo + "//" + pkg
}

// Pattern is a label, //pkg:all or //pkg/..., in canonical spelling.
type Pattern string

// ParsePattern checks a pattern and makes it canonical.
func ParsePattern(text string) (Pattern, error) {
	repo, rest, absolute := strings.Cut(text, "//")
	pkg, name, named := strings.Cut(rest, ":")
	dir, recursive := strings.CutSuffix("/"+pkg, "/...")
	switch {
	case !absolute || repo != "" && !strings.HasPrefix(repo, "@"):
		return "", fmt.Errorf("%q is not an absolute label; write //package:name, //package/... or //package:all", text)
	case strings.ContainsAny(text, "*?"):
		return "", fmt.Errorf("%q has a wildcard; labels take no globs, so write //package/... or //package:all", text)
	case strings.ContainsAny(text, " \t\n,\"\\"):
		return "", fmt.Errorf("%q is not one label; write several as a list", text)
	case strings.Contains(dir, "...") || pkg != "" && path.Clean("/"+pkg) != "/"+pkg,
		named && (name == "" || strings.Contains(name, ":") || strings.HasSuffix(name, "/...") || recursive && name != "all"),
		!named && pkg == "":
		return "", fmt.Errorf("%q is malformed; write //package:name, //package/... or //package:all", text)
	case recursive:
		return Pattern(format(labels.Parse(text).Repository, pkg)), nil
	}
	return Pattern(Canonical(text)), nil
}

// Exact reports whether the pattern names one target.
func (p Pattern) Exact() bool {
	return !strings.HasSuffix(string(p), "/...") && !strings.HasSuffix(string(p), ":all")
}

// Matches reports whether the pattern covers a canonical label.
func (p Pattern) Matches(label string) bool {
	pkg, _, _ := strings.Cut(label, ":")
	if prefix, ok := strings.CutSuffix(string(p), "/..."); ok {
		return pkg == prefix || strings.HasPrefix(pkg, prefix+"/")
	}
	return string(p) == label || string(p) == pkg+":all"
}
