package llvm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// captureTimeout limits each of the runs that record one compilation of a real build.
const captureTimeout = 20 * time.Minute

var driverName = lazy.Regexp(`^(clang(\+\+)?(-[\d.]+)?|cc|c\+\+)$`)

// Drivers maps each name by which PATH reaches a clang to its path.
func Drivers() map[string]string {
	drivers := map[string]string{}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			if !driverName().MatchString(e.Name()) {
				continue
			}
			path, err := exec.LookPath(e.Name())
			if target, _ := filepath.EvalSymlinks(path); err == nil && (strings.Contains(target+e.Name(), "clang") || runtime.GOOS == "darwin") {
				drivers[e.Name()] = path
			}
		}
	}
	return drivers
}

// LogEnv returns the variables that make any clang append the commands that it runs to a file. A
// hit in a compiler cache would hide them.
func LogEnv(file string) []string {
	return []string{"CC_PRINT_OPTIONS=1", "CC_PRINT_OPTIONS_FILE=" + file, "CCACHE_DISABLE=1"}
}

// Build records the compilations of a real build.
type Build struct {
	// Top is the directory from which contexts are named.
	Top string
	To  compiler.Sink

	plans compiler.Memo[string, *plan]
}

// loggedCommand is a line of the log that LogEnv asks for, or of what -### prints.
var loggedCommand = lazy.Regexp(`(?m)^ ("(?:[^"\\]|\\.)*" "-cc1"(?: "(?:[^"\\]|\\.)*")*)`)

// Capture records the compilations in a log. If dir is empty, each is taken to have run in the
// directory that its command gives.
func (b *Build) Capture(ctx context.Context, log, dir string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, line := range loggedCommand().FindAllStringSubmatch(log, -1) {
		group.Go(func() error { return b.capture(ctx, commandWords(line[1]), dir) })
	}
	return group.Wait()
}

var (
	compiledLanguage = lazy.Regexp(`^(objective-)?(c|c\+\+)(-cpp-output)?$|^cpp-output$`)
	clangVersion     = lazy.Regexp(`version ((\d+)\.\d+\.\d+)-?(\w*)`)
)

func (b *Build) capture(ctx context.Context, words []string, dir string) error {
	args, source := words[2:max(len(words)-1, 2)], words[len(words)-1]
	// A build tries flags out on standard input and on /dev/null.
	if !slices.ContainsFunc(args, func(word string) bool { return slices.Contains(actions, word) }) ||
		!compiledLanguage().MatchString(valueOf(args, "-x")) || source == "-" || source == os.DevNull {
		return nil
	}
	for _, flag := range []string{"-fdebug-compilation-dir", "-fcoverage-compilation-dir"} {
		if given := valueOf(args, flag); dir == "" && filepath.IsAbs(given) {
			dir = given
		}
	}
	dir = cmp.Or(dir, b.Top)
	p, err := b.plan(ctx, inDir(dir, words[0]))
	if err != nil {
		return err
	}
	c := &compiler.Compilation{Compiler: Name, Version: p.version, Machine: machineOf(valueOf(args, "-triple")), Dir: dir[1:], Sources: []string{source}}
	c.Name = "/" + c.Rooted(source)
	if rel, err := filepath.Rel(b.Top, c.Name); err == nil && filepath.IsLocal(rel) {
		c.Name = rel
	}
	original := invocation{args: args, dir: dir}
	if output := inDir(dir, valueOf(args, "-o")); !strings.HasPrefix(output, "/dev/") {
		if data, err := os.ReadFile(output); err == nil {
			original.built = compiler.Digest(data)
		}
	}
	_, err = proc.InScratch("", func(scratch string) (any, error) { return nil, p.capture(ctx, c, original, b.To, scratch) })
	if err := unrecorded(c, err); err != nil {
		return fmt.Errorf("recording %s: %w", c.Name, err)
	}
	_, err = b.To.Add(c)
	return err
}

