package dotnet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/lazy"
)

const (
	framework = "Microsoft.NETCore.App"
	// oldestMajor is the first release whose JIT can say what it compiled, which witnesses need.
	oldestMajor = 7
)

// installation is one runtime in a .NET root.
type installation struct {
	root, version string
	machine       config.Machine
	// files are the names in its directory.
	files []string
	// inPlace is false if the root's links would lead the dotnet command to other files than these.
	inPlace bool
}

// openInstallation takes the newest runtime in a root, or the one whose own directory is given.
func openInstallation(path string) (*installation, error) {
	root, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	in := &installation{root: root}
	if filepath.Base(filepath.Dir(root)) == framework {
		in.root, in.version = filepath.Join(root, "..", "..", ".."), filepath.Base(root)
	} else {
		in.version = newest(filepath.Join(root, "shared", framework), "System.Private.CoreLib.dll")
	}
	host, err := filepath.EvalSymlinks(in.host())
	if err != nil || numbers(in.version) == nil {
		return nil, fmt.Errorf("%s is not a .NET root; give the directory that holds dotnet and shared/%s", path, framework)
	}
	if numbers(in.version)[0] < oldestMajor {
		return nil, fmt.Errorf("%s has .NET %s; use %d or later", path, in.version, oldestMajor)
	}
	entries, err := os.ReadDir(in.dir())
	if err != nil {
		return nil, err
	}
	// The command looks for its runtime beside its own real path, and the runtime for its JIT likewise.
	found := (&installation{root: filepath.Dir(host), version: in.version}).dir()
	in.inPlace = true
	for _, e := range entries {
		in.files = append(in.files, e.Name())
		in.inPlace = in.inPlace && fileio.Same(filepath.Join(in.dir(), e.Name()), filepath.Join(found, e.Name()))
	}
	if in.machine, err = machineOf(host); err != nil {
		return nil, err
	}
	core, err := filepath.EvalSymlinks(filepath.Join(in.dir(), in.library("coreclr")))
	if err != nil {
		return nil, fmt.Errorf("the runtime is incomplete (%w); install it again", err)
	}
	in.inPlace = in.inPlace && fileio.Same(filepath.Dir(core), found)
	return in, nil
}

func (in *installation) host() string { return filepath.Join(in.root, "dotnet") }
func (in *installation) dir() string  { return filepath.Join(in.root, "shared", framework, in.version) }

// library returns the file name of a native library.
func (in *installation) library(name string) string {
	if in.machine.OS == "darwin" {
		return "lib" + name + ".dylib"
	}
	return "lib" + name + ".so"
}

// references are the flags that compile C# against this runtime's assemblies.
func (in *installation) references() []string {
	var flags []string
	for _, name := range in.files {
		if filepath.Ext(name) == ".dll" {
			flags = append(flags, `-reference:"`+filepath.Join(in.dir(), name)+`"`)
		}
	}
	return flags
}

// writeProgram writes dir/NAME.dll, and beside it the file that holds it to exactly this runtime.
func (in *installation) writeProgram(dir, name string, assembly []byte) error {
	settings := fmt.Sprintf(`{"runtimeOptions": {"rollForward": "Disable", "framework": {"name": %q, "version": %q}}}`, framework, in.version)
	return errors.Join(
		os.WriteFile(filepath.Join(dir, name+".dll"), assembly, 0o666),
		os.WriteFile(filepath.Join(dir, name+".runtimeconfig.json"), []byte(settings), 0o666))
}

// mirror makes a root that is this one but for its JIT. It is all links, except for the two files
// whose real paths decide what is loaded.
func (in *installation) mirror(root, jit string) (*installation, error) {
	m := *in
	m.root = root
	resolver := filepath.Join("host", "fxr")
	resolver = filepath.Join(resolver, newest(filepath.Join(in.root, resolver), in.library("hostfxr")), in.library("hostfxr"))
	errs := []error{
		os.MkdirAll(m.dir(), 0o777),
		os.MkdirAll(filepath.Dir(filepath.Join(root, resolver)), 0o777),
		os.Symlink(filepath.Join(in.root, resolver), filepath.Join(root, resolver)),
		os.Symlink(jit, filepath.Join(m.dir(), in.library("clrjit"))),
		copyExecutable(in.host(), m.host()),
	}
	for _, name := range in.files {
		switch from, to := filepath.Join(in.dir(), name), filepath.Join(m.dir(), name); name {
		case in.library("clrjit"):
		case in.library("coreclr"):
			errs = append(errs, copyExecutable(from, to))
		default:
			errs = append(errs, os.Symlink(from, to))
		}
	}
	return &m, cmp.Or(errs...)
}

func copyExecutable(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	// A process forked now would hold the copy open for writing, and running it would then fail.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o777)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// machineOf returns what an executable or a library was built for.
func machineOf(path string) (config.Machine, error) {
	if m, known := compiler.MachineOf(path); known {
		return m, nil
	}
	return config.Machine{}, fmt.Errorf("%s is not a Linux or macOS binary; give one from a build of .NET for those", path)
}

var versionPattern = lazy.Regexp(`^(\d+)\.(\d+)\.(\d+)(-[\w.-]+)?$`)

// numbers returns what orders a version, with a preview before its release, or nil.
func numbers(version string) []int {
	if !versionPattern().MatchString(version) {
		return nil
	}
	var order []int
	for _, part := range strings.FieldsFunc(version, func(r rune) bool { return r == '.' || r == '-' }) {
		n, err := strconv.Atoi(part)
		if err != nil { // Labels such as preview and rc sort by their first letters.
			n = int(part[0]) - 256
		}
		order = append(order, n)
	}
	return append(order, 0)
}

// newest returns the highest version in dir that has the file, or "". An uninstaller leaves empty
// directories behind.
func newest(dir, file string) string {
	entries, _ := os.ReadDir(dir)
	best := ""
	for _, e := range entries {
		if _, err := os.Stat(filepath.Join(dir, e.Name(), file)); err == nil && slices.Compare(numbers(e.Name()), numbers(best)) > 0 {
			best = e.Name()
		}
	}
	return best
}
