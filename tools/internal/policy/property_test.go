package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"stressgate/tools/internal/label"
	"stressgate/tools/internal/property"
)

// The models in this file follow docs/policies.md, and share no code with what they check.

func modelGlob(glob, name string, startsLevel bool) bool {
	switch {
	case glob == "":
		return name == ""
	case startsLevel && strings.HasPrefix(glob, "**/") && modelGlob(glob[3:], name, true):
		return true
	case glob[0] != '*':
		return name != "" && name[0] == glob[0] && modelGlob(glob[1:], name[1:], glob[0] == '/')
	}
	rest, crosses := strings.CutPrefix(glob[1:], "*")
	for i := 0; i <= len(name) && (crosses || !strings.Contains(name[:i], "/")); i++ {
		if modelGlob(rest, name[i:], false) {
			return true
		}
	}
	return false
}

func spelled(most int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, most), func(parts []string) string { return strings.Join(parts, "") })
}

var (
	someGlob = spelled(4, "a", "/", "*", "**/", "**", "b", "[a]", "?", ".")
	someName = spelled(4, "a", "/", "b", "[a]", "?", ".", "\n", "é")
)

func TestGlobsAgainstModel(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		for _, glob := range rapid.SliceOfN(someGlob, 20, 20).Draw(t, "globs") {
			// Few random names match, so some are made from the glob.
			own := []string{strings.ReplaceAll(glob, "**/", ""), strings.ReplaceAll(glob, "*", ""), strings.ReplaceAll(glob, "*", "a/b")}
			for _, name := range append(own, rapid.SliceOfN(someName, 10, 10).Draw(t, "names")...) {
				if got := Glob(glob).Matches(name); got != modelGlob(glob, name, true) {
					t.Fatalf("%q on %q: got %t", glob, name, got)
				}
			}
		}
	})
}

func FuzzGlob(f *testing.F) {
	f.Add("a/**/*.go", "a/b/c.go")
	f.Add("a/**/**/b", "a/b")
	f.Fuzz(func(t *testing.T, glob, name string) {
		got := Glob(glob).Matches(name)
		text := glob + "\x00" + name
		if len(name) < 40 && strings.Count(glob, "*") < 7 && !strings.ContainsRune(text, '\ufffd') && got != modelGlob(glob, name, true) {
			t.Errorf("%q on %q: got %t", glob, name, got)
		}
	})
}

// target is a label, or with the name "all" or "..." a pattern.
type target struct {
	dirs []string
	name string
}

func someTarget(names ...string) *rapid.Generator[target] {
	return rapid.Custom(func(t *rapid.T) target {
		return target{rapid.SliceOfN(rapid.SampledFrom([]string{"a", "ab"}), 0, 2).Draw(t, "dirs"), rapid.SampledFrom(names).Draw(t, "name")}
	})
}

func (p target) String() string {
	if p.name == "..." {
		return "//" + strings.Join(append(slices.Clone(p.dirs), "..."), "/")
	}
	return "//" + strings.Join(p.dirs, "/") + ":" + p.name
}

func (p target) covers(t target) bool {
	if p.name == "..." {
		return len(p.dirs) <= len(t.dirs) && slices.Equal(p.dirs, t.dirs[:len(p.dirs)])
	}
	return slices.Equal(p.dirs, t.dirs) && (p.name == "all" || p.name == t.name)
}

var (
	factKeys   = []string{"os", "arch", "mode"}
	someValues = rapid.SliceOfN(rapid.SampledFrom([]string{"x", "y"}), 1, 2)
)

func someCondition(depth int) *rapid.Generator[Condition] {
	return rapid.Custom(func(t *rapid.T) (c Condition) {
		for range rapid.IntRange(0, 2).Draw(t, "clauses") {
			clause := Clause{Is: rapid.MapOfN(rapid.SampledFrom(factKeys), someValues, 0, 2).Draw(t, "is")}
			if depth > 0 {
				clause.Not = someCondition(depth-1).Draw(t, "not")
			}
			c = append(c, clause)
		}
		return c
	})
}

func modelHolds(c Condition, facts Facts) bool {
	for _, clause := range c {
		holds := len(clause.Not) == 0 || !modelHolds(clause.Not, facts)
		for key, values := range clause.Is {
			holds = holds && slices.ContainsFunc(facts[key], func(v string) bool { return slices.Contains(values, v) })
		}
		if holds {
			return true
		}
	}
	return len(c) == 0
}

