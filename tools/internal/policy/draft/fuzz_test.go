package draft

import (
	"strings"
	"testing"

	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// FuzzPattern checks that a drafted signature covers the failure that it was drafted from.
func FuzzPattern(f *testing.F) {
	f.Add("=== RUN a\n  /tmp/a.go:12: got 0xc000123456 in 1.5s\r\n", "other\n", true)
	f.Add("panic: goroutine 1 (x)\n", "", false)
	f.Fuzz(func(t *testing.T, output, expected string, wrong bool) {
		// JSON has made the output valid.
		o := result.Observation{Outcome: result.RunFailure, Output: strings.ToValidUTF8(output, "\ufffd"), Status: "exit status 1"}
		if wrong {
			o.Outcome, o.Expected, o.Status = result.WrongOutput, expected, ""
		}
		if re := pattern(o); !(policy.Signature{Matches: re}).Covers(o) {
			t.Errorf("%s does not cover %q", re, o.Output)
		}
	})
}
