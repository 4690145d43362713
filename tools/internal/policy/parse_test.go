package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stressgate/tools/internal/config"
)

func loadText(t *testing.T, text string) (*Policy, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "p.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	catalog, err := config.Load("")
	if err != nil {
		t.Fatal(err)
	}
	return Load([]File{{"p.yaml", path}}, catalog)
}

func mustLoadText(t *testing.T, text string) *Policy {
	t.Helper()
	p, err := loadText(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const oneEntry = `known_issues:
  - id: one
    issue: https://github.com/golang/go/issues/1
    owner: "@team"
    reason: It fails.
    expires: 2027-03-01
    cases: a.go
    failure: {outcome: timeout}
`

func TestMistakes(t *testing.T) {
	for _, tc := range [][3]string{
		{`"@team"`, `@team`, "p.yaml:4:12: not valid YAML"},
		{`"@team"`, `[team`, "while parsing a flow sequence from line 4"},
		{`"@team"`, `#team`, "p.yaml:4:11: the value is empty"},
		{"https://github.com/golang/go/issues/1", "1234", "3:12: \"1234\" is not a link"},
		{"2027-03-01", "03/04/2027", "6:14: date \"03/04/2027\" is ambiguous"},
		{"2027-03-01", "2027-02-30", "is not a date"},
		{"2027-03-01", "2027-03-01T12:00:00+09:00", "is not a date"},
		{"cases: a.go", "cases: []", "the list is empty"},
		{"cases: a.go", "cases: //a:b", "is a label"},
		{"cases: a.go", "tests: //a:b*", "wildcard"},
		{"cases: a.go", "action: skip", "names nothing"},
		{"cases: a.go", "cases: a.go\n    cases: b.go", `8:5: key "cases" is also on line 7`},
		{"cases: a.go", "cases: a.go\n    when: {}", "the condition is empty"},
		{"cases: a.go", "cases: a.go\n    when:", "the list is empty"},
		{"cases: a.go", "cases: a.go\n    when: x86", "expected a mapping"},
		{"cases: a.go", "cases: a.go\n    when: {compiler: og}", `unknown compiler "og"`},
		{"cases: a.go", "cases: a.go\n    when: {compiler: go new}", "is not a version range"},
		{"cases: a.go", "cases: a.go\n    when: {gpu: amd}", `unknown key "gpu"`},
		{"cases: a.go", "cases: a.go\n    attempts: 5", "only for \"action: flaky\""},
		{"cases: a.go", "cases: a.go\n    action: ignore", "use one of: expect-failure, flaky, quarantine, skip"},
		{"{outcome: timeout}", "{}", "would match any failure"},
		{"{outcome: timeout}", "{outcome: pass}", `unknown failing outcome "pass"`},
		{"{outcome: timeout}", "{matches: 'f('}", "the syntax is RE2"},
		{"    failure: {outcome: timeout}\n", "", `has no "failure"`},
		{"known_issues:", "version: 2\nknown_issues:", "upgrade stressgate"},
		{"known_issues:", "max_days: 5\n---\nmax_days: 900\nknown_issues:", "is also set at p.yaml:1:11"},
		{"known_issues:", "unsupported: {reason: r, cases: a}\nknown_issues:", `has no "when"`},
	} {
		if _, err := loadText(t, strings.Replace(oneEntry, tc[0], tc[1], 1)); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("with %q: got %v, want %q", tc[1], err, tc[2])
		}
	}
}
