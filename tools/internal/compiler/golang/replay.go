package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

const (
	// importDir holds the export data of a context's imports.
	importDir = ".imports/"
	// importMap holds the importmap lines of its importcfg.
	importMap = ".importmap"
	// objectName is the compiler's output.
	objectName = "output.a"
)

var (
	// inputFlags name a file that the compiler reads.
	inputFlags = []string{"-symabis", "-embedcfg", "-coveragecfg", "-pgoprofile"}
	// namingFlags take a value that looks like a path, and is never opened.
	namingFlags = []string{"-p", "-D", "-buildid", "-trimpath"}
	// pathlessFlag is a flag that can name nothing outside the directory that the compiler runs in.
	pathlessFlag = lazy.Regexp(`^-(d=([\w=+-]+,|ssa(/\w+)+(=\w+)?,)*ssa(/\w+)+(=\w+)?(,[\w=+-]+)*|[\w+]+(=[\w,=+-]+(\.[\w,=+-]+)*)?)$`)
	// recordedVariable is a variable that changes what the compiler writes.
	recordedVariable = lazy.Regexp(`^GO(OS|ARCH|386|AMD64|ARM|ARM64|MIPS|MIPS64|PPC64|RISCV64|WASM|EXPERIMENT|FIPS140|COMPILEDEBUG)=[\w,=+-]+(\.[\w,=+-]+)*$`)
)

// check refuses a context that could make the compiler reach outside its root.
func check(c *compiler.Compilation) error {
	for _, flag := range c.Args {
		name, _, valued := strings.Cut(flag, "=")
		harmless := pathlessFlag().MatchString(flag) || valued && slices.Contains(slices.Concat(inputFlags, namingFlags), name)
		if !harmless || name == "-importcfg" || !valued && slices.Contains(valueFlags, name) {
			return &compiler.Refused{Word: flag}
		}
	}
	for _, variable := range c.Env {
		if !recordedVariable().MatchString(variable) {
			return &compiler.Refused{Word: variable}
		}
	}
	for name := range c.Files {
		// A flag that took the next one as its path could leave through a directory named like a flag.
		if rest, ok := strings.CutPrefix(name, c.Rooted("-")); ok && strings.Contains(rest, "/") {
			return &compiler.Refused{Word: name}
		}
	}
	return nil
}

func (p *plan) Detached() bool { return true }

// mapEmbedded rewrites the paths in an -embedcfg file.
func mapEmbedded(data []byte, rewrite func(file string) string) ([]byte, error) {
	var cfg struct {
		Patterns map[string][]string
		Files    map[string]string
	}
	if err := json.Unmarshal(data, &cfg); err != nil {
		return nil, fmt.Errorf("-embedcfg: %w", err)
	}
	for name, file := range cfg.Files {
		cfg.Files[name] = rewrite(file)
	}
	return json.Marshal(cfg)
}

// Unpack returns the command with no stress. Its flags end with -o, which the sources follow.
func (p *plan) Unpack(ctx context.Context, c *compiler.Compilation, from compiler.Archive, dir string) (proc.Command, error) {
	return p.unpack(ctx, c, from, dir, false)
}

// unpack is Unpack. If shared, the imports are not under dir, but where all contexts find them.
func (p *plan) unpack(ctx context.Context, c *compiler.Compilation, from compiler.Archive, dir string, shared bool) (proc.Command, error) {
	root := filepath.Join(dir, "root")
	command := proc.Command{Dir: filepath.Join(root, c.Dir), Env: c.Env, Timeout: p.Timeout}
	if err := check(c); err != nil {
		return command, err
	}
	own := *c
	own.Files = maps.Clone(c.Files)
	maps.DeleteFunc(own.Files, func(name, _ string) bool { return importPath(name) != "" })
	if err := own.WriteFiles(from, root); err != nil {
		return command, err
	}
	relative := func(name string) string {
		rel, _ := filepath.Rel(command.Dir, filepath.Join(root, c.Rooted(name)))
		return "./" + rel
	}
	importcfg, err := importConfig(c, root, func(name string) (string, error) {
		file, err := p.imported(ctx, c, name, from)
		if err != nil || shared {
			return file, err
		}
		data, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		return relative("/" + name), compiler.WriteFile(filepath.Join(root, name), data)
	})
	if err != nil {
		return command, err
	}
	command.Args = []string{p.tool("compile"), "-importcfg=" + filepath.Join(dir, "importcfg")}
	var rules []string
	for _, flag := range c.Args {
		switch name, value, _ := strings.Cut(flag, "="); {
		case name == "-trimpath":
			rules = strings.Split(value, ";")
		case slices.Contains(inputFlags, name):
			command.Args = append(command.Args, name+"="+relative(value))
			if name == "-embedcfg" {
				file := filepath.Join(root, c.Rooted(value))
				data, err := os.ReadFile(file)
				if err == nil {
					data, err = mapEmbedded(data, relative)
				}
				if err := errors.Join(err, os.WriteFile(file, data, 0o666)); err != nil {
					return command, err
				}
			}
		default:
			command.Args = append(command.Args, flag)
		}
	}
	command.Args = append(command.Args, "-trimpath="+trimRules(c, rules, root), "-o="+filepath.Join(dir, objectName))
	for _, source := range c.Sources {
		// Since Go 1.27, a //line directive's name is joined to the source's directory as that was spelt.
		if filepath.IsAbs(source) {
			command.Args = append(command.Args, filepath.Join(root, c.Rooted(source)))
		} else {
			command.Args = append(command.Args, relative(source))
		}
	}
	return command, os.WriteFile(filepath.Join(dir, "importcfg"), importcfg, 0o666)
}

