package llvm

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// job is the compilation of one case.
type job struct {
	*plan
	*compiler.Case
	dir string
	// throughPasses sends IR through the optimiser, as C always is.
	throughPasses bool
	// passesOnly stops after the optimiser.
	passesOnly bool
	// whole means that nothing but the C library refers to the case's symbols.
	whole bool
	// anyTriple compiles IR for the triple that it declares, whichever that is.
	anyTriple bool
	// assembly asks for listings in place of objects.
	assembly bool

	// fromBatch means that the front end's output came from a batch.
	fromBatch bool
	evidence  map[string]int
}

// module is a file of IR, as text or bitcode.
type module struct {
	compiler.Source
	// machine holds the flags that select its target, for opt and llc alike.
	machine []string
}

func language(s compiler.Source) string {
	if strings.HasSuffix(s.Name, indexSuffix) {
		return ""
	}
	return languages[path.Ext(s.Name)]
}

func (j *job) has(lang string) bool {
	return slices.ContainsFunc(j.Sources, func(s compiler.Source) bool { return language(s) == lang })
}

// caseFlags sorts the case's flags by tool. They are clang's, unless all its sources are IR.
func (j *job) caseFlags() (clang, both, llc, linker []string) {
	for i := 0; i < len(j.Flags); i++ {
		switch flag := j.Flags[i]; {
		case !j.has("c") && !j.has("c++") && !library().MatchString(flag):
			llc = append(llc, flag)
		case library().MatchString(flag):
			linker = append(linker, flag)
		case flag == "-mllvm" && i+1 < len(j.Flags):
			i++
			clang, both = append(clang, flag, j.Flags[i]), append(both, j.Flags[i])
		default:
			clang = append(clang, flag)
		}
	}
	return clang, both, llc, linker
}

var library = lazy.Regexp(`^-l[\w+]+$|^-L.`)

// sources lists what is compiled. Other files, such as headers, are only there to be included.
func (j *job) sources() ([]compiler.Source, error) {
	if err := checkFlags(j.Flags); err != nil {
		return nil, fmt.Errorf("the settings of %s: %w", j.Name, err)
	}
	// LLVM would take it, and a front end that failed would pass for one that wrote valid code.
	if len(bytes.TrimSpace(j.Sources[0].Data)) == 0 {
		return nil, result.Failf(result.CompileError, "", "the file is empty")
	}
	if strings.HasSuffix(j.Name, indexSuffix) {
		return nil, unsupported("a ThinLTO index has no code; list it in the sources of its module's case")
	}
	return slices.DeleteFunc(slices.Clone(j.Sources), func(s compiler.Source) bool { return language(s) == "" }), nil
}

// objects compiles each source.
func (j *job) objects(ctx context.Context) ([][]byte, error) {
	objects, err := j.compileAll(ctx)
	// In a batch, clang renames a struct type whose name an earlier file has used. No object shows
	// that, but a complaint may quote it, and so is taken from a second attempt if that fails too.
	if f := result.AsFailure(err); f != nil && !f.Transient && j.fromBatch {
		if _, again := j.compileAll(ctx); result.AsFailure(again) != nil {
			return nil, again
		}
	}
	return objects, err
}

