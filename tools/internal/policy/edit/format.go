package edit

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
)

var (
	plain = lazy.Regexp(`^[A-Za-z_/][\w/.+@-]*(:[\w/.+@-]+)*$`)
	prose = lazy.Regexp(`^[A-Za-z][\w /.,;()'+-]*[\w.)]$`)
	// keyword matches the words that some YAML readers take for a boolean or for nothing.
	keyword = lazy.Regexp(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
)

// scalar spells text so that YAML reads it back unchanged, in a flow collection too.
func scalar(text string) string {
	switch {
	case plain().MatchString(text) && !keyword().MatchString(text):
		return text
	case strings.ContainsAny(text, `\"`) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text) // YAML has all of Go's escapes.
}

func oneOrList(items []string) string {
	if len(items) == 1 {
		return items[0]
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// Values spells one value, or a list of them, on one line.
func Values[T ~string](list []T) string {
	items := policy.Texts(list)
	for i, item := range items {
		items[i] = scalar(item)
	}
	return oneOrList(items)
}

func condition(c policy.Condition) string {
	clauses := make([]string, len(c))
	for i, clause := range c {
		var pairs []string
		for _, key := range slices.Sorted(maps.Keys(clause.Is)) {
			pairs = append(pairs, scalar(key)+": "+Values(clause.Is[key]))
		}
		if len(clause.Not) > 0 {
			pairs = append(pairs, "not: "+condition(clause.Not))
		}
		clauses[i] = "{" + strings.Join(pairs, ", ") + "}"
	}
	return oneOrList(clauses)
}

// Format spells a known issue as an item of a list whose dashes are indented by indent.
func Format(e *policy.Entry, indent string) string {
	var lines []string
	add := func(wanted bool, key, value string) {
		if wanted {
			lines = append(lines, key+": "+value)
		}
	}
	reason := scalar(e.Reason)
	if prose().MatchString(e.Reason) && !keyword().MatchString(e.Reason) {
		reason = e.Reason
	}
	var failure []string
	if e.Failure.Check != "" {
		failure = append(failure, "check: "+e.Failure.Check)
	}
	if e.Failure.Outcomes != nil {
		failure = append(failure, "outcome: "+Values(e.Failure.Outcomes))
	}
	if e.Failure.Matches != nil {
		failure = append(failure, "matches: "+scalar(e.Failure.Matches.String()))
	}
	add(true, "id", scalar(e.ID))
	add(e.Issue != "", "issue", scalar(e.Issue))
	add(true, "owner", scalar(e.Owner))
	add(true, "reason", reason)
	add(true, "expires", e.Expires.Format(time.DateOnly))
	add(len(e.Tests) > 0, "tests", Values(e.Tests))
	add(len(e.Cases) > 0, "cases", Values(e.Cases))
	add(len(e.When) > 0, "when", condition(e.When))
	add(e.Action != policy.ExpectFailure, "action", string(e.Action))
	add(failure != nil, "failure", "{"+strings.Join(failure, ", ")+"}")
	return indent + "- " + strings.Join(lines, "\n"+indent+"  ") + "\n"
}

var notInID = lazy.Regexp(`[^a-z0-9]+`)

// NewID makes an id of some text, with a number after it if taken says that it needs one.
func NewID(text string, taken func(id string) bool) string {
	const maxLength = 60
	stem := notInID().ReplaceAllString(strings.ToLower(text), "-")
	if stem = strings.Trim(stem[:min(len(stem), maxLength)], "-"); stem == "" || stem == policy.UnsupportedID {
		stem = "entry"
	}
	id := stem
	for n := 2; taken(id); n++ {
		id = stem + "-" + strconv.Itoa(n)
	}
	return id
}
