package replay

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// Budget is how much one context's code may grow. It is per context, so that a shard or a filter
// cannot change a verdict, and a policy can name what exceeds it. The zero value sets no limit.
type Budget struct {
	text    string
	amount  float64
	percent bool
}

var budgetPattern = lazy.Regexp(`^(?:(\d+)|(\d*\.?\d+) ?%)$`)

// ParseBudget reads a number of bytes, or a percentage.
func ParseBudget(text string) (Budget, error) {
	if text == "" {
		return Budget{}, nil
	}
	m := budgetPattern().FindStringSubmatch(text)
	if m == nil {
		return Budget{}, fmt.Errorf("the size budget %q is neither a number of bytes nor a percentage; write it as 64 or 0.5%%", text)
	}
	amount, err := strconv.ParseFloat(m[1]+m[2], 64)
	return Budget{text, amount, m[2] != ""}, err
}

func (b Budget) allows(c *result.Change) bool {
	growth := float64(c.Bytes - c.BaseBytes)
	if b.percent {
		return growth*100 <= b.amount*float64(c.BaseBytes)
	}
	return b.text == "" || growth <= b.amount
}

// compare compiles the context with the base as well, and adds the change to o.
func (c *cell) compare(ctx context.Context, o result.Observation, now *compiler.Replayed, base *runner.Stage, budget Budget) (result.Observation, error) {
	name := compiler.Describe(base.Compiler)
	before, err := c.compile(ctx, base, "base", true)
	if f := result.AsFailure(err); f != nil && !f.Transient && base.Ready(ctx) == nil && (f.Outcome == result.CompilerCrash || f.Outcome == result.VerifierFailure) {
		// This is what a fix looks like.
		o.Outcome, o.Detail = result.Compiled, fmt.Sprintf("there is nothing to compare with: the base, %s, ends in %s", name, f.Outcome)
		return o, nil
	} else if unsupported := config.AsUnsupported(err); unsupported != nil {
		return o, &config.Unsupported{Reason: "with the base: " + unsupported.Reason, Inert: unsupported.Inert}
	} else if err != nil {
		return o, result.During("with the base, "+name, err)
	}
	o.Change, o.Detail = change(before, now), cmp.Or(o.Detail, before.Note)
	if o.Change.Base = name; !budget.allows(o.Change) {
		o.Outcome = result.ReplayDiff
		o.Detail = fmt.Sprintf("its code grew from %d to %d bytes, and the budget is %s", o.Change.BaseBytes, o.Change.Bytes, budget.text)
	}
	return o, nil
}

// diffsKept is how many of a context's regressions have a diff, and how many of its other changes.
const diffsKept = 5

func change(before, now *compiler.Replayed) *result.Change {
	c := &result.Change{BaseSeconds: before.Took.Seconds(), Seconds: now.Took.Seconds()}
	names := slices.AppendSeq(slices.Collect(maps.Keys(before.Functions)), maps.Keys(now.Functions))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		was, is := before.Functions[name], now.Functions[name]
		c.BaseBytes, c.Bytes = c.BaseBytes+was.Bytes, c.Bytes+is.Bytes
		if was != is {
			// The name may be part of the context's whole listing, which must not outlive the cell.
			c.Functions = append(c.Functions, result.FunctionChange{Name: strings.Clone(name), BaseBytes: was.Bytes, Bytes: is.Bytes})
		}
	}
	slices.SortStableFunc(c.Functions, func(a, b result.FunctionChange) int {
		return cmp.Compare(max(b.Growth(), -b.Growth()), max(a.Growth(), -a.Growth()))
	})
	kept := map[bool]int{}
	for i, f := range c.Functions {
		if kept[f.Growth() > 0]++; kept[f.Growth() > 0] <= diffsKept {
			c.Functions[i].Diff = result.Clip(console.Diff(f.Name, before.Functions[f.Name].Assembly, now.Functions[f.Name].Assembly), result.MaxKept)
		}
	}
	return c
}
