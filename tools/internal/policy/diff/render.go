package diff

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/scope"
)

// maxItems is how many items a section lists. The JSON has them all.
const maxItems = 50

// section is a part of a diff, laid out for either renderer. Users' text is only in an item's
// subject and details.
type section struct {
	title string
	items []item
}

type item struct {
	subject, remark, issue string
	details                []string
}

// Count says how many tests and cases some places are.
func Count(places []scope.Place) string {
	whole, cases, holders := 0, map[policy.Glob]bool{}, map[label.Pattern]bool{}
	for _, at := range places {
		if at.Case == "" {
			whole++
		} else if cases[at.Case] = true; at.Test != "" {
			holders[at.Test] = true
		}
	}
	var parts []string
	if whole > 0 {
		parts = append(parts, console.Plural(whole, "test"))
	}
	if len(holders) > 0 {
		parts = append(parts, console.Plural(len(cases), "case")+" in "+console.Plural(len(holders), "test"))
	} else if len(cases) > 0 {
		parts = append(parts, console.Plural(len(cases), "case"))
	}
	return cmp.Or(strings.Join(parts, " and "), "nothing")
}

// Summary is the diff in one sentence.
func (d *Diff) Summary() string {
	if d.Empty() {
		return "The policy is unchanged."
	}
	return fmt.Sprintf("Newly disabled: %s. Re-enabled: %s.", Count(d.Disabled), Count(d.Enabled))
}

// sections puts what most needs a reviewer's eye first.
func (d *Diff) sections() []section {
	var all []section
	settings := func(title string, loosens bool) {
		s := section{title: title}
		for _, setting := range d.Settings {
			if setting.Loosens == loosens {
				s.items = append(s.items, item{subject: setting.Text})
			}
		}
		all = append(all, s)
	}
	changes := func(title string, kind Kind) {
		s := section{title: title}
		for _, c := range d.Changes {
			if c.Kind != kind {
				continue
			}
			it := item{subject: strings.TrimSpace(fmt.Sprintf("%s %s:%d", c.ID, c.File, c.Line)), issue: c.Issue, details: c.Details}
			if c.Places > 0 && (kind == Narrowed || kind == Removed) {
				it.remark = fmt.Sprintf("re-enables %d", c.Places)
			} else if c.Places > 0 {
				it.remark = fmt.Sprintf("disables %d", c.Places)
			}
			if kind == Added || kind == MadeUnsupported || kind == Renewed {
				it.details = append([]string{strings.TrimPrefix(c.Owner+": "+c.Reason, ": ")}, it.details...)
			}
			s.items = append(s.items, it)
		}
		all = append(all, s)
	}
	places := func(title string, list []scope.Place) {
		s := section{title: title}
		for _, at := range list {
			s.items = append(s.items, item{subject: at.String()})
		}
		all = append(all, s)
	}
	settings("Gate loosened", true)
	changes("Made permanently unsupported", MadeUnsupported)
	changes("Added", Added)
	changes("Widened", Widened)
	changes("Renewed", Renewed)
	places("Newly disabled", d.Disabled)
	changes("Removed", Removed)
	changes("Narrowed", Narrowed)
	places("Re-enabled", d.Enabled)
	changes("Edited", Edited)
	settings("Gate tightened", false)
	return all
}

// style is how a renderer spells each part.
type style struct {
	heading, item, detail string
	text, link            func(string) string
}

func oneLine(text string) string { return console.Plain(strings.Join(strings.Fields(text), " ")) }

// Text writes a diff for a terminal.
func Text(w io.Writer, d *Diff) {
	render(w, d, style{"%s (%d)\n", "  %s\n", "      %s\n", oneLine, oneLine})
}

var (
	backticks = lazy.Regexp("`+")
	safeLink  = lazy.Regexp(`^https?://[\w./?=&#%:~+-]+$`)
)

// Linkable reports whether an address can be made a link as it stands.
func Linkable(address string) bool { return safeLink().MatchString(address) }

// Code makes text a code span, in which Markdown obeys nothing and GitHub mentions nobody.
func Code(text string) string {
	fence := "`"
	for _, run := range backticks().FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	if fence != "`" {
		return fence + " " + oneLine(text) + " " + fence
	}
	return fence + oneLine(text) + fence
}

// Markdown writes a diff for a pull request's comment or a job's summary.
func Markdown(w io.Writer, d *Diff) {
	fmt.Fprint(w, "### Policy changes\n\n")
	render(w, d, style{"**%s (%d)**\n\n", "- %s\n", "  - %s\n", Code, func(link string) string {
		if Linkable(link) {
			return "<" + link + ">"
		}
		return Code(link)
	}})
}

func render(w io.Writer, d *Diff, s style) {
	fmt.Fprintln(w, d.Summary())
	for _, section := range d.sections() {
		if len(section.items) == 0 {
			continue
		}
		fmt.Fprintf(w, "\n"+s.heading, section.title, len(section.items))
		for _, it := range section.items[:min(len(section.items), maxItems)] {
			line := s.text(it.subject)
			if it.remark != "" {
				line += " (" + it.remark + ")"
			}
			if it.issue != "" {
				line += " " + s.link(it.issue)
			}
			fmt.Fprintf(w, s.item, line)
			for _, detail := range it.details {
				fmt.Fprintf(w, s.detail, s.text(detail))
			}
		}
		if more := len(section.items) - maxItems; more > 0 {
			fmt.Fprintf(w, s.item, fmt.Sprintf("and %d more", more))
		}
	}
	for _, note := range d.Notes {
		fmt.Fprintf(w, "\nNote: %s\n", s.text(note))
	}
}
