package llvm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
)

// Inlining lists the calls of each unoptimised module, gives each a line number of its own, and
// reads the optimiser's remarks by those numbers. So two calls from one macro are told apart, and
// IR needs no debug information.
func (p *plan) Inlining(ctx context.Context, c *compiler.Case, dir string) (*compiler.InlineTree, error) {
	j, sources, err := p.checkJob(c, dir)
	if err != nil {
		return nil, err
	}
	tree := &compiler.InlineTree{Names: map[string]string{}}
	for _, s := range sources {
		if err := j.inlining(ctx, s, tree); err != nil {
			return nil, err
		}
	}
	return tree, nil
}

func (j *job) inlining(ctx context.Context, s compiler.Source, tree *compiler.InlineTree) error {
	m, err := j.module(ctx, s)
	if err != nil {
		return err
	}
	text, err := j.rewrite(ctx, m, "-S")
	if err != nil {
		return err
	}
	original := newPlaces(parseListing(text), s)
	a := newAccount(original, tree.Names)
	if bytes.Contains(text, []byte("!llvm.dbg.cu")) {
		if text, err = j.rewrite(ctx, m, "-S", "-strip-debug"); err != nil {
			return err
		}
	}
	m.Name, m.Data = scratch+"numbered.ll", numberCalls(parseListing(text))
	passes, flags := j.pipeline(false)
	optimised, err := j.run(ctx, j.dir, step{
		tool: "opt", inputs: files{m.Name: m.Data}, digest: func(remarks string) string { return remarks },
		args: slices.Concat(m.machine, flags, []string{"-passes=" + passes, "-pass-remarks=inline|tailcallelim", "-pass-remarks-missed=inline", "-S", m.Name}),
	})
	if err != nil {
		return err
	}
	m.Name, m.Data = scratch+"inlined.ll", optimised.data
	selected, err := j.run(ctx, j.dir, step{tool: "llc", args: append(j.backEnd(m), "-stop-after=finalize-isel", m.Name), inputs: files{m.Name: m.Data}})
	if err != nil {
		return err
	}
	a.readRemarks(optimised.printed)
	a.explainRest(parseListing(optimised.data), inliningPass().MatchString(passes))
	a.readTailCalls(string(selected.data))
	for _, name := range a.order {
		tree.Sites = append(tree.Sites, a.roots[name]...)
	}
	return nil
}

var inliningPass = lazy.Regexp(`<O[123sz]>|(^|[(,])(module-)?inline`)

// numberCalls gives the nth call of a listing with no debug information the line n.
func numberCalls(l *listing) []byte {
	next := 0
	for name := range l.nodes {
		n, _ := strconv.Atoi(name[1:])
		next = max(next, n+1)
	}
	lines := slices.Clone(l.lines)
	node := func(format string, args ...any) string {
		name := "!" + strconv.Itoa(next)
		lines, next = append(lines, name+" = "+fmt.Sprintf(format, args...)), next+1
		return name
	}
	file := node(`!DIFile(filename: "call", directory: "")`)
	unit := node("distinct !DICompileUnit(language: DW_LANG_C, file: %s, emissionKind: LineTablesOnly)", file)
	typ := node("!DISubroutineType(types: !{})")
	n := 0
	for _, f := range l.functions {
		if !f.defined {
			continue
		}
		scope := node(`distinct !DISubprogram(name: "f", file: %s, type: %s, spFlags: DISPFlagDefinition, unit: %s)`, file, typ, unit)
		lines[f.line] = strings.TrimSuffix(lines[f.line], "{") + "!dbg " + scope + " {"
		for _, c := range f.calls {
			n++
			location := node("!DILocation(line: %d, scope: %s)", n, scope)
			lines[c.last] += ", !dbg " + location
		}
	}
	if !slices.ContainsFunc(l.lines, func(line string) bool { return strings.Contains(line, `!"Debug Info Version"`) }) {
		flag := node(`!{i32 2, !"Debug Info Version", i32 3}`)
		lines = append(lines, "!llvm.module.flags = !{"+flag+"}")
	}
	return []byte(strings.Join(append(lines, "!llvm.dbg.cu = !{"+unit+"}\n"), "\n"))
}

// account is the inline tree of one module, as it is put together.
type account struct {
	source places
	// sites has each call by its number, and calls the instruction. Number 0 is a call that the
	// optimiser made of several.
	sites []*compiler.CallSite
	calls []call
	// roots has the calls in each function, and order the functions.
	roots map[string][]*compiler.CallSite
	order []string
	// copies has the last decision on each call in each function that it was inlined into.
	copies map[copied]*compiler.CallSite
}

type copied struct {
	function string
	number   int
}

func newAccount(source places, names map[string]string) *account {
	a := &account{
		source: source, sites: []*compiler.CallSite{{File: source.source}}, calls: []call{{}},
		roots: map[string][]*compiler.CallSite{}, copies: map[copied]*compiler.CallSite{},
	}
	for _, f := range source.functions {
		if name := after(source.attached(f.line, "dbg"), "name: "); name != "" {
			names[f.name] = name
		}
		for i, c := range f.calls {
			site := &compiler.CallSite{Place: source.call(f, i), Caller: f.name, Callee: cmp.Or(c.callee, compiler.Indirect)}
			a.copies[copied{f.name, len(a.sites)}] = site
			a.sites, a.calls = append(a.sites, site), append(a.calls, c)
			a.addRoot(f.name, site)
		}
	}
	return a
}

func (a *account) addRoot(function string, site *compiler.CallSite) {
	if a.roots[function] == nil {
		a.order = append(a.order, function)
	}
	a.roots[function] = append(a.roots[function], site)
}

