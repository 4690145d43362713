// Package bep reads the JSON form of Bazel's build event stream, and the test outputs that it names.
package bep

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/lazy"
)

// Build is what a stream says happened.
type Build struct {
	// Name is what messages call the stream.
	Name string
	// Incomplete says why the stream cannot be taken as whole, if it cannot.
	Incomplete string
	Command    string
	// Exit is the name of Bazel's exit code, such as SUCCESS or TESTS_FAILED, and Failure its reason.
	Exit, Failure string
	// Start and End are zero if the stream does not say.
	Start, End time.Time
	// Host and ExecRoot are where Bazel ran.
	Host, ExecRoot string
	// Commit is what was checked out where the stream was packed, if that is known.
	Commit string
	// Options is the command line, with those of rc files.
	Options []string
	// Targets is by canonical label.
	Targets map[string]*Target
	// Suites lists the tests of each test_suite.
	Suites map[string][]string
	// Outage says what failed, if that was the machinery and not the code.
	Outage string
}

// Target is one target of the build.
type Target struct {
	Label string
	// Kind is the name of its rule.
	Kind string
	Tags []string
	// Broken says why it was not built, if it was not.
	Broken string
	Test   bool
	// Skipped means that it is incompatible with the platform.
	Skipped bool
	// Statuses has the overall status, such as PASSED, for each build configuration it ran in.
	Statuses []string
	Runs     []Run
}

// Run is one attempt at one shard of a test.
type Run struct {
	Configuration       string
	Run, Shard, Attempt int32
	// Cached means that some cache had the result, and Kept that Bazel's own output tree did.
	Cached, Kept bool
	Status       string
	// Start is when the test ran, in Unix milliseconds.
	Start int64
	// XML and Log are the URIs of test.xml and test.log. A run that passed has no Log.
	XML, Log string
}

// Values returns the values given to an option, in order.
func (b *Build) Values(name string) []string {
	var values []string
	for _, option := range b.Options {
		if value, ok := strings.CutPrefix(option, "--"+name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

// filterFlag matches the flags with which Go, GoogleTest, pytest and lit leave cases out or excuse them.
const filterFlag = `--?(test\.run|test\.skip|gtest_filter|test_filter|k|deselect|filter|filter-out|xfail|max-tests|run-shard)(=|\s|$)`

var (
	filterArgument = lazy.Regexp(`^` + filterFlag)
	// A variable with no value is inherited, and so could hold anything.
	filterVariable = lazy.Regexp(`^(TESTBRIDGE_TEST_ONLY|GTEST_FILTER|LIT_(FILTER|FILTER_OUT|XFAIL|RUN_SHARD))(=|$)|` +
		`^(LIT_OPTS|PYTEST_ADDOPTS)($|=(.*[\s'"])?` + filterFlag + `)`)
)

// Filter returns the option that makes tests run only some of their cases, or "".
func (b *Build) Filter() string {
	if filters := b.Values("test_filter"); filters != nil && filters[len(filters)-1] != "" {
		return "--test_filter"
	}
	for option, filter := range map[string]*regexp.Regexp{"test_env": filterVariable(), "test_arg": filterArgument()} {
		if i := slices.IndexFunc(b.Values(option), filter.MatchString); i >= 0 {
			return "--" + option + "=" + b.Values(option)[i]
		}
	}
	return ""
}