// trimRules gives each file under root the name that it had when it was recorded. The recorded
// rules stay as well, for the paths in //line directives.
func trimRules(c *compiler.Compilation, recorded []string, root string) string {
	var rules []string
	for _, rule := range recorded {
		if strings.HasPrefix(rule, "/") {
			rules = append(rules, root+rule)
		}
	}
	for _, source := range c.Sources {
		top, _, _ := strings.Cut(c.Rooted(source), "/")
		if rule := fmt.Sprintf("%s/%s=>/%[2]s", root, top); !slices.Contains(rules, rule) {
			rules = append(rules, rule)
		}
	}
	return strings.Join(append(rules, recorded...), ";")
}

func (p *plan) ReplayContext(ctx context.Context, c *compiler.Compilation, from compiler.Archive, dir string, listing bool) (*compiler.Replayed, error) {
	command, err := p.unpack(ctx, c, from, dir, !p.NoShortcuts)
	if err != nil {
		return nil, err
	}
	flags := slices.Concat(p.roomyHeap(ctx), p.stress)
	if p.profiled {
		var calls strings.Builder
		if _, err := runUnpacked(ctx, c, command, dir, &calls, "-S", "-l=1"); err != nil {
			return nil, err
		}
		profile := filepath.Join(dir, "profile")
		if err := os.WriteFile(profile, allHotProfile(calls.String()), 0o666); err != nil {
			return nil, err
		}
		flags = append(flags, "-pgoprofile="+profile)
	}
	if listing {
		flags = append(flags, "-S")
	}
	var printed strings.Builder
	replayed, err := runUnpacked(ctx, c, command, dir, &printed, append(flags, p.checks...)...)
	if err != nil {
		return nil, err
	}
	if listing {
		replayed.Functions = functions(printed.String())
	}
	if c.Version != p.version && len(p.config.Modes) == 0 && !p.NoShortcuts { // Its importers need not build it again.
		_, err = p.exports.Get(exportKey(c), func() (string, error) { return keepExport(from, replayed.Output) })
		if result.AsFailure(err) != nil {
			err = nil // That was another attempt's, and its importers report it.
		}
	}
	return replayed, err
}

var missingImport = lazy.Regexp(`could not import (\S+) \((object is \[)?`)

// runUnpacked runs the command from Unpack with more flags. With -S, the listing goes to printed.
func runUnpacked(ctx context.Context, c *compiler.Compilation, command proc.Command, dir string, printed *strings.Builder, flags ...string) (*compiler.Replayed, error) {
	plain := command
	command.Args = slices.Insert(slices.Clone(command.Args), len(command.Args)-len(c.Sources)-1, flags...)
	if slices.Contains(flags, "-S") {
		command.Stdout = printed
	}
	start := time.Now()
	_, err := compiler.Step(ctx, "the compiler", command, diagnose)
	took := time.Since(start)
	f := result.AsFailure(err)
	if f != nil && !f.Transient && command.Stdout != nil {
		// The complaint is buried in the listing.
		if _, again := runUnpacked(ctx, c, plain, dir, nil, slices.DeleteFunc(slices.Clone(flags), func(f string) bool { return f == "-S" })...); again != nil {
			return nil, again
		}
	}
	if f != nil {
		f.Output = strings.ReplaceAll(f.Output, filepath.Join(dir, "root"), "")
		if m := missingImport().FindStringSubmatch(f.Output); m != nil && f.Outcome == result.CompileError && m[2] != "" {
			return nil, result.Failf(result.ReplayMiss, f.Output, "the recording has package %s only as another Go version exports it; record a go build, which keeps its sources", m[1])
		} else if m != nil && f.Outcome == result.CompileError {
			return nil, compiler.Missed(f.Output, "package "+m[1])
		}
	}
	if err == nil {
		err = compiler.Produced("the compiler", filepath.Join(dir, objectName))
	}
	if err != nil {
		return nil, err
	}
	object, err := os.ReadFile(filepath.Join(dir, objectName))
	return &compiler.Replayed{Output: object, Took: took}, err
}

var (
	functionHeader = lazy.Regexp(`^(.+) STEXT.* size=(\d+)`)
	// localTarget is a branch to an offset, which moves with every change above it.
	localTarget = lazy.Regexp(`^((?:J|B|CB|TB)[A-Z]*\t(?:.*, )?)\d+$`)
)

// functions reads a listing from -S.
func functions(listing string) map[string]compiler.Function {
	found := map[string]compiler.Function{}
	var name string
	var code strings.Builder
	size := 0
	finish := func() {
		if name != "" { // A function and its ABI wrapper have one name.
			found[name] = compiler.Function{Bytes: found[name].Bytes + size, Assembly: found[name].Assembly + code.String()}
		}
		name = ""
		code.Reset()
	}
	for line := range strings.Lines(listing) {
		if line = strings.TrimSuffix(line, "\n"); !strings.HasPrefix(line, "\t") {
			finish()
			if !strings.Contains(line, " STEXT") {
				continue
			}
			if m := functionHeader().FindStringSubmatch(line); m != nil {
				name = m[1]
				size, _ = strconv.Atoi(m[2])
			}
		} else if _, text, ok := strings.Cut(line, ")\t"); ok && name != "" && !strings.HasPrefix(text, "PCDATA") && !strings.HasPrefix(text, "FUNCDATA") {
			if strings.ContainsAny(text[:min(len(text), 1)], "JBCT") {
				text = localTarget().ReplaceAllString(text, "${1}L")
			}
			code.WriteString(text + "\n")
		}
	}
	finish()
	return found
}
