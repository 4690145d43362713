package triage

import (
	"strings"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

// signature is what two failures must share to be the same one.
type signature struct {
	outcome result.Outcome
	// atRun is set if the program was built, and failed as it ran.
	atRun bool
	// step says which tool failed, and status how it or the program ended.
	step, status string
	// message is the complaint, without what changes as the program does.
	message string
}

var (
	// complaint matches a line in which a compiler or a runtime says why it stopped.
	complaint = lazy.Regexp(`(?m)^(?:panic|fatal error): .*|^Unhandled exception\. [\w.]+|^Stack overflow|(?:Assertion|Assert failure|UNREACHABLE|LLVM ERROR|` +
		`internal compiler error|error in backend|Bad machine code|terminate called|during \w+ pass).*|Running pass ['"][^'"\n]*`)
	rejection = lazy.Regexp(`\berror( \w+)?: .*`)
	// incidental matches names, places and numbers.
	incidental = lazy.Regexp(`'[^'\n]*'|‘[^’\n]*’|[%@][\w.$]+|\S*/\S+|\b0x[[:xdigit:]]+|\d+`)
)

// maxComplaints keeps a flood of errors from having to be preserved whole.
const maxComplaints = 3

func signatureOf(o result.Observation) signature {
	s := signature{outcome: o.Outcome, atRun: o.Executed != result.NotExecuted, status: o.Status}
	if !s.atRun {
		s.step = incidental().ReplaceAllString(o.Detail, "_")
	}
	if o.Outcome != result.Timeout && o.Outcome != result.WrongOutput {
		s.message = message(o.Output, s.atRun)
	}
	return s
}

func message(output string, atRun bool) string {
	lines := complaint().FindAllString(output, maxComplaints)
	if lines == nil && !atRun {
		lines = rejection().FindAllString(output, 1)
		// A verifier gives its reason first, and an error that is the same for every reason last.
		if first, _, _ := strings.Cut(strings.TrimSpace(output), "\n"); !strings.Contains(first, ":") || lines == nil {
			lines = append(lines, first)
		}
	}
	return incidental().ReplaceAllString(strings.Join(lines, "\n"), "_")
}

// shownIn reports whether all that some commands printed has the failure's message.
func (s signature) shownIn(output string) bool {
	// A path or a quotation may begin before a complaint and reach into it, so those are also taken by themselves.
	output = incidental().ReplaceAllString(output, "_") + "\n" + message(output, s.atRun)
	for line := range strings.SplitSeq(s.message, "\n") {
		if !strings.Contains(output, line) && !strings.HasPrefix(line, "Running pass") { // There the quotes are unbalanced.
			return false
		}
	}
	return true
}
