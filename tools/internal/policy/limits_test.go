package policy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/yamlfile"
)

func numbered(prefix string, n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprint(prefix, i)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func TestLimits(t *testing.T) {
	for want, text := range map[string]string{
		"pairs of a test and a case": strings.Replace(oneEntry, "a.go", numbered("c", 2001)+"\n    tests: "+numbered("//t", 1000), 1),
		"more than 10000 values":     "variables: {v: " + numbered("", MaxValues+1) + "}",
		"longer than 64 KiB":         strings.Replace(oneEntry, "a.go", strings.Repeat("a*", MaxPattern), 1),
	} {
		if _, err := loadText(t, text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %.200v, want %q", err, want)
		}
	}
}

func TestFilesShareTheirLimits(t *testing.T) {
	catalog, err := config.Load("")
	if err != nil {
		t.Fatal(err)
	}
	reads, third := 0, []byte("#"+strings.Repeat("-", yamlfile.MaxMarks/3+1))
	_, err = LoadFrom(make([]File, 100), catalog, func(string) ([]byte, error) { reads++; return third, nil })
	if reads != 3 || !strings.Contains(fmt.Sprint(err), "with this file") {
		t.Errorf("after %d files: %v", reads, err)
	}
}

func TestLinksThatMultiply(t *testing.T) {
	root := t.TempDir()
	for level := range 3 {
		dir := filepath.Join(root, fmt.Sprint(level))
		err := os.Mkdir(dir, 0o777)
		for i := 0; i < 100 && err == nil; i++ {
			if name := filepath.Join(dir, fmt.Sprint(i)); level < 2 {
				err = os.Symlink(fmt.Sprint("../", level+1), name)
			} else {
				err = os.WriteFile(name, nil, 0o666)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if _, err := Find(root, []string{root + "/0"}); !strings.Contains(fmt.Sprint(err), "more than 100000 files") {
		t.Errorf("got %v", err)
	}
}

var positioned = regexp.MustCompile(`^p\.yaml:[1-9]`)

// FuzzLoad checks that a mistake has a position, and that an accepted entry is whole and reaches a
// Bazel test, through JSON, unchanged.
func FuzzLoad(f *testing.F) {
	catalog, err := config.Load("")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(oneEntry + "    tests: [//a/..., '@r//b']\n    action: flaky\n    when: [{not: {compiler: 'go >=1.2'}}, {config: x86+pgo, setting: //:s}]\n")
	f.Add(strings.Replace(oneEntry, "outcome: timeout", "matches: '(?m)a$', check: ir", 1))
	f.Add("variables: {v: [a, b]}\nunsupported: [&e {reason: r, cases: '*.c', when: {v: a}}, {<<: *e, when: {os: macos}}]")
	f.Add("required: [//a, {tests: //b:all, executed: native}]\nprofiles: {p: {required: //c}}\nmax_days: 5\nwarn_days: 0\non_expiry: block-affected")
	f.Add("unsupported: {reason: r, cases: ./, when: {os: linux}}")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := LoadFrom([]File{{Name: "p.yaml"}}, catalog, func(string) ([]byte, error) { return []byte(text), nil })
		if err != nil {
			if !positioned.MatchString(err.Error()) {
				t.Errorf("no position: %v", err)
			}
			return
		}
		var sent Rules
		data, err := json.Marshal(p.Rules())
		if err != nil || json.Unmarshal(data, &sent) != nil {
			t.Fatalf("%s cannot be sent (%v)", data, err)
		}
		for i, e := range p.Entries {
			whole := e.Reason != "" && len(e.Tests)+len(e.Cases) > 0 && e.Pos.Line > 0
			for _, name := range append(Texts(e.Tests), Texts(e.Cases)...) {
				whole = whole && name != ""
			}
			if e.Action == Unsupported {
				whole = whole && len(e.When.Keys()) > 0
			} else {
				whole = whole && p.Entry(e.ID) == e && e.Issue != "" && e.Owner != "" && (e.Action == Skip || e.Failure.Outcomes != nil || e.Failure.Matches != nil)
			}
			if !whole || sent[i].Effect() != e.Effect() {
				t.Errorf("accepted %+v, and sent %s", e, sent[i].Effect())
			}
		}
	})
}
