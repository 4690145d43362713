package ordinary

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzGoPattern checks that a case's filter selects that case, and survives a split at commas.
func FuzzGoPattern(f *testing.F) {
	f.Add(`TestA/a,b[1]/\,`)
	f.Fuzz(func(t *testing.T, name string) {
		if !utf8.ValidString(name) {
			return
		}
		levels := strings.Split(name, "/")
		for i, pattern := range strings.Split(goPattern(levels, regexp.QuoteMeta), "/") {
			if re, err := regexp.Compile(pattern); err != nil || strings.Contains(pattern, ",") || !re.MatchString(levels[i]) || re.MatchString(levels[i]+"x") {
				t.Errorf("%q is no filter for %q (%v)", pattern, levels[i], err)
			}
		}
	})
}
