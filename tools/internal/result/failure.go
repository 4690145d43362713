package result

import (
	"errors"
	"fmt"
	"strings"
)

// Failure is an error that is the doing of the compiler or the case, so it becomes a cell's
// outcome and a policy can cover it. Any other error is stressgate's or the machine's, and ends
// the run.
type Failure struct {
	Observation
	// Transient marks a time-out or a kill from outside, which must not be cached.
	Transient bool `json:"-"`
}

// Failf returns a Failure with the given output and detail.
func Failf(outcome Outcome, output, format string, args ...any) *Failure {
	return &Failure{
		Outcome: outcome, Executed: NotExecuted, Output: output, Detail: fmt.Sprintf(format, args...),
		Transient: outcome == Timeout,
	}
}

func (f *Failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", f.Outcome, f.Detail, f.Output))
}

// AsFailure returns the Failure in err, or nil.
func AsFailure(err error) *Failure {
	f, _ := errors.AsType[*Failure](err)
	return f
}

// During says what was being done when err happened. A Failure stays a Failure.
func During(what string, err error) error {
	if f := AsFailure(err); f != nil {
		wrapped := *f
		wrapped.Detail = what + ": " + f.Detail
		return &wrapped
	}
	if err != nil {
		return fmt.Errorf("%s: %w", what, err)
	}
	return nil
}