// plan returns a plan that needs nothing of an LLVM but its clang.
func (b *Build) plan(ctx context.Context, clang string) (*plan, error) {
	return b.plans.Get(clang, func() (*plan, error) {
		t := &toolchain{Tools: map[string]string{"clang": clang}, Timeout: captureTimeout}
		r, err := proc.Run(ctx, proc.Command{Args: []string{clang, "--version"}, Timeout: captureTimeout})
		if err != nil {
			return nil, err
		}
		m := clangVersion().FindStringSubmatch(r.Output)
		if m == nil {
			return nil, fmt.Errorf("%s --version printed %q, which is not a clang version", clang, r.Output)
		}
		if t.version = m[1]; m[3] == "git" {
			t.version += "-git"
		}
		if t.major, _ = strconv.Atoi(m[2]); t.major < oldest {
			return nil, fmt.Errorf("%s is clang %s; record with %d or later", clang, t.version, oldest)
		}
		return &plan{toolchain: t}, nil
	})
}

func machineOf(triple string) config.Machine {
	arch, rest, _ := strings.Cut(triple, "-")
	m := config.Machine{OS: rest, Arch: arch}
	for name, known := range architectures {
		if slices.Contains(known.names, arch) {
			m.Arch = name
		}
	}
	if strings.Contains(rest, "linux") {
		m.OS = "linux"
	} else if strings.HasPrefix(rest, "apple") {
		m.OS = "darwin"
	}
	return m
}

// CaptureDatabase records each command of a compile_commands.json. A command goes to clang() if it
// is for another compiler, or if always is set.
func (b *Build) CaptureDatabase(ctx context.Context, file string, always bool, clang func() (string, error)) error {
	data, err := fileio.Limit{Bytes: 1 << 30, Remedy: "record a part of the build at a time"}.Read(file)
	if err != nil {
		return err
	}
	var entries []struct {
		Directory, File, Command string
		Arguments                []string
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &entries); err != nil {
		return fmt.Errorf("%s is not a compilation database (%w); give the compile_commands.json that CMake, Meson or Bear wrote", file, err)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, e := range entries {
		group.Go(func() error {
			if e.Arguments == nil {
				e.Arguments = splitWords(e.Command)
			}
			dir, err := filepath.Abs(inDir(filepath.Dir(file), e.Directory))
			if err == nil {
				err = b.captureEntry(ctx, e.Arguments, dir, always, clang)
			}
			if err != nil {
				return fmt.Errorf("%s: entry %d, for %s: %w", file, i+1, e.File, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (b *Build) captureEntry(ctx context.Context, args []string, dir string, always bool, clang func() (string, error)) error {
	if len(args) > 0 && strings.HasSuffix(args[0], "ccache") {
		args = args[1:]
	}
	if len(args) < 2 {
		return fmt.Errorf("it has no command; give \"arguments\" or \"command\"")
	}
	driver, flags := args[0], []string{"-###"}
	if strings.Contains(driver, "/") {
		driver = inDir(dir, driver)
	}
	driver, err := exec.LookPath(driver)
	if target, _ := filepath.EvalSymlinks(driver); always || err != nil || !strings.HasPrefix(filepath.Base(target), "clang") {
		if driver, err = clang(); err != nil {
			return err
		}
		if strings.Contains(filepath.Base(args[0]), "++") {
			flags = append(flags, "--driver-mode=g++")
		}
	}
	r, err := proc.Run(ctx, proc.Command{Args: slices.Concat([]string{driver}, flags, args[1:]), Dir: dir, Env: os.Environ(), Timeout: captureTimeout})
	if err != nil {
		return err
	}
	if !r.OK() || driverError().MatchString(r.Output) {
		return fmt.Errorf("clang refuses its command:\n%s", r.Output)
	}
	return b.Capture(ctx, r.Output, dir)
}

// Clang returns the path of an LLVM's clang.
func Clang(c compiler.Compiler) (string, error) { return c.(*toolchain).tool("clang") }

var (
	shellWord = lazy.Regexp(`(?s)(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+`)
	shellPart = lazy.Regexp(`(?s)'[^']*'|"(?:[^"\\]|\\.)*"|\\.`)
	inQuotes  = lazy.Regexp("\\\\([\"\\\\$`])")
)

// splitWords undoes a shell's quoting, and expands nothing.
func splitWords(line string) []string {
	words := shellWord().FindAllString(line, -1)
	for i, word := range words {
		words[i] = shellPart().ReplaceAllStringFunc(word, func(part string) string {
			switch part[0] {
			case '\\':
				return part[1:]
			case '"':
				return inQuotes().ReplaceAllString(part[1:len(part)-1], "$1")
			}
			return part[1 : len(part)-1]
		})
	}
	return words
}
