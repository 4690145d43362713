// Package guard looks for undefined behaviour in C, C++ and LLVM IR, with LLVM's own tools. The
// compiler under test may be another.
package guard

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/llvm"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// Objection is a reason to distrust a program.
type Objection struct {
	// Kind stays the same while unrelated parts of the program change.
	Kind string
	// Proof, if set, is the report of undefined behaviour that did happen.
	Proof string
	// Blinds means that the guard could see nothing beyond this.
	Blinds bool
}

// Guard is one way to look at a program.
type Guard struct {
	Name string
	// Check is given a case with its expected output, and an empty directory.
	Check func(ctx context.Context, c *compiler.Case, dir string) ([]Objection, error)
}

// tools is the LLVM that looks at the programs.
type tools struct {
	clang string
	// machine selects the case's own machine if that runs here. Otherwise the host stands in.
	machine []string
	native  bool
	timeout time.Duration
}

// ErrNoSanitiser is for a machine on which the guards cannot work.
var ErrNoSanitiser = errors.New("no clang here can build with AddressSanitizer; install clang, lld and compiler-rt (on Debian, libclang-rt-N-dev)")

func isIR(name string) bool { return path.Ext(name) == ".ll" || path.Ext(name) == ".bc" }

// For returns the guards for a file's language, the quickest first.
func For(ctx context.Context, under compiler.Compiler, m config.Machine, file string, timeout time.Duration) ([]Guard, error) {
	if !slices.Contains(llvm.Extensions, path.Ext(file)) {
		return nil, nil
	}
	host := config.Host()
	t := tools{native: host.Runs(m), timeout: timeout}
	if t.native && m != host {
		t.machine = []string{"-m32", "-msse2", "-mfpmath=sse"}
	}
	address := []string{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}
	for _, t.clang = range llvm.Programs(under, "clang") {
		probe := compiler.Probe("probe.c", "int main(void) { return 0; }\n")
		probe.Expected = new(string)
		objections, err := proc.InScratch("", func(dir string) ([]Objection, error) { return t.execute("", false, address...).Check(ctx, probe, dir) })
		if err != nil {
			return nil, err
		} else if objections != nil {
			continue
		}
		guards := []Guard{{"clang's warnings", t.warnings}}
		if isIR(file) {
			// IR may be written for one back end, so what a sanitiser says of it proves nothing.
			guards = []Guard{{"opt's lint", t.lint}, t.execute("the optimiser", false, "-O2")}
		}
		guards = append(guards, t.execute("AddressSanitizer and UBSan", t.native && !isIR(file), address...))
		// MemorySanitizer has no 32-bit runtime, and misjudges a C++ library that was built without it.
		if cpp := !isIR(file) && path.Ext(file) != ".c"; host.OS == "linux" && !cpp {
			t.machine = nil
			guards = append(guards, t.execute("MemorySanitizer", m == host && !isIR(file), "-fsanitize=memory"))
		}
		return guards, nil
	}
	return nil, ErrNoSanitiser
}

// meaningful matches the flags that say what a source means, which every C compiler spells alike.
var meaningful = lazy.Regexp(`^-([DUIlL]|std=|include$|isystem$|iquote$|pthread$|m(avx|sse|fma|bmi|arch=)|f(wrapv|(un)?signed-char|no-strict-(aliasing|overflow)|(no-)?(builtin|exceptions|rtti))$)`)

// command returns clang's arguments for a case, without the sources.
func (t tools) command(c *compiler.Case) []string {
	args := append([]string{t.clang, "-ffp-contract=off"}, t.machine...)
	for _, flag := range compiler.WholeFlags(c.Flags) {
		if meaningful().MatchString(flag[0]) && (!isIR(c.Name) || strings.HasPrefix(flag[0], "-l") && !strings.Contains(flag[0][1:], "-")) {
			args = append(args, flag...)
		}
	}
	return args
}

func sources(c *compiler.Case) (names []string) {
	for _, s := range c.Sources {
		if slices.Contains(llvm.Extensions, path.Ext(s.Name)) {
			names = append(names, "./"+s.Name)
		}
	}
	return names
}

func (t tools) run(ctx context.Context, dir string, args ...string) (proc.Result, error) {
	env := []string{"PATH=/usr/bin:/bin", "TMPDIR=" + dir, "LLVM_DISABLE_SYMBOLIZATION=1", "SOURCE_DATE_EPOCH=0"}
	return proc.Run(ctx, proc.Command{Args: args, Dir: filepath.Join(dir, "src"), Env: env, Timeout: t.timeout})
}

