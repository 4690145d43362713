// Package llvm drives an LLVM prefix: clang's front end, opt, llc and lld.
//
// With the verifiers off, a C or C++ file is one run of clang -cc1, as users would build it. With
// them on, it goes through the front end, opt and llc in turn, and configurations share each step
// that they have in common. IR goes to llc as it was written, unless a mode asks otherwise.
package llvm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// Name is the compiler's name in recipes and policies.
const Name = "llvm"

// oldest is the first release with opaque pointers, in which a repeated flag overrides.
const oldest = 15

// ir is the language of a .ll or .bc file.
const ir = "ir"

// languages maps a file type to clang's name for it.
var languages = map[string]string{".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".ll": ir, ".bc": ir}

// Extensions are the file types of cases.
var Extensions = slices.Sorted(maps.Keys(languages))

// installed matches the prefixes of Debian, Fedora and Homebrew.
var installed = []string{"/usr/lib/llvm-*", "/usr/lib64/llvm*", "/opt/homebrew/opt/llvm*", "/usr/local/opt/llvm*"}

type toolchain struct {
	compiler.Options
	version string
	major   int
	// sysroot is the directory that stands for /, or "" for the machine's own.
	sysroot string

	// outputs holds the steps that succeeded, for other configurations to share.
	outputs compiler.Recent[[sha256.Size]byte, output]
	// batched holds the keys of the steps that a batch has taken on.
	batched sync.Map
	// preloader keeps the tools loaded.
	preloader proc.Preloader

	targets  compiler.Memo[config.Machine, *target]
	commands compiler.Memo[string, []string]
	layouts  compiler.Memo[string, string]
	runtimes compiler.Memo[string, []byte]
}

// Open finds the LLVM whose prefix is o.Root. With no Root, it takes the one on PATH, or the newest
// installed one if that is missing or too old.
func Open(ctx context.Context, o compiler.Options) (compiler.Compiler, error) {
	if err := o.CheckTools("clang", "opt", "llc", "lld", "llvm-dis"); err != nil {
		return nil, err
	}
	if o.Root != "" {
		return open(ctx, o, o.Root)
	}
	for _, name := range []string{"llc", "clang"} {
		if path, err := exec.LookPath(name); err == nil {
			path, _ = filepath.EvalSymlinks(path)
			if t, err := open(ctx, o, filepath.Dir(filepath.Dir(path))); err == nil {
				return t, nil
			}
		}
	}
	for _, root := range newestFirst("", installed...) {
		if t, err := open(ctx, o, root); err == nil {
			return t, nil
		}
	}
	return nil, fmt.Errorf("no LLVM to test; install llvm, clang and lld %d or later, or pass --toolchain PREFIX", oldest)
}

var number = lazy.Regexp(`\d+`)

// newestFirst expands patterns under a directory, and orders the matches by the number in their names.
func newestFirst(dir string, patterns ...string) []string {
	var paths []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(globSpecial().ReplaceAllString(dir, `\$0`) + pattern)
		paths = append(paths, matches...)
	}
	release := func(path string) int {
		n, _ := strconv.Atoi(number().FindString(filepath.Base(path)))
		return n
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(release(b), release(a)) })
	return paths
}

var (
	globSpecial    = lazy.Regexp(`[*?\[\\]`)
	versionPattern = lazy.Regexp(`LLVM version ((\d+)\.\d+\.\d+)-?(\w*)`)
)

func open(ctx context.Context, o compiler.Options, root string) (compiler.Compiler, error) {
	var err error
	if o.Root, err = filepath.Abs(root); err != nil {
		return nil, err
	}
	t := &toolchain{Options: o}
	if dir := filepath.Join(o.Root, "sysroot"); exists(dir) {
		t.sysroot = dir
	}
	llc := t.path("llc")
	if t.Reported == "" {
		r, err := proc.Run(ctx, proc.Command{Args: []string{llc, "--version"}, Env: t.env(), Timeout: compiler.DefaultTimeout})
		if err != nil {
			return nil, fmt.Errorf("%s is not an LLVM prefix (%w); give the directory that holds bin/llc", o.Root, err)
		}
		t.Reported = r.Output
	}
	m := versionPattern().FindStringSubmatch(t.Reported)
	if m == nil {
		return nil, fmt.Errorf("%s --version printed %q, which is not an LLVM version", llc, t.Reported)
	}
	if t.version = m[1]; m[3] != "" {
		t.version += "-" + m[3]
	}
	if t.major, _ = strconv.Atoi(m[2]); t.major < oldest {
		return nil, fmt.Errorf("%s is LLVM %s; use %d or later", o.Root, t.version, oldest)
	}
	return t, nil
}

func (t *toolchain) Name() string    { return Name }
func (t *toolchain) Version() string { return t.version }

// Close ends the tools that were kept loaded.
func (t *toolchain) Close() error { return t.preloader.Close() }

// Needs is empty: the support runtime is the same for every case.
func (t *toolchain) Needs([]*compiler.Case) []string { return nil }

func (t *toolchain) path(tool string) string {
	if tool == gold {
		return t.sysroot + "/usr/bin/" + gold
	}
	path := filepath.Join(t.Root, "bin", tool)
	// conda-forge's clang-N packages install only that name.
	if versioned := fmt.Sprintf("%s-%d", path, t.major); !exists(path) && exists(versioned) {
		path = versioned
	}
	return cmp.Or(t.Tools[tool], path)
}

// tool returns the path of a program of the prefix, or *config.Unsupported.
func (t *toolchain) tool(name string) (string, error) {
	path := t.path(name)
	if !exists(path) {
		return "", unsupported("this LLVM has no bin/%[1]s; install it in the same prefix, or pass --tool %[1]s=PATH", name)
	}
	return path, nil
}

func (t *toolchain) env() []string {
	// Symbolising a crash takes seconds, and a fixed date keeps __TIME__ the same in every cell.
	env := []string{"LLVM_DISABLE_SYMBOLIZATION=1", "SOURCE_DATE_EPOCH=0", "CLANG_NO_DEFAULT_CONFIG=1"}
	if t.sysroot != "" {
		env = append(env, "LD_LIBRARY_PATH="+filepath.Join(t.Root, "lib"))
	}
	return env
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func unsupported(format string, args ...any) error {
	return &config.Unsupported{Reason: fmt.Sprintf(format, args...)}
}
