// Package compiler defines what stressgate needs from a compiler under test. Each compiler is a
// package below this one, and nothing outside that package knows its flags.
//
// Throughout, a *result.Failure is the compiler's or the case's doing. Any other error is
// stressgate's or the machine's.
package compiler

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/yamlfile"
)

// DefaultTimeout limits each step of a cell.
const DefaultTimeout = time.Minute

// Compiler is one installation of a compiler.
type Compiler interface {
	// Name is what recipes and policies call it.
	Name() string
	// Version is MAJOR.MINOR.PATCH, with a suffix after "-" for a development build.
	Version() string
	// Needs lists, in order, what the cases need from the compiler's library. Bazel rebuilds a
	// library only when this list changes.
	Needs(cases []*Case) []string
	// Plan applies a configuration, or returns *config.Unsupported. It does no work.
	Plan(c config.Config, needs []string) (Plan, error)
}

// Describe returns a compiler's name and version, as results and policies spell them.
func Describe(c Compiler) string { return c.Name() + " " + c.Version() }

// Plan is a compiler under one configuration. Its methods may be called concurrently, and dir is
// always a new, empty directory.
type Plan interface {
	// Prepare builds what all cases share, or finds it in the Store. It does so only once.
	Prepare(ctx context.Context) error
	// Build compiles and links a case.
	Build(ctx context.Context, c *Case, dir string) (*Program, error)
	// Observe returns the evidence that a witness counts or compares, or ErrUnobservable.
	Observe(ctx context.Context, w config.Witness, dir string) (string, error)
}

// ErrUnobservable is for a witness of something that does not happen here, such as running.
var ErrUnobservable = errors.New("the evidence cannot be observed on this machine")

// Verifier is a Plan with an IR verifier.
type Verifier interface {
	// Verify compiles a case, which needs no entry point, without linking it.
	Verify(ctx context.Context, c *Case, dir string) error
}

// Batcher is a Plan that can compile several cases in one process.
type Batcher interface {
	// Batch does ahead of time some of the work of Build and Verify. It changes nothing that they
	// return, and leaves to them whatever fails.
	Batch(ctx context.Context, cases []*Case, dir string)
}

// Fingerprinter is a Plan that can tell when two of its compiler's programs are the same.
type Fingerprinter interface {
	// Fingerprint returns a digest of the program that was built in dir and of the libraries that
	// it loads, or "" if its run must not be shared.
	Fingerprint(dir string) (string, error)
}

// Close ends the processes that a compiler has kept. They also end when stressgate does.
func Close(c Compiler) {
	if closer, ok := c.(io.Closer); ok {
		_ = closer.Close()
	}
}

// Context is one compilation with everything that it read.
type Context struct {
	Flags []string
	// Sources names the files on the command line.
	Sources []string
	Files   map[string][]byte
}

// Options say where a compiler is and what it may use.
type Options struct {
	// Root is the toolchain's directory. If empty, the compiler looks on PATH.
	Root string
	// Reported, if set, is what this installation printed as its version a moment ago. To ask again
	// would double the time of a small compilation.
	Reported string
	// Workspace is the workspace's root. It is empty under Bazel, where only declared inputs may be used.
	Workspace string
	// Tools gives the paths of parts that replace the toolchain's own, or that it lacks, by name.
	Tools map[string]string
	Store Store
	// Emulator returns the path of an emulator, or "" if there is none.
	Emulator func(name string) string
	// Timeout limits each step of a cell.
	Timeout time.Duration
	// NoShortcuts builds and runs each cell by itself, sharing nothing with other cells.
	NoShortcuts bool
}

// CheckTools returns an error if Tools has a part that is not among those the compiler can take.
func (o Options) CheckTools(names ...string) error {
	for name := range o.Tools {
		if !slices.Contains(names, name) {
			return yamlfile.Unknown("tool", name, names)
		}
	}
	return nil
}

// Store is where shared work is found and kept. Each piece has a key that covers its
// configuration; that the toolchain is the same is Bazel's concern.
type Store struct {
	// Offered lists the outputs of earlier Bazel actions. Whatever they lack is built.
	Offered []string
	// Export, if set, is the output directory of this Bazel action.
	Export string
	// Cache is a directory that a compiler may use between runs.
	Cache string
}

// Find decodes the first offered JSON file of that name which fits accepts, and returns the
// directory that holds it.
func Find[T any](s Store, name string, fits func(*T) bool) (*T, string, error) {
	for _, dir := range s.Offered {
		path, value := filepath.Join(dir, name), new(T)
		switch err := result.ReadJSON(path, value); {
		case errors.Is(err, os.ErrNotExist):
		case err != nil:
			return nil, "", err
		case fits(value):
			dir, err := filepath.Abs(filepath.Dir(path))
			return value, dir, err
		}
	}
	return nil, "", nil
}

// Keep writes a JSON file for later actions and tests to Find, if the store exports.
func (s Store) Keep(name string, value any) error {
	if s.Export == "" {
		return nil
	}
	path := filepath.Join(s.Export, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return result.WriteJSON(path, value)
}
