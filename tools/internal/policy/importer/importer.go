// Package importer turns other projects' lists of disabled tests into entries. Every item of the
// input ends up in exactly one place: in an entry, or listed for triage with what it lacks.
package importer

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/check"
	"stressgate/tools/internal/policy/edit"
)

// Options supply what the other formats do not say.
type Options struct {
	// Model gives every entry its owner, date and tests.
	Model policy.Entry
	// Prefix goes before each case's name.
	Prefix string
	// IssueBase goes before an issue that is given only as a number.
	IssueBase string
	// TriageIssue is the link for items that have none.
	TriageIssue string
	// Taken reports whether the policy already has an id.
	Taken func(id string) bool
}

// Item is one entry of the input.
type Item struct {
	Line int
	// Source is the item as it was written.
	Source string
	// Entry is nil if no entry can say the same. Problem says why, or that the entry has no issue.
	Entry   *policy.Entry
	Problem string
}

// Import is a converted file.
type Import struct {
	Name  string
	Items []Item
	// Variables declares the conditions that have no built-in key.
	Variables map[string][]string

	options Options
	ids     map[string]bool
	// uses counts the items with each stem, so that a search for a free id need not start from 2.
	uses map[string]int
}

// Read converts a file, whose format is told from its contents.
func Read(name string, data []byte, o Options) (*Import, error) {
	if !utf8.Valid(data) {
		return nil, fmt.Errorf("%s is not UTF-8; save it as UTF-8", name)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	im := &Import{Name: name, Variables: map[string][]string{}, options: o, ids: map[string]bool{}, uses: map[string]int{}}
	read := im.expectations
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("<")) {
		read = im.targets
	}
	if err := read(string(data)); err != nil {
		return nil, err
	}
	if len(im.Items) == 0 {
		return nil, fmt.Errorf("%s has no ExcludeList item and no expectation; give an issues.targets or an expectations file", name)
	}
	return im, nil
}

func (im *Import) declare(variable, value string) {
	// One too many is enough for the policy to be refused.
	if len(im.Variables[variable]) <= policy.MaxValues && !slices.Contains(im.Variables[variable], value) {
		im.Variables[variable] = append(im.Variables[variable], value)
	}
}

var notInWord = lazy.Regexp(`[^\w]+`)

// variableName makes a key for "when" that no built-in one has.
func variableName(text string) string {
	name := strings.Trim(notInWord().ReplaceAllString(strings.ToLower(text), "_"), "_")
	if slices.Contains([]string{"config", "mode", "os", "arch", "compiler", "setting", "not"}, name) {
		return name + "_tag"
	}
	return name
}

// add records an item. The tracker is whatever the input gives as its issue.
func (im *Import) add(item Item, rule policy.Rule, tracker, comment string, problem error) {
	for i, glob := range rule.Cases {
		rule.Cases[i] = policy.Glob(im.options.Prefix) + glob
		if _, err := policy.ParseGlob(string(rule.Cases[i])); problem == nil {
			problem = err
		}
	}
	if problem != nil {
		item.Problem = problem.Error()
		im.Items = append(im.Items, item)
		return
	}
	e := im.options.Model
	rule.Tests = e.Tests
	e.Rule = rule
	words := strings.FieldsFunc(string(rule.Cases[0])[len(im.options.Prefix):], func(r rune) bool { return strings.ContainsRune("/:,;*", r) })
	words = slices.DeleteFunc(words, func(word string) bool { return strings.Contains(word, "=") })
	stem := strings.Join(slices.Compact(words[max(len(words)-2, 0):]), "-")
	stem = edit.NewID(stem, func(string) bool { return false })
	for e.ID = stem; im.ids[e.ID] || im.options.Taken(e.ID); im.uses[stem]++ {
		e.ID = fmt.Sprintf("%s-%d", stem, im.uses[stem]+2)
	}
	im.ids[e.ID] = true
	if e.Issue = im.link(tracker); strings.HasSuffix(e.Issue, tracker) {
		tracker = ""
	}
	said := strings.Join(strings.Fields(tracker+" "+comment), " ")
	if source := fmt.Sprintf("%s, line %d", path.Base(im.Name), item.Line); said == "" {
		e.Reason = "Imported from " + source + "."
	} else {
		e.Reason = said + " (from " + source + ")"
	}
	if e.Issue == "" {
		e.Issue = im.options.TriageIssue
	}
	if item.Entry = &e; e.Issue == "" && leadingNumber().MatchString(tracker) {
		item.Problem = "its issue is only a number; --issue-base says whose"
	} else if e.Issue == "" {
		item.Problem = "it links no issue"
	}
	im.Items = append(im.Items, item)
}

