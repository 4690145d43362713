package triage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/llvm/guard"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// control is a build that got the original right, and must get each candidate right. That keeps a
// reduction from moving to a bug with another cause.
type control struct {
	build
	// name completes "it passes".
	name string
}

// chooseControls takes the toolchains that pass, and the nearest build of the failing one that does.
func (r *reduction) chooseControls(ctx context.Context) error {
	for _, b := range r.passing {
		if r.reference == nil || b.toolchain != r.reference.toolchain {
			r.controls = append(r.controls, control{b, "on " + r.describe(b)})
		}
	}
	add := func(name string, b build) error {
		found, err := r.try(ctx, name, b)
		if err == nil && found == compiler.Passes {
			r.controls = append(r.controls, control{b, name})
		}
		return err
	}
	cure, err := r.findCure(ctx)
	if cure != nil {
		r.controls = append(r.controls, control{r.with(r.failing, cure.Setting), "with " + cure.Name})
	} else if err == nil && len(r.failing.config.Modes) > 0 {
		plain := r.failing
		plain.config.Modes, plain.config.Verify = nil, false
		err = add("with no stress", plain)
	}
	if err != nil || !r.ranAsCase() {
		return err
	}
	t, err := r.trial(*r.reference, r.program, 0)
	if sanitiser, ok := t.plan.(compiler.Sanitiser); ok {
		err = add("with "+sanitiser.Sanitiser().Name, r.with(*r.reference, sanitiser.Sanitiser()))
	}
	return err
}

// chooseGuards finds the guards against undefined behaviour, and learns what they say of the
// original. A compiler may not crash even on undefined code, so only a program that runs needs them.
func (r *reduction) chooseGuards(ctx context.Context) (err error) {
	if !r.ranAsCase() {
		return nil
	}
	const override = "to reduce it all the same, pass --allow-undefined"
	r.guards, err = guard.For(ctx, r.compilers[r.failing.toolchain], r.Config.Platform.Machine, r.program.Sources[0], r.Timeout)
	if errors.Is(err, guard.ErrNoSanitiser) && r.AllowUndefined {
		r.state("unguarded", "%v", err)
		return nil
	} else if errors.Is(err, guard.ErrNoSanitiser) {
		return fmt.Errorf("nothing would keep the reduction from undefined behaviour: %w; %s", err, override)
	}
	for _, g := range r.guards {
		r.log("checking the case with %s", g.Name)
		objections, err := r.check(ctx, g, r.program, r.want)
		if err != nil {
			return err
		}
		for _, o := range objections {
			if o.Proof != "" && !r.AllowUndefined {
				return fmt.Errorf("%s has undefined behaviour, so its failure may be no compiler's: %s\nfix the case, or, %s", r.Subject.name(), o.Proof, override)
			}
			if r.tolerated = append(r.tolerated, o.Kind); o.Blinds {
				r.state("unguarded", "even the original does not pass: %s", o.Kind)
			}
		}
	}
	return err
}

func (r *reduction) check(ctx context.Context, g guard.Guard, program *compiler.Context, want string) ([]guard.Objection, error) {
	c := r.Subject.asCase(program)
	if c.Expected = &want; r.limit > 0 {
		c.Timeout = r.limit
	}
	return proc.InScratch("", func(dir string) ([]guard.Objection, error) { return g.Check(ctx, c, dir) })
}

// verdict is what becomes of a candidate.
type verdict struct {
	// refused says why it will not do, if it will not.
	refused string
	// doubted means that it did show the failure, and was refused by a control or a guard.
	doubted bool
	// want is its right output.
	want string
}

const notTheFailure = "it does not show the failure"

// address is how a program prints a pointer, which differs between builds that are all right.
var address = lazy.Regexp(`\b0x[[:xdigit:]]{6,}`)

// judge decides whether a program shows the same failure, for the same reason. The checks that
// refuse most, and cost least, come first.
func (r *reduction) judge(ctx context.Context, program *compiler.Context) (verdict, error) {
	if !slices.ContainsFunc(program.Sources, func(name string) bool { return len(bytes.TrimSpace(program.Files[name])) > 0 }) {
		return verdict{refused: "it is empty"}, nil
	}
	v, err := r.shows(ctx, program)
	for n := 1; v.refused == notTheFailure && err == nil && r.unsteady.Load() && n < unsteadyAttempts; n++ {
		v, err = r.shows(ctx, program)
	}
	if v.refused != "" || err != nil {
		return v, err
	}
	if address().MatchString(v.want) && !r.printsAddress {
		return verdict{refused: "it prints an address", doubted: true}, nil
	}
	for _, c := range r.controls {
		if o, err := r.observe(ctx, c.build, program, 1); err != nil || r.finding(o, v.want) != compiler.Passes {
			return verdict{refused: "it no longer passes " + c.name, doubted: true}, err
		}
	}
	for _, g := range r.guards {
		objections, err := r.check(ctx, g, program, v.want)
		if err != nil {
			return v, err
		}
		for _, o := range objections {
			if !slices.Contains(r.tolerated, o.Kind) {
				return verdict{refused: o.Kind, doubted: true}, nil
			}
		}
	}
	// A failure that was steady must stay so.
	if !r.unsteady.Load() {
		if o, err := r.observe(ctx, r.failing, program, 1); err != nil || r.finding(o, v.want) != compiler.Same {
			return verdict{refused: "it does not fail every time", doubted: true}, err
		}
	}
	return v, nil
}

// shows makes one attempt at the failure, and has the reference say what is right.
func (r *reduction) shows(ctx context.Context, program *compiler.Context) (v verdict, err error) {
	o, err := r.observe(ctx, r.failing, program, 1)
	switch mayBeWrong := r.sought.outcome == result.WrongOutput && o.Outcome == result.Passed; {
	case err != nil:
		return v, err
	case o.Outcome == result.CompileError && r.sought.outcome != result.CompileError:
		return verdict{refused: "it does not compile"}, nil
	case !mayBeWrong && signatureOf(o.Observation) != r.sought:
		return verdict{refused: notTheFailure}, nil
	}
	if r.reference != nil {
		right, err := r.observe(ctx, *r.reference, program, 2)
		if err != nil || !r.good(right) {
			return verdict{refused: "the reference fails too"}, err
		}
		v.want = right.Output
	}
	if r.finding(o, v.want) != compiler.Same {
		v.refused = notTheFailure
	}
	return v, nil
}
