package llvm

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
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

func (p *plan) Detached() bool { return true }

func isIR(c *compiler.Compilation) bool { return languages[path.Ext(c.Sources[0])] == ir }

// overlay is clang's virtual file system. With redirect-only, no real file is behind it.
type overlay struct {
	Version          int            `json:"version"`
	CaseSensitive    bool           `json:"case-sensitive"`
	RedirectingWith  string         `json:"redirecting-with"`
	UseExternalNames bool           `json:"use-external-names"`
	Roots            []overlayEntry `json:"roots"`
}

type overlayEntry struct {
	Type     string `json:"type"`
	Name     string `json:"name"`
	Contents string `json:"external-contents"`
}

// Unpack runs clang in an empty directory. Each file is in the overlay twice: under its absolute
// name, and where its relative name leads from there.
func (p *plan) Unpack(_ context.Context, c *compiler.Compilation, from compiler.Archive, dir string) (proc.Command, error) {
	command := proc.Command{Dir: filepath.Join(dir, "cwd", c.Dir), Env: p.env(), Timeout: p.Timeout}
	if err := checkRecorded(c); err != nil {
		return command, err
	}
	root, output := filepath.Join(dir, "root"), filepath.Join(dir, "output")
	if err := c.WriteFiles(from, root); err != nil {
		return command, err
	}
	if err := os.MkdirAll(command.Dir, 0o777); err != nil {
		return command, err
	}
	if isIR(c) {
		command.Args = slices.Concat([]string{p.path("llc"), "-mtriple=" + p.target.triple}, p.target.llc, []string{"-O2"}, c.Args,
			[]string{"-filetype=obj", "-o", output, filepath.Join(root, c.Rooted(c.Sources[0]))})
		return command, nil
	}
	clang, err := p.tool("clang")
	if err != nil {
		return command, err
	}
	vfs := overlay{CaseSensitive: true, RedirectingWith: "redirect-only"}
	for _, name := range slices.Sorted(maps.Keys(c.Files)) {
		contents := filepath.Join(root, name)
		vfs.Roots = append(vfs.Roots, overlayEntry{"file", "/" + name, contents}, overlayEntry{"file", filepath.Join(dir, "cwd", name), contents})
	}
	text, err := json.Marshal(vfs)
	if err != nil {
		return command, err
	}
	file := filepath.Join(dir, "overlay.json")
	command.Args = slices.Concat([]string{clang, "-cc1", "-ivfsoverlay", file, "-o", output, c.Sources[0]}, c.Args)
	return command, os.WriteFile(file, text, 0o666)
}

// replay is one context, unpacked.
type replay struct {
	*plan
	*compiler.Compilation
	command proc.Command
	dir     string
	// otherRelease means that another major release recorded it.
	otherRelease bool
	// dropped lists the recorded flags that this release does not have.
	dropped []string
}

var (
	missingFile = lazy.Regexp(`error: (?:'(.+)' file not found|[Cc]ould not find (?:incbin|include) file '(.+)'|no such file or directory: '(.+)')`)
	unknownFlag = lazy.Regexp(`(?m)^error: unknown argument:? '([^']+)'`)
)