func (t tools) opt() string { return filepath.Join(filepath.Dir(t.clang), "opt") }

// warningFlags leave on the warnings that mean undefined behaviour, or code that is no longer valid.
var warningFlags = strings.Fields(`-Wuninitialized -Wconditional-uninitialized -Wdeprecated-non-prototype -Wformat -Winfinite-recursion
	-Wzero-length-array -Wgnu-empty-struct -Wno-unknown-warning-option -Wno-unused -Wno-unused-command-line-argument -Wno-empty-body
	-Wno-parentheses -Wno-tautological-compare -Wno-constant-logical-operand -Wno-constant-conversion -Wno-literal-conversion -Wno-switch
	-Wno-missing-declarations -Wno-format-zero-length -Wno-format-extra-args -Wno-pointer-sign -fno-caret-diagnostics`)

// warning finds a warning's flag, or its text if it has none.
var warning = lazy.Regexp(`(?m): warning: (?:.*\[(-W[\w#+-]+)\]|(.*))$`)

func (t tools) warnings(ctx context.Context, c *compiler.Case, dir string) (objections []Objection, err error) {
	if err := c.Context().Write(filepath.Join(dir, "src")); err != nil {
		return nil, err
	}
	r, err := t.run(ctx, dir, slices.Concat(t.command(c), warningFlags, []string{"-fsyntax-only"}, sources(c))...)
	for _, m := range warning().FindAllStringSubmatch(r.Output, -1) {
		objections = append(objections, Objection{Kind: "clang warns: " + m[1] + m[2]})
	}
	if !r.OK() {
		objections = append(objections, Objection{Kind: "clang rejects it", Blinds: true})
	}
	return objections, err
}

var sanitiserReport = lazy.Regexp(`(?m)^.*: runtime error: .*|(Address|Memory)Sanitizer: [\w-]+`)

// execute returns a guard that builds a case with some flags, and runs it.
func (t tools) execute(name string, proves bool, flags ...string) Guard {
	objection := func(what string) []Objection {
		return []Objection{{Kind: "with " + name + ", " + what, Blinds: true}}
	}
	return Guard{name, func(ctx context.Context, c *compiler.Case, dir string) ([]Objection, error) {
		if err := c.Context().Write(filepath.Join(dir, "src")); err != nil {
			return nil, err
		}
		inputs := sources(c)
		for i, input := range inputs {
			// A sanitiser skips the functions of IR that do not ask for it.
			if sanitiser, ok := strings.CutPrefix(strings.TrimSuffix(flags[0], ",undefined"), "-fsanitize="); ok && isIR(input) {
				inputs[i] = fmt.Sprintf("../%d.bc", i)
				if _, err := t.run(ctx, dir, t.opt(), "-passes=forceattrs", "-force-attribute=sanitize_"+sanitiser, input, "-o", inputs[i]); err != nil {
					return nil, err
				}
			}
		}
		args := slices.Concat(t.command(c), flags, inputs, []string{"-w", "-fuse-ld=lld", "-o", "../case", "-lm"})
		if slices.ContainsFunc(inputs, func(name string) bool { return path.Ext(name) != ".c" && !isIR(name) }) {
			args = append(args, "-lstdc++", "-fsanitize-link-c++-runtime")
		}
		if r, err := t.run(ctx, dir, args...); err != nil {
			return nil, err
		} else if !r.OK() {
			return objection("it does not build"), nil
		}
		const options = "_OPTIONS=symbolize=0:detect_leaks=0:detect_stack_use_after_return=1:allocator_may_return_null=1"
		program := compiler.Program{
			Command: []string{"../case"}, Env: []string{"ASAN" + options, "MSAN" + options, "UBSAN" + options}, Slowdown: 5, Timeout: t.timeout,
		}
		r, err := program.Run(ctx, c, dir)
		switch report := sanitiserReport().FindString(r.Output); {
		case err != nil:
			return nil, err
		case report != "":
			objections := objection("it is stopped")
			if proves && !strings.HasSuffix(report, "stack-overflow") { // Frames are larger here.
				objections[0].Proof = report
			}
			return objections, nil
		case program.Ending(c, r) != nil:
			return objection("it ends differently"), nil
		case r.Output != *c.Expected:
			return objection("it prints something else"), nil
		}
		return nil, nil
	}}
}
