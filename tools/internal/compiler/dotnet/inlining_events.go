package dotnet

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

// method is one method of the case, with its calls in the order of its IL.
type method struct {
	compiler.Place
	name  string
	sites []*compiler.CallSite
	// obvious says why a call is no candidate, if the IL shows that.
	obvious          map[*compiler.CallSite]string
	started, generic bool
	// waiting holds the decisions inside a callee, which the JIT reports before that on the callee.
	waiting map[string][]*compiler.CallSite
	// open lists the inlined calls whose bodies the JIT may still be working through.
	open []frame
}

// frame is an inlined call, with the calls in its IL that have no decision yet. Those of a library's
// method are not known.
type frame struct {
	site    *compiler.CallSite
	calls   []string
	library bool
}

var obviousReasons = map[string]string{
	"indirect": "a call through a function pointer", "delegate": "a call through a delegate", "virtual": "a virtual call",
	"noinline": "marked NoInlining", "bodiless": "it has no IL",
}

var (
	typeArguments = lazy.Regexp("`\\d+|\\[.*\\]")
	// earlyReason matches the JIT's words for a call that it never weighed.
	earlyReason = lazy.Regexp(`(?i)noinline|no.?inlining|not direct|virtual|delegate|has no body|pinvoke|not managed|helper|synchronized|tail prefix|debug codegen`)
	tailKinds   = map[string]string{"0": "made", "1": "made into a loop", "2": "made through a helper"}
)

func methodName(typ, name string) string {
	if name == "" {
		return compiler.Indirect
	}
	return strings.ReplaceAll(typeArguments().ReplaceAllString(typ, ""), "+", ".") + "." + typeArguments().ReplaceAllString(name, "")
}

// readDecisions joins the driver's list of calls with the JIT's events. An event has no offset, so
// it goes to the first call of that name that has none yet.
func readDecisions(file, events, listing string) (*compiler.InlineTree, error) {
	var methods []*method
	byToken, compiling := map[string]*method{}, map[string]*method{}
	callees := map[string][]string{}
	place := func(name, line string) compiler.Place {
		n, _ := strconv.Atoi(line)
		return compiler.Place{File: path.Clean(cmp.Or(name, file)), Line: n}
	}
	for line := range strings.SplitSeq(events, "\n") {
		f := append(strings.Split(line, "\t"), make([]string, 9)...)
		switch m := byToken[f[1]]; f[0] {
		case "method":
			m = &method{Place: place(f[4], f[5]), name: methodName(f[2], f[3]), obvious: map[*compiler.CallSite]string{}, waiting: map[string][]*compiler.CallSite{}}
			methods, byToken[f[1]], callees[m.name] = append(methods, m), m, append(callees[m.name], "")
		case "call":
			site := &compiler.CallSite{Place: place(f[4], f[5]), Caller: m.name, Callee: methodName(f[2], f[3])}
			m.sites, m.obvious[site] = append(m.sites, site), obviousReasons[f[6]]
			callees[m.name] = append(callees[m.name], site.Callee)
		case "generic":
			m.generic = true
		case "started":
			name := methodName(f[2], f[3])
			if delete(compiling, name); m != nil && m.name == name && !m.started {
				m.started, compiling[name] = true, m
			}
		case "inlined", "refused", "tail", "no-tail":
			if m := compiling[methodName(f[1], f[2])]; m != nil {
				e := event{kind: f[0], caller: methodName(f[3], f[4]), callee: methodName(f[5], f[6]), reason: f[7], tailKind: f[8]}
				e.own = f[4] == "<null>" || e.caller == m.name && f[9] == "True"
				m.record(e, callees[e.callee])
			}
		}
	}
	code := readListing(listing)
	tree := &compiler.InlineTree{}
	for _, m := range methods {
		if !m.started && !m.generic && m.sites != nil {
			return nil, result.Failf(result.Inert, "", "the JIT did not report compiling %s, so its decisions are unknown", m.name)
		}
		m.finish(code[m.name])
		tree.Sites = append(tree.Sites, m.sites...)
	}
	return tree, nil
}

// inlinedCopy returns the last of some calls, or of those inside them, that inlined a method.
func inlinedCopy(sites []*compiler.CallSite, name string) *compiler.CallSite {
	for _, site := range slices.Backward(sites) {
		if inner := inlinedCopy(site.Nested, name); inner != nil {
			return inner
		}
		if site.Callee == name && site.Decision == compiler.Inlined {
			return site
		}
	}
	return nil
}

type event struct {
	kind, caller, callee, reason, tailKind string
	// own means that the call is in the method's own IL.
	own bool
}

// find returns the first open call that an event can be about, or nil.
func (m *method) find(sites []*compiler.CallSite, callee string, open func(*compiler.CallSite) bool) *compiler.CallSite {
	i := slices.IndexFunc(sites, func(s *compiler.CallSite) bool { return open(s) && s.Callee == callee })
	if i < 0 { // A devirtualised call has another type's method.
		i = slices.IndexFunc(sites, func(s *compiler.CallSite) bool {
			return open(s) && m.obvious[s] != "" && (path.Ext(s.Callee) == path.Ext(callee) || s.Callee == compiler.Indirect && strings.HasSuffix(callee, "<null>"))
		})
	}
	if i < 0 {
		return nil
	}
	return sites[i]
}

