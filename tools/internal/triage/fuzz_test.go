package triage

import (
	"testing"

	"stressgate/tools/internal/result"
)

// FuzzSignature checks that a failure's own output is taken to show it, or no script would be believed.
func FuzzSignature(f *testing.F) {
	f.Add("./a.go:9:2: internal compiler error: 'f': v12 is bad", false)
	f.Add("2.\tRunning pass 'Greedy' on function '@f'\nopt: a.ll: error: input module is broken!", false)
	f.Add("panic: index out of range [5]\nUnhandled exception. System.OverflowException: x", true)
	f.Fuzz(func(t *testing.T, output string, ran bool) {
		o := result.Observation{Outcome: result.CompilerCrash, Executed: result.NotExecuted, Output: output}
		if ran {
			o.Outcome, o.Executed = result.RunFailure, result.Native
		}
		if s := signatureOf(o); !s.shownIn(output) {
			t.Errorf("%q is not shown in its own output", s.message)
		}
	})
}
