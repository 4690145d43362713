package query

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// FuzzRead checks that a rule which comes twice changes nothing, and that a cut-off one is refused.
func FuzzRead(f *testing.F) {
	f.Add(output)
	f.Add(`{"rule":{"name":"//a:s","ruleClass":"test_suite","attribute":[{"name":"tests","stringListValue":["//a:s"]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		tests, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		twice, err := Read(strings.NewReader(text + "\n" + text))
		if diff := cmp.Diff(tests, twice); err != nil || diff != "" {
			t.Errorf("%v\n%s", err, diff)
		}
		if _, err := Read(strings.NewReader(text + `{"rule":`)); err == nil {
			t.Error("output that was cut off was accepted")
		}
		if slices.ContainsFunc(tests, func(t Test) bool { return !strings.HasSuffix(t.Kind, "_test") || t.Names()[0] != t.Label }) {
			t.Errorf("got %+v", tests)
		}
	})
}
