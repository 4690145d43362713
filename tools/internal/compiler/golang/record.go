package golang

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
)

// workDir stands for the temporary directory in which the go command builds a package.
const workDir = "/.work"

func (p *plan) RecordCase(ctx context.Context, c *compiler.Case, to compiler.Sink, dir string) error {
	lib, err := p.libraryFor(ctx, c)
	if err != nil {
		return err
	}
	unit := &compiler.Compilation{
		Name: c.Name, Compiler: Name, Version: p.version, Machine: p.config.Platform.Machine, Dir: "src",
		Args: []string{"-p=main", "-complete", "-pack", "-trimpath=/src=>"},
		Env:  slices.DeleteFunc(p.env(), func(v string) bool { return !recordedVariable().MatchString(v) }),
	}
	if p.pie() {
		unit.Args = append(unit.Args, "-shared")
	}
	unit.Args = append(unit.Args, c.Flags...)
	for _, s := range c.Sources {
		unit.Sources = append(unit.Sources, "./"+s.Name)
		err = errors.Join(err, to.Put(unit, unit.Rooted(s.Name), s.Data))
	}
	for _, path := range imports(c) {
		if file := lib.Archives[path]; file != "" {
			err = errors.Join(err, putImport(to, unit, path, file))
		}
	}
	if err == nil {
		err = unit.Seal(ctx, p, to, dir)
	}
	if err == nil {
		_, err = to.Add(unit)
	}
	return err
}

func putImport(to compiler.Sink, c *compiler.Compilation, path, archive string) error {
	f, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	data, err := readExportData(f, info.Size())
	if err != nil {
		return fmt.Errorf("%s: %w", archive, err)
	}
	return to.Put(c, importFile(path), data)
}

// exportData cuts an archive down to its first member, __.PKGDEF, which is all that an import reads.
func exportData(archive []byte) ([]byte, error) {
	return readExportData(bytes.NewReader(archive), int64(len(archive)))
}

func readExportData(archive io.ReaderAt, length int64) ([]byte, error) {
	const sizeField, firstMember = 56, 68
	header := make([]byte, firstMember)
	if _, err := archive.ReadAt(header, 0); err == nil && bytes.HasPrefix(header, []byte("!<arch>\n__.PKGDEF")) {
		size, err := strconv.ParseInt(strings.TrimSpace(string(header[sizeField:sizeField+10])), 10, 64)
		if err == nil && size > 0 && firstMember+size <= length {
			data := make([]byte, firstMember+size)
			_, err := archive.ReadAt(data, 0)
			return data, err
		}
	}
	return nil, errors.New("it is not a Go archive")
}

// BuildEnv returns the variables that make the go command compile every package, whatever its
// cache holds, and run each tool through hook.
func BuildEnv(ctx context.Context, hook string) []string {
	// GOFLAGS in the environment hides the one that `go env -w` wrote.
	cmd := exec.CommandContext(ctx, "go", "env", "GOFLAGS")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	own, err := cmd.Output()
	if err != nil {
		own = []byte(os.Getenv("GOFLAGS"))
	}
	return []string{fmt.Sprintf(`GOFLAGS=%s -a "-toolexec='%s'"`, bytes.TrimSpace(own), hook)}
}

// CompilerPattern is a shell pattern for the only tool whose commands can be compilations.
const CompilerPattern = "compile|*/compile"

// IsCompilation reports whether a command that the go command gives its -toolexec compiles a package.
func IsCompilation(command []string) bool {
	return filepath.Base(command[0]) == "compile" && slices.ContainsFunc(command, func(arg string) bool { return arg == "-importcfg" || strings.HasPrefix(arg, "@") })
}

// valueFlags are those whose value may be the next word.
var valueFlags = append([]string{"-o", "-p", "-D", "-I", "-c", "-d", "-trimpath", "-buildid", "-goversion", "-importcfg", "-asmhdr", "-installsuffix", "-lang", "-spectre"}, inputFlags...)

