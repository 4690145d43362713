// Package result defines what is observed of a cell, and the file that holds a run's cells.
package result

import "slices"

// Outcome is what happened to a cell, before any policy.
type Outcome string

// The outcomes.
const (
	Passed           Outcome = "pass"     // ran, with the right output
	Compiled         Outcome = "compiled" // compiled and verified, not executed
	NotRun           Outcome = "not-run"
	WrongOutput      Outcome = "wrong-output"
	RunFailure       Outcome = "run-failure"
	Timeout          Outcome = "timeout"
	CompileError     Outcome = "compile-error"
	CompilerCrash    Outcome = "compiler-crash"
	VerifierFailure  Outcome = "verifier-failure"
	Nondeterministic Outcome = "nondeterministic"
	Inert            Outcome = "inert"
	ReplayDiff       Outcome = "replay-diff"
	ReplayMiss       Outcome = "replay-miss"
)

// BadOutcomes lists the outcomes that are failures.
var BadOutcomes = []Outcome{
	WrongOutput, RunFailure, Timeout, CompileError, CompilerCrash, VerifierFailure,
	Nondeterministic, Inert, ReplayDiff, ReplayMiss,
}

// Bad reports whether the outcome is a failure. One that is not known to be good is bad.
func (o Outcome) Bad() bool { return o != Passed && o != Compiled && o != NotRun }

// Verdict is what the policy makes of an outcome.
type Verdict string

// The verdicts.
const (
	Pass           Verdict = "pass"
	Fail           Verdict = "fail"
	Known          Verdict = "known"
	Skipped        Verdict = "skipped"
	UnexpectedPass Verdict = "unexpected-pass"
)

// Blocks reports whether the verdict fails a run. One that is not known to be harmless does.
func (v Verdict) Blocks() bool { return v != Pass && v != Known && v != Skipped }

// Executed says how a cell's program ran.
type Executed string

// The ways to execute.
const (
	Native      Executed = "native"
	Emulated    Executed = "emulated"
	NotExecuted Executed = "no"
)

// ReplayCheck is the Check of a replayed context.
const ReplayCheck = "replay"

// Observation is one attempt at a cell.
type Observation struct {
	Outcome  Outcome  `json:"outcome"`
	Executed Executed `json:"executed"`
	// Detail says what went wrong, or why the cell did not run.
	Detail string `json:"detail,omitempty"`
	// Output is what the program or the compiler printed. Signatures match against it.
	Output string `json:"output,omitempty"`
	// Status is how the program ended, if that was wrong. Signatures match against it too.
	Status string `json:"status,omitempty"`
	// Expected is the output that was wanted.
	Expected string `json:"expected,omitempty"`
	// Digest identifies a program's whole output, to show which configurations agree.
	Digest string `json:"digest,omitempty"`
	// Evidence counts the marks of stress in this case. It is reported, never judged.
	Evidence map[string]int `json:"evidence,omitempty"`
	// Findings are what a verifier check objects to.
	Findings []Finding `json:"findings,omitempty"`
	// Change compares a replayed context with a base compiler.
	Change *Change `json:"change,omitempty"`
}

// Cell is one case under one configuration.
type Cell struct {
	Case     string `json:"case"`
	Config   string `json:"config"`
	Compiler string `json:"compiler"`
	// Check names the verifier or replay check. It is empty for a case that is built and run.
	Check  string `json:"check,omitempty"`
	Target string `json:"target,omitempty"`
	Seed   int    `json:"seed,omitempty"`
	// Facts gives the values of the policy's "when" keys that the cell ran under. A key that is
	// absent was not known; one that is empty had no value.
	Facts map[string][]string `json:"facts,omitempty"`
	Observation
	Verdict Verdict `json:"verdict"`
	// Entry is the id of the policy entry that decided the verdict.
	Entry string `json:"entry,omitempty"`
	// Labels is for a test of stress_matrix: its original, its outer suite and its inner one.
	Labels []string `json:"labels,omitempty"`
	// Awaits lists the entries that expect some cell of this target to fail, when this one did not.
	Awaits    []string `json:"awaits,omitempty"`
	Attempts  int      `json:"attempts,omitempty"`
	Seconds   float64  `json:"seconds"`
	Reproduce string   `json:"reproduce,omitempty"`
}

// Ran reports whether the cell was observed at all.
func (c Cell) Ran() bool { return c.Outcome != NotRun }

// AnyRan reports whether some cell was observed.
func AnyRan(cells []Cell) bool { return slices.ContainsFunc(cells, Cell.Ran) }

// Ordinary reports whether the cell is of a test that was not written for stressgate, so that its case is no source file.
func (c *Cell) Ordinary() bool { return c.Config == "" || c.Labels != nil }
