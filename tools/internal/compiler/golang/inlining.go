package golang

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// listing compiles a case that is already in dir again, and returns the standard output, which may
// be far longer than a compiler's messages are allowed to be.
func (p *plan) listing(ctx context.Context, c *compiler.Case, dir string, extra ...string) (string, error) {
	src := filepath.Join(dir, "src")
	args := []string{p.tool("compile"), "-p=main", "-trimpath=" + src, "-importcfg=../importcfg", "-o=../listed.a", "-shared=" + strconv.FormatBool(p.pie())}
	args = slices.Concat(args, c.Flags, p.stress, extra)
	if p.profiled {
		args = append(args, "-pgoprofile=../profile")
	}
	for _, s := range c.Sources {
		args = append(args, "./"+s.Name)
	}
	var out strings.Builder
	_, err := compiler.Step(ctx, "the compiler", proc.Command{Args: args, Dir: src, Env: p.env(), Timeout: p.Timeout, Stdout: &out}, diagnose)
	return out.String(), err
}

var lineDirective = lazy.Regexp(`(/[/*])line `)

// Inlining joins the calls of the source with what the compiler says of them. For a call of which
// it says nothing, the machine code shows whether there was one to refuse.
func (p *plan) Inlining(ctx context.Context, c *compiler.Case, dir string) (*compiler.InlineTree, error) {
	// A line directive would give many calls one position.
	plain := *c
	plain.Sources = nil
	for _, s := range c.Sources {
		plain.Sources = append(plain.Sources, compiler.Source{Name: s.Name, Data: lineDirective().ReplaceAll(s.Data, []byte("${1}LINE "))})
	}
	lib, err := p.libraryFor(ctx, c)
	if err != nil {
		return nil, err
	}
	// The checker is the ir check's, and takes most of a compilation's time.
	unchecked := *p
	unchecked.checks = nil
	if _, err := unchecked.compileCase(ctx, &plain, dir); err != nil {
		return nil, err
	}
	log := filepath.Join(dir, "log")
	listing, err := p.listing(ctx, &plain, dir, "-m=1", "-d=tailcall,pctab=pctoinline", "-json=0,"+log)
	if err != nil {
		return nil, err
	}
	r := &inlineRecords{
		root: filepath.Join(dir, "src") + "/", own: cmp.Or(c.Package, "main") + ".", inlined: map[position][]string{}, nested: map[position]*compiler.CallSite{},
		functions: map[position]string{}, refusals: map[position][]refusal{}, remaining: map[compiler.Place][]string{},
	}
	for _, flag := range slices.Concat(c.Flags, p.stress) {
		if flag == "-l" || strings.HasPrefix(flag, "-l=") {
			r.off = flag == "-l" || flag == "-l=1"
		}
	}
	r.readListing(listing)
	if err := r.readLog(log); err != nil {
		return nil, result.Failf(result.CompilerCrash, "", "the compiler's optimisation log cannot be read: %v", err)
	}
	calls, err := p.sourceCalls(&plain, lib)
	tree := &compiler.InlineTree{}
	for _, call := range calls {
		tree.Sites = append(tree.Sites, r.decide(call))
	}
	tree.Sites = append(tree.Sites, r.tails...)
	return tree, err
}

// refusal is the compiler's record of a candidate that it did not inline.
type refusal struct {
	// inner leads through inlined bodies to the call.
	inner  []compiler.Place
	reason string
}

type inlineRecords struct {
	// root is the directory of the sources, and own the prefix of the package's symbols.
	root, own string
	off       bool
	inlined   map[position][]string
	// nested has the inlined calls that left code, with what was inlined into them.
	nested map[position]*compiler.CallSite
	// functions says why a function cannot be inlined anywhere.
	functions map[position]string
	refusals  map[position][]refusal
	// remaining lists the last names of what the machine code of a line calls.
	remaining map[compiler.Place][]string
	tails     []*compiler.CallSite
}

