// Package check finds entries that are well formed but wrong: they name nothing, hide too much,
// link no real issue or contradict each other.
package check

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/label"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/scope"
	"stressgate/tools/internal/result"
)

// Input is what a check looks at.
type Input struct {
	Policy    *policy.Policy
	Today     time.Time
	Inventory *scope.Inventory
	// Results supplies the names of cases that are not files.
	Results *scope.Results
	Solver  *scope.Solver
}

// Report is what a check found.
type Report struct {
	Findings []policy.Finding
	// UncheckedTests and UncheckedCases count the labels and cases whose existence is not known.
	UncheckedTests, UncheckedCases int
}

type checker struct {
	Input
	Report
}

func (c *checker) add(e *policy.Entry, blocks bool, format string, args ...any) {
	c.Findings = append(c.Findings, policy.Finding{Entry: e, Blocks: blocks, Text: fmt.Sprintf(format, args...)})
}

// Run checks a policy.
func Run(in Input) Report {
	c := &checker{Input: in}
	c.Findings = in.Policy.Audit(in.Today, func(*policy.Entry) bool { return true })
	for _, e := range in.Policy.Entries {
		if e.Action != policy.Unsupported && Placeholder(e.Issue) {
			c.add(e, true, "links a placeholder, not an issue; file one and link it")
		}
		if !in.Solver.Possible(nil, []policy.Condition{e.When}, nil) {
			c.add(e, true, "has a \"when\" that can never hold (%s); correct it or remove the entry", e.When)
		}
		c.width(e)
		c.targets(e)
		c.cases(e)
	}
	c.overlaps()
	Sort(c.Findings)
	return c.Report
}

// Sort puts findings in the order of the files.
func Sort(findings []policy.Finding) {
	slices.SortStableFunc(findings, func(a, b policy.Finding) int {
		return cmp.Or(cmp.Compare(a.Entry.Pos.File, b.Entry.Pos.File), a.Entry.Pos.Line-b.Entry.Pos.Line)
	})
}

var (
	// reservedHost matches the names that RFC 2606 sets aside for examples.
	reservedHost = lazy.Regexp(`(?i)(^|\.)(example(\.(com|org|net))?|invalid|todo|tbd)$`)
	blankPath    = lazy.Regexp(`^/*$|/(issues|pull|browse|bugs)(/new(/choose)?)?/*$|/OWNER/REPO/|[<>{}]|\.\.\.|` +
		`(?i)(/|=|[a-z]-)(0+|todo|tbd|fixme|x{3,}|n{3,}|n|\?+|placeholder|none|number)/*$`)
)

// Placeholder reports whether a link only stands in for an issue.
func Placeholder(link string) bool {
	u, err := url.Parse(link)
	if err != nil {
		return true
	}
	rest := u.Path
	for _, more := range []string{u.RawQuery, u.Fragment} {
		if more != "" && !strings.HasSuffix(rest, "/new") && !strings.ContainsAny(rest, "0123456789") {
			rest += "/" + more
		}
	}
	return reservedHost().MatchString(u.Hostname()) || blankPath().MatchString(rest)
}

// unrelated holds outputs with no letter or digit in common. A pattern that matches them all
// describes no failure in particular.
var unrelated = []string{"qzj vkw 7\n", "HUMBLY 20\n", "spring 351\n"}

func (c *checker) width(e *policy.Entry) {
	if re := e.Failure.Matches; re != nil && !slices.ContainsFunc(unrelated, func(s string) bool { return !re.MatchString(s) }) {
		c.add(e, true, "has a pattern, %#q, that matches any output; quote something that only this failure prints", re)
	}
	if e.Failure.Matches == nil && !slices.ContainsFunc(result.BadOutcomes, func(o result.Outcome) bool { return !slices.Contains(e.Failure.Outcomes, o) }) {
		c.add(e, true, "lists every outcome, so it matches any failure; keep those that happen, or add \"matches\"")
	}
	if c.Inventory.Reaches(e, scope.Place{Test: "//..."}) {
		// A whole platform can be broken, but that deserves a second look.
		c.add(e, len(e.When) == 0, "names every case of every test; narrow its \"tests\" or \"cases\"")
	}
}

func (c *checker) targets(e *policy.Entry) {
	for _, p := range e.Tests {
		if presence := c.Inventory.Target(p); presence == scope.Unknown {
			c.UncheckedTests++
		} else if presence == scope.Absent {
			c.add(e, true, "names %s, which matches no test; correct it, or run `stressgate policy prune`", p)
		}
	}
}

func (c *checker) cases(e *policy.Entry) {
	for _, glob := range e.Cases {
		presence := c.Inventory.Case(e, glob)
		if presence == scope.Present || slices.ContainsFunc(scope.OrAll(e.Tests), func(p label.Pattern) bool {
			return len(c.Results.At(scope.Place{Test: p, Case: glob})) > 0
		}) {
			continue
		}
		switch {
		case len(e.Tests) > 0 && !slices.ContainsFunc(e.Tests, func(p label.Pattern) bool { return c.Inventory.Target(p) != scope.Absent }):
			// Its targets have been reported.
		case presence == scope.Absent:
			c.add(e, true, "names %s, which matches no case; correct it, or run `stressgate policy prune`", glob)
		case presence == scope.Missing:
			c.add(e, true, "names %s, which matches no case; correct it, run `stressgate policy prune`, or if it is generated, name its suite in \"tests\"", glob)
		case len(e.Tests) == 0:
			c.add(e, false, "names %s, which matches no file; unless it is a replayed compilation, correct it or add \"tests\"", glob)
		case !slices.ContainsFunc(e.Tests, func(p label.Pattern) bool { return len(c.Results.At(scope.Place{Test: p})) == 0 }):
			// The case may be in another shard, or be built only on another platform.
			c.add(e, false, "names %s, which is not in its tests' results; correct it, or remove it if the case is gone", glob)
		default:
			c.UncheckedCases++
		}
	}
}
