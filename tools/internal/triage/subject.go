package triage

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// Subject is what failed: a case, or a recorded context. Its files are held apart from it, as a
// program, so that they can be changed.
type Subject interface {
	name() string
	program() *compiler.Context
	// asCase returns a program with the subject's settings, or nil for a context.
	asCase(*compiler.Context) *compiler.Case
	// tasks returns the cell, as run or replay would make it.
	tasks(compiler.Compiler, config.Config) ([]runner.Task, error)
	// observe builds a program, and runs it if the trial asks. Output is not judged.
	observe(ctx context.Context, t trial, dir string) (observation, error)
	// save writes a program, and what goes with it, to a report's folder.
	save(dir string, program *compiler.Context, expected string) error
}

// trial is one attempt at a program.
type trial struct {
	plan    compiler.Plan
	program *compiler.Context
	// flags are added to the program's own.
	flags []string
	// runs is how often the program is run. It must print the same each time.
	runs int
	// limit, if set, shortens the time that a run may take.
	limit time.Duration
	// sought is the outcome of the failure.
	sought result.Outcome
}

type observation struct {
	result.Observation
	// ran is how long the program's run took.
	ran time.Duration
}

// Case returns the subject for a case.
func Case(c *compiler.Case) Subject { return caseSubject{c} }

type caseSubject struct{ *compiler.Case }

func (c caseSubject) name() string               { return c.Name }
func (c caseSubject) program() *compiler.Context { return c.Context() }

func (c caseSubject) asCase(program *compiler.Context) *compiler.Case {
	changed := *c.Case
	changed.Sources, changed.Includes = nil, nil
	for _, name := range program.Sources {
		changed.Sources = append(changed.Sources, compiler.Source{Name: name, Data: program.Files[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(program.Files)) {
		if !slices.Contains(program.Sources, name) {
			changed.Includes = append(changed.Includes, compiler.Source{Name: name, Data: program.Files[name]})
		}
	}
	return &changed
}

func (c caseSubject) tasks(with compiler.Compiler, cfg config.Config) ([]runner.Task, error) {
	return runner.Stress(with, []config.Config{cfg}, []*compiler.Case{c.Case}, compiler.Store{}), nil
}

func (c caseSubject) observe(ctx context.Context, t trial, dir string) (o observation, err error) {
	changed := c.asCase(t.program)
	changed.Flags, changed.Expected = slices.Concat(c.Flags, t.flags), nil
	if err := t.plan.Prepare(ctx); err != nil {
		return o, err
	}
	built, err := t.plan.Build(ctx, changed, dir)
	if err != nil {
		return o, err
	}
	o.Outcome, o.Executed, o.Detail = result.Compiled, result.NotExecuted, built.Why
	if t.limit > 0 {
		changed.Timeout = min(t.limit, built.Limit(changed)/time.Duration(built.Slowdown))
	}
	for i := 0; i < t.runs && built.Executed != result.NotExecuted; i++ {
		start := time.Now()
		output, err := built.Output(ctx, changed, dir)
		if o.ran = time.Since(start); err != nil {
			return o, err
		} else if i > 0 && output != o.Output {
			return o, result.Failf(result.Nondeterministic, output, "its output varies from run to run")
		}
		o.Outcome, o.Executed, o.Output = result.Passed, built.Executed, output
	}
	return o, nil
}

// caseDir is where a report's folder has the program.
const caseDir = "case"

// commonDir returns the directory that all of a program's files are under, with a final slash, or "".
func commonDir(program *compiler.Context) string {
	dir := path.Dir(program.Sources[0])
	for name := range program.Files {
		for dir != "." && !strings.HasPrefix(name, dir+"/") {
			dir = path.Dir(dir)
		}
	}
	return strings.TrimPrefix(dir+"/", "./")
}

// saved returns the path of one of a program's files in a report's folder.
func saved(dir string, program *compiler.Context, name string) string {
	return filepath.Join(dir, caseDir, strings.TrimPrefix(name, commonDir(program)))
}

// saveFiles replaces the files in a report's folder. The old ones stay until the new ones are whole.
func saveFiles(dir string, program *compiler.Context, more map[string][]byte) error {
	files, common := map[string][]byte{}, commonDir(program)
	for _, from := range []map[string][]byte{more, program.Files} {
		for name, data := range from {
			files[strings.TrimPrefix(name, common)] = data
		}
	}
	final := filepath.Join(dir, caseDir)
	if err := (&compiler.Context{Files: files}).Write(final + ".new"); err != nil {
		return err
	} else if err := os.RemoveAll(final); err != nil {
		return err
	}
	return os.Rename(final+".new", final)
}

// settings is the file NAME.case.yaml.
type settings struct {
	Sources     []string          `yaml:"sources,omitempty"`
	IncludeDirs []string          `yaml:"include_dirs,omitempty"`
	Flags       []string          `yaml:"flags,omitempty"`
	Args        []string          `yaml:"args,omitempty"`
	Env         map[string]string `yaml:"env,omitempty"`
	Stdin       string            `yaml:"stdin,omitempty"`
	ExitCode    int               `yaml:"exit_code,omitempty"`
	Timeout     time.Duration     `yaml:"timeout,omitempty"`
	HeapProfile string            `yaml:"heap_profile,omitempty"`
}

// save writes a case that stressgate can run where it lies.
func (c caseSubject) save(dir string, program *compiler.Context, expected string) error {
	main := program.Sources[0]
	relative := func(name string) string {
		rel, _ := filepath.Rel(path.Dir(main), name) // Both are relative and local.
		return rel
	}
	s := settings{Args: c.Args, Env: map[string]string{}, Stdin: c.Stdin, ExitCode: c.ExitCode, Timeout: c.Timeout}
	for _, name := range program.Sources[1:] {
		s.Sources = append(s.Sources, relative(name))
	}
	for _, flag := range c.Flags {
		if included, ok := strings.CutPrefix(flag, "-I./"); ok {
			s.IncludeDirs = append(s.IncludeDirs, relative(path.Clean(included)))
		} else {
			s.Flags = append(s.Flags, flag)
		}
	}
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		s.Env[name] = value
	}
	if _, kept := program.Files[c.HeapProfile]; kept {
		s.HeapProfile = relative(c.HeapProfile)
	}
	stem, more := strings.TrimSuffix(main, path.Ext(main)), map[string][]byte{}
	if text, err := yaml.Marshal(s); err != nil {
		return err
	} else if string(text) != "{}\n" {
		more[stem+".case.yaml"] = text
	}
	if expected != "" {
		more[stem+".out"] = []byte(expected)
	}
	return saveFiles(dir, program, more)
}
