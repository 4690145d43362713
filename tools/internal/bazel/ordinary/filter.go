package ordinary

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"stressgate/tools/internal/bazel/testcase"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// FilterVariable is how Bazel passes --test_filter.
const FilterVariable = "TESTBRIDGE_TEST_ONLY"

var failFast = lazy.Regexp(`^(--?test\.failfast|--gtest_fail_fast|GTEST_FAIL_FAST|TESTBRIDGE_TEST_RUNNER_FAIL_FAST)(=|$)`)

// withoutFailFast drops the arguments or variables by which a known failure would keep the cases
// after it from running.
func withoutFailFast(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), failFast().MatchString)
}

var filterFlag = lazy.Regexp(`^(--?test\.(run|skip|short)|--gtest_filter|-k|--filter(-out)?)(=|$)`)

// filtered reports whether this run leaves out cases that the target has.
func (t *Test) filtered() bool {
	declared := strings.Join(t.Declared, " ")
	return os.Getenv(FilterVariable) != "" || slices.ContainsFunc(t.Args, func(arg string) bool {
		flag := filterFlag().FindStringSubmatch(arg)
		return flag != nil && !strings.Contains(declared, flag[1])
	})
}

// only returns the --test_filter that selects one case, if the framework is known to have one.
func (t *Test) only(o testcase.Case) string {
	switch {
	case o.Name == "":
	case t.GoPackage != "":
		return goPattern(strings.Split(o.Name, "/"), regexp.QuoteMeta)
	case t.lit:
		return "^" + regexp.QuoteMeta(o.Name) + "$"
	case t.googleTest:
		return o.Class + "." + o.Name
	}
	return ""
}

// exclude returns the arguments that keep the framework from running the cases which the policy
// skips, and a cell for each of those.
func (t *Test) exclude(ctx context.Context, args []string, index *policy.Index) ([]string, []result.Cell, error) {
	first := t.Policy.Rules.Skips()
	switch {
	case first == nil || t.harness() != nil: // A harness leaves out what it can by itself.
		return args, nil, nil
	case t.GoPackage != "":
		return t.excludeGo(args)
	}
	// Every shard lists every case: GoogleTest deals out what the filter leaves, so the filters must agree.
	e, err := t.execute(ctx, append(slices.Clone(args), "--gtest_list_tests"), io.Discard, false, "GTEST_TOTAL_SHARDS=1", "GTEST_SHARD_INDEX=0")
	if err != nil {
		return nil, nil, err
	}
	if !t.googleTest || !e.OK() {
		return nil, nil, fmt.Errorf("entry %s skips single cases, which needs the exclusion filter of Go or GoogleTest, and %s did not answer --gtest_list_tests (%s); "+
			"drop \"cases\" to skip the whole target, or use \"action: quarantine\"", first.ID, t.Label, e.Status())
	}
	// GoogleTest's wildcards are wider than ours, so it is given exact names.
	var cells []result.Cell
	var excluded []string
	for _, suite := range e.Report.Suites {
		for _, c := range suite.Cases {
			cell, rules := t.lookUp(testcase.Case{Class: suite.Name, Name: c.Name}, index)
			if r := rules.Skips(); r != nil {
				cells, excluded = append(cells, t.skipped(cell.Case, r)), append(excluded, suite.Name+"."+c.Name)
			}
		}
	}
	if excluded == nil {
		return args, nil, nil
	}
	args, filter := takeGoogleFilter(args, excluded)
	return append(args, "--gtest_filter="+filter), cells, nil
}

// takeGoogleFilter removes --gtest_filter from the arguments, and returns the filter in force, less some cases.
func takeGoogleFilter(args, excluded []string) (rest []string, filter string) {
	rest, given := takeFlag(args, "gtest_filter")
	wanted, unwanted, _ := strings.Cut(cmp.Or(given, os.Getenv("GTEST_FILTER"), os.Getenv(FilterVariable)), "-")
	if unwanted != "" {
		excluded = append(slices.Clone(excluded), unwanted)
	}
	return rest, cmp.Or(wanted, "*") + "-" + strings.Join(excluded, ":")
}

// takeFlag removes a flag from the arguments, and returns its last value.
func takeFlag(args []string, name string) (rest []string, value string) {
	for i := 0; i < len(args); i++ {
		flag, given, joined := strings.Cut(args[i], "=")
		switch {
		case flag != "-"+name && flag != "--"+name:
			rest = append(rest, args[i])
		case joined:
			value = given
		case i+1 < len(args):
			i++
			value = args[i]
		}
	}
	return rest, value
}

// goClass is the classname in a go_test's report.
func (t *Test) goClass() string { return path.Base(t.GoPackage) }

// goPattern joins a pattern for each level of a test's name, as -test.run and -test.skip take
// them. rules_go splits a filter at commas.
func goPattern(levels []string, quote func(string) string) string {
	patterns := make([]string, len(levels))
	for i, level := range levels {
		patterns[i] = "^" + strings.ReplaceAll(quote(level), ",", `\x2c`) + "$"
	}
	return strings.Join(patterns, "/")
}

// excludeGo works from the entries, since Go cannot list subtests without running them.
func (t *Test) excludeGo(args []string) ([]string, []result.Cell, error) {
	var cells []result.Cell
	var patterns []string
	for _, r := range t.Policy.Rules {
		if (policy.Rules{r}).Skips() == nil {
			continue
		}
		for _, glob := range r.Cases {
			levels := strings.Split(strings.TrimSuffix(string(glob), "/**"), "/")
			if slices.Contains(levels[:len(levels)-1], "**") {
				return nil, nil, fmt.Errorf("entry %s skips %s, but Go's filter matches level by level; write * for each level in place of **", r.ID, glob)
			}
			if class, name, qualified := strings.CutLast(levels[0], "."); qualified { // A test function's name has no dot.
				if !policy.Glob(class).Matches(t.goClass()) {
					continue
				}
				levels[0] = name
			}
			cells = append(cells, t.skipped(string(glob), r))
			patterns = append(patterns, goPattern(levels, func(level string) string {
				return strings.ReplaceAll(regexp.QuoteMeta(level), `\*`, ".*")
			}))
		}
	}
	// Go stops at the first alternative that matches even in part, so parents go first.
	slices.SortStableFunc(patterns, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	args, skipped := takeGoSkip(args)
	return slices.Insert(args, 0, "-test.skip="+strings.Join(append(patterns, skipped...), "|")), cells, nil
}

// takeGoSkip removes -test.skip from the arguments, and returns what it or --test_filter skips.
func takeGoSkip(args []string) (rest, patterns []string) {
	rest, given := takeFlag(args, "test.skip")
	if given != "" {
		return rest, []string{given}
	}
	for filter := range strings.SplitSeq(os.Getenv(FilterVariable), ",") {
		if pattern, negative := strings.CutPrefix(filter, "-"); negative {
			patterns = append(patterns, pattern)
		}
	}
	return rest, patterns
}
