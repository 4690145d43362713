package edit

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/policy"
)

var (
	oneFile = []policy.File{{Name: "p.yaml", Path: "p.yaml"}}
	lastDay = time.Date(2031, 4, 5, 0, 0, 0, 0, time.UTC)
)

func loader(f *testing.F) (*config.Catalog, func(string) (*policy.Policy, error)) {
	catalog, err := config.Load("")
	if err != nil {
		f.Fatal(err)
	}
	return catalog, func(text string) (*policy.Policy, error) {
		return policy.LoadFrom(oneFile, catalog, func(string) ([]byte, error) { return []byte(text), nil })
	}
}

func skipping(text string) *policy.Entry {
	return &policy.Entry{ID: "added-here", Action: policy.Skip, Cases: []policy.Glob{"a.go"}, Issue: "https://a.b/1", Owner: text, Reason: text, Expires: lastDay}
}

// FuzzFormat checks that any text that a user gives is read back as it was given.
func FuzzFormat(f *testing.F) {
	_, load := loader(f)
	for _, seed := range []string{"a: \"b\" # c\nd", `it's \d`, "No", "@org/team", "1e3", "a\u2028b\x7f\U000e0001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text = strings.TrimSpace(text); text == "" || !utf8.ValidString(text) {
			return
		}
		e := skipping(text)
		e.Action, e.Failure.Matches = policy.Quarantine, regexp.MustCompile(regexp.QuoteMeta(text))
		p, err := load("known_issues:\n" + Format(e, "  "))
		if err != nil || len(p.Entries) != 1 || identity(p.Entries[0]) != identity(e) {
			t.Errorf("it is not read back (%v):\n%s", err, Format(e, "  "))
		}
	})
}

// FuzzEdit makes one edit to a valid file. It must be refused, or else change nothing but what was meant.
func FuzzEdit(f *testing.F) {
	catalog, load := loader(f)
	const flow = "{id: a, issue: 'https://a.b/1', owner: é, reason: r, expires: 2027-01-01, cases: a, action: skip}"
	const block = "id: b\n  issue: https://a.b/1\n  owner: o\n  reason: |\n    r\n\n    # s\n  expires: &d \"2027-01-01\" # why\n  cases: a\n  action: skip\n"
	for _, seed := range []string{
		"", "known_issues: []\nmax_days: 5", "\ufeffknown_issues:\r\n- " + flow + "\r\nrequired: //a", "known_issues: [" + flow + "]\n...\n",
		"# c\nknown_issues:\n- &b\n  " + block + "\n# d\n- <<: *b\n  id: c\n- {<<: *b, id: d, expires: *d}\nvariables: {v: a}\n",
		"known_issues:\n  " + block + "on_expiry: block-affected\n---\nunsupported:\n- {reason: r, cases: a, when: {os: linux}}\nwarn_days: 1",
		"{unsupported: [\n {reason: r, cases: a, when: {os: linux}}], required: [\n//a]}", "{unsupported: [\n {reason: r, cases: a, when: {os: linux}}], required: [//a,\n]}",
	} {
		for op := range uint8(6) {
			f.Add(seed, op)
		}
	}
	f.Fuzz(func(t *testing.T, text string, op uint8) {
		before, err := load(text)
		parsed, parseErr := parse("p.yaml", []byte(text))
		if err != nil || parseErr != nil {
			return
		}
		if parsed.String() != text {
			t.Fatalf("with no edit it is %q", parsed)
		}
		ed := New(before, oneFile, catalog)
		ed.texts["p.yaml"] = parsed
		want := slices.Clone(before.Entries)
		switch i := int(op/3) % max(len(want), 1); {
		case op%3 == 0 || len(want) == 0:
			want, err = append(want, skipping("r")), ed.Add(oneFile[0], []*policy.Entry{skipping("r")})
		case op%3 == 1 && want[i].Action != policy.Unsupported:
			renewed := *want[i]
			renewed.Expires, err = lastDay, ed.Renew(want[i:i+1], lastDay)
			want[i] = &renewed
		case len(ed.Remove(want[i:i+1])) == 0:
			want = slices.Delete(want, i, i+1)
		}
		if _, refusal := ed.Changes(); err != nil || refusal != nil {
			return
		}
		after, err := load(parsed.String())
		if err != nil || !slices.Equal(identities(after.Entries), identities(want)) || settings(after) != settings(before) {
			t.Errorf("it became %q (%v)", parsed, err)
		}
	})
}

func identities(entries []*policy.Entry) (all []string) {
	for _, e := range entries {
		all = append(all, identity(e))
	}
	slices.Sort(all)
	return all
}
