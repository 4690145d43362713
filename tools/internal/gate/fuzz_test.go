package gate

import (
	"regexp"
	"strings"
	"testing"
)

// FuzzReadAffected checks that a mistake has a line, and that nothing around a label can hide it.
func FuzzReadAffected(f *testing.F) {
	f.Add("\ufeff//a:b c.txt\r\n@@r//p/... # why\n//q:*\n", "//a (abc)")
	positioned := regexp.MustCompile(`^list:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, before, after string) {
		a, err := ReadAffected("list", []byte(strings.Join([]string{before, "//wanted:test", after}, "\n")))
		if err != nil && !positioned.MatchString(err.Error()) || err == nil && !a.Has("//wanted:test") {
			t.Errorf("got %+v, %v", a, err)
		}
	})
}
