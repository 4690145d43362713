// Package verify checks cases without running them.
package verify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
	"stressgate/tools/internal/yamlfile"
)

// The checks.
const (
	// IR runs the compiler's own verifier after every pass.
	IR = "ir"
	// Inlining accounts for every call site.
	Inlining = "inlining"
	// MemProf compares the summaries of allocation contexts with the code.
	MemProf = "memprof"
)

// Checks lists the checks.
var Checks = result.VerifierChecks

// Show is what the inlining check tells beyond its findings. None of it affects a verdict, unless
// the base cannot be compared with.
type Show struct {
	// Tree asks for every decision, and Base for those that another compiler makes differently.
	Tree bool
	Base compiler.Compiler
	// Note takes the text. Cells call it concurrently.
	Note func(string)
}

// Tasks returns a task for each check of each case under each configuration. The verifiers are on
// in every configuration, even one with no modes.
func Tasks(c compiler.Compiler, configs []config.Config, cases []*compiler.Case, checks []string) ([]runner.Task, error) {
	return Show{}.Tasks(c, configs, cases, checks)
}

// Tasks is the function Tasks, with more shown.
func (s Show) Tasks(c compiler.Compiler, configs []config.Config, cases []*compiler.Case, checks []string) ([]runner.Task, error) {
	checks = slices.Compact(slices.Sorted(slices.Values(checks)))
	if len(checks) == 0 {
		return nil, errors.New("there is no check to make; name some of " + strings.Join(Checks, ", "))
	}
	for _, check := range checks {
		if !slices.Contains(Checks, check) {
			return nil, yamlfile.Unknown("check", check, Checks)
		}
	}
	var tasks []runner.Task
	for _, stage := range runner.Stages(c, configs, cases) {
		stage.Config.Verify = true
		var base *runner.Stage
		if s.Base != nil {
			base = runner.Stages(s.Base, []config.Config{stage.Config}, cases)[0]
		}
		for _, check := range checks {
			for _, item := range cases {
				task := runner.Task{Case: item.Name, Check: check, Stage: stage, Observe: func(ctx context.Context, dir string) (result.Observation, error) {
					switch check {
					case Inlining:
						return s.inlining(ctx, stage, base, item, dir)
					case MemProf:
						return memProf(ctx, stage, item, dir)
					}
					return compiled(), ir(ctx, stage, item, dir)
				}}
				if check == IR { // The other checks compile with flags of their own.
					task.Compiles = item
				}
				tasks = append(tasks, task)
			}
		}
	}
	return tasks, nil
}

func compiled() result.Observation {
	return result.Observation{Outcome: result.Compiled, Executed: result.NotExecuted}
}

// begin returns the part of a stage's plan that makes a check, and the case to give it. If the plan
// has no such part, the cell is not run.
func begin[T any](stage *runner.Stage, c *compiler.Case, lack string) (T, *compiler.Case, error) {
	part, ok := stage.Plan.(T)
	if !ok {
		return part, nil, &config.Unsupported{Reason: fmt.Sprintf("%s has no %s", compiler.Describe(stage.Compiler), lack)}
	}
	var err error
	if selector, ok := stage.Plan.(compiler.Selector); ok {
		c, err = selector.Select(c)
	}
	return part, c, err
}

func ir(ctx context.Context, stage *runner.Stage, c *compiler.Case, dir string) error {
	verifier, c, err := begin[compiler.Verifier](stage, c, "IR verifier")
	if err != nil {
		return err
	}
	return located(ctx, stage, c, dir, verifier.Verify(ctx, c, dir))
}

// located makes findings of a verifier's complaints, which any check can meet as it compiles.
func located(ctx context.Context, stage *runner.Stage, c *compiler.Case, dir string, err error) error {
	f := result.AsFailure(err)
	if f == nil || f.Outcome != result.VerifierFailure {
		return err
	}
	var findings []result.Finding
	if locator, ok := stage.Plan.(compiler.Locator); ok {
		findings = locator.Locate(ctx, c, f, dir)
	}
	if findings == nil {
		findings = []result.Finding{{File: c.Name, Message: f.Detail + "\n" + f.Output}}
	}
	for i, finding := range findings {
		findings[i].Message = result.Clip(strings.TrimSpace(finding.Message), result.MaxKept)
	}
	found := result.Found(f.Detail, findings)
	found.Status = f.Status
	return found
}

func findingf(at compiler.Place, format string, args ...any) result.Finding {
	return result.Finding{File: at.File, Line: at.Line, Message: fmt.Sprintf(format, args...)}
}
