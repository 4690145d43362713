package triage

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/replay"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// Context returns the subject for one context of a collection.
func Context(from *replay.Collection, name string, machine config.Machine) (Subject, error) {
	entry, recorded, err := from.Find(name, machine)
	if err != nil {
		return nil, err
	}
	c := &contextSubject{from: from, entry: entry, recorded: recorded, files: &compiler.Context{Files: map[string][]byte{}}}
	for _, source := range c.recorded.Sources {
		c.files.Sources = append(c.files.Sources, c.recorded.Rooted(source))
	}
	for file, digest := range c.recorded.Files {
		if c.files.Files[file], err = from.Read(digest); err != nil {
			return nil, err
		}
	}
	return c, nil
}

type contextSubject struct {
	from     *replay.Collection
	entry    replay.Entry
	recorded *compiler.Compilation
	files    *compiler.Context
}

func (c *contextSubject) name() string                            { return c.entry.Name }
func (c *contextSubject) program() *compiler.Context              { return c.files }
func (c *contextSubject) asCase(*compiler.Context) *compiler.Case { return nil }

func (c *contextSubject) tasks(with compiler.Compiler, cfg config.Config) ([]runner.Task, error) {
	tasks, err := c.from.Tasks(replay.Options{Compiler: with, Configs: []config.Config{cfg}})
	return slices.DeleteFunc(tasks, func(t runner.Task) bool { return t.Case != c.entry.Name }), err
}

// edited is a collection with some more files, by digest.
type edited struct {
	compiler.Archive
	files map[string][]byte
}

func (e edited) Read(digest string) ([]byte, error) {
	if data, ok := e.files[digest]; ok {
		return data, nil
	}
	return e.Archive.Read(digest)
}

// with returns the context with a program's files in place of the recorded ones.
func (c *contextSubject) with(program *compiler.Context, flags []string) (*compiler.Compilation, compiler.Archive) {
	unit, archive := *c.recorded, edited{c.from, map[string][]byte{}}
	unit.Args, unit.Files, unit.Imports = slices.Concat(unit.Args, flags), map[string]string{}, maps.Clone(unit.Imports)
	for name, data := range program.Files {
		digest := compiler.Digest(data)
		unit.Files[name], archive.files[digest] = digest, data
	}
	maps.DeleteFunc(unit.Imports, func(name, _ string) bool { return unit.Files[name] == "" })
	unit.Sources = slices.DeleteFunc(slices.Clone(unit.Sources), func(name string) bool { return unit.Files[unit.Rooted(name)] == "" })
	return &unit, archive
}

func (c *contextSubject) observe(ctx context.Context, t trial, dir string) (o observation, err error) {
	replayer, ok := t.plan.(compiler.Replayer)
	if !ok {
		return o, &config.Unsupported{Reason: "the compiler cannot replay"}
	}
	if !replayer.Detached() {
		if err := t.plan.Prepare(ctx); err != nil {
			return o, err
		}
	}
	unit, archive := c.with(t.program, t.flags)
	compile := func(subdir string) (string, error) {
		replayed, err := replayer.ReplayContext(ctx, unit, archive, filepath.Join(dir, subdir), false)
		if err != nil {
			return "", err
		}
		return compiler.Digest(replayed.Output), nil
	}
	digest, err := compile(firstDir)
	switch {
	case err != nil:
	case t.sought == result.ReplayDiff && digest != unit.Output:
		err = result.Failf(result.ReplayDiff, "", "its code is not what was recorded")
	case t.sought == result.Nondeterministic:
		var again string
		if again, err = compile(secondDir); err == nil && again != digest {
			err = result.Failf(result.Nondeterministic, "", "two compilations with the same flags differ")
		}
	}
	o.Outcome, o.Executed = result.Compiled, result.NotExecuted
	return o, err
}

// The directories of a context's two compilations.
const (
	firstDir  = "first"
	secondDir = "second"
)

// runJIT runs a context of a JIT in dir, where it can be traced. Its replay has a directory of its own.
func (c *contextSubject) runJIT(ctx context.Context, t trial, dir string, timeout time.Duration) error {
	unit, archive := c.with(t.program, t.flags)
	command, err := t.plan.(compiler.Replayer).Unpack(ctx, unit, archive, dir)
	if command.Untrusted, command.Timeout = true, cmp.Or(unit.Run.Timeout, timeout); err == nil {
		_, err = compiler.RunTraced(ctx, command)
	}
	return err
}

func (c *contextSubject) save(dir string, program *compiler.Context, _ string) error {
	return saveFiles(dir, program, nil)
}
