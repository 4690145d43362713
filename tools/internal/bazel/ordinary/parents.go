package ordinary

import (
	"context"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"stressgate/tools/internal/bazel/testcase"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

// logSite matches where a line of t.Log or t.Error says that it came from.
var logSite = lazy.Regexp(`(?m)^\s+(\S+\.go:\d+: )`)

// clearParents finds the Go tests that failed only through their subtests, though they have output
// of their own. Go prints t.Log and t.Error alike, so they are run again without the failing
// subtests: what a test still prints when it passes was no error.
func (t *Test) clearParents(ctx context.Context, args []string, cases []testcase.Case) error {
	var run, skip []string
	for _, c := range cases {
		if c.Parent && c.Outcome.Bad() {
			run = append(run, goPattern(strings.Split(c.Name, "/")[:1], regexp.QuoteMeta))
		} else if c.Outcome.Bad() {
			skip = append(skip, t.only(c))
		}
	}
	if run == nil || len(t.Policy.Rules) == 0 || ctx.Err() != nil {
		return nil
	}
	args, skipped := takeGoSkip(args)
	if os.Getenv(FilterVariable) == "" && !slices.ContainsFunc(args, filterFlag().MatchString) {
		args = slices.Insert(args, 0, "-test.run="+strings.Join(run, "|"))
	}
	e, err := t.execute(ctx, slices.Insert(args, 0, "-test.skip="+strings.Join(append(skip, skipped...), "|")), io.Discard, false)
	if err != nil {
		return err
	}
	passed := map[string]bool{}
	for _, c := range t.observe(e) {
		passed[c.Name] = c.Outcome == result.Passed && !c.BySubtests
	}
	for i, c := range cases {
		unseen := func(site []string) bool { return !strings.Contains(e.Output, site[1]) }
		if c.Parent && passed[c.Name] && !slices.ContainsFunc(logSite().FindAllStringSubmatch(c.Output, -1), unseen) {
			cases[i].Clear()
		}
	}
	return nil
}
