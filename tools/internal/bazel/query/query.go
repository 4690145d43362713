// Package query lists a workspace's tests, and finds the policy entries that cannot reach theirs.
package query

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/labels"

	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/proc"
)

// Test is one test target. Its labels are canonical.
type Test struct {
	Label string
	// Kind is the name of its rule, such as go_test.
	Kind string
	// Suites lists the test_suites that contain it, directly or through others.
	Suites []string
	// Own is for a test of one of stressgate's rules, such as stress_suite.
	Own bool
	// Matrix is for an Own test that stress_matrix made, and Original is the test that it stresses.
	Matrix   bool
	Original string
	// Adopted is for an ordinary test that is declared through with_policy.
	Adopted bool
	// Sources lists its source files from the workspace root. For an Own test, those are its cases.
	Sources []string
	// MoreSources means that it also has sources which only a build could list.
	MoreSources bool
}

// MatrixTag marks the tests that stress_matrix makes.
const MatrixTag = "stressgate-matrix"

// FromTags returns what a test's tags tell. They show adoption only if the policy names the test.
func FromTags(name string, tags []string) Test {
	wrapped := slices.Contains(tags, testenv.WrappedTag)
	return Test{Label: name, Adopted: wrapped, Own: !wrapped && slices.Contains(tags, testenv.Tag), Matrix: slices.Contains(tags, MatrixTag)}
}

// Names returns the labels by which an entry reaches the test: its own, those of the suites
// which one of stressgate's macros made with it, and its original's.
func (t Test) Names() []string {
	names := []string{t.Label}
	for _, suite := range t.Suites {
		if t.Own && strings.HasPrefix(t.Label, suite+"_") {
			names = append(names, suite)
		}
	}
	if t.Original != "" {
		names = append(names, t.Original)
	}
	return names
}

// expression finds the tests and suites among some targets, and the rules that hold their sources.
const expression = `let named = set(%s) in
let tests = tests($named) in
let holders = $tests + labels(cases, $tests) + labels(collection, $tests) in
kind("test_suite rule", $named) + kind(" rule$", $holders + labels(srcs, $holders))`

// exitPartial is how `bazel query --keep_going` ends when it could not load something.
const exitPartial = 3

// PartialError comes with the tests that Bazel could list, when a pattern names nothing or a
// package does not load.
type PartialError struct{ Reason string }

func (e *PartialError) Error() string { return "bazel query could not list every test: " + e.Reason }

// Tests runs the program bazel in the workspace at root, and lists the tests that the patterns
// cover, sorted by label. With no pattern it lists them all. The error may be a *PartialError.
func Tests(ctx context.Context, bazel, root string, patterns ...label.Pattern) ([]Test, error) {
	if len(patterns) == 0 {
		patterns = []label.Pattern{"//..."}
	}
	words := make([]string, len(patterns))
	for i, pattern := range patterns {
		words[i] = strconv.Quote(string(pattern))
	}
	return proc.InScratch("", func(dir string) ([]Test, error) {
		file := filepath.Join(dir, "query")
		if err := os.WriteFile(file, fmt.Appendf(nil, expression, strings.Join(words, " ")), 0o666); err != nil {
			return nil, err
		}
		var out, log bytes.Buffer
		cmd := exec.CommandContext(ctx, bazel, "query", "--query_file="+file, "--keep_going", "--color=no", "--order_output=no",
			"--output=streamed_jsonproto", "--proto:instantiation_stack", "--noproto:rule_inputs_and_outputs",
			"--proto:output_rule_attrs=tags,srcs,cases,collection,test,tests,$implicit_tests")
		cmd.Dir, cmd.Stdout, cmd.Stderr = root, &out, &log
		cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
		runErr := cmd.Run()
		if runErr != nil && cmd.ProcessState.ExitCode() != exitPartial {
			return nil, fmt.Errorf("bazel query failed: %s", Reason(runErr, log.String()))
		}
		tests, err := Read(&out)
		if err == nil && runErr != nil {
			err = &PartialError{Reason(runErr, log.String())}
		}
		return tests, err
	})
}

// Reason says why Bazel failed: the first error in its log, or else how it ended.
func Reason(err error, log string) string {
	if _, rest, ok := strings.Cut(log, "ERROR: "); ok {
		reason, _, _ := strings.Cut(rest, "\n")
		return reason
	}
	return err.Error()
}

type rule struct {
	Name, RuleClass    string
	InstantiationStack []string
	Attribute          []struct {
		Name, StringValue string
		StringListValue   []string
	}
}

func (r *rule) values(attributes ...string) []string {
	var values []string
	for _, a := range r.Attribute {
		if !slices.Contains(attributes, a.Name) {
			continue
		}
		if values = append(values, a.StringListValue...); a.StringValue != "" {
			values = append(values, a.StringValue)
		}
	}
	return values
}

// Read reads the tests from the streamed_jsonproto output of a query.
func Read(r io.Reader) ([]Test, error) {
	rules := map[string]*rule{}
	for decoder := json.NewDecoder(r); ; {
		var target struct{ Rule *rule }
		if err := decoder.Decode(&target); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("bazel query printed something other than targets: %w", err)
		}
		if target.Rule != nil {
			rules[target.Rule.Name] = target.Rule
		}
	}
	names := slices.Sorted(maps.Keys(rules))
	suites := map[string][]string{}
	for _, name := range names {
		if rules[name].RuleClass == "test_suite" {
			members := map[string]bool{}
			addMembers(rules, name, members)
			for member := range members {
				suites[member] = append(suites[member], label.Canonical(name))
			}
		}
	}
	var tests []Test
	for _, name := range names {
		r := rules[name]
		tags := r.values("tags")
		if !strings.HasSuffix(r.RuleClass, "_test") || slices.Contains(tags, testenv.UnwrappedTag) {
			continue
		}
		t := FromTags(label.Canonical(name), tags)
		t.Kind, t.Suites = r.RuleClass, suites[name]
		if original := r.values("test"); t.Matrix && original != nil {
			t.Original = label.Canonical(original[0])
		}
		// A test that no entry names is left untouched, so only the way it was declared tells.
		t.Adopted = t.Adopted || slices.ContainsFunc(r.InstantiationStack, func(frame string) bool {
			return strings.Contains(frame, "rules/private/with_policy.bzl:")
		})
		t.addSources(rules, r, map[*rule]bool{})
		tests = append(tests, t)
	}
	return tests, nil
}

func addMembers(rules map[string]*rule, suite string, members map[string]bool) {
	for _, name := range rules[suite].values("tests", "$implicit_tests") {
		if !members[name] {
			if members[name] = true; rules[name] != nil && rules[name].RuleClass == "test_suite" {
				addMembers(rules, name, members)
			}
		}
	}
}

func (t *Test) addSources(rules map[string]*rule, r *rule, seen map[*rule]bool) {
	for _, name := range r.values("cases", "collection") {
		if holder := rules[name]; holder == nil {
			t.MoreSources = true
		} else if !seen[holder] {
			seen[holder] = true
			t.addSources(rules, holder, seen)
		}
	}
	for _, name := range r.values("srcs") {
		if l := labels.Parse(name); rules[name] == nil && l.Repository == "" {
			t.Sources = append(t.Sources, path.Join(l.Package, l.Target))
		} else {
			t.MoreSources = true
		}
	}
}
