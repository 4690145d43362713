package triage

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/draft"
	"stressgate/tools/internal/policy/edit"
	"stressgate/tools/internal/policy/scope"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// The files of a report's folder.
const (
	scriptFile   = "run.sh"
	expectedFile = "expected.txt"
	stdinFile    = "stdin.txt"
	actualFile   = "actual.txt"
	policyFile   = "policy.yaml"
	resultsFile  = "results.json"
	readmeFile   = "README.md"
)

func (s *session) writeFolder(ctx context.Context) error {
	if err := s.Subject.save(s.Dir, s.program, s.want); err != nil {
		return err
	}
	seen, r, err := s.record(ctx)
	if err != nil {
		return err
	}
	exitCode := 0
	if c := s.Subject.asCase(s.program); c != nil {
		exitCode = c.ExitCode
	} else if run := s.Subject.(*contextSubject).recorded.Run; run != nil {
		exitCode = run.ExitCode
	}
	files := maps.Clone(r.prepared)
	if files[actualFile] = []byte(seen.Output); s.ranAsCase() {
		files[expectedFile] = []byte(s.want)
	}
	results := &result.Report{Cells: []result.Cell{s.cell}}
	results.Conclude()
	if files[policyFile], err = s.draftEntry(results); err != nil {
		return err
	}
	script, err := filepath.Abs(filepath.Join(s.Dir, scriptFile))
	if err := errors.Join(err, (&compiler.Context{Files: files}).Write(s.Dir), result.WriteJSON(filepath.Join(s.Dir, resultsFile), results),
		os.WriteFile(script, []byte(r.script(exitCode, s.ranAsCase())), 0o777)); err != nil {
		return err
	}
	if err := s.checkScript(ctx, script, func(run proc.Result) bool { return r.repeated(s.sought, exitCode, run) }); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(s.Dir, readmeFile), []byte(s.readme(seen, exitCode)), 0o666); err != nil {
		return err
	}
	s.state("case", "%s", saved(s.Dir, s.program, s.program.Sources[0]))
	s.state("report", "%s", filepath.Join(s.Dir, readmeFile))
	return nil
}

// record repeats the failure with every command traced.
func (s *session) record(ctx context.Context) (seen observation, r *recorder, err error) {
	t, err := s.trial(s.failing, s.program, 1)
	if err != nil {
		return seen, nil, err
	}
	// A first attempt gets out of the way what a compiler asks only once.
	if s.sought.outcome != result.Timeout {
		warming := t
		warming.runs = 0
		if _, err := asObservation(proc.InScratch("", func(dir string) (observation, error) { return s.Subject.observe(ctx, warming, dir) })); err != nil {
			return seen, nil, err
		}
	}
	_, err = s.repeat(func() (compiler.Finding, error) {
		seen, err = asObservation(proc.InScratch("", func(dir string) (observation, error) {
			r = newRecorder(dir, t, s.Subject.asCase(s.program))
			ctx := compiler.Traced(ctx, r.trace)
			o, err := s.Subject.observe(ctx, t, dir)
			if c, ok := s.Subject.(*contextSubject); ok && c.recorded.Run != nil {
				if err := c.runJIT(ctx, t, dir, s.Timeout); err != nil {
					return o, err
				}
			}
			return o, err
		}))
		return s.finding(seen, s.want), err
	})
	return judged(seen, s.want), r, err
}

// scriptTime is how long the script may take besides its steps, as to build a library.
const scriptTime = 10 * time.Minute

// checkScript runs the script as its reader will, and says whether it shows the failure.
func (s *session) checkScript(ctx context.Context, script string, shows func(proc.Result) bool) error {
	if s.sought.outcome == result.ReplayDiff {
		s.state("script", "%s repeats the compilation, and does not compare it with the recording", scriptFile)
		return nil
	}
	var last proc.Result
	found, err := s.repeat(func() (_ compiler.Finding, err error) {
		last, err = proc.Run(ctx, proc.Command{Args: []string{"/bin/sh", script}, Env: append(os.Environ(), "TOOLCHAIN="), Timeout: s.Timeout + scriptTime, Untrusted: true})
		if shows(last) {
			return compiler.Same, err
		}
		return compiler.Other, err
	})
	if found == compiler.Same {
		s.state("script", "%s shows the failure", scriptFile)
	} else if err == nil {
		s.unfinished("script", fmt.Sprintf("%s did not show the failure (%s): %s", scriptFile, last.Status(), result.Clip(strings.TrimSpace(last.Output), 1<<10)))
	}
	return err
}

// draftEntry returns a policy file with the entry that would make the cell known.
func (s *session) draftEntry(report *result.Report) ([]byte, error) {
	none, err := policy.Load(nil, s.Catalog)
	if err != nil {
		return nil, err
	}
	model := policy.Entry{Issue: "https://example.com/issues/0", Owner: "TODO", Expires: s.Expires}
	if model.Action = policy.ExpectFailure; s.unsteady.Load() {
		model.Action = policy.Quarantine
	}
	results := scope.NewResults([]*result.Report{report}, s.Catalog)
	entries, err := draft.Entries(none, results.All, results, model)
	var text strings.Builder
	text.WriteString("# A draft for the original case. Give it the real issue and an owner, and move it to the policy.\nknown_issues:\n")
	for _, e := range entries {
		text.WriteString(edit.Format(e, "  "))
	}
	return []byte(text.String()), err
}

// fenced returns text as a Markdown block that nothing in it can end.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fmt.Sprintf("%s\n%s%[1]s\n", fence, console.Indent("", result.Clip(text, result.MaxKept)))
}

// Text lays out the facts, one to a line.
func (r *Report) Text() string {
	width := 0
	for _, f := range r.Facts {
		width = max(width, len(f.Label)+2)
	}
	var text strings.Builder
	for _, f := range r.Facts {
		text.WriteString(fmt.Sprintf("%-*s", width, f.Label+":") + console.Indent(strings.Repeat(" ", width), f.Text)[width:])
	}
	return text.String()
}

func (s *session) readme(seen observation, exitCode int) string {
	var versions []string
	for _, i := range s.byRelease() {
		versions = append(versions, compiler.Describe(s.compilers[i]))
	}
	target := fmt.Sprint(s.Config.Platform.Machine)
	if seen.Executed == result.Emulated {
		target += ", emulated"
	}
	environment := Report{Facts: []Fact{{"compilers", strings.Join(versions, ", ")}, {"target", target}, {"host", config.Host().String()}}}
	text := fmt.Sprintf("# %s with %s for %s\n\n%s\n## Versions\n\n%s\n## Program\n\nIt is in `%s/`, and `%s` repeats the failure with the compiler's own commands.\n\n",
		s.sought.outcome, s.describe(s.failing), s.Config.Platform.Machine, fenced(s.report.Text()), fenced(environment.Text()), caseDir, scriptFile)
	if main := s.program.Files[s.program.Sources[0]]; reducible("", main) {
		text += fenced(string(main)) + "\n"
	}
	expected := "It compiles.\n"
	if s.ranAsCase() {
		expected = fmt.Sprintf("It exits with status %d, and prints:\n\n%s", exitCode, fenced(s.want))
	}
	return fmt.Sprintf("%s## Expected\n\n%s\n## Actual\n\n%s", text, expected, fenced(strings.TrimSpace(seen.Detail+"\n"+seen.Output)))
}
