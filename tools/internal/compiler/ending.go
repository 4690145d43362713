package compiler

import (
	"syscall"

	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// StepEnding returns what was wrong with the way that one tool of a compiler ended, or nil. A
// time-out, a flood or a signal means the same for every compiler; diagnose tells apart the rest.
func StepEnding(what string, c proc.Command, r proc.Result, diagnose func(what string, r proc.Result) *result.Failure) *result.Failure {
	var f *result.Failure
	switch {
	case r.OK():
		return nil
	case r.TimedOut:
		return result.Failf(result.Timeout, r.Output, "%s did not finish in %s", what, c.Timeout)
	case r.Flooded:
		return result.Failf(result.CompilerCrash, r.Output, "%s printed more than %d MiB", what, proc.MaxOutput>>20)
	case r.Signal == syscall.SIGKILL:
		f = result.Failf(result.CompilerCrash, r.Output, "%s was killed, perhaps for lack of memory", what)
		f.Transient = true
	default:
		f = diagnose(what, r)
	}
	f.Status = r.Status()
	return f
}
