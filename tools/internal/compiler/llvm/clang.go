package llvm

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

func (j *job) frontEndFlags() []string {
	own, _, _, _ := j.caseFlags()
	flags := append([]string{"-O2"}, own...)
	switch {
	case j.config.Unoptimised:
		flags = append(flags, "-O0")
	case j.config.Verify:
		// A case's -O0 would mark every function optnone, and no stress would reach it. Position-
		// independent code on x86 cannot make most tail calls.
		flags = slices.Concat([]string{"-fno-pic"}, flags, []string{"-O2"}, j.clang, []string{"-emit-llvm", "-Xclang", "-disable-llvm-passes"})
		if j.target.apple() {
			flags = flags[1:]
		}
	}
	return flags
}

// frontEnd returns unoptimised bitcode if the verifiers are on, and otherwise an object.
func (j *job) frontEnd(ctx context.Context, s compiler.Source) ([]byte, error) {
	object, err := j.clangFor(ctx, j.target, s, j.frontEndFlags())
	f := result.AsFailure(err)
	if f == nil || f.Outcome != result.CompileError || j.target.hosted() {
		return object, err
	}
	// The source is not at fault if it only lacks something that real headers have.
	if m := lackedByHeaders().FindStringSubmatch(f.Output); m != nil {
		if host, hostErr := j.toolchain.target(config.Host()); hostErr == nil {
			own, _, _, _ := j.caseFlags()
			if _, hostErr = j.clangFor(ctx, host, s, slices.Concat(own, []string{"-emit-llvm"})); hostErr == nil {
				return nil, unsupported("the case needs more than the support runtime's headers for %s have: %s", j.target.Machine, m[1])
			}
		}
	}
	return nil, err
}

var lackedByHeaders = lazy.Regexp(
	`error: (.*(file not found|undeclared|unknown type name|no (member|type|template) named|incomplete (definition of )?type|implicit).*)`)

func (j *job) clangFor(ctx context.Context, t *target, s compiler.Source, flags []string) ([]byte, error) {
	common, err := j.clangStep(ctx, t, s, flags)
	if err != nil {
		return nil, err
	}
	out, err := j.run(ctx, j.dir, common.of(s))
	j.fromBatch = out.batched
	return out.data, err
}

// clangStep returns the step that compiles a source, but for the arguments that name it.
func (j *job) clangStep(ctx context.Context, t *target, s compiler.Source, flags []string) (step, error) {
	args, err := j.cc1(ctx, slices.Concat(t.clangFlags(j.sysroot), flags, []string{"-x", language(s)}))
	inputs := j.Context().Files
	if !t.hosted() {
		maps.Copy(inputs, supportHeaders())
	}
	return step{tool: "clang", args: args, inputs: inputs}, err
}

// of completes a clangStep.
func (s step) of(source compiler.Source) step {
	s.args = slices.Concat(s.args, []string{"-main-file-name", path.Base(source.Name), "./" + source.Name})
	return s
}

var (
	cc1Line = lazy.Regexp(`(?m)^ "(?:[^"\\]|\\.)*" ("-cc1" .*)$`)
	quoted  = lazy.Regexp(`"((?:[^"\\]|\\.)*)"`)
	escape  = lazy.Regexp(`\\(.)`)
	// driverError is a complaint after which the driver may still exit 0.
	driverError = lazy.Regexp(`(?m)^\S+: error: `)
)

// cc1 returns the arguments that the driver would give the compiler proper, less the files. The
// driver takes as long to start as a small case takes to compile, so it is asked once.
func (j *job) cc1(ctx context.Context, flags []string) ([]string, error) {
	ask := func() ([]string, error) {
		clang, err := j.tool("clang")
		if err != nil {
			return nil, err
		}
		args := slices.Concat([]string{clang, "-###", "-no-canonical-prefixes", "-ffile-compilation-dir=.", "-c"}, flags, []string{os.DevNull})
		printed, err := compiler.Step(ctx, "clang", proc.Command{Args: args, Dir: j.dir, Env: j.env(), Timeout: compiler.DefaultTimeout}, diagnose)
		if err != nil {
			return nil, err
		}
		lines := cc1Line().FindAllStringSubmatch(printed, -1)
		if len(lines) != 1 || driverError().MatchString(printed) {
			return nil, result.Failf(result.CompileError, printed, "clang does not take these flags as one compilation")
		}
		return withoutFiles(lines[0][1]), nil
	}
	if j.NoShortcuts {
		return ask()
	}
	return j.commands.Get(fmt.Sprintf("%q", flags), ask)
}

// commandWords splits a command as the driver prints it.
func commandWords(line string) (words []string) {
	for _, m := range quoted().FindAllStringSubmatch(line, -1) {
		words = append(words, escape().ReplaceAllString(m[1], "$1"))
	}
	return words
}

func withoutFiles(line string) []string {
	var args []string
	words := commandWords(line)
	for i := 0; i < len(words)-1; i++ { // The input is last.
		if words[i] == "-o" || words[i] == "-main-file-name" {
			i++
		} else {
			args = append(args, words[i])
		}
	}
	return args
}
