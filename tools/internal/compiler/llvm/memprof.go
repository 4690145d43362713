package llvm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
)

// firstMemProf is the first release that clones by allocation context.
const firstMemProf = 17

// indexSuffix ends the name of the index that a distributed ThinLTO link writes for a module.
const indexSuffix = ".thinlto.bc"

// summaryFlags have opt write bitcode for ThinLTO. -thinlto-bc would break a module that has been
// written that way once already.
var summaryFlags = []string{"-module-summary", "-module-hash"}

var contextFlags = []string{"-enable-memprof-context-disambiguation", "-supports-hot-cold-new", "-memprof-verify-ccg", "-memprof-verify-nodes"}

// Summarise reads each module's summary beside its metadata. A summary that came with the module
// is the one that is read, so that a stale one is found.
func (p *plan) Summarise(ctx context.Context, c *compiler.Case, dir string) (*compiler.HeapProfile, error) {
	if p.major < firstMemProf {
		return nil, unsupported("the memprof check needs LLVM %d or later", firstMemProf)
	}
	j, sources, err := p.checkJob(c, dir)
	if err != nil {
		return nil, err
	}
	var modules [][]byte
	profile, byGUID, elf := &compiler.HeapProfile{}, map[string][]compiler.ProfiledFunction{}, true
	for _, s := range sources {
		bitcode, text, err := j.summarised(ctx, s)
		if err != nil {
			return nil, err
		}
		modules, elf = append(modules, bitcode), elf && bytes.Contains(text, []byte("-m:e-"))
		code, stored := newPlaces(parseListing(text), s), text
		if path.Ext(s.Name) == ".ll" && entryLine().Match(s.Data) {
			stored = s.Data // opt reads past a summary in text, and makes a new one.
		}
		summaries, fresh := readSummaries(stored), readSummaries(text)
		for _, f := range code.functions {
			if f.defined {
				profiled := summaries[f.name].beside(code.profiled(f), "the summary", false)
				guid := fresh[f.name].guid
				profile.Functions, byGUID[guid] = append(profile.Functions, profiled), append(byGUID[guid], profiled)
			}
		}
	}
	for _, s := range j.Sources {
		if strings.HasSuffix(s.Name, indexSuffix) {
			indexed, err := j.indexed(ctx, s.Data, "the index "+s.Name, byGUID)
			if err != nil {
				return nil, err
			}
			if indexed == nil {
				return nil, fmt.Errorf("the index %s is of none of the modules of %s; list its module in sources too", s.Name, c.Name)
			}
			profile.Functions = append(profile.Functions, indexed...)
		}
	}
	profile.Link = func(ctx context.Context) ([]compiler.ProfiledFunction, error) {
		index, err := j.linkContexts(ctx, modules, elf)
		if err != nil {
			return nil, err
		}
		return j.indexed(ctx, index, "the combined index", byGUID)
	}
	return profile, nil
}

// summarised returns a source as bitcode with a summary, and that as text.
func (j *job) summarised(ctx context.Context, s compiler.Source) (bitcode, text []byte, err error) {
	if language(s) != ir {
		own, _, _, _ := j.caseFlags()
		flags := slices.Concat([]string{"-O2"}, own, j.clang, []string{"-flto=thin", "-fverify-intermediate-code"})
		if j.HeapProfile != "" {
			flags = append(flags, "-fdebug-info-for-profiling", "-fmemory-profile-use=./"+j.HeapProfile)
		}
		if bitcode, err = j.clangFor(ctx, j.target, s, flags); err != nil {
			_, plain := j.module(ctx, s) // It can tell a header that this platform lacks from a mistake.
			err = cmp.Or(plain, err)
		}
	} else {
		var m module
		if m, err = j.module(ctx, s); err == nil {
			bitcode, err = j.rewrite(ctx, m, summaryFlags...)
		}
		if err == nil && path.Ext(s.Name) == ".bc" {
			if text, err = j.disassemble(ctx, s.Data); err != nil || entryLine().Match(text) {
				return s.Data, text, err
			}
		}
	}
	if err == nil {
		text, err = j.disassemble(ctx, bitcode)
	}
	if err != nil || !j.profiled || j.HeapProfile != "" || bytes.Contains(text, []byte(" !callsite !")) || entryLine().Match(s.Data) {
		return bitcode, text, err
	}
	// The configuration makes up a profile.
	if bitcode, err = j.compile(ctx, s, false); err == nil {
		text, err = j.disassemble(ctx, bitcode)
	}
	return bitcode, text, err
}

func (j *job) disassemble(ctx context.Context, bitcode []byte) ([]byte, error) {
	const name = scratch + "summarised.bc"
	out, err := j.run(ctx, j.dir, step{tool: "llvm-dis", args: []string{name}, inputs: files{name: bitcode}})
	return out.data, err
}

