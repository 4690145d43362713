// Package gate turns a Bazel run and the policy into one verdict. It fails closed: whatever it
// cannot show to be fine blocks.
package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/bazel/query"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/diff"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/yamlfile"
)

// Input is what the gate judges.
type Input struct {
	Policy *policy.Policy
	// Required is the policy's list of required checks, or that of a profile.
	Required []policy.Requirement
	Today    time.Time
	// Builds has one stream for each job.
	Builds []*bep.Build
	// Host is this machine's name, if the streams may come from another.
	Host string
	// Commit is what is checked out, if the streams may be of something else.
	Commit string
	// Affected is what the change can affect, or nil for everything.
	Affected *Affected
	// Change is what the change does to the policy, if there is a base.
	Change *diff.Diff
	// Expected lists the tests that each required check stands for, if Bazel could be asked.
	Expected map[label.Pattern][]string
	// Named lists the tests that the policy's entries name, if Bazel could be asked.
	Named []query.Test
	// Problems are those already met in running Bazel.
	Problems []string
}

// Verdict is the gate's result: a report, with what each required check amounted to.
type Verdict struct {
	result.Report
	AsOf   string  `json:"as_of"`
	Tests  int     `json:"tests"`
	Cached int     `json:"cached"`
	Checks []Check `json:"checks"`
	// Infrastructure means that the machinery failed, so that another run may pass with no edit.
	Infrastructure bool `json:"infrastructure,omitempty"`
	// Diff is nil without a base.
	Diff        *diff.Diff   `json:"policy_diff,omitempty"`
	Annotations []Annotation `json:"annotations,omitempty"`
}

// Annotation is a problem or a note about one line of the policy.
type Annotation struct {
	Pos    yamlfile.Pos `json:"position"`
	Text   string       `json:"text"`
	Blocks bool         `json:"blocks"`
}

// Check is one item of "required".
type Check struct {
	Required label.Pattern `json:"required"`
	// Executed is what gate.yaml demands of its cases, if anything.
	Executed result.Executed `json:"executed,omitempty"`
	Tests    int             `json:"tests"`
	Cells    console.Tally   `json:"cells"`
	Met      bool            `json:"met"`
	// Unaffected means that it is met without having run.
	Unaffected bool `json:"unaffected,omitempty"`
}

type judge struct {
	Input
	Verdict
	// tests has what each test amounted to in each stream.
	tests map[string][]*test
}

func (j *judge) block(format string, args ...any) {
	j.Verdict.Problems = append(j.Verdict.Problems, fmt.Sprintf(format, args...))
}

func (j *judge) note(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func (j *judge) outage(b *bep.Build, format string, args ...any) {
	j.Infrastructure = true
	j.block("%sinfrastructure failure: %s", j.prefix(b), fmt.Sprintf(format, args...))
}

// prefix names a stream, if it is one of several.
func (j *judge) prefix(b *bep.Build) string {
	if len(j.Builds) > 1 {
		return b.Name + ": "
	}
	return ""
}

// Judge gives the verdict.
func Judge(in Input) *Verdict {
	j := &judge{Input: in, tests: map[string][]*test{}}
	j.AsOf, j.Verdict.Problems, j.Checks = in.Today.Format(time.DateOnly), slices.Clone(in.Problems), []Check{}
	for _, b := range in.Builds {
		j.build(b)
	}
	j.incompatible()
	switch {
	case j.Tests > 0 || len(j.Verdict.Problems) > 0:
	case in.Affected == nil:
		j.block("no test ran")
	default:
		j.note("no test ran; that is right only if the change affects none")
	}
	if j.NoPolicy {
		j.block("the tests ran with the policy turned off; run them without the no_policy flag")
	}
	for _, r := range in.Required {
		j.Checks = append(j.Checks, j.require(r))
	}
	if len(in.Required) == 0 {
		j.note("nothing is required, so a test that stops running goes unnoticed; list \"required\" in gate.yaml")
	}
	j.usedEntries()
	j.calendar()
	j.adoption()
	j.loosening()
	j.Verdict.Problems, j.Notes, j.Annotations = unique(j.Verdict.Problems), unique(j.Notes), unique(j.Annotations)
	j.Conclude()
	return &j.Verdict
}

// unique drops repeats, such as an expiry that both policy_test and the gate have found.
func unique[T comparable](list []T) []T {
	seen := map[T]bool{}
	return slices.DeleteFunc(list, func(s T) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
}

func (j *judge) build(b *bep.Build) {
	problems, cells := len(j.Verdict.Problems), len(j.Cells)
	switch {
	case b.Incomplete != "" && (b.Command == "" || b.Exit != "" && b.Exit != "SUCCESS"): // Bazel gave up, or this is some other file.
		j.block("%sthe event stream is not whole: %s; run Bazel again", j.prefix(b), b.Incomplete)
	case b.Incomplete != "":
		j.outage(b, "the event stream is not whole: %s; run Bazel again", b.Incomplete)
	case b.Command != "test" && b.Command != "coverage":
		j.block("%sthe event stream is from `bazel %s`; the gate needs `bazel test`", j.prefix(b), b.Command)
	}
	if j.Commit = cmp.Or(j.Commit, b.Commit); b.Commit != "" && b.Commit != j.Commit {
		j.block("%sthe tests ran at commit %.12s, not %.12s; run that job again at this commit", j.prefix(b), b.Commit, j.Commit)
	}
	if b.Outage != "" && b.Exit != "SUCCESS" {
		j.outage(b, "%s; check the workers and the cache, and run the gate again", result.Clip(b.Outage, 400))
	}
	var broken []string
	filter := b.Filter()
	for _, name := range slices.Sorted(maps.Keys(b.Targets)) {
		switch target := b.Targets[name]; {
		case target.Skipped:
		case target.Broken != "":
			broken = append(broken, fmt.Sprintf("%s (%s)", name, target.Broken))
		case target.Test:
			j.tests[name] = append(j.tests[name], j.test(b, target, filter))
		}
	}
	if broken != nil {
		j.block("%s%s did not build or run: %s; see Bazel's output", j.prefix(b), console.Plural(len(broken), "target"), console.Some(broken))
	}
	explained := len(j.Verdict.Problems) > problems || blocking(j.Cells[cells:])
	switch {
	case b.Exit == "" || b.Exit == "SUCCESS":
	case b.Exit == "TESTS_FAILED" && explained:
	case b.Exit == "NO_TESTS_FOUND" && j.Affected != nil:
	default:
		j.block("%sBazel ended with %s; see its output", j.prefix(b), b.Exit)
	}
}

func blocking(cells []result.Cell) bool {
	return slices.ContainsFunc(cells, func(c result.Cell) bool { return c.Verdict.Blocks() })
}

// incompatible notes the tests that no job could run.
func (j *judge) incompatible() {
	var names []string
	for _, b := range j.Builds {
		for name, target := range b.Targets {
			if target.Skipped && target.Test && j.tests[name] == nil {
				names = append(names, name)
			}
		}
	}
	if slices.Sort(names); names != nil {
		names = slices.Compact(names)
		j.note("%s skipped as incompatible: %s", console.Plural(len(names), "test"), console.Some(names))
	}
}