// clang runs the unpacked command, changed by edit, and returns its output.
func (r *replay) clang(ctx context.Context, edit func([]string) []string) ([]byte, error) {
	command, output := r.command, filepath.Join(r.dir, "output")
	command.Args = edit(withoutFlags(command.Args, r.dropped))
	_ = os.Remove(output)
	_, err := compiler.Step(ctx, "clang", command, diagnose)
	if f := result.AsFailure(err); f != nil && f.Outcome == result.CompileError {
		if m := missingFile().FindStringSubmatch(f.Output); m != nil {
			return nil, compiler.Missed(f.Output, m[1]+m[2]+m[3])
		}
		// The flags of -cc1 change between releases. Within one, an unknown flag is a regression.
		known := len(r.dropped)
		for _, m := range unknownFlag().FindAllStringSubmatch(f.Output, -1) {
			if r.otherRelease && slices.Contains(r.Args, m[1]) && !slices.Contains(r.dropped, m[1]) {
				r.dropped = append(r.dropped, m[1])
			}
		}
		if len(r.dropped) > known {
			return r.clang(ctx, edit)
		}
	}
	if err == nil {
		err = compiler.Produced("clang", output)
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

func (p *plan) ReplayContext(ctx context.Context, c *compiler.Compilation, from compiler.Archive, dir string, listing bool) (*compiler.Replayed, error) {
	command, err := p.Unpack(ctx, c, from, dir)
	if err != nil {
		return nil, err
	}
	r := &replay{plan: p, Compilation: c, command: command, dir: dir, otherRelease: !strings.HasPrefix(c.Version, strconv.Itoa(p.major)+".")}
	start := time.Now()
	replayed := &compiler.Replayed{}
	if replayed.Output, err = r.compile(ctx, listing, false); err != nil {
		return nil, err
	}
	if replayed.Took = time.Since(start); listing {
		var assembly []byte
		if !p.profiled { // ThinLTO gives only an object.
			assembly, err = r.compile(ctx, true, true)
		}
		if err == nil {
			replayed.Functions, err = functions(replayed.Output, string(assembly))
		}
	}
	if r.dropped != nil {
		replayed.Note = fmt.Sprintf("%s lacks the recorded %s", compiler.Describe(p.toolchain), strings.Join(r.dropped, " "))
	}
	return replayed, err
}

// compile returns what the recorded command does; or with machineCode an object, even if the command
// wrote something else; or with assembly a listing.
func (r *replay) compile(ctx context.Context, machineCode, assembly bool) ([]byte, error) {
	if !r.config.Verify && !isIR(r.Compilation) {
		return r.clang(ctx, func(args []string) []string {
			switch {
			case assembly:
				return withAction(args, "-S")
			case machineCode:
				return withAction(args, "-emit-obj")
			}
			return args
		})
	}
	// A toolchain of its own shares no step with another attempt, and holds no output afterwards.
	own := &toolchain{Options: r.Options, version: r.version, major: r.major, sysroot: r.sysroot}
	j := &job{plan: &plan{toolchain: own, stress: r.stress, config: r.config, target: r.target}, Case: &compiler.Case{}, dir: r.dir, assembly: assembly}
	var object []byte
	var err error
	if isIR(r.Compilation) {
		source := compiler.Source{Name: r.Rooted(r.Sources[0])}
		if source.Data, err = os.ReadFile(filepath.Join(r.dir, "root", source.Name)); err != nil {
			return nil, err
		}
		j.Flags, j.throughPasses = r.Args, r.optimiseIR
		object, err = j.compile(ctx, source, false)
	} else {
		object, err = r.underStress(ctx, j)
	}
	if err == nil && j.profiled {
		return j.thinLink(ctx, [][]byte{object})
	}
	return object, err
}

var optimising = lazy.Regexp(`^-O([1-4szg]|fast)?$`)

// underStress takes the context through the front end as it was recorded, and then through opt and
// llc as a case goes.
func (r *replay) underStress(ctx context.Context, j *job) ([]byte, error) {
	flags := []string{"-emit-llvm-bc", "-disable-llvm-passes", "-disable-O0-optnone"}
	if r.library && !slices.ContainsFunc(r.Args, optimising().MatchString) {
		// A library's headers give the code of their functions only to an optimising compilation.
		flags = append(flags, "-O2")
	}
	if r.stress.clang != nil {
		more, err := r.addedByDriver(ctx)
		if err != nil {
			return nil, err
		}
		flags = append(flags, more...)
	}
	bitcode, err := r.clang(ctx, func(args []string) []string { return withAction(args, flags...) })
	if err != nil {
		return nil, err
	}
	m := module{compiler.Source{Name: scratch + "source.bc", Data: bitcode}, []string{"-mtriple=" + valueOf(r.Args, "-triple")}}
	if m, err = j.optimise(ctx, m, false); err != nil || j.profiled {
		return m.Data, err
	}
	return j.generate(ctx, m)
}

// addedByDriver translates a recipe's clang flags, which are the driver's, for -cc1.
func (r *replay) addedByDriver(ctx context.Context) ([]string, error) {
	j := &job{plan: r.plan, dir: r.dir}
	flags := []string{"--target=" + r.target.triple, "-x", "c"}
	without, err := j.cc1(ctx, flags)
	if err != nil {
		return nil, err
	}
	with, err := j.cc1(ctx, slices.Concat(r.stress.clang, flags))
	var added []string
	for i, word := range with {
		if slices.Contains(without, word) {
			continue
		}
		if before := with[max(i-1, 0)]; slices.Contains(without, before) && (!strings.HasPrefix(word, "-") || before == "-mllvm") {
			added = append(added, before) // A new value for a flag that was there.
		}
		added = append(added, word)
	}
	return added, err
}
