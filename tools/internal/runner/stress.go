package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
)

// Stress returns the tasks that build and run each case under each configuration.
func Stress(c compiler.Compiler, configs []config.Config, cases []*compiler.Case, store compiler.Store) []Task {
	refs := &References{Compiler: c, Needs: c.Needs(cases), Store: store}
	passed := &passedRuns{}
	var tasks []Task
	for _, stage := range Stages(c, configs, cases) {
		stage.references = refs
		for _, item := range cases {
			shared := passed
			tasks = append(tasks, Task{Case: item.Name, Stage: stage, Compiles: item, Observe: func(ctx context.Context, dir string) (result.Observation, error) {
				defer func() { shared = &passedRuns{} }() // A retry must really run.
				return stress(ctx, stage, item, shared, dir)
			}})
		}
	}
	return tasks
}

// passedRuns holds the output's digest for each run that passed. One that failed is always repeated.
type passedRuns = compiler.Recent[[sha256.Size]byte, string]

// runKey identifies a run and what it must print, or returns false if the run cannot be shared.
func runKey(plan compiler.Plan, p *compiler.Program, c *compiler.Case, want, dir string) (key [sha256.Size]byte, ok bool, err error) {
	identified, ok := plan.(compiler.Fingerprinter)
	if !ok {
		return key, false, nil
	}
	fingerprint, err := identified.Fingerprint(dir)
	return sha256.Sum256(fmt.Appendf(nil, "%q %#v %q %q %s", fingerprint, p.Executor, p.Command, c.Name, want)), fingerprint != "", err
}

func stress(ctx context.Context, s *Stage, c *compiler.Case, passed *passedRuns, dir string) (result.Observation, error) {
	program, err := s.Plan.Build(ctx, c, dir)
	if err != nil {
		return result.Observation{}, err
	}
	o := result.Observation{Outcome: result.Passed, Executed: program.Executed, Evidence: program.Evidence}
	if program.Executed == result.NotExecuted {
		o.Outcome, o.Detail = result.Compiled, program.Why
		return o, nil
	}
	var want string
	from := "the .out file"
	if c.Expected != nil {
		want = *c.Expected
	} else {
		from = "the unoptimised program"
		if want, err = s.references.Output(ctx, s.Config, c); err != nil {
			return o, err
		}
	}
	key, shareable, err := runKey(s.Plan, program, c, want, dir)
	if err != nil {
		return o, err
	}
	if digest, ok := passed.Get(key); ok {
		o.Digest = digest
		return o, nil
	}
	r, err := program.Run(ctx, c, dir)
	if err != nil {
		return o, err
	}
	o.Digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(r.Output)))
	if c.Expected != nil && r.Output != want {
		// Editors and git add a byte-order mark and carriage returns.
		want = strings.ReplaceAll(strings.TrimPrefix(want, "\ufeff"), "\r\n", "\n")
	}
	if f := program.Ending(c, r); f != nil {
		o.Outcome, o.Detail, o.Status = f.Outcome, f.Detail, f.Status
	} else if r.Output != want {
		o.Outcome, o.Detail = result.WrongOutput, difference(r.Output, want, from)
	} else {
		if shareable {
			passed.Put(key, o.Digest, 0)
		}
		return o, nil
	}
	o.Output, o.Expected = r.Output, want
	return o, nil
}

// difference describes the first place where got departs from want.
func difference(got, want, from string) string {
	if strings.TrimRight(got, "\n") == strings.TrimRight(want, "\n") {
		return fmt.Sprintf("the output differs from that of %s only in the line breaks at its end", from)
	}
	at := 0
	for at < len(got) && at < len(want) && got[at] == want[at] {
		at++
	}
	const around = 80
	start := max(strings.LastIndexByte(got[:at], '\n')+1, at-around)
	excerpt := func(text string) string {
		if start == len(text) {
			return "nothing"
		}
		line, _, _ := strings.Cut(text[start:min(len(text), at+around)], "\n")
		return fmt.Sprintf("%q", line)
	}
	text := fmt.Sprintf("line %d is %s, but %s has %s", strings.Count(got[:at], "\n")+1, excerpt(got), from, excerpt(want))
	if slices.Equal(strings.Fields(got), strings.Fields(want)) {
		text += "; only white space differs"
	}
	return text
}