// splitCommand returns a compile command's flags, each as one word, and its sources.
func splitCommand(args []string) (flags, sources []string, err error) {
	if len(args) == 1 && strings.HasPrefix(args[0], "@") { // A long command comes in a file.
		data, err := os.ReadFile(args[0][1:])
		if err != nil {
			return nil, nil, err
		}
		args = nil
		for line := range strings.Lines(string(data)) {
			args = append(args, strings.NewReplacer(`\\`, `\`, `\n`, "\n").Replace(strings.TrimSuffix(line, "\n")))
		}
	}
	for ; len(args) > 1 && strings.HasPrefix(args[0], "-"); args = args[1:] {
		if slices.Contains(valueFlags, args[0]) {
			flags, args = append(flags, args[0]+"="+args[1]), args[1:]
		} else {
			flags = append(flags, args[0])
		}
	}
	return flags, args, nil
}

// Capture records a compilation that the go command has just run in this directory and environment.
func Capture(command []string, to compiler.Sink) error {
	flags, sources, err := splitCommand(command[1:])
	if err != nil {
		return err
	}
	values := map[string]string{}
	for _, flag := range flags {
		name, value, _ := strings.Cut(flag, "=")
		values[name] = value
	}
	c, err := newCompilation(command[0], values["-goversion"])
	if err != nil {
		return err
	}
	work := filepath.Dir(values["-o"])
	pin := func(text string) string { return strings.ReplaceAll(text, work, workDir) }
	c.Dir = pin("/" + c.Dir)[1:]
	put := func(file string) error {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if pin(file) != file { // The //line directives of a generated source name the directory too.
			data = []byte(pin(string(data)))
		}
		return to.Put(c, c.Rooted(pin(file)), data)
	}
	for _, flag := range flags {
		switch name, value, _ := strings.Cut(flag, "="); {
		case name == "-o" || name == "-c" || name == "-goversion": // None of these changes the output.
		case name == "-asmhdr":
			c.Args = append(c.Args, name+"=go_asm.h")
		case name == "-importcfg":
			err = errors.Join(err, captureImports(to, c, value))
		case name == "-trimpath":
			if !strings.Contains(value, ";") {
				c.Pinned = []string{"the paths of its sources"}
			}
			if root := os.Getenv("GOROOT"); root != "" {
				flag += ";" + root + "=>$GOROOT" // The compiler does this by itself, from the environment.
			}
			c.Args = append(c.Args, pin(flag))
		case slices.Contains(inputFlags, name):
			fixed := workDir + "/" + name[1:]
			data, readErr := os.ReadFile(value)
			err = errors.Join(err, readErr, to.Put(c, fixed[1:], data))
			c.Args = append(c.Args, name+"="+fixed)
			if name == "-embedcfg" {
				_, embedErr := mapEmbedded(data, func(file string) string {
					err = errors.Join(err, put(file))
					return file
				})
				err = errors.Join(err, embedErr)
			}
		default:
			c.Args = append(c.Args, flag)
		}
	}
	for _, source := range sources {
		c.Sources, err = append(c.Sources, pin(source)), errors.Join(err, put(source))
	}
	object, readErr := os.ReadFile(values["-o"])
	if err := errors.Join(err, readErr); err != nil {
		return err
	}
	c.Output = compiler.Digest(object)
	if err := check(c); err != nil {
		c.Sources, c.Output, c.Failure = nil, "", result.Failf(result.ReplayMiss, "", "%v", err)
	}
	id, err := to.Add(c)
	if err != nil {
		return err
	}
	return os.WriteFile(values["-o"]+idSuffix, []byte(id), 0o666)
}

// These name the notes that lie beside an archive of the build, for its importers.
const (
	// idSuffix says which context wrote it.
	idSuffix = ".context"
	// exportSuffix is a link whose text is the digest of its export data. The first importer makes
	// it, since the go command changes the archive's build id after the compiler has run.
	exportSuffix = ".export"
)

func newCompilation(tool, release string) (*compiler.Compilation, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	c := &compiler.Compilation{Name: os.Getenv("TOOLEXEC_IMPORTPATH"), Compiler: Name, Dir: dir[1:]}
	c.Files, c.Imports = map[string]string{}, map[string]string{}
	c.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return !recordedVariable().MatchString(v) })
	slices.Sort(c.Env)
	printed := []byte("compile version " + release)
	if release == "" { // A development build is not told its version.
		if printed, err = exec.Command(tool, "-V").Output(); err != nil {
			return nil, err
		}
	}
	c.Version = parseVersion(string(printed))
	c.OS, c.Arch = os.Getenv("GOOS"), os.Getenv("GOARCH")
	if arch, err := config.ParseArch(c.Arch); err == nil {
		c.Arch = arch
	}
	return c, nil
}

func captureImports(to compiler.Sink, c *compiler.Compilation, importcfg string) error {
	data, err := os.ReadFile(importcfg)
	if err != nil {
		return err
	}
	var renames []byte
	for line := range strings.Lines(string(data)) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		path, archive, _ := strings.Cut(rest, "=")
		switch verb {
		case "importmap":
			renames = append(renames, line...)
		case "packagefile":
			if err := captureImport(to, c, path, archive); err != nil {
				return err
			}
		}
	}
	if renames == nil {
		return nil
	}
	return to.Put(c, importMap, renames)
}

func captureImport(to compiler.Sink, c *compiler.Compilation, path, archive string) error {
	name := importFile(path)
	id, err := os.ReadFile(archive + idSuffix)
	if err != nil {
		return putImport(to, c, path, archive)
	}
	c.Imports[name] = string(id)
	if c.Files[name], err = os.Readlink(archive + exportSuffix); err == nil {
		return nil
	}
	if err := putImport(to, c, path, archive); err != nil {
		return err
	}
	_ = os.Symlink(c.Files[name], archive+exportSuffix) // Without it, the next importer reads the archive too.
	return nil
}
