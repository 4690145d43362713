package label

import (
	"strings"
	"testing"
)

func FuzzParsePattern(f *testing.F) {
	for _, seed := range []string{"//a/b", "@@r+//a:b/c", "@//...", "//a/...:all", "//:all", "@r", "//a:b/..."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Canonical(text)
		p, err := ParsePattern(text)
		if err != nil {
			return
		}
		if again, err := ParsePattern(string(p)); again != p {
			t.Fatalf("%q is %q, and that is %q (%v)", text, p, again, err)
		}
		// A pattern that can cover no label would be an entry that does nothing.
		member := Canonical(text)
		if dir, ok := strings.CutSuffix(string(p), "..."); ok && strings.HasSuffix(dir, "/") {
			member = dir + "x:y"
		}
		if !p.Matches(member) || p.Exact() && (member != string(p) || p.Matches(member+"x")) {
			t.Errorf("%q is %q, which is wrong about %q", text, p, member)
		}
	})
}
