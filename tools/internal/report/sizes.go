package report

import (
	"cmp"
	"fmt"
	"slices"

	"stressgate/tools/internal/result"
)

// size is some code's size with the base compiler and with this one.
type size struct {
	result.FunctionChange
	Where string
}

// Assembly is the difference in the code, if the replay kept it.
func (s size) Assembly() string { return result.Clip(hunks(s.Diff), result.MaxKept) }

// Delta is the growth with its sign, and as a share.
func (s size) Delta() string {
	if s.BaseBytes == 0 {
		return fmt.Sprintf("%+d", s.Growth())
	}
	return fmt.Sprintf("%+d (%+.2f%%)", s.Growth(), 100*float64(s.Growth())/float64(s.BaseBytes))
}

// sizes returns each configuration's total, and the functions that differ, the greatest change first.
func (r *Report) sizes() (totals, functions []size) {
	type tally struct {
		size
		contexts, differ int
	}
	var order []*tally
	byName := map[string]*tally{}
	for _, c := range r.Cells {
		if c.Change == nil {
			continue
		}
		name := c.Config + " with " + c.Compiler + " against " + cmp.Or(c.Change.Base, "the base")
		if byName[name] == nil {
			byName[name] = &tally{Name: name}
			order = append(order, byName[name])
		}
		t := byName[name]
		t.BaseBytes, t.Bytes = t.BaseBytes+c.Change.BaseBytes, t.Bytes+c.Change.Bytes
		t.contexts, t.differ = t.contexts+1, t.differ+min(len(c.Change.Functions), 1)
		for _, f := range c.Change.Functions {
			functions = append(functions, size{f, c.Case + " under " + c.Config})
		}
	}
	for _, t := range order {
		t.Where = fmt.Sprintf("%d of %d compared contexts differ", t.differ, t.contexts)
		totals = append(totals, t.size)
	}
	magnitude := func(s size) int { return max(s.Growth(), -s.Growth()) }
	slices.SortStableFunc(functions, func(a, b size) int { return cmp.Compare(magnitude(b), magnitude(a)) })
	return totals, functions
}
