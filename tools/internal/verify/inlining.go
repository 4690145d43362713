package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

func (s Show) inlining(ctx context.Context, stage, base *runner.Stage, c *compiler.Case, dir string) (result.Observation, error) {
	o := compiled()
	tree, err := inlineTree(ctx, stage, c, dir)
	if err != nil {
		return o, err
	}
	o.Output = render(tree)
	cell := fmt.Sprintf("%s under %s", c.Name, stage.Config.Name)
	if s.Tree {
		s.Note(fmt.Sprintf("the inline tree of %s:\n%s", cell, cmp.Or(o.Output, "  no calls")))
	}
	if base != nil {
		before, err := baseTree(ctx, base, c)
		if err != nil {
			return o, err
		}
		lines := changes(before, tree)
		heading := fmt.Sprintf("%s: inline decisions changed since %s: %d", cell, compiler.Describe(base.Compiler), len(lines))
		s.Note(strings.Join(append([]string{heading}, lines...), "\n  "))
	}
	if findings := judgeInlining(tree, c.Inlining); findings != nil {
		return o, result.Found("the inline decisions are not accounted for, or not as listed", findings)
	}
	o.Evidence = map[string]int{}
	for _, n := range flatten(tree) {
		o.Evidence["calls "+string(n.Decision)]++
	}
	return o, nil
}

func inlineTree(ctx context.Context, stage *runner.Stage, c *compiler.Case, dir string) (*compiler.InlineTree, error) {
	inliner, c, err := begin[compiler.Inliner](stage, c, "account of its inline decisions")
	if err != nil {
		return nil, err
	}
	tree, err := inliner.Inlining(ctx, c, dir)
	return tree, located(ctx, stage, c, dir, err)
}

// baseTree fails the run if the base has no tree. As a cell's outcome, that would be blamed on the
// compiler under test, or would keep it from being judged.
func baseTree(ctx context.Context, base *runner.Stage, c *compiler.Case) (tree *compiler.InlineTree, err error) {
	if err = base.Ready(ctx); err == nil {
		tree, err = proc.InScratch("", func(dir string) (*compiler.InlineTree, error) { return inlineTree(ctx, base, c, dir) })
	}
	if result.AsFailure(err) != nil || config.AsUnsupported(err) != nil {
		return nil, fmt.Errorf("the base, %s, has no decisions to compare with; leave this case out: %s", compiler.Describe(base.Compiler), err.Error())
	}
	return tree, err
}

// node is a call site with the inlined calls that lead to it, outermost first.
type node struct {
	*compiler.CallSite
	via []*compiler.CallSite
}

// root is the call in the function that was being compiled.
func (n node) root() *compiler.CallSite {
	if n.via == nil {
		return n.CallSite
	}
	return n.via[0]
}

func (n node) String() string {
	var text strings.Builder
	text.WriteString(n.root().Caller)
	for _, site := range n.via {
		text.WriteString(" -> " + site.Callee)
	}
	return text.String() + " -> " + n.Callee
}

func (n node) decision() string {
	text := string(n.Decision)
	if n.Reason != "" {
		text += ": " + n.Reason
	}
	if n.Tail != "" {
		text += "; tail call: " + n.Tail
	}
	return text
}

func flatten(tree *compiler.InlineTree) (nodes []node) {
	var walk func(sites, via []*compiler.CallSite)
	walk = func(sites, via []*compiler.CallSite) {
		for _, site := range sites {
			nodes = append(nodes, node{site, via})
			walk(site.Nested, append(slices.Clip(via), site))
		}
	}
	walk(tree.Sites, nil)
	return nodes
}

func render(tree *compiler.InlineTree) string {
	var b strings.Builder
	caller := ""
	for _, n := range flatten(tree) {
		if n.root().Caller != caller {
			caller = n.root().Caller
			fmt.Fprintf(&b, "  %s\n", caller)
		}
		fmt.Fprintf(&b, "    %s%s: %s: %s\n", strings.Repeat("  ", len(n.via)), n.Place, n.Callee, n.decision())
	}
	return b.String()
}

func judgeInlining(tree *compiler.InlineTree, listed []compiler.ListedCall) (findings []result.Finding) {
	nodes := flatten(tree)
	for _, n := range nodes {
		if n.Decision != compiler.Inlined && strings.TrimSpace(n.Reason) == "" {
			findings = append(findings, findingf(n.root().Place, "%s was not inlined, and the compiler gave no reason", n))
		}
	}
	is := func(symbol, name string) bool {
		return symbol == name || strings.HasSuffix(symbol, "."+name) || tree.Names[symbol] == name
	}
	for _, call := range listed {
		matched := slices.DeleteFunc(slices.Clone(nodes), func(n node) bool {
			return !is(n.Callee, call.Callee) || call.Caller != "" && !is(n.Caller, call.Caller) && !is(n.root().Caller, call.Caller)
		})
		findings = append(findings, judgeListed(call, matched)...)
	}
	return findings
}

func judgeListed(call compiler.ListedCall, matched []node) (findings []result.Finding) {
	name := strings.TrimPrefix(call.Caller+" -> "+call.Callee, " -> ")
	if len(matched) == 0 {
		return []result.Finding{findingf(call.Place, "%s matches no call site; spell it as `stressgate verify --tree` does, or remove it", name)}
	}
	decided := slices.DeleteFunc(slices.Clone(matched), func(n node) bool { return n.Decision == compiler.Gone })
	if len(decided) == 0 {
		return []result.Finding{findingf(call.Place, "%s matches only calls that are %s", name, matched[0].decision())}
	}
	for _, n := range decided {
		switch inlined := n.Decision == compiler.Inlined; {
		case call.Inlined && !inlined:
			findings = append(findings, findingf(n.root().Place, "%s must be inlined, but was %s", n, n.decision()))
		case !call.Inlined && inlined:
			findings = append(findings, findingf(n.root().Place, "%s must not be inlined, but was", n))
		}
	}
	return findings
}

// changes lists the calls whose decision differs. A cost or a wording that differs is no change.
func changes(before, after *compiler.InlineTree) (lines []string) {
	// Only the outermost place counts, since a library's lines move between releases.
	key := func(n node) string { return fmt.Sprintf("%s: %s", n.root().Place, n) }
	old := map[string][]node{}
	for _, n := range flatten(before) {
		old[key(n)] = append(old[key(n)], n)
	}
	for _, n := range flatten(after) {
		k := key(n)
		if len(old[k]) == 0 {
			lines = append(lines, fmt.Sprintf("%s: was no call; now %s", k, n.decision()))
			continue
		}
		was := old[k][0]
		if old[k] = old[k][1:]; was.Decision != n.Decision || was.Tail != n.Tail {
			lines = append(lines, fmt.Sprintf("%s: was %s; now %s", k, was.decision(), n.decision()))
		}
	}
	for _, n := range flatten(before) {
		if k := key(n); slices.ContainsFunc(old[k], func(left node) bool { return left.CallSite == n.CallSite }) {
			lines = append(lines, fmt.Sprintf("%s: was %s; now no call", k, n.decision()))
		}
	}
	return lines
}