var (
	remarkLine   = lazy.Regexp(`^remark: \S+?:(\d+):\d+: (.*)`)
	inlineRemark = lazy.Regexp(`^'(.*?)' (is not |not |)inlined into '(.*?)'(.*?)(?: at callsite .*)?$`)
	// remarkLead is the words before a reason, which say no more than the decision does.
	remarkLead  = lazy.Regexp(`^( because it should never be inlined \(cost=never\)| because| with)?:? *`)
	earlyReason = lazy.Regexp(`attribute|interposable|unavailable|no definition|indirect|incompatible|unsplited|byval`)
)

func (a *account) number(text string) int {
	if n, _ := strconv.Atoi(text); n < len(a.sites) {
		return n
	}
	return 0
}

func (a *account) readRemarks(remarks string) {
	for line := range strings.SplitSeq(remarks, "\n") {
		remark := remarkLine().FindStringSubmatch(line)
		if remark == nil {
			continue
		}
		n := a.number(remark[1])
		m := inlineRemark().FindStringSubmatch(remark[2])
		if m == nil {
			if strings.Contains(remark[2], "tail recursion into loop") {
				a.sites[n].Tail = "made into a loop"
			}
			continue
		}
		site := a.siteFor(m[3], n)
		site.Callee, site.Decision, site.Reason = m[1], compiler.Late, remarkLead().ReplaceAllString(m[4], "")
		if m[2] == "" {
			site.Decision = compiler.Inlined
		} else if earlyReason().MatchString(site.Reason) {
			site.Decision = compiler.Early
		}
	}
}

// siteFor returns the site that a remark is about. The inliner may come back to a call that it
// refused, so the last word stands; a call that it has inlined can return only as a copy.
func (a *account) siteFor(function string, n int) *compiler.CallSite {
	if site := a.copies[copied{function, n}]; site != nil && site.Decision != compiler.Inlined && n != 0 {
		return site
	}
	site := &compiler.CallSite{Place: a.sites[n].Place, Caller: cmp.Or(a.sites[n].Caller, function)}
	a.copies[copied{function, n}] = site
	if parent := a.bringer(a.roots[function], site.Caller, map[string]bool{}); parent != nil && n != 0 {
		parent.Nested = append(parent.Nested, site)
	} else {
		site.Caller = function
		a.addRoot(function, site)
	}
	return site
}

// bringer returns the inlined call that brought along the code of a function, or nil.
func (a *account) bringer(sites []*compiler.CallSite, function string, seen map[string]bool) *compiler.CallSite {
	for _, site := range slices.Backward(sites) {
		if site.Decision != compiler.Inlined {
			continue
		}
		if inner := a.bringer(site.Nested, function, seen); inner != nil {
			return inner
		}
		if site.Callee == function {
			return site
		}
		if !seen[site.Callee] {
			if seen[site.Callee] = true; a.bringer(a.roots[site.Callee], function, seen) != nil {
				return site
			}
		}
	}
	return nil
}

// explainRest gives the calls with no reason the one that their instruction shows. One that shows
// none, and is still in the optimised code, stays without.
func (a *account) explainRest(optimised *listing, hasInliner bool) {
	remaining := map[copied]bool{}
	for _, f := range optimised.functions {
		for _, c := range f.calls {
			if location := optimised.attached(c.last, "dbg"); !strings.Contains(location, "inlinedAt") {
				remaining[copied{f.name, lineOf(location)}] = true
			}
		}
	}
	for n, site := range a.sites {
		if n == 0 || site.Decision == compiler.Inlined || site.Reason != "" {
			continue
		}
		switch reason := a.obvious(a.calls[n], site.Caller); {
		case reason != "":
			site.Decision, site.Reason = compiler.Early, reason
		case site.Decision != "":
		case !remaining[copied{site.Caller, n}]:
			site.Decision, site.Reason = compiler.Gone, "deleted, merged or moved into a caller before the inliner came to it"
		case !hasInliner:
			site.Decision, site.Reason = compiler.Early, "this configuration runs no inliner"
		default:
			site.Decision = compiler.Early
		}
	}
}

func (a *account) obvious(c call, caller string) string {
	has := func(line int, attribute string) bool {
		return slices.Contains(strings.Fields(a.source.nodes["#"+after(a.source.lines[line], " #")]), attribute)
	}
	switch callee := a.source.byName[c.callee]; {
	case c.callee == "":
		return "an indirect call"
	case callee == nil:
		return "a call through an alias"
	case !callee.defined:
		return "it has no body in this module"
	case callee.signature != c.signature:
		return "the call's type is not the callee's"
	case has(callee.line, "noinline") || has(c.line, "noinline"):
		return "marked noinline"
	case has(a.source.byName[caller].line, "optnone"):
		return "the caller is marked optnone"
	}
	return ""
}

var (
	machineLocation = lazy.Regexp(`^  (!\d+) = (?:distinct )?(!DILocation.*)`)
	tailLocation    = lazy.Regexp(`^\s+TCRETURN.* debug-location (.*)`)
)

// readTailCalls marks the calls for which instruction selection chose a jump.
func (a *account) readTailCalls(machineIR string) {
	locations, function := map[string]string{}, ""
	for line := range strings.SplitSeq(machineIR, "\n") {
		if name, ok := strings.CutPrefix(line, "name:"); ok {
			function = strings.Trim(name, ` '"`)
		} else if m := machineLocation().FindStringSubmatch(line); m != nil {
			locations[m[1]] = m[2]
		} else if m := tailLocation().FindStringSubmatch(line); m != nil {
			name, _, _ := strings.Cut(m[1], " ")
			if site := a.copies[copied{function, lineOf(cmp.Or(locations[name], m[1]))}]; site != nil && site.Decision != compiler.Inlined {
				site.Tail = "made"
			}
		}
	}
}
