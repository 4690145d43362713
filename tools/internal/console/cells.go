// Package console writes cells as plain text, for a terminal or a test log.
package console

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"stressgate/tools/internal/result"
)

// maxLines is how much of one output is shown. The JSON has more.
const maxLines = 20

// Plain replaces what a terminal would obey or hide with its escape sequence.
func Plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
	}
	return b.String()
}

// Indent puts prefix before each line of text, and makes it Plain.
func Indent(prefix, text string) string {
	return prefix + strings.ReplaceAll(Plain(strings.TrimSuffix(text, "\n")), "\n", "\n"+prefix) + "\n"
}

func quote(title, output string) string {
	if output == "" {
		return fmt.Sprintf("  %s: nothing\n", title)
	}
	lines := strings.Split(strings.TrimSuffix(result.Clip(output, 4<<10), "\n"), "\n")
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], fmt.Sprintf("[%d more lines]", len(lines)-maxLines))
	}
	return "  " + title + ":\n" + Indent("    | ", strings.Join(lines, "\n"))
}

// Column names a cell's configuration, with its check if it has one.
func Column(c result.Cell) string {
	if c.Check == "" {
		return c.Config
	}
	return c.Config + " (" + c.Check + ")"
}

// Explain says what happened in a cell, with both outputs and the command that repeats it.
func Explain(c result.Cell) string {
	var text string
	if c.Detail != "" {
		text = Indent("  ", c.Detail)
	}
	switch {
	case c.Findings != nil:
		for _, f := range c.Findings {
			first, rest, _ := strings.Cut(f.String(), "\n")
			if text += Indent("  ", result.Clip(first, 4<<10)); rest != "" {
				text += quote("output", rest)
			}
		}
	case c.Outcome.Bad() && c.Executed != result.NotExecuted && c.Config != "":
		text += quote("expected", c.Expected) + quote("actual", c.Output)
	case c.Output != "":
		text += quote("output", c.Output)
	}
	return text + Indent("  ", "reproduce: "+c.Reproduce)
}

// Failures explains the cells that block. Those that failed alike in one configuration, as all do
// when it is inert, are explained once.
func Failures(w io.Writer, cells []result.Cell) {
	type cause struct{ target, column, detail, output string }
	causeOf := func(c result.Cell) cause { return cause{c.Target, Column(c), c.Detail, c.Output} }
	alike := map[cause][]string{}
	byCase := map[string][]result.Cell{}
	for _, c := range cells {
		if c.Verdict.Blocks() {
			alike[causeOf(c)] = append(alike[causeOf(c)], c.Case)
		}
		if c.Digest != "" {
			byCase[c.Case] = append(byCase[c.Case], c)
		}
	}
	for _, c := range cells {
		names := alike[causeOf(c)]
		if !c.Verdict.Blocks() || names[0] != c.Case {
			continue
		}
		what, where := string(c.Outcome), "in "+c.Target
		if c.Config != "" { // An ordinary test has no configuration.
			where = fmt.Sprintf("under %s with %s", Column(c), c.Compiler)
		}
		if c.Verdict == result.UnexpectedPass {
			what = string(c.Verdict)
		}
		fmt.Fprint(w, Verdict(w, "FAIL", true), Indent("", fmt.Sprintf(" %s %s: %s", c.Case, where, what)), Explain(c))
		if len(names) > 1 {
			fmt.Fprint(w, Indent("  ", "the same in: "+Some(names[1:])))
		}
		if groups := Agreement(byCase[c.Case]); c.Outcome == result.WrongOutput && len(byCase[c.Case]) > 1 {
			fmt.Fprint(w, Indent("  ", "same output: "+groups))
			delete(byCase, c.Case)
		}
		fmt.Fprintln(w)
	}
}

// Some lists the first few of many names.
func Some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Agreement groups one case's configurations by what the program printed.
func Agreement(cells []result.Cell) string {
	groups := map[string][]string{}
	for _, c := range cells {
		groups[c.Digest] = append(groups[c.Digest], c.Config)
	}
	var parts []string
	for _, names := range groups {
		parts = append(parts, "["+strings.Join(names, " ")+"]")
	}
	slices.Sort(parts)
	return strings.Join(parts, " ")
}

// Tally counts cells by what they amount to.
type Tally struct {
	Native   int `json:"native"`
	Emulated int `json:"emulated"`
	Compiled int `json:"compiled"`
	Replayed int `json:"replayed"`
	Known    int `json:"known"`
	Skipped  int `json:"skipped"`
	Failed   int `json:"failed"`
}

// Count tallies cells.
func Count(cells []result.Cell) Tally {
	var t Tally
	for _, c := range cells {
		switch {
		case c.Verdict.Blocks():
			t.Failed++
		case c.Verdict == result.Known:
			t.Known++
		case c.Verdict == result.Skipped:
			t.Skipped++
		case c.Executed == result.Native:
			t.Native++
		case c.Executed == result.Emulated:
			t.Emulated++
		case c.Check == result.ReplayCheck:
			t.Replayed++
		default:
			t.Compiled++
		}
	}
	return t
}

func (t Tally) String() string {
	var parts []string
	for _, part := range []struct {
		n    int
		what string
	}{
		{t.Failed, "failed"}, {t.Native, "passed natively"}, {t.Emulated, "passed emulated"}, {t.Compiled, "compiled only"},
		{t.Replayed, "replayed"}, {t.Known, "known"}, {t.Skipped, "skipped"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.what))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no cells")
}

// Report writes a run: its failures, its table, and last its verdict.
func Report(w io.Writer, r *result.Report) {
	Failures(w, r.Cells)
	Table(w, r.Cells)
	for _, note := range slices.Concat(remarks(r.Cells), r.Notes) {
		fmt.Fprint(w, Indent("", "note: "+note))
	}
	for _, problem := range r.Problems {
		fmt.Fprint(w, Indent("", "problem: "+problem))
	}
	fmt.Fprintf(w, "%s: %s\n", Verdict(w, strings.ToUpper(string(r.Verdict)), r.Verdict.Blocks()), Count(r.Cells))
}

// remarks says why cells did not run, which entries were used, and what evidence was seen.
func remarks(cells []result.Cell) []string {
	counts := map[string]int{}
	type mark struct{ config, what string }
	totals, bearers := map[mark]int{}, map[mark]int{}
	for _, c := range cells {
		switch {
		case c.Verdict.Blocks():
		case c.Verdict == result.Pass && c.Entry != "":
			counts["passed on a retry by entry "+c.Entry]++
		case c.Entry != "":
			counts[fmt.Sprintf("%s by entry %s", c.Verdict, c.Entry)]++
		case c.Detail != "":
			counts[fmt.Sprintf("%s under %s: %s", c.Outcome, cmp.Or(c.Config, c.Target), c.Detail)]++
		}
		for what, n := range c.Evidence {
			totals[mark{c.Config, what}] += n
			bearers[mark{c.Config, what}] += min(n, 1)
		}
	}
	var lines []string
	for m, n := range totals {
		lines = append(lines, fmt.Sprintf("%s under %s: %d, in %s", m.what, m.config, n, Plural(bearers[m], "case")))
	}
	slices.Sort(lines)
	for _, text := range slices.Sorted(maps.Keys(counts)) {
		lines = append(lines, Plural(counts[text], "cell")+" "+text)
	}
	return lines
}

// Plural counts a regular noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
