package testcase

import (
	"io"
	"reflect"
	"strings"
	"testing"
)

// A pipe may cut the output anywhere.
func FuzzGoOutput(f *testing.F) {
	f.Add("\x16=== RUN   TestA\nsaid\x16--- FAIL: TestA (0.01s)\n\x16=== RUN   TestB\n", uint(20))
	f.Fuzz(func(t *testing.T, text string, at uint) {
		at %= uint(len(text) + 1)
		whole, cut := &GoOutput{Log: io.Discard}, &GoOutput{Log: io.Discard}
		_, _ = io.WriteString(whole, text)
		_, _ = io.WriteString(cut, text[:at])
		_, _ = io.WriteString(cut, text[at:])
		if a, b := whole.Report(), cut.Report(); !reflect.DeepEqual(a, b) {
			t.Errorf("%+v became %+v", a, b)
		}
	})
}

// Only lit's own word makes a pass.
func FuzzReadLit(f *testing.F) {
	f.Add(`{"tests": [{"name": "s :: a.ll", "code": "UNRESOLVED"}]} {"tests": [{"code": "XFAIL"}, {}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		suite, _ := ReadLit(strings.NewReader(text))
		if suite == nil || strings.Contains(text, "PASS") || strings.Contains(text, `\u`) {
			return
		}
		for _, c := range suite.Cases {
			if c.Failure == nil && c.Skipped == nil {
				t.Errorf("%q passed", c.Name)
			}
		}
	})
}
