// Package golang drives Go's own compiler. Cases go straight to the compile and link tools; only
// the standard library is built by the go command.
package golang

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// Name is the compiler's name in recipes and policies.
const Name = "go"

const toolDir = "pkg/tool/" + runtime.GOOS + "_" + runtime.GOARCH

type toolchain struct {
	compiler.Options
	version   string
	libraries compiler.Memo[string, *library]
	// building has a lock for each libraryKey.
	building sync.Map
	identity func() (string, error)
	// exports holds the files of the imports that replay has rebuilt.
	exports compiler.Memo[string, string]
	// unpacked holds the files of the recorded imports that contexts share.
	unpacked  compiler.Memo[[2]string, string]
	heapFlags compiler.Memo[struct{}, []string]
}

var versionPattern = lazy.Regexp(`^compile version (?:devel )?go(\d+\.\d+)(\.\d+)?-?(\w*)`)

// Open finds the Go in o.Root, which is a GOROOT, or else the one on PATH.
func Open(ctx context.Context, o compiler.Options) (compiler.Compiler, error) {
	if err := o.CheckTools("compile", "link"); err != nil {
		return nil, err
	}
	if o.Root == "" {
		cmd := exec.CommandContext(ctx, "go", "env", "GOROOT")
		cmd.Env = append(os.Environ(), "GOTOOLCHAIN=local")
		out, err := cmd.Output()
		if err != nil {
			return nil, fmt.Errorf("no Go to test (%w); install Go, or pass --toolchain GOROOT", err)
		}
		o.Root = string(bytes.TrimSpace(out))
	}
	var err error
	if o.Root, err = filepath.Abs(o.Root); err != nil {
		return nil, err
	}
	t := &toolchain{Options: o}
	t.identity = sync.OnceValues(t.digestTools)
	r, err := proc.Run(ctx, proc.Command{Args: []string{t.tool("compile"), "-V"}, Timeout: compiler.DefaultTimeout})
	if err != nil {
		return nil, fmt.Errorf("%s is not a GOROOT (%w); give the directory that `go env GOROOT` prints", o.Root, err)
	}
	if t.version = parseVersion(r.Output); t.version == "" {
		return nil, fmt.Errorf("%s -V printed %q, which is not a Go version", t.tool("compile"), r.Output)
	}
	return t, nil
}

// parseVersion reads what compile -V prints, or returns "".
func parseVersion(printed string) string {
	m := versionPattern().FindStringSubmatch(printed)
	if m == nil {
		return ""
	}
	return strings.TrimSuffix(m[1]+cmp.Or(m[2], ".0")+"-"+m[3], "-")
}

func (t *toolchain) Name() string    { return Name }
func (t *toolchain) Version() string { return t.version }

func (t *toolchain) tool(name string) string {
	return cmp.Or(t.Tools[name], filepath.Join(t.Root, toolDir, name))
}

// roomyHeap returns the flags, if this compiler has them, that put off its garbage collection. A
// compiler that outgrows the room collects as usual, which neither GOGC nor GOMEMLIMIT can arrange.
func (t *toolchain) roomyHeap(ctx context.Context) []string {
	if t.NoShortcuts {
		return nil
	}
	flags, _ := t.heapFlags.Get(struct{}{}, func() ([]string, error) {
		r, err := proc.Run(ctx, proc.Command{Args: []string{t.tool("compile"), "-d=help"}, Timeout: t.Timeout})
		if !slices.Contains(strings.Fields(r.Output), "gcstart") {
			return nil, err
		}
		return []string{"-d=gcstart=768"}, nil
	})
	return flags
}

// underBazel reports whether libraries are the outputs of actions, and not kept in the cache.
func (t *toolchain) underBazel() bool { return t.Workspace == "" }

// common lists the packages that every library has. The cache shares them one by one, but Bazel
// can share only a whole library.
func (t *toolchain) common() []string {
	if t.underBazel() {
		return commonPackages
	}
	return []string{"runtime"}
}

// Needs lists the imports beyond those that every library has.
func (t *toolchain) Needs(cases []*compiler.Case) []string {
	var needs []string
	for _, c := range cases {
		needs = append(needs, imports(c)...)
	}
	slices.Sort(needs)
	return slices.DeleteFunc(slices.Compact(needs), func(p string) bool { return slices.Contains(t.common(), p) })
}

// standardPath is the shape of a standard package's path. It keeps a case from handing the go
// command a flag, a pattern or a directory.
var standardPath = lazy.Regexp(`^[a-z][a-z0-9]*(/\w+)*$`)

// imports lists the standard packages that a case may be asking for. The compiler reports
// whatever is wrong with the rest.
func imports(c *compiler.Case) []string {
	var paths []string
	for _, s := range c.Sources {
		file, _ := parser.ParseFile(token.NewFileSet(), s.Name, s.Data, parser.ImportsOnly)
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value)
			if standardPath().MatchString(path) && !slices.Contains([]string{"unsafe", "all", "std", "cmd", "tool", "work", "main"}, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