// A target gets its rules in two steps: a slice while only some facts are known, then an index.
func TestMatchingAgainstModel(t *testing.T) {
	matched := 0
	property.Check(t, func(t *rapid.T) {
		var rules Rules
		tests := map[*Rule][]target{}
		for i := range 30 {
			r := &Rule{ID: fmt.Sprint(i), When: someCondition(2).Draw(t, "when")}
			for _, glob := range rapid.SliceOfN(someGlob, 0, 2).Draw(t, "cases") {
				r.Cases = append(r.Cases, Glob(glob))
			}
			tests[r] = rapid.SliceOfN(someTarget("...", "all", "t", "s"), 0, 2).Draw(t, "tests")
			for _, p := range tests[r] {
				pattern, err := label.ParsePattern(p.String())
				if err != nil {
					t.Fatal(err)
				}
				r.Tests = append(r.Tests, pattern)
			}
			rules = append(rules, r)
		}
		facts := Facts{}
		for _, key := range factKeys {
			facts[key] = someValues.Draw(t, key)[rapid.IntRange(0, 1).Draw(t, "dropped"):]
		}
		early := maps.Clone(facts)
		for _, key := range rapid.SliceOf(rapid.SampledFrom(factKeys)).Draw(t, "unknown") {
			delete(early, key)
		}
		targets, labels := rapid.SliceOfN(someTarget("t", "s"), 0, 2).Draw(t, "targets"), []string(nil)
		for _, own := range targets {
			labels = append(labels, own.String())
		}
		cases := rapid.SliceOfN(someName, 1, 5).Draw(t, "cases")
		index := rules.Slice(labels, rapid.SampledFrom([][]string{cases, nil}).Draw(t, "listed"), early).Index(facts)
		for _, name := range cases {
			var got, want []string
			for _, r := range index.For(name) {
				got = append(got, r.ID)
			}
			for _, r := range rules {
				reached := len(r.Tests) == 0 || slices.ContainsFunc(tests[r], func(p target) bool { return slices.ContainsFunc(targets, p.covers) })
				if len(targets) == 0 {
					reached = len(r.Cases) > 0
				}
				named := len(r.Cases) == 0 || slices.ContainsFunc(r.Cases, func(g Glob) bool { return modelGlob(string(g), name, true) })
				if reached && named && modelHolds(r.When, facts) {
					want = append(want, r.ID)
				}
				if r.When.Holds(early) && !modelHolds(r.When, facts) {
					t.Fatalf("%s was taken to hold before %v was known", r.When, facts)
				}
			}
			if matched += len(want); !slices.Equal(got, want) {
				t.Fatalf("%q has rules %v, want %v", name, got, want)
			}
		}
	})
	if matched < 100 {
		t.Errorf("only %d rules matched, which shows little", matched)
	}
}

// modelDate counts days from the start of 2096, which brings in leap years and one that is not.
func modelDate(n int) (year, month, day int) {
	for year, month = 2096, 1; ; month++ {
		if month > 12 {
			year, month = year+1, 1
		}
		length := []int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
		if month == 2 && year%4 == 0 && year%100 != 0 {
			length++
		}
		if n < length {
			return year, month, n + 1
		}
		n -= length
	}
}

func TestExpiryAgainstModel(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		gate := Gate{
			MaxDays: rapid.IntRange(1, 400).Draw(t, "max_days"), WarnDays: rapid.IntRange(0, 30).Draw(t, "warn_days"),
			OnExpiry: rapid.SampledFrom([]OnExpiry{BlockAll, BlockAffected}).Draw(t, "on_expiry"),
		}
		today, affected := rapid.IntRange(2, 2000).Draw(t, "today"), rapid.Bool().Draw(t, "affected")
		year, month, day := modelDate(today)
		second := rapid.OneOf(rapid.IntRange(0, 86399), rapid.Just(86399)).Draw(t, "second")
		now := time.Date(year, time.Month(month), day, 0, 0, second, 0, time.UTC).In(time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(t, "zone")))
		for _, left := range []int{-2, -1, 0, 1, gate.WarnDays, gate.WarnDays + 1, gate.MaxDays, gate.MaxDays + 1, rapid.IntRange(0, 500).Draw(t, "left")} {
			year, month, day := modelDate(today + left)
			expires, err := ParseDate(fmt.Sprintf("%d-%02d-%02d", year, month, day))
			if err != nil {
				t.Fatal(err)
			}
			p := Policy{Gate: gate, Entries: []*Entry{{Action: Unsupported}, {Action: Skip, Expires: expires}}}
			found := p.Audit(Day(now), func(*Entry) bool { return affected })
			blocks := left < 0 && (affected || gate.OnExpiry == BlockAll) || left > gate.MaxDays
			if mentioned := blocks || left <= gate.WarnDays; len(found) > 1 || (len(found) == 1) != mentioned || mentioned && found[0].Blocks != blocks {
				t.Fatalf("with %d days left at %s: %+v", left, now, found)
			}
		}
	})
}