// linkContexts runs the thin link, with LLVM's checks of its context graph, and returns the
// combined index. The modules are cloned by that index too, if this linker can take their code.
func (j *job) linkContexts(ctx context.Context, modules [][]byte, elf bool) ([]byte, error) {
	names, inputs := numbered(modules)
	inputs[scratch+"cell"] = []byte(j.dir) // A step that another cell had run would leave no index here.
	args := []string{"-flavor", "gnu", "-r", "--threads=1", "--save-temps"}
	if !elf {
		args = append(args, "--thinlto-index-only="+outputName)
	}
	for _, flag := range contextFlags {
		args = append(args, "-mllvm", flag)
	}
	if _, err := j.run(ctx, j.dir, step{tool: "lld", args: append(args, names...), inputs: inputs}); err != nil {
		return nil, err
	}
	index := filepath.Join(j.dir, "src", outputName+".index.bc")
	if err := compiler.Produced("the thin link", index); err != nil {
		return nil, err
	}
	return os.ReadFile(index)
}

// indexed pairs functions with their summaries in a combined index. One that several modules
// define is left out: the index does not say which copy a summary is of.
func (j *job) indexed(ctx context.Context, index []byte, source string, byGUID map[string][]compiler.ProfiledFunction) ([]compiler.ProfiledFunction, error) {
	text, err := j.disassemble(ctx, index)
	var functions []compiler.ProfiledFunction
	for guid, e := range readSummaries(text) {
		if len(byGUID[guid]) == 1 && len(e.summaries) == 1 {
			functions = append(functions, e.beside(byGUID[guid][0], source, true))
		}
	}
	return functions, err
}

var (
	nodeName = lazy.Regexp(`!\d+`)
	stackID  = lazy.Regexp(`(?:i64 |^|, )(-?\d+)`)
	typeName = lazy.Regexp(`!"(\w+)"`)
)

// stackIDs reads a list of ids, which metadata prints with a sign and a summary without.
func stackIDs(list string) (ids []uint64) {
	for _, m := range stackID().FindAllStringSubmatch(list, -1) {
		id, _ := strconv.ParseUint(strings.TrimPrefix(m[1], "-"), 10, 64)
		if m[1][0] == '-' {
			id = -id
		}
		ids = append(ids, id)
	}
	return ids
}

// profiled reads the metadata of a function's calls.
func (p places) profiled(f *function) compiler.ProfiledFunction {
	profiled := compiler.ProfiledFunction{Name: f.name, Place: p.function(f)}
	for i, c := range f.calls {
		annotated := compiler.ProfiledCall{Place: p.call(f, i), Callee: c.callee, Callsite: stackIDs(p.attached(c.last, "callsite"))}
		for _, name := range nodeName().FindAllString(p.attached(c.last, "memprof"), -1) {
			block := p.nodes[name]
			annotated.Contexts = append(annotated.Contexts, compiler.HeapContext{Type: lastMatch(typeName(), block), Stack: stackIDs(p.nodes[nodeName().FindString(block)])})
		}
		if annotated.Callsite != nil || annotated.Contexts != nil {
			profiled.Calls = append(profiled.Calls, annotated)
		}
	}
	return profiled
}

// indexEntry is what an index has for one symbol.
type indexEntry struct {
	guid      string
	summaries []string
}

var (
	entryLine       = lazy.Regexp(`(?m)^\^\d+ = gv: \((?:name: "(.*?)"|guid: (\d+))(.*)`)
	contextSummary  = lazy.Regexp(`\(type: (\w+), stackIds: \(([\d, ]*)\)`)
	callsiteSummary = lazy.Regexp(`clones: \([\d, ]*\), stackIds: \(([\d, ]*)\)`)
)

// readSummaries returns the entries of an index by name, or by GUID if it has no names.
func readSummaries(text []byte) map[string]indexEntry {
	entries := map[string]indexEntry{}
	for _, m := range entryLine().FindAllStringSubmatch(string(text), -1) {
		entries[m[1]+m[2]] = indexEntry{guid: m[2] + after(m[3], "; guid = "), summaries: strings.Split(m[3], "function: (")[1:]}
	}
	return entries
}

// beside returns a function with the entry's summary, which is empty if there is none.
func (e indexEntry) beside(f compiler.ProfiledFunction, source string, linked bool) compiler.ProfiledFunction {
	f.Source, f.Linked, f.Allocations, f.Callsites = source, linked, nil, nil
	summary := strings.Join(e.summaries, "")
	for _, allocation := range strings.Split(summary, "(versions: ")[1:] {
		var contexts []compiler.HeapContext
		for _, m := range contextSummary().FindAllStringSubmatch(allocation, -1) {
			contexts = append(contexts, compiler.HeapContext{Type: m[1], Stack: stackIDs(m[2])})
		}
		f.Allocations = append(f.Allocations, contexts)
	}
	for _, m := range callsiteSummary().FindAllStringSubmatch(summary, -1) {
		f.Callsites = append(f.Callsites, stackIDs(m[1]))
	}
	return f
}
