package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"stressgate/tools/internal/gate"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/diff"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/yamlfile"
)

var today = time.Date(2027, 1, 10, 0, 0, 0, 0, time.UTC)

// crowded is a verdict with n of everything, each made of text.
func crowded(n int, text string) *Report {
	v, p := &gate.Verdict{AsOf: "2027-01-10", Diff: &diff.Diff{}}, &policy.Policy{}
	for i := range n {
		id, text := fmt.Sprint("e", i), fmt.Sprint(i, text)
		v.Problems, v.Notes = append(v.Problems, text), append(v.Notes, text)
		v.Diff.Changes = append(v.Diff.Changes, diff.Change{Kind: diff.Added, ID: id, Reason: text, Details: []string{text}})
		v.Checks = append(v.Checks, gate.Check{Required: label.Pattern(text), Met: i < n-1})
		p.Entries = append(p.Entries, &policy.Entry{ID: id, Owner: text, Issue: text, Expires: today})
		v.Cells = append(v.Cells, result.Cell{Case: text, Verdict: result.Known, Entry: id}, result.Cell{
			Case: text, Config: "x86", Verdict: result.Fail, Reproduce: text,
			Outcome: result.WrongOutput, Detail: text, Output: text, Expected: "right\n",
			Change: &result.Change{Functions: []result.FunctionChange{{Name: text}}},
		})
	}
	v.Conclude()
	return New(v, p, today)
}

func render(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestMarkdownFitsAComment(t *testing.T) {
	for name, r := range map[string]*Report{
		"many":      crowded(2000, "x"),
		"long":      crowded(30, strings.Repeat("日本語\n", 3000)),
		"backticks": crowded(30, strings.Repeat("`", 5000)),
		"escapes":   crowded(30, strings.Repeat("\x00\xff\"|", 2000)),
	} {
		text := render(t, r.Markdown)
		if len(text) > MaxMarkdown || !utf8.ValidString(text) {
			t.Errorf("%s: %d bytes, valid UTF-8 %v", name, len(text), utf8.ValidString(text))
		}
		for _, want := range []string{"Gate blocked", "### What blocks\n\n- `", "</details>", "| BLOCKS |", "### Policy changes", "**Added", "### Known issues", "### Replay", "### Notes", "more not shown"} {
			if !strings.Contains(text, want) {
				t.Errorf("%s: %q was crowded out", name, want)
			}
		}
	}
}

func TestEveryFormatQualifiesTheVerdict(t *testing.T) {
	r := New(&gate.Verdict{
		AsOf: "2027-01-10", Infrastructure: true,
		Diff:   &diff.Diff{Settings: []diff.Setting{{Text: "max_days is now 900", Loosens: true}}},
		Checks: []gate.Check{{Required: "//a:idle", Met: true, Unaffected: true}, {Required: "//a:run", Executed: result.Native}},
	}, &policy.Policy{}, today)
	var text strings.Builder
	r.Text(&text)
	for name, got := range map[string]string{"text": text.String(), "Markdown": render(t, r.Markdown), "HTML": render(t, r.HTML)} {
		for _, want := range []string{"Infrastructure failure", "loosens the gate", "max_days is now 900", "unaffected", "//a:run (executed: native)"} {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %q", name, want)
			}
		}
	}
}

func TestPageLimitsOutputs(t *testing.T) {
	r := crowded(600, "")
	for i := range r.Cells {
		r.Cells[i].Output = strings.Repeat("x", result.MaxKept)
	}
	page := render(t, New(r.Verdict, r.policy, today).HTML)
	if len(page) > maxExhibitBytes+1<<20 {
		t.Errorf("the page has %d bytes", len(page))
	}
	for _, want := range []string{"550 more are in the grid", "had no room for this output", `id="story-1200"`, "100 more not shown"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestGridKeepsCellsThatShareAPlace(t *testing.T) {
	v := &gate.Verdict{}
	for _, verdict := range []result.Verdict{result.Pass, result.Fail, result.Pass} {
		v.Cells = append(v.Cells, result.Cell{Case: "a.go", Config: "x86", Compiler: "go", Verdict: verdict})
	}
	if row := New(v, &policy.Policy{}, today).grids()[0].Rows[0]; len(row.Marks) != 3 || row.worst != 0 {
		t.Errorf("got %+v, want three marks in a failed row", row)
	}
}

func TestAnnotate(t *testing.T) {
	soon := gate.Annotation{Pos: yamlfile.Pos{File: "p/a:b,c.yaml", Line: 3}, Text: "100%\nsoon"}
	list := []gate.Annotation{soon, soon, {Pos: yamlfile.Pos{File: "/outside.yaml", Line: 1}, Text: "far"}}
	var want []string
	for line := 1; line <= 12; line++ {
		list = append(list, fault("p/k.yaml", line, "late"))
		want = append(want, fmt.Sprintf("::error file=sub/p/k.yaml,line=%d,title=stressgate::late", line))
	}
	want = append(want[:9], "::error title=stressgate::3 more errors not shown here; see the log",
		"::warning file=sub/p/a%3Ab%2Cc.yaml,line=3,title=stressgate::100%25%0Asoon", "::warning title=stressgate::far", "")
	var log strings.Builder
	Annotate(&log, "sub", list)
	if d := cmp.Diff(want, strings.Split(log.String(), "\n")); d != "" {
		t.Error(d)
	}
}

func TestMistakes(t *testing.T) {
	got := Mistakes(errors.New("policies/my llvm.yaml:12:11: unknown arch \"a.yml:1: x\"\nno Bazel\np/b.YML:2: bad"))
	want := []gate.Annotation{fault("policies/my llvm.yaml", 12, `unknown arch "a.yml:1: x"`), fault("p/b.YML", 2, "bad")}
	if d := cmp.Diff(want, got); d != "" {
		t.Error(d)
	}
}
