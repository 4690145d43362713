package verify

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/result"
)

func site(line int, caller, callee string, decision compiler.Decision, reason string, nested ...*compiler.CallSite) *compiler.CallSite {
	return &compiler.CallSite{File: "a.c", Line: line, Caller: caller, Callee: callee, Decision: decision, Reason: reason, Nested: nested}
}

func TestListedCalls(t *testing.T) {
	tree := &compiler.InlineTree{Names: map[string]string{"_Z3bigv": "big"}, Sites: []*compiler.CallSite{
		site(1, "top", "p.mid", compiler.Inlined, "", site(9, "p.mid", "leaf", compiler.Inlined, "")),
		site(2, "top", "_Z3bigv", compiler.Late, "cost"),
		site(3, "other", "_Z3bigv", compiler.Inlined, ""),
		site(4, "top", "dead", compiler.Gone, "deleted"),
	}}
	for _, test := range []struct {
		call compiler.ListedCall
		want string
	}{
		{compiler.ListedCall{Callee: "mid", Inlined: true}, ""},
		{compiler.ListedCall{Caller: "other", Callee: "big", Inlined: true}, ""},
		{compiler.ListedCall{Callee: "big", Inlined: true}, "a.c:2: top -> _Z3bigv must be inlined, but was refused late: cost"},
		{compiler.ListedCall{Caller: "top", Callee: "leaf"}, "a.c:1: top -> p.mid -> leaf must not be inlined"},
		{compiler.ListedCall{Callee: "id", Inlined: true}, "id matches no call site"},
		{compiler.ListedCall{Callee: "dead"}, "dead matches only calls that are gone"},
	} {
		findings := judgeInlining(tree, []compiler.ListedCall{test.call})
		if len(findings) != min(1, len(test.want)) || findings != nil && !strings.Contains(findings[0].String(), test.want) {
			t.Errorf("%+v gives %v, want %q", test.call, findings, test.want)
		}
	}
}

func TestChanges(t *testing.T) {
	before := &compiler.InlineTree{Sites: []*compiler.CallSite{
		site(1, "f", "g", compiler.Late, "cost 90"), site(2, "f", "h", compiler.Inlined, "", site(7, "h", "i", compiler.Inlined, "")),
	}}
	after := &compiler.InlineTree{Sites: []*compiler.CallSite{site(1, "f", "g", compiler.Late, "cost 95"), site(2, "f", "h", compiler.Late, "cost 81")}}
	want := []string{"a.c:2: f -> h: was inlined; now refused late: cost 81", "a.c:2: f -> h -> i: was inlined; now no call"}
	if diff := cmp.Diff(want, changes(before, after)); diff != "" {
		t.Error(diff)
	}
}

func TestHeapContexts(t *testing.T) {
	type ids = []uint64
	cold := func(stack ...uint64) []compiler.HeapContext {
		return []compiler.HeapContext{{Type: "cold", Stack: stack}}
	}
	allocation := func(stack, summary []compiler.HeapContext, linked bool) compiler.ProfiledFunction {
		return compiler.ProfiledFunction{
			Calls: []compiler.ProfiledCall{{Callee: "new", Callsite: ids{1, 2}, Contexts: stack}}, Allocations: [][]compiler.HeapContext{summary}, Linked: linked,
		}
	}
	calls := []compiler.ProfiledCall{{Callsite: ids{5}}, {Callee: "g", Callsite: ids{6, 6}}}
	for name, test := range map[string]struct {
		function compiler.ProfiledFunction
		want     string
	}{
		"direct recursion":           {allocation(cold(1, 2, 3, 3, 4), cold(3, 4), false), ""},
		"recursion into the prefix":  {allocation(cold(1, 2, 2, 4), cold(2, 4), false), ""},
		"mutual recursion collapsed": {allocation(cold(1, 2, 3, 4, 3), cold(3, 4), false), "gives cold [3 4 3]"},
		"empty context":              {allocation(cold(1, 2), cold(), false), ""},
		"stack lost":                 {allocation(cold(1, 2, 3), cold(), false), "gives cold [3]"},
		"stack left out of an index": {allocation(cold(1, 2, 3), cold(), true), ""},
		"wrong type":                 {allocation(cold(1, 2), []compiler.HeapContext{{Type: "notcold"}}, true), "has the context notcold"},
		"short context":              {allocation(cold(1), cold(), false), "not a prefix"},
		"context lost":               {allocation(cold(1, 2), nil, false), "stale"},
		"indirect, no target":        {compiler.ProfiledFunction{Calls: calls, Callsites: []ids{{6, 6}}}, ""},
		"indirect, two targets":      {compiler.ProfiledFunction{Calls: calls, Callsites: []ids{{5}, {5}, {6, 6}}}, ""},
		"call site collapsed":        {compiler.ProfiledFunction{Calls: calls, Callsites: []ids{{6}}}, "!callsite gives [6 6]"},
		"call site left over":        {compiler.ProfiledFunction{Callsites: []ids{{7}}}, "no call has its call site [7]"},
	} {
		f := result.AsFailure(judgeHeap([]compiler.ProfiledFunction{test.function}))
		if (f == nil) != (test.want == "") || f != nil && !strings.Contains(f.Output, test.want) {
			t.Errorf("%s: got %v, want %q", name, f, test.want)
		}
	}
}
