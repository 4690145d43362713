package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// References gives what cases print when unoptimised. Each is built once for a platform.
type References struct {
	Compiler compiler.Compiler
	Needs    []string
	Store    compiler.Store

	known compiler.Memo[string, *reference]
}

type reference struct {
	Output  []byte          `json:"output"`
	Failure *result.Failure `json:"failure,omitempty"`
}

// Output returns a case's reference output on the platform of cfg.
func (r *References) Output(ctx context.Context, cfg config.Config, c *compiler.Case) (string, error) {
	name := fmt.Sprintf("references/%.16x.json", sha256.Sum256(fmt.Append(nil, cfg.Platform.Machine, c.Name)))
	ref, err := r.known.Get(name, func() (*reference, error) {
		ref, _, err := compiler.Find(r.Store, name, func(*reference) bool { return true })
		if ref != nil || err != nil {
			return ref, err
		}
		output, err := proc.InScratch("", func(dir string) (string, error) { return r.observe(ctx, cfg, c, dir) })
		ref = &reference{[]byte(output), result.AsFailure(err)}
		if err != nil && (ref.Failure == nil || ref.Failure.Transient) {
			return nil, err // It is not kept, so the test tries for itself.
		}
		return ref, r.Store.Keep(name, ref)
	})
	if err == nil && ref.Failure != nil {
		err = ref.Failure
	}
	if err != nil {
		return "", result.During("the case has no .out file, and its unoptimised reference failed", err)
	}
	return string(ref.Output), nil
}

// batch compiles together the cases that will need a reference, unless a Bazel action has made those.
func (r *References) batch(ctx context.Context, cfg config.Config, cases []*compiler.Case) {
	cases = slices.DeleteFunc(slices.Clone(cases), func(c *compiler.Case) bool { return c.Expected != nil })
	if len(cases) == 0 || len(r.Store.Offered) > 0 {
		return
	}
	if plan, err := r.Compiler.Plan(cfg.Reference(), r.Needs); err == nil {
		batchWith(ctx, plan, cases)
	}
}

func (r *References) observe(ctx context.Context, cfg config.Config, c *compiler.Case, dir string) (string, error) {
	plan, err := r.Compiler.Plan(cfg.Reference(), r.Needs)
	if err != nil {
		return "", err
	}
	program, err := plan.Build(ctx, c, dir)
	if err != nil {
		return "", err
	}
	if program.Executed == result.NotExecuted {
		return "", &config.Unsupported{Reason: program.Why}
	}
	first, err := program.Output(ctx, c, dir)
	if err != nil {
		return "", err
	}
	// An output that varies by itself would be blamed on the optimiser.
	second, err := program.Output(ctx, c, dir)
	if err == nil && first != second {
		f := result.Failf(result.Nondeterministic, second, "%s", difference(second, first, "its first run"))
		f.Expected, f.Executed = first, program.Executed
		return "", f
	}
	return first, err
}
