package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

var (
	// tagSet matches a "# tags: [ ... ]" header, and the comment above it if that can be its name.
	tagSet = lazy.Regexp(`(?m)(?:^# *([A-Za-z][\w ]{0,39})\n)?^# *tags: *\[([^\]]*)\]`)
	// expectation matches: issues, [ tags ], the test, [ results ] and a comment.
	expectation = lazy.Regexp(`^((?:(?:https?://\S+|[\w.-]+\.(?:com|org|dev|net)/\S*|b/\d+|Bug\(\S*\))\s+)*)` +
		`(?:\[([^\]]*)\]\s+)?(\S.*?)\s+\[([^\]]*)\]\s*(?:#(.*))?$`)
)

// expectations reads the tagged test lists of Chromium, Dawn and ANGLE. Each set of tags becomes a variable.
func (im *Import) expectations(text string) error {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	variableOf := map[string]string{}
	for i, m := range tagSet().FindAllStringSubmatch(text, -1) {
		name := variableName(m[1])
		if name == "" || im.Variables[name] != nil {
			name = fmt.Sprintf("%s_%d", cmp.Or(name, "tags"), i+1)
		}
		for tag := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(m[2], "#", " "))) {
			variableOf[tag] = name
			im.declare(name, tag)
		}
	}
	understood := false
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		item := Item{Line: i + 1, Source: line}
		m := expectation().FindStringSubmatch(line)
		if m == nil {
			im.add(item, policy.Rule{}, "", "", errors.New("it is not of the form ISSUE [ TAGS ] TEST [ RESULTS ]"))
			continue
		}
		understood = true
		rule, err := expected(m[3], strings.Fields(strings.ToLower(m[4])))
		for tag := range strings.FieldsSeq(strings.ToLower(m[2])) {
			variable := cmp.Or(variableOf[tag], "tag")
			im.declare(variable, tag)
			rule.When, _ = both(rule.When, is(variable, tag)) // One clause and one make one.
		}
		im.add(item, rule, strings.TrimSpace(m[1]), m[5], err)
	}
	if !understood {
		im.Items = nil
	}
	return nil
}

// outcomes gives the ways of failing that each result stands for.
var outcomes = map[string][]result.Outcome{
	"failure":        {result.WrongOutput, result.RunFailure},
	"retryonfailure": {result.WrongOutput, result.RunFailure},
	"crash":          {result.RunFailure},
	"timeout":        {result.Timeout},
	"pass":           nil, "skip": nil, "slow": nil,
}

func expected(test string, results []string) (policy.Rule, error) {
	rule := policy.Rule{Action: policy.ExpectFailure, Cases: []policy.Glob{policy.Glob(test)}}
	switch {
	case strings.Contains(test, `\*`):
		return rule, errors.New("its test has a literal *, which a glob cannot spell")
	case strings.HasSuffix(test, "*"): // There, * crosses slashes.
		rule.Cases[0] += "*"
	}
	for _, name := range results {
		more, known := outcomes[name]
		if !known {
			return rule, fmt.Errorf("its result %q has no counterpart", name)
		}
		for _, o := range more {
			if !slices.Contains(rule.Failure.Outcomes, o) {
				rule.Failure.Outcomes = append(rule.Failure.Outcomes, o)
			}
		}
	}
	switch {
	case slices.Contains(results, "skip"):
		rule.Action, rule.Failure = policy.Skip, policy.Signature{}
	case rule.Failure.Outcomes == nil:
		return rule, errors.New("it expects no failure; give a slow test a longer time-out, and leave a passing one out of any wider entry")
	case slices.Contains(results, "retryonfailure") && !slices.Contains(results, "failure"):
		rule.Action, rule.Attempts = policy.Flaky, policy.DefaultAttempts
	case slices.Contains(results, "pass") || strings.Contains(test, "*"):
		// A pattern there covers tests that pass as well, and those must not start to fail.
		rule.Action = policy.Quarantine
	}
	return rule, nil
}
