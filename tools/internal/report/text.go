package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/policy/diff"
	"stressgate/tools/internal/result"
)

// Text writes the verdict for a terminal: the verdict, what blocks, the required checks, the
// policy's changes, and then the entries that were relied on.
func (r *Report) Text(w io.Writer) {
	if r.AsOf == "" {
		r.sizeText(w)
		console.Report(w, &r.Report)
		return
	}
	word := "PASS"
	if r.Blocked() {
		word = "BLOCKED"
	}
	fmt.Fprint(w, console.Verdict(w, "GATE "+word, r.Blocked()), console.Indent("", fmt.Sprintf(" %s\ncells: %s\n%s", r.Scope(), console.Count(r.Cells), strings.Join(r.Cautions(), "\n"))), "\n")
	for _, problem := range r.Problems {
		fmt.Fprintln(w, console.Indent("", "BLOCKS "+problem))
	}
	console.Failures(w, r.Cells)
	if step := r.NextStep(); step != "" {
		fmt.Fprintf(w, "%s\n  %s\n\n", nextStepAdvice, step)
	}

	if checks := r.checks(); checks != nil {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintf(table, "required\t\t%s\n", strings.Join(checkColumns, "\t"))
		for _, c := range checks {
			fmt.Fprintf(table, "%s\t%s\t%s\n", console.Plain(c.Name), c.State, join(c.Counts, "\t"))
		}
		_ = table.Flush()
		fmt.Fprintln(w)
	}
	if changes := r.policyChanges(diff.Text); changes != "" {
		fmt.Fprintln(w, "policy changes:", changes)
	}
	r.sizeText(w)
	for _, u := range r.relied() {
		fmt.Fprintln(w, console.Indent("", fmt.Sprintf("%s: %s, in %s of %s\n  %s, %s, until %s",
			u.State, u.ID, console.Plural(u.Cells, "cell"), console.Some(u.Cases), u.Issue, u.Owner, u.Date())))
	}
	for _, note := range r.Notes {
		fmt.Fprint(w, console.Indent("", "note: "+note))
	}
}

// sizeText writes each compiler's size changes. Cells that are not replayed have no part in them.
func (r *Report) sizeText(w io.Writer) {
	replayed := map[string][]result.Cell{}
	for _, c := range r.Cells {
		if c.Check == result.ReplayCheck {
			replayed[c.Compiler] = append(replayed[c.Compiler], c)
		}
	}
	for _, compiler := range slices.Sorted(maps.Keys(replayed)) {
		console.Changes(w, replayed[compiler])
	}
}

func join(counts []int, separator string) string {
	words := make([]string, len(counts))
	for i, n := range counts {
		words[i] = fmt.Sprint(n)
	}
	return strings.Join(words, separator)
}