var (
	positionText = lazy.Regexp(`^(.+?):(\d+)(?::(\d+))?$`)
	callLine     = lazy.Regexp(`\((.+?:\d+)\)\tCALL\t(.+)\(SB\)`)
	treeLine     = lazy.Regexp(`^\d+ \| (-?\d+) \| (.+) \((.+?)\) pc=`)
	tailLine     = lazy.Regexp(`^(.+?): tail call emitted for the method (.+) wrapper`)
)

func (r *inlineRecords) file(name string) string { return path.Clean(strings.TrimPrefix(name, r.root)) }

func (r *inlineRecords) position(text string) position {
	m := positionText().FindStringSubmatch(text)
	if m == nil {
		return position{}
	}
	line, _ := strconv.Atoi(m[2])
	column, _ := strconv.Atoi(m[3])
	return at(r.file(m[1]), line, column)
}

// name turns a symbol into the name that the source would use.
func (r *inlineRecords) name(symbol string) string {
	return path.Base(strings.TrimPrefix(plainName(symbol), r.own))
}

// lastName is the part of a function's name on which its symbol and its source always agree.
func lastName(name string) string { return path.Ext("." + plainName(name)) }

func (r *inlineRecords) readListing(listing string) {
	var tree []*compiler.CallSite
	for line := range strings.SplitSeq(listing, "\n") {
		where, callee, inlined := strings.Cut(line, ": inlining call to ")
		switch {
		case inlined:
			r.inlined[r.position(where)] = append(r.inlined[r.position(where)], plainName(callee))
		case strings.Contains(line, "\tCALL\t"):
			if m := callLine().FindStringSubmatch(line); m != nil {
				place := r.position(m[1]).Place
				r.remaining[place] = append(r.remaining[place], lastName(m[2]))
			}
		case strings.HasPrefix(line, "-- inlining tree"):
			tree = nil
		case strings.Contains(line, ") pc=") && treeLine().MatchString(line):
			m := treeLine().FindStringSubmatch(line)
			site := &compiler.CallSite{Place: r.position(m[3]).Place, Callee: r.name(m[2]), Decision: compiler.Inlined}
			if parent, _ := strconv.Atoi(m[1]); parent >= 0 && parent < len(tree) {
				site.Caller, tree[parent].Nested = tree[parent].Callee, append(tree[parent].Nested, site)
			} else {
				r.nested[r.position(m[3])] = site
			}
			tree = append(tree, site)
		case strings.Contains(line, "tail call emitted") && tailLine().MatchString(line):
			m := tailLine().FindStringSubmatch(line)
			r.tails = append(r.tails, &compiler.CallSite{
				Place: r.position(m[1]).Place, Caller: "(wrapper)", Callee: r.name(m[2]), Decision: compiler.Early, Reason: "the wrapper jumps to it", Tail: "made",
			})
		}
	}
}

type logRange struct{ Start struct{ Line, Character int } }

func (r *inlineRecords) readLog(dir string) error {
	return filepath.WalkDir(dir, func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		data, err := os.ReadFile(name)
		file := ""
		for line := range bytes.Lines(data) {
			// The first line names the file. Most of the rest are about escapes.
			if file != "" && !bytes.Contains(line, []byte(`"cannotInline`)) {
				continue
			}
			var record struct {
				File, Code, Message string
				Range               logRange
				RelatedInformation  []struct {
					Location struct {
						URI   string
						Range logRange
					}
				}
			}
			if err := json.Unmarshal(line, &record); err != nil {
				return fmt.Errorf("%s: %w", filepath.Base(name), err)
			}
			file = cmp.Or(file, r.file(record.File))
			switch where := at(file, record.Range.Start.Line, record.Range.Start.Character); record.Code {
			case "cannotInlineFunction":
				r.functions[where] = record.Message
			case "cannotInlineCall":
				refused := refusal{reason: record.Message}
				for _, related := range record.RelatedInformation {
					inner, _ := url.PathUnescape(strings.TrimPrefix(related.Location.URI, "file://"))
					refused.inner = append(refused.inner, compiler.Place{File: r.file(inner), Line: related.Location.Range.Start.Line})
				}
				r.refusals[where] = append(r.refusals[where], refused)
			}
		}
		return err
	})
}

