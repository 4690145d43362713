package llvm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// label is what the toolchain appends to each file that it writes. Linkers and loaders ignore it.
// A link adds up those of its objects, so a program says how all of it was compiled.
type label struct {
	// Under is the compiler and the configuration.
	Under string `json:"under"`
	// Compiled counts the sources.
	Compiled int `json:"compiled"`
	// Failure says why the file is only a stand-in.
	Failure *result.Failure `json:"failure,omitempty"`
	// Unexecuted says why a program that compiled cannot run.
	Unexecuted string `json:"unexecuted,omitempty"`
}

const labelMark = "\n#\x01stressgate "

// failedProgram is the stand-in for what could not be built.
const failedProgram = "#!/bin/sh\necho \"$0 could not be built under stress\" >&2\nexit 1\n"

func readLabel(file string) (label, error) {
	var l label
	data, err := os.ReadFile(file)
	if _, text, found := bytes.CutLast(data, []byte(labelMark)); found {
		_ = json.Unmarshal(text, &l) // In an archive more follows, and it counts as prebuilt.
	}
	return l, err
}

func (p *plan) under() string {
	return fmt.Sprintf("%s under %s with seed %d", compiler.Describe(p.toolchain), p.config.Key(), p.config.Seed)
}

// Act compiles or links for Bazel.
func (p *plan) Act(ctx context.Context, args []string) error {
	l, output := label{Under: p.under()}, valueOf(args, "-o")
	linking := !slices.Contains(args, "-c")
	for _, file := range args {
		if linking && strings.HasSuffix(file, ".o") {
			part, err := readLabel(file)
			if err != nil {
				return err
			}
			if l.Compiled += part.Compiled; l.Failure == nil {
				l.Failure = part.Failure
			}
		}
	}
	if l.Failure == nil && p.routable() == nil {
		if _, err := proc.InScratch("", func(dir string) (any, error) {
			d := &driving{plan: p, trace: &compiler.Trace{}, dir: dir}
			_, err := d.drive(ctx, linking, args)
			if l.Failure, l.Unexecuted = d.trace.Failure, d.unexecuted; err == nil && l.Failure != nil && l.Failure.Transient {
				err = l.Failure // It must not be cached.
			} else if source := valueOf(args, "-c"); l.Failure != nil && !linking {
				l.Failure = result.AsFailure(result.During("compiling "+source, l.Failure))
			} else if !linking && d.trace.Why != "" {
				l.Failure = compiler.Inertf("%s was not stressed, since %s; remove the flag that picks its target", source, d.trace.Why)
			} else if d.trace.Stressed {
				l.Compiled++
			}
			return nil, err
		}); err != nil {
			return err
		}
	}
	if l.Failure != nil || p.routable() != nil {
		if err := os.WriteFile(output, []byte(failedProgram), 0o777); err != nil {
			return err
		}
	}
	text, err := json.Marshal(l)
	if err != nil {
		return err
	}
	f, err := os.OpenFile(output, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(labelMark + string(text))
	return errors.Join(err, f.Close())
}

// Inspect reads the label of a program that Bazel built.
func (p *plan) Inspect(program string, _ []compiler.Action) (*compiler.Built, error) {
	l, err := readLabel(program)
	built := &compiler.Built{Executor: p.executor, Traces: []compiler.Trace{{Tool: "clang", Stressed: true}}}
	switch {
	case err != nil || p.routable() != nil:
		return nil, cmp.Or(p.routable(), err)
	case l.Under != p.under():
		return nil, compiler.Inertf("the test was not linked by stressgate's C toolchain; look for a flag or a rule that picks another")
	case l.Failure != nil:
		return nil, l.Failure
	case l.Compiled == 0:
		return nil, compiler.Inertf("none of the test's objects was compiled under the configuration")
	case l.Unexecuted != "":
		built.Executed, built.Why = result.NotExecuted, l.Unexecuted
	}
	return built, nil
}