var (
	// anyLink matches a URL, or one without its scheme, as Chromium writes them.
	anyLink       = lazy.Regexp(`https?://[^\s,;<>"]*[^\s,;<>".)]|\b(?:[a-z0-9-]+\.)+(?:com|org|dev|net)/[^\s,;<>"]*\d`)
	leadingNumber = lazy.Regexp(`^#?([1-9]\d*)(?:$|[,;]|\.\s)`)
)

// link returns the first real link in an item's text, or "".
func (im *Import) link(tracker string) string {
	for _, link := range anyLink().FindAllString(tracker, -1) {
		if !strings.Contains(link, "://") {
			link = "https://" + link
		}
		if _, err := policy.ParseIssue(link); err == nil && !check.Placeholder(link) {
			return link
		}
	}
	if m := leadingNumber().FindStringSubmatch(tracker); m != nil && im.options.IssueBase != "" {
		return im.options.IssueBase + m[1]
	}
	return ""
}

// Imported counts the items that became entries of the policy.
func (im *Import) Imported() (n int) {
	for _, item := range im.Items {
		if item.Problem == "" {
			n++
		}
	}
	return n
}

func comment(indent, text string) string {
	return indent + "# " + strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }), " ") + "\n"
}

// Policy returns the policy file.
func (im *Import) Policy() string {
	var b strings.Builder
	b.WriteString(comment("", "Imported from "+path.Base(im.Name)+".") + "version: 1\n")
	if len(im.Variables) > 0 {
		b.WriteString("variables:\n")
	}
	for _, name := range slices.Sorted(maps.Keys(im.Variables)) {
		fmt.Fprintf(&b, "  %s: %s\n", edit.Values([]string{name}), edit.Values(im.Variables[name]))
	}
	b.WriteString("known_issues:\n")
	for _, item := range im.Items {
		if item.Problem == "" {
			b.WriteString(edit.Format(item.Entry, "  "))
		}
	}
	return b.String()
}

// Triage returns the list of everything else, or "" if there is nothing.
func (im *Import) Triage() string {
	var b strings.Builder
	for _, item := range im.Items {
		if item.Problem == "" {
			continue
		}
		b.WriteString("\n" + comment("  ", fmt.Sprintf("%s:%d: %s", path.Base(im.Name), item.Line, item.Problem)))
		if item.Entry != nil {
			b.WriteString(edit.Format(item.Entry, "  "))
		} else {
			b.WriteString(comment("  ", item.Source))
		}
	}
	if b.Len() == 0 {
		return ""
	}
	return "# These are not part of the policy. To keep one, give it an \"issue\" and move it to a policy file.\nknown_issues:" + b.String()
}

// both returns the condition that holds where two do.
func both(a, b policy.Condition) (policy.Condition, error) {
	const maxClauses = 256
	if len(a) == 0 || len(b) == 0 {
		return slices.Concat(a, b), nil
	}
	if len(a)*len(b) > maxClauses {
		return nil, errors.New("its condition has too many alternatives")
	}
	var all policy.Condition
	for _, x := range a {
		for _, y := range b {
			clause := policy.Clause{Is: map[string][]string{}, Not: slices.Concat(x.Not, y.Not)}
			maps.Copy(clause.Is, x.Is)
			for _, key := range slices.Sorted(maps.Keys(y.Is)) {
				if clause.Is[key] == nil {
					clause.Is[key] = y.Is[key]
				} else if !slices.Equal(clause.Is[key], y.Is[key]) { // A mapping has each key once.
					clause.Not = append(clause.Not, not(is(key, y.Is[key]...))...)
				}
			}
			all = append(all, clause)
		}
	}
	return all, nil
}

func is(key string, values ...string) policy.Condition {
	return policy.Condition{{Is: map[string][]string{key: values}}}
}

func not(c policy.Condition) policy.Condition { return policy.Condition{{Not: c}} }