var refusedCallee = lazy.Regexp(`^cost \d+ of (.+) exceeds|cycle to (.+)|^(.+) cannot be inlined`)

func (r *inlineRecords) decide(call sourceCall) *compiler.CallSite {
	site := &compiler.CallSite{Place: call.Place, Caller: call.caller, Callee: call.callee, Decision: compiler.Early}
	callees := r.inlined[call.position]
	if call.column == 0 { // The position stands for the rest of the line.
		callees = slices.DeleteFunc(slices.Clone(callees), func(name string) bool { return name != call.callee })
	}
	if len(callees) > 0 {
		if site.Decision = compiler.Inlined; !call.static {
			site.Callee = callees[0]
		}
		if inlined := r.nested[call.position]; inlined != nil {
			site.Nested = inlined.Nested
		}
		// What was inlined and then folded away is in the messages only.
		for _, callee := range callees[1:] {
			if !holds(site, callee) {
				site.Nested = append(site.Nested, &compiler.CallSite{Place: site.Place, Caller: site.Callee, Callee: callee, Decision: compiler.Inlined})
			}
		}
		for _, refused := range r.refusals[call.position] {
			r.nest(site, refused)
		}
		return site
	}
	var whole string
	if call.body != nil {
		whole = r.functions[*call.body]
	}
	refusals := r.refusals[call.position]
	switch {
	case whole != "":
		if site.Reason = whole; strings.Contains(whole, "too complex") || strings.Contains(whole, "recursive") {
			site.Decision = compiler.Late
		}
	case refusals != nil:
		site.Decision, site.Reason = compiler.Late, refusals[0].reason
	case call.static && !slices.Contains(r.remaining[call.Place], lastName(call.callee)):
		site.Decision, site.Reason = compiler.Gone, "dead code, an intrinsic, or a generic function with no instance"
	case r.off && call.static:
		site.Reason = "inlining is switched off"
	default:
		site.Reason = call.obvious
	}
	return site
}

func holds(site *compiler.CallSite, callee string) bool {
	return lastName(site.Callee) == lastName(callee) || slices.ContainsFunc(site.Nested, func(s *compiler.CallSite) bool { return holds(s, callee) })
}

// nest adds a refusal inside an inlined call, once.
func (r *inlineRecords) nest(site *compiler.CallSite, refused refusal) {
	if refused.inner == nil {
		return // It is of an earlier round, or of another instance.
	}
	last, parent := len(refused.inner)-1, site
	for _, place := range refused.inner[:last] {
		if i := slices.IndexFunc(parent.Nested, func(s *compiler.CallSite) bool { return s.Place == place && s.Decision == compiler.Inlined }); i >= 0 {
			parent = parent.Nested[i]
		}
	}
	inner := &compiler.CallSite{Place: refused.inner[last], Caller: parent.Callee, Callee: parent.Callee, Decision: compiler.Late, Reason: refused.reason}
	if m := refusedCallee().FindStringSubmatch(refused.reason); m != nil {
		inner.Callee = r.name(m[1] + m[2] + m[3])
	} else if refused.reason == "" && (inner.Place == site.Place || slices.Contains(refused.inner[:last], inner.Place)) {
		inner.Reason = "recursive" // The compiler gives no message for a call inside its own copy.
	}
	if !slices.ContainsFunc(parent.Nested, func(s *compiler.CallSite) bool { return s.Place == inner.Place && s.Reason == inner.Reason }) {
		parent.Nested = append(parent.Nested, inner)
	}
}
