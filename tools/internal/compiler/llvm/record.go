package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// toolchainDir stands for the LLVM prefix in the recording of a case, which then does not depend on
// where Bazel put it.
const toolchainDir = "/.toolchain"

func (p *plan) RecordCase(ctx context.Context, c *compiler.Case, to compiler.Sink, dir string) error {
	src := filepath.Join(dir, "src")
	unit := c.Context()
	if !p.target.hosted() {
		maps.Copy(unit.Files, supportHeaders())
	}
	if err := errors.Join(checkFlags(c.Flags), unit.Write(src)); err != nil {
		return err
	}
	j := &job{plan: p, Case: c, dir: dir}
	own, _, llc, _ := j.caseFlags()
	for i, s := range c.Sources {
		if language(s) == "" {
			continue
		}
		recorded := &compiler.Compilation{Name: c.Name, Compiler: Name, Version: p.version, Machine: p.target.Machine, Dir: "src", Sources: []string{"./" + s.Name}}
		if i > 0 {
			recorded.Name += ":" + s.Name
		}
		_, err := proc.InScratch(dir, func(dir string) (any, error) {
			if language(s) == ir {
				recorded.Args = llc
				if err := to.Put(recorded, recorded.Rooted(s.Name), s.Data); err != nil {
					return nil, err
				}
				return nil, recorded.Seal(ctx, p, to, dir)
			}
			args, err := j.cc1(ctx, slices.Concat(p.target.clangFlags(p.sysroot), []string{"-O2"}, own, []string{"-x", language(s)}))
			if err != nil {
				return nil, err
			}
			original := invocation{args: slices.Concat(args[1:], []string{"-main-file-name", path.Base(s.Name)}), dir: src, root: p.Root}
			return nil, p.capture(ctx, recorded, original, to, dir)
		})
		if err == nil {
			_, err = to.Add(recorded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// invocation is a run of clang -cc1 among this machine's files.
type invocation struct {
	// args lacks -cc1 and the source.
	args []string
	dir  string
	// root, if set, is a directory that is recorded as toolchainDir.
	root string
	// built is the digest of what the build got from it, if that is known.
	built string
}

var (
	dateWarning = lazy.Regexp(`(?m)^(.+?:\d+):\d+: (?:warning|error): expansion of date or time macro`)
	// dependency is a word in a Makefile rule.
	dependency = lazy.Regexp(`(?:\\[ #]|[^\s\\]|\\[^\n])+`)
	unquote    = strings.NewReplacer(`\ `, " ", `\#`, "#", "$$", "$")
)

// capture fills in a context's command, files and output, and checks that the recording gives what
// the machine's own files do.
func (p *plan) capture(ctx context.Context, c *compiler.Compilation, original invocation, to compiler.Sink, dir string) error {
	clang, err := p.tool("clang")
	if err != nil {
		return err
	}
	pin := func(word string) string {
		if original.root == "" {
			return word
		}
		return strings.ReplaceAll(word, original.root+"/", toolchainDir+"/")
	}
	args := withoutSideOutputs(original.args)
	const firstWithEpoch = 16
	if !slices.Contains(args, "-source-date-epoch") && p.major >= firstWithEpoch {
		args = append(args, "-source-date-epoch", "0")
	}
	for _, word := range args {
		c.Args = append(c.Args, pin(word))
	}
	if err := checkRecorded(c); err != nil {
		return err
	}
	inPlace := func(args []string) (string, error) {
		command := proc.Command{Args: slices.Concat([]string{clang, "-cc1"}, args, c.Sources), Dir: original.dir, Env: p.env(), Timeout: p.Timeout}
		return compiler.Step(ctx, "clang", command, diagnose)
	}

	// The preprocessor alone says what is read, and where the clock is.
	rule := filepath.Join(dir, "dependencies")
	warnings, err := inPlace(withAction(slices.DeleteFunc(slices.Clone(args), func(word string) bool { return word == "-w" || strings.HasPrefix(word, "-W") }),
		"-Eonly", "-Wdate-time", "-Wsystem-headers", "-dependency-file", rule, "-MT", "x", "-sys-header-deps", "-module-file-deps"))
	if err != nil {
		return err
	}
	text, err := os.ReadFile(rule)
	if err != nil {
		return err
	}
	names := slices.Clone(c.Sources)
	for _, word := range dependency().FindAllString(strings.TrimPrefix(string(text), "x:"), -1) {
		names = append(names, unquote.Replace(word))
	}
	for _, word := range args {
		if flag := inputFlag().FindString(word); flag != "" && exists(inDir(original.dir, word[len(flag):])) {
			names = append(names, word[len(flag):])
		}
	}
	if pch := valueOf(args, "-include-pch"); pch != "" {
		names = append(names, pch)
	}
	for _, name := range names {
		data, err := os.ReadFile(inDir(original.dir, name))
		if err == nil {
			err = to.Put(c, c.Rooted(pin(name)), data)
		}
		if err != nil {
			return err
		}
	}
	if m := dateWarning().FindStringSubmatch(warnings); m != nil && p.major >= firstWithEpoch {
		c.Pinned = append(c.Pinned, "the date and time at "+pin(m[1]))
	} else if m != nil {
		c.Impure = "it takes the date or time at " + pin(m[1])
	}
	if path.IsAbs(c.Sources[0]) || valueOf(args, "-debug-info-kind") != "" && path.IsAbs(valueOf(args, "-fdebug-compilation-dir")) {
		c.Pinned = append(c.Pinned, "the paths of its sources")
	}

	if err := c.Seal(ctx, p, to, filepath.Join(dir, "sealed")); err != nil || c.Failure != nil || c.Impure != "" || original.root != "" || c.Output == original.built {
		return err
	}
	// The build's own output is gone, or has the real time in it.
	output := filepath.Join(dir, "output")
	if _, err := inPlace(append(slices.DeleteFunc(args, func(word string) bool { return strings.HasSuffix(word, "notes.gcno") && strings.HasPrefix(word, "-") }), "-o", output)); err != nil {
		return err
	}
	if data, err := os.ReadFile(output); err != nil {
		return err
	} else if compiler.Digest(data) == c.Output {
		return nil
	}
	again := *c
	if err := again.Seal(ctx, p, to, filepath.Join(dir, "again")); err != nil {
		return err
	}
	if again.Output != c.Output {
		c.Impure = "it differs from one run or directory to the next"
	} else {
		c.Pinned = append(c.Pinned, fmt.Sprintf("its files by name alone: among the real ones and their links, it gives other bytes than %.12s", c.Output))
	}
	return nil
}

// inDir joins without cleaning, since .. may follow a link.
func inDir(dir, name string) string {
	if path.IsAbs(name) {
		return name
	}
	return cmp.Or(dir, ".") + "/" + name
}

// unrecorded turns what kept a compilation from being recorded into its failure, so that replay
// reports it.
func unrecorded(c *compiler.Compilation, err error) error {
	f, refused := result.AsFailure(err), new(compiler.Refused)
	switch {
	case f != nil && !f.Transient:
		c.Failure = result.Failf(result.ReplayMiss, f.Output, "the compilation could not be repeated: %s", f.Detail)
	case errors.As(err, &refused), errors.Is(err, os.ErrNotExist):
		c.Failure = result.Failf(result.ReplayMiss, "", "%v", err)
	default:
		return err
	}
	c.Args, c.Sources, c.Files, c.Output = nil, nil, nil, ""
	return nil
}
