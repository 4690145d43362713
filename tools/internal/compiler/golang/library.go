package golang

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// commonPackages are in every library that Bazel builds, so that most suites can share one. They add
// little to the closure of fmt.
var commonPackages = []string{
	"bytes", "cmp", "errors", "fmt", "io", "iter", "log", "maps", "math", "math/bits", "os", "reflect", "runtime",
	"runtime/debug", "slices", "sort", "strconv", "strings", "sync", "sync/atomic", "syscall", "time", "unicode", "unicode/utf8",
}

const libraryTimeout = 20 * time.Minute

// library is the standard library, or as much of it as was needed, under one set of flags.
type library struct {
	Needs []string `json:"needs"`
	// Archives maps an import path to its file.
	Archives map[string]string `json:"archives"`
	// Broken says why a package has no archive, though it exists.
	Broken map[string]*result.Failure `json:"broken,omitempty"`

	importcfg string
}

// libraryFor returns the library, or the failure of a package that the case needs.
func (p *plan) libraryFor(ctx context.Context, c *compiler.Case) (*library, error) {
	lib, err := p.library(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range append(imports(c), "runtime") {
		if f := lib.Broken[path]; f != nil {
			return nil, result.During("building package "+path, f)
		}
	}
	return lib, nil
}

// libraryKey tells apart the libraries whose archives differ.
func (p *plan) libraryKey() string {
	return fmt.Sprintf("go-%s-%s-%.6x", p.config.Platform.OS, p.config.Platform.Arch, sha256.Sum256(fmt.Append(nil, p.libraryFlags)))
}

// listingKey also tells apart those that have other packages.
func (p *plan) listingKey() string { return fmt.Sprint(p.libraryKey(), p.needs) }

func (p *plan) library(ctx context.Context) (*library, error) {
	return p.libraries.Get(p.listingKey(), func() (*library, error) {
		manifest := filepath.Join(p.libraryKey(), "library.json")
		lib, dir, err := compiler.Find(p.Store, manifest, func(l *library) bool {
			return !slices.ContainsFunc(p.needs, func(n string) bool { return l.Archives[n] == "" && !slices.Contains(l.Needs, n) })
		})
		if lib == nil && err == nil {
			if lib, err = p.listedLibrary(ctx); err == nil && p.Store.Export != "" {
				err = p.export(*lib, manifest)
			}
		}
		if err != nil {
			return nil, result.During("building the standard library", err)
		}
		for _, path := range slices.Sorted(maps.Keys(lib.Archives)) {
			lib.Archives[path] = filepath.Join(dir, lib.Archives[path])
			lib.importcfg += fmt.Sprintf("packagefile %s=%s\n", path, lib.Archives[path])
		}
		return lib, nil
	})
}

// digestTools identifies the binaries under test. The go command takes a release's tools to be
// the same whenever their version is, and would reuse the library of a compiler since replaced.
func (t *toolchain) digestTools() (string, error) {
	digest := sha256.New()
	for _, name := range []string{"compile", "asm"} {
		f, err := os.Open(t.tool(name))
		if err != nil {
			return "", err
		}
		_, err = io.Copy(digest, f)
		_ = f.Close()
		if err != nil {
			return "", err
		}
	}
	return fmt.Sprintf("%.16x", digest.Sum(nil)), nil
}

// listFlags are the flags that decide what is in the library's archives.
func (p *plan) listFlags() []string {
	if p.libraryFlags == nil {
		return []string{"-dwarf=false"} // It is not under stress, and no link keeps it.
	}
	return p.libraryFlags
}

func (p *plan) buildLibrary(ctx context.Context) (*library, error) {
	// Two go commands at once would both compile the packages that they have in common.
	lock, _ := p.building.LoadOrStore(p.libraryKey(), new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	identity, err := p.identity()
	if err != nil {
		return nil, err
	}
	cache, err := filepath.Abs(filepath.Join(p.Store.Cache, "go"))
	if err != nil {
		return nil, err
	}
	// -env does nothing but put the identity in the build cache's keys.
	flags := slices.Concat([]string{"-env=STRESSGATE_TOOLS=" + identity}, p.roomyHeap(ctx), p.listFlags())
	var listing bytes.Buffer
	_, err = proc.InScratch("", func(dir string) (string, error) {
		root, err := p.goroot(dir)
		if err != nil {
			return "", err
		}
		return compiler.Step(ctx, "the go command", proc.Command{
			Args: slices.Concat([]string{
				filepath.Join(p.Root, "bin", "go"), "list", "-e", "-export", "-deps", "-trimpath",
				"-json=ImportPath,Export,Standard,GoFiles,Deps,Error", "-gcflags=all=" + strings.Join(flags, " "),
			}, p.common(), p.needs),
			// With no HOME, the go command reads no settings and keeps no telemetry.
			Env: append(p.env(), "GOROOT="+root, "GOCACHE="+cache, "GOPATH="+filepath.Join(dir, "gopath"), "GOTMPDIR="+dir, "GOENV=off", "GO111MODULE=off",
				"GOTOOLCHAIN=local", "GOPROXY=off", "CGO_ENABLED=0", "GODEBUG=embedfollowsymlinks=1"),
			Dir: dir, Stdout: &listing, Timeout: libraryTimeout,
		}, diagnose)
	})
	if f := result.AsFailure(err); f != nil && !f.Transient {
		// The go command itself failed, as it does on a full disk. That is no finding about the compiler.
		return nil, fmt.Errorf("the go command failed: %s", strings.TrimSpace(f.Output))
	} else if err != nil {
		return nil, err
	}
	return readListing(&listing, p.needs)
}

// goroot returns the GOROOT in which the go command finds the tools under test. If some have been
// replaced, that is a tree of links under dir.
func (t *toolchain) goroot(dir string) (string, error) {
	if len(t.Tools) == 0 {
		return t.Root, nil
	}
	root := filepath.Join(dir, "goroot")
	err := os.MkdirAll(filepath.Join(root, toolDir), 0o777)
	for _, name := range []string{"VERSION", "go.env", "lib", "src", "pkg/include"} {
		err = errors.Join(err, os.Symlink(filepath.Join(t.Root, name), filepath.Join(root, name)))
	}
	for _, name := range []string{"asm", "compile", "link"} {
		err = errors.Join(err, os.Symlink(t.tool(name), filepath.Join(root, toolDir, name)))
	}
	return root, err
}

func readListing(listing io.Reader, needs []string) (*library, error) {
	lib := &library{Needs: needs, Archives: map[string]string{}, Broken: map[string]*result.Failure{}}
	for decoder := json.NewDecoder(listing); decoder.More(); {
		var pkg struct {
			ImportPath, Export string
			Standard           bool
			GoFiles, Deps      []string
			Error              *struct{ Err string }
		}
		if err := decoder.Decode(&pkg); err != nil {
			return nil, err
		}
		switch {
		case pkg.Export != "":
			lib.Archives[pkg.ImportPath] = pkg.Export
		case !pkg.Standard || len(pkg.GoFiles) == 0 || pkg.ImportPath == "unsafe":
			// There is no such package here. The compiler will say so to the case that asks.
		case pkg.Error != nil:
			f := diagnose("the compiler", proc.Result{Output: pkg.Error.Err})
			if strings.Contains(pkg.Error.Err, "signal: killed") {
				f.Transient = true
				return nil, f
			}
			if strings.Contains(pkg.Error.Err, "no space left on device") {
				return nil, fmt.Errorf("%s", pkg.Error.Err)
			}
			lib.Broken[pkg.ImportPath] = f
		default: // Dependencies are listed first.
			i := slices.IndexFunc(pkg.Deps, func(dep string) bool { return lib.Broken[dep] != nil })
			if i < 0 {
				return nil, fmt.Errorf("the go command built nothing for package %s, and gave no reason", pkg.ImportPath)
			}
			lib.Broken[pkg.ImportPath] = lib.Broken[pkg.Deps[i]]
		}
	}
	return lib, nil
}

// export copies a library into the store, with relative file names.
func (p *plan) export(lib library, manifest string) error {
	built := lib.Archives
	lib.Archives = map[string]string{}
	for path := range built {
		lib.Archives[path] = strings.ReplaceAll(path, "/", "+") + ".a"
	}
	if err := p.Store.Keep(manifest, lib); err != nil {
		return err
	}
	for path, file := range built {
		data, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(filepath.Join(p.Store.Export, filepath.Dir(manifest), lib.Archives[path]), data, 0o666)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
