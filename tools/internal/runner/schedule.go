package runner

import (
	"context"
	"sync"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/proc"
)

// maxBatch is enough cases that starting a compiler costs little for each.
const maxBatch = 32

// block holds all the tasks of a few cases: as many as give each job one batch. What the
// configurations of a case share then need not be kept for long.
type block struct {
	batches []*batch
	// tasks are indexes, in the order in which to start them.
	tasks []int
}

// batch is some cases that a stage may compile together, before their cells.
type batch struct {
	stage *Stage
	cases []*compiler.Case
	// pending counts the batches of these cases under every stage, since one may serve several.
	pending *sync.WaitGroup
}

// schedule divides the tasks into blocks, and gives for each case the batches that its cells await.
func schedule(tasks []Task, jobs int, skipped func(task int) bool) ([]block, map[string]*sync.WaitGroup) {
	rank := map[string]int{}
	for _, t := range tasks {
		if _, seen := rank[t.Case]; !seen {
			next := len(rank)
			rank[t.Case] = next
		}
	}
	if len(rank) == 0 {
		return nil, nil
	}
	blocks := make([]block, ceilDiv(len(rank), maxBatch*jobs))
	size := ceilDiv(len(rank), len(blocks)*jobs)
	pending, awaited := make([]sync.WaitGroup, len(blocks)*jobs), map[string]*sync.WaitGroup{}
	type place struct {
		stage *Stage
		group int
	}
	batches := map[place]*batch{}
	for i, t := range tasks {
		at := place{t.Stage, rank[t.Case] / size}
		b := &blocks[at.group/jobs]
		b.tasks, awaited[t.Case] = append(b.tasks, i), &pending[at.group]
		if t.Compiles == nil || skipped(i) {
			continue
		}
		if batches[at] == nil {
			batches[at] = &batch{stage: t.Stage, pending: &pending[at.group]}
			b.batches = append(b.batches, batches[at])
			pending[at.group].Add(1)
		}
		batches[at].cases = append(batches[at].cases, t.Compiles)
	}
	return blocks, awaited
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// run has no result: whatever goes wrong here, the cells meet again.
func (b *batch) run(ctx context.Context) {
	defer b.pending.Done()
	if b.stage.Ready(ctx) != nil {
		return
	}
	batchWith(ctx, b.stage.Plan, b.cases)
	if b.stage.references != nil {
		b.stage.references.batch(ctx, b.stage.Config, b.cases)
	}
}

func batchWith(ctx context.Context, plan compiler.Plan, cases []*compiler.Case) {
	if batcher, ok := plan.(compiler.Batcher); ok {
		_, _ = proc.InScratch("", func(dir string) (any, error) {
			batcher.Batch(ctx, cases, dir)
			return nil, nil
		})
	}
}
