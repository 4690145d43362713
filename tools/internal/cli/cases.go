package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/proc"
)

// compilerFlags choose the compiler under test.
type compilerFlags struct {
	name, toolchain string
	tools           []string
	timeout         time.Duration
	noShortcuts     bool
}

func (f *compilerFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "compiler", "", "the `NAME` of the compiler under test (default: from the file type)")
	cmd.Flags().StringVar(&f.toolchain, "toolchain", "", "the compiler's `DIR`, such as a GOROOT (default: the one on PATH)")
	cmd.Flags().StringArrayVar(&f.tools, "tool", nil, "replace a part of the toolchain, as `NAME=PATH` (repeatable)")
	cmd.Flags().DurationVar(&f.timeout, "timeout", compiler.DefaultTimeout, "limit on each step of a cell: compile, link, run")
	cmd.Flags().BoolVar(&f.noShortcuts, "no-shortcuts", false, "build and run each cell by itself, which is slower and gives the same verdicts")
}

// withCache calls work with the directory that keeps built libraries between runs. A user with
// no cache directory gets a temporary one.
func withCache(work func(dir string) error) error {
	const writable = 2
	dir := os.Getenv("STRESSGATE_CACHE")
	if dir == "" {
		base, err := os.UserCacheDir()
		if dir = filepath.Join(base, "stressgate"); err != nil || os.MkdirAll(dir, 0o777) != nil || syscall.Access(dir, writable) != nil {
			_, err := proc.InScratch("", func(dir string) (any, error) { return nil, work(dir) })
			return err
		}
	}
	return work(dir)
}

func (f *compilerFlags) open(ctx context.Context, w *workspace, kind all.Kind, cache string) (compiler.Compiler, error) {
	if f.timeout <= 0 {
		return nil, errors.New("--timeout must be positive, as in 30s")
	}
	tools := map[string]string{}
	for _, tool := range f.tools {
		name, path, _ := strings.Cut(tool, "=")
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("--tool %s: %w; write NAME=PATH", tool, err)
		}
		tools[name], _ = filepath.Abs(path)
	}
	return kind.Open(ctx, compiler.Options{
		Root: f.toolchain, Workspace: w.root, Tools: tools, Timeout: f.timeout, NoShortcuts: f.noShortcuts,
		Store: compiler.Store{Cache: cache}, Emulator: findEmulator,
	})
}

func findEmulator(name string) string {
	for _, name := range []string{name, name + "-static"} {
		if path, err := exec.LookPath(name); err == nil {
			path, _ = filepath.Abs(path)
			return path
		}
	}
	return ""
}

// kinds lists the compilers that --compiler leaves to choose from.
func (f *compilerFlags) kinds(w *workspace) ([]all.Kind, error) {
	if f.name == "" {
		return all.For(w.catalog), nil
	}
	kind, err := all.Named(w.catalog, f.name)
	return []all.Kind{kind}, err
}

// batch is the cases of one compiler.
type batch struct {
	kind  all.Kind
	cases []*compiler.Case
}

// batches loads the cases that some paths stand for. A directory stands for every case under it.
func (f *compilerFlags) batches(w *workspace, paths []string) ([]batch, error) {
	kinds, err := f.kinds(w)
	if err != nil {
		return nil, err
	}
	var extensions []string
	for _, kind := range kinds {
		extensions = append(extensions, kind.Extensions...)
	}
	var names []string
	var errs []error
	for _, path := range paths {
		files, err := findCases(path, extensions)
		errs = append(errs, err)
		for _, file := range files {
			name, err := w.name(file)
			names, errs = append(names, name), append(errs, err)
		}
	}
	cases, err := compiler.LoadCases(names, w.path)
	if err := errors.Join(append(errs, err)...); err != nil {
		return nil, err
	}
	var batches []batch
	for _, kind := range kinds {
		b := batch{kind: kind}
		cases = slices.DeleteFunc(cases, func(c *compiler.Case) bool {
			if kind.Takes(c.Name) {
				b.cases = append(b.cases, c)
			}
			return kind.Takes(c.Name)
		})
		if b.cases != nil {
			batches = append(batches, b)
		}
	}
	if (f.toolchain != "" || f.tools != nil) && len(batches) > 1 {
		return nil, errors.New("the cases are for several compilers, and --toolchain and --tool are for one; add --compiler")
	}
	return batches, nil
}

func findCases(path string, extensions []string) ([]string, error) {
	isCase := func(file string) bool { return slices.Contains(extensions, filepath.Ext(file)) }
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file or directory; give a case, or a directory of cases", path)
	case err != nil:
		return nil, err
	case !info.IsDir() && compiler.IsCompanion(path): // A shell's * brings these along.
		return nil, nil
	case !info.IsDir() && !isCase(path):
		return nil, fmt.Errorf("%s is not a case; a case's name ends in %s", path, strings.Join(extensions, ", "))
	case !info.IsDir():
		return []string{path}, nil
	}
	var files []string
	top := path + string(filepath.Separator) // The separator follows a link.
	err = filepath.WalkDir(top, func(file string, d fs.DirEntry, err error) error {
		hidden := err == nil && file != top && strings.HasPrefix(d.Name(), ".")
		if hidden && d.IsDir() {
			return filepath.SkipDir
		}
		if err == nil && !hidden && !d.IsDir() && isCase(file) {
			files = append(files, file)
		}
		return err
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s has no case; a case's name ends in %s", path, strings.Join(extensions, ", "))
	}
	return files, err
}