// siteFor returns the site of a decision that names this method as the caller. The JIT does that
// for calls in inlined code too, which it takes depth first.
func (m *method) siteFor(callee string) *compiler.CallSite {
	nest := func(depth int) *compiler.CallSite {
		parent := m.open[depth].site
		site := &compiler.CallSite{Caller: parent.Callee, Callee: callee}
		m.open, parent.Nested = m.open[:depth+1], append(parent.Nested, site)
		return site
	}
	for depth, f := range slices.Backward(m.open) {
		if i := slices.Index(f.calls, callee); i >= 0 {
			f.calls[i] = ""
			return nest(depth)
		}
	}
	site := m.find(m.sites, callee, func(s *compiler.CallSite) bool { return s.Decision == "" })
	if site == nil && len(m.open) > 0 {
		return nest(max(0, slices.IndexFunc(m.open, func(f frame) bool { return f.library })))
	}
	if m.open = nil; site == nil {
		site = &compiler.CallSite{Caller: m.name, Callee: callee}
		m.sites = append(m.sites, site)
	}
	return site
}

// record takes an event, with the calls in the callee's IL if that is the case's.
func (m *method) record(e event, calls []string) {
	if strings.HasSuffix(e.kind, "tail") {
		m.recordTail(e)
		return
	}
	inside := m.waiting[e.callee]
	delete(m.waiting, e.callee)
	site := &compiler.CallSite{Caller: e.caller, Callee: e.callee}
	if e.own {
		site = m.siteFor(e.callee)
	} else {
		m.waiting[e.caller] = append(m.waiting[e.caller], site)
	}
	if e.kind == "inlined" {
		site.Callee, site.Decision, site.Nested = e.callee, compiler.Inlined, inside
		undecided := slices.DeleteFunc(slices.Clone(calls), func(callee string) bool {
			return slices.ContainsFunc(inside, func(s *compiler.CallSite) bool { return s.Callee == callee })
		})
		m.open = append(m.open, frame{site, undecided, calls == nil})
	} else if site.Decision, site.Reason = compiler.Late, cmp.Or(e.reason, m.obvious[site]); e.reason == "" || earlyReason().MatchString(e.reason) {
		site.Decision = compiler.Early
	}
}

// recordTail comes after all inlining. Of several calls, the last is the likeliest to be meant.
func (m *method) recordTail(e event) {
	sites, caller := &m.sites, m.name
	if parent := inlinedCopy(m.sites, e.caller); parent != nil && !e.own {
		sites, caller = &parent.Nested, e.caller
	}
	var candidates []*compiler.CallSite
	for queue := slices.Clone(*sites); len(queue) > 0; queue = append(queue[1:], queue[0].Nested...) {
		candidates = append(candidates, queue[0])
	}
	slices.Reverse(candidates)
	site := m.find(candidates, e.callee, func(s *compiler.CallSite) bool { return s.Tail == "" && s.Decision != compiler.Inlined })
	if site == nil {
		site = &compiler.CallSite{Caller: caller, Callee: e.callee, Decision: compiler.Early, Reason: "the JIT reported it only as a tail call"}
		*sites = append(*sites, site)
	}
	if site.Tail = "refused: " + e.reason; e.kind == "tail" {
		site.Tail = cmp.Or(tailKinds[e.tailKind], "made")
	}
}

// placeAll gives the calls that are not in the IL the place of the call that brought them.
func placeAll(sites []*compiler.CallSite, outer compiler.Place) {
	for _, site := range sites {
		site.Place = cmp.Or(site.Place, outer)
		placeAll(site.Nested, site.Place)
	}
}

// finish decides the calls of which the JIT said nothing, by the method's code.
func (m *method) finish(code methodCode) {
	for _, caller := range slices.Sorted(maps.Keys(m.waiting)) {
		if parent := inlinedCopy(m.sites, caller); parent != nil {
			parent.Nested = append(parent.Nested, m.waiting[caller]...)
		}
	}
	placeAll(m.sites, m.Place)
	calls := slices.Clone(code.calls)
	// left reports whether the code has one more call to a method.
	left := func(callee string) bool {
		i := slices.Index(calls, callee)
		if i >= 0 {
			calls = slices.Delete(calls, i, i+1)
		}
		return i >= 0
	}
	var silent []*compiler.CallSite
	for queue := slices.Clone(m.sites); len(queue) > 0; queue = append(queue[1:], queue[0].Nested...) {
		if site := queue[0]; site.Decision == "" {
			silent = append(silent, site)
		} else if site.Decision != compiler.Inlined {
			left(site.Callee)
		}
	}
	for _, site := range silent {
		switch site.Decision = compiler.Early; {
		case !m.started:
			site.Decision, site.Reason = compiler.Gone, "in a generic method whose constraints allow none of int, string and object"
		case m.obvious[site] != "":
			site.Reason = m.obvious[site]
		case code.unoptimised:
			site.Reason = "the caller is not optimised"
		case !left(site.Callee):
			site.Decision, site.Reason = compiler.Gone, "dead code or an intrinsic"
		}
	}
}

type methodCode struct {
	calls       []string
	unoptimised bool
}

var (
	listedMethod = lazy.Regexp(`^; Assembly listing for method ([^:]+):([^(]+)\(`)
	listedCall   = lazy.Regexp(`^\s+(?:call|tail\.jmp|jmp|bl?)\s+\[?([^:]+):([^(]+)\(|// code for ([^:]+):([^(]+)`)
)

func readListing(listing string) map[string]methodCode {
	all, name := map[string]methodCode{}, ""
	for line := range strings.SplitSeq(listing, "\n") {
		if m := listedMethod().FindStringSubmatch(line); m != nil {
			name = methodName(m[1], m[2])
		}
		code := all[name]
		if m := listedCall().FindStringSubmatch(line); m != nil {
			code.calls = append(code.calls, methodName(m[1]+m[3], m[2]+m[4]))
		}
		code.unoptimised = code.unoptimised || strings.HasPrefix(line, ";") && (strings.Contains(line, "MinOpts") || strings.Contains(line, "debuggable code"))
		all[name] = code
	}
	return all
}