func (j *job) compileAll(ctx context.Context) ([][]byte, error) {
	sources, err := j.sources()
	if err != nil {
		return nil, err
	}
	j.evidence = nil
	var objects [][]byte
	for _, s := range sources {
		object, err := j.compile(ctx, s, j.whole && len(sources) == 1)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	if j.profiled {
		object, err := j.thinLink(ctx, objects)
		return [][]byte{object}, err
	}
	return objects, nil
}

// module returns a source as unoptimised IR. With the verifiers off, C is an object already.
func (j *job) module(ctx context.Context, s compiler.Source) (m module, err error) {
	m = module{s, append([]string{"-mtriple=" + j.target.triple}, j.target.llc...)}
	if language(s) != ir {
		m.Name = scratch + "source.bc"
		m.Data, err = j.frontEnd(ctx, s)
		return m, err
	}
	m.Name, m.Data = "./"+s.Name, bytes.TrimPrefix(s.Data, []byte("\ufeff"))
	if path.Ext(s.Name) == ".bc" { // As text, its triple can be read.
		if m.Data, err = j.rewrite(ctx, module{Source: m.Source}, "-S"); err != nil {
			return m, err
		}
		m.Name = scratch + "read.ll"
	}
	if triple := j.target.foreignTriple(m.Data); triple != "" && (!j.anyTriple || j.profiled) {
		return m, unsupported("%s is IR for %s, not for %s; without its \"target triple\" line it would be compiled for every platform",
			s.Name, triple, j.target.Machine)
	} else if triple != "" {
		m.machine = []string{"-mtriple=" + triple}
	}
	return m, nil
}

// compile returns an object, or under a heap profile the bitcode for ThinLTO.
func (j *job) compile(ctx context.Context, s compiler.Source, alone bool) ([]byte, error) {
	m, err := j.module(ctx, s)
	if err != nil || language(s) != ir && !j.config.Verify {
		return m.Data, err
	}
	if language(s) != ir || j.throughPasses || j.profiled {
		if m, err = j.optimise(ctx, m, alone); err != nil || j.profiled || j.passesOnly {
			return m.Data, err
		}
	}
	return j.generate(ctx, m)
}

// internalize is the pass that takes a module for the whole program.
const internalize = "internalize"

// replaceable lists what the C and C++ libraries may use of a program.
const replaceable = "main,_Zn[wa]*,_Zd[la]*,malloc,calloc,realloc,free,aligned_alloc,posix_memalign,memalign"

// pipeline returns opt's passes, and the flags that go with them.
func (j *job) pipeline(alone bool) (string, []string) {
	passes := slices.Clone(j.passes)
	if passes == nil {
		passes = []string{"default<O2>"}
	}
	if !alone { // Other modules may need any symbol.
		passes = slices.DeleteFunc(passes, func(pass string) bool { return pass == internalize })
	}
	_, both, _, _ := j.caseFlags()
	return strings.Join(passes, ","), slices.Concat(both, j.opt, []string{"-internalize-public-api-list=" + replaceable})
}

// rewrite runs opt on a module, which verifies it first.
func (j *job) rewrite(ctx context.Context, m module, flags ...string) ([]byte, error) {
	args := slices.Concat(m.machine, flags)
	if path.Ext(m.Name) == ".ll" {
		layout, err := j.layout(ctx, m.machine)
		if err != nil {
			return nil, err
		}
		args = append(args, "-data-layout="+layout)
	}
	out, err := j.run(ctx, j.dir, step{tool: "opt", args: append(args, m.Name), inputs: files{m.Name: m.Data}})
	return out.data, err
}

func (j *job) optimise(ctx context.Context, m module, alone bool) (module, error) {
	passes, flags := j.pipeline(alone)
	if j.profiled {
		text, err := j.rewrite(ctx, m, "-S")
		if err != nil {
			return m, err
		}
		m.Name, m.Data, flags = scratch+"profiled.ll", addHeapProfile(text), append(flags, summaryFlags...)
	}
	optimised, err := j.rewrite(ctx, m, append(flags, "-passes="+passes, "-verify-each")...)
	m.Name, m.Data = scratch+"optimised.bc", optimised
	return m, err
}

var layoutLine = lazy.Regexp(`target datalayout = "(.+)"`)

// layout asks llc for a target's data layout. Left to itself, opt would optimise IR that has
// none, or another target's, with the wrong sizes.
func (j *job) layout(ctx context.Context, machine []string) (string, error) {
	return j.layouts.Get(machine[0], func() (string, error) {
		const name = scratch + "empty.ll"
		out, err := j.run(ctx, j.dir, step{tool: "llc", args: []string{machine[0], "-stop-after=finalize-isel", name}, inputs: files{name: nil}})
		if err != nil {
			return "", err
		}
		m := layoutLine().FindSubmatch(out.data)
		if m == nil {
			return "", result.Failf(result.CompilerCrash, string(out.data), "llc gave no data layout for %s", machine[0])
		}
		return string(m[1]), nil
	})
}

// tailJumps counts them in a listing of machine code.
func tailJumps(listing string) string {
	count := 0
	for line := range strings.Lines(listing) {
		if strings.HasPrefix(strings.TrimSpace(line), "TCRETURN") {
			count++
		}
	}
	return strconv.Itoa(count)
}

// listingFlags make llc print each function's machine code once, after instruction selection.
func (t *toolchain) listingFlags() []string {
	if t.major < 16 {
		return []string{"-print-after=finalize-isel"}
	}
	// That takes a system call for every word, and this one for every function. The pass changes them all.
	return []string{"-print-changed=quiet", "-filter-passes=twoaddressinstruction"}
}

// backEnd returns llc's flags for a module.
func (j *job) backEnd(m module) []string {
	_, both, llc, _ := j.caseFlags()
	return slices.Concat(m.machine, []string{"-O2"}, both, llc, j.llc)
}

// generate runs the back end, which verifies its input before anything else.
func (j *job) generate(ctx context.Context, m module) ([]byte, error) {
	args := j.backEnd(m)
	if j.config.Unoptimised {
		args = append(args, "-O0")
	}
	if j.config.Verify {
		args = append(args, "-verify-machineinstrs")
	}
	filetype := "-filetype=obj"
	if j.assembly {
		filetype = "-filetype=asm"
	}
	s := step{tool: "llc", args: append(args, filetype, m.Name), inputs: files{m.Name: m.Data}}
	if slices.Contains(j.config.ModeNames(), "tailcall") && !j.assembly {
		counting := s
		counting.args = slices.Concat(s.args, j.listingFlags())
		counting.digest = tailJumps
		out, err := j.run(ctx, j.dir, counting)
		if err == nil {
			count, _ := strconv.Atoi(out.printed)
			j.evidence = map[string]int{"tail calls": j.evidence["tail calls"] + count}
			return out.data, nil
		}
		// The listing buries the complaint, or was itself too long. Only that is forgiven.
		f := result.AsFailure(err)
		if f == nil || f.Transient {
			return nil, err
		}
		if out, again := j.run(ctx, j.dir, s); again != nil || len(f.Output) > proc.MaxOutput {
			return out.data, again
		}
		return nil, err
	}
	out, err := j.run(ctx, j.dir, s)
	return out.data, err
}

// thinLink runs ThinLTO over the modules, and returns one relocatable object.
func (j *job) thinLink(ctx context.Context, modules [][]byte) ([]byte, error) {
	_, both, _, _ := j.caseFlags()
	names, inputs := numbered(modules)
	args := []string{"-flavor", "gnu", "-r", "--threads=1"}
	for _, flag := range slices.Concat(j.target.llc, both, j.llc, []string{"-verify-machineinstrs"}) {
		if level, ok := strings.CutPrefix(flag, "-O"); ok {
			args = append(args, "--lto-CGO"+level)
		} else {
			args = append(args, "-mllvm", flag)
		}
	}
	out, err := j.run(ctx, j.dir, step{tool: "lld", args: append(args, names...), inputs: inputs})
	return out.data, err
}

// numbered gives each object a file.
func numbered(objects [][]byte) (names []string, inputs files) {
	inputs = files{}
	for i, object := range objects {
		name := fmt.Sprintf("%s%d.o", scratch, i)
		names, inputs[name] = append(names, name), object
	}
	return names, inputs
}
