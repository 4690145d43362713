package llvm

import (
	"context"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
)

// Settings implements compiler.Splitter, with the seed's choices made.
func (p *plan) Settings(sources []string) (settings []compiler.Setting) {
	if p.library {
		settings = append(settings, compiler.LibrarySetting)
	}
	if p.profiled {
		settings = append(settings, compiler.OptionSetting("a heap profile", "heap-profile", "true"))
	}
	if p.optimiseIR {
		settings = append(settings, compiler.OptionSetting("opt before llc", "optimise-ir", "true"))
	}
	for _, pass := range p.passes {
		settings = append(settings, compiler.OptionSetting("opt -passes="+pass, "passes", pass))
	}
	for _, flag := range compiler.WholeFlags(p.clang) {
		settings = append(settings, compiler.OptionSetting("clang "+strings.Join(flag, " "), "clang", flag...))
	}
	for _, flag := range compiler.WholeFlags(p.opt) {
		settings = append(settings, compiler.OptionSetting("opt "+strings.Join(flag, " "), "opt", flag...))
	}
	for _, flag := range compiler.WholeFlags(p.llc) {
		settings = append(settings, llcSetting(flag...))
	}
	for i := range settings { // Without the verifiers, clang alone compiles C, and no setting reaches it.
		settings[i].Verify = hasC(sources)
	}
	return settings
}

func hasC(sources []string) bool {
	return slices.ContainsFunc(sources, func(name string) bool { return slices.Contains([]string{"c", "c++"}, languages[path.Ext(name)]) })
}

func llcSetting(flag ...string) compiler.Setting {
	return compiler.Setting{Name: "llc " + strings.Join(flag, " "), Recipe: config.Recipe{Flags: flag}}
}

// noLimit has every pass run and listed. One more would turn the listing off.
const noLimit = math.MaxInt32 - 1

var passLine = lazy.Regexp(`(?m)^BISECT: running pass \((\d+)\) (.*)$`)

// limiter returns the setting under which one tool runs only its first n optional passes.
type limiter func(n int) compiler.Setting

// Narrow implements compiler.Narrower with -opt-bisect-limit. The passes of the optimiser and then
// those of the back end are one sequence, as they are in clang.
func (p *plan) Narrow(ctx context.Context, lab compiler.Lab) (string, error) {
	flag := func(n int) string { return fmt.Sprintf("-opt-bisect-limit=%d", n) }
	llc := func(n int) compiler.Setting { return llcSetting(flag(n)) }
	if hasC(lab.Sources) && !p.config.Verify {
		return search(ctx, lab, func(n int) compiler.Setting {
			return compiler.Setting{Name: "clang -mllvm " + flag(n), Flags: []string{"-mllvm", flag(n)}}
		})
	}
	if hasC(lab.Sources) || p.optimiseIR || p.profiled {
		if found, _, err := lab.Try(ctx, llc(0)); err != nil {
			return "", err
		} else if found == compiler.Same {
			return search(ctx, lab, func(n int) compiler.Setting { return compiler.OptionSetting("opt "+flag(n), "opt", flag(n)) }, llc(0))
		}
	}
	return search(ctx, lab, llc)
}

// search finds a limit at which the failure shows, and below which it does not.
func search(ctx context.Context, lab compiler.Lab, limit limiter, fixed ...compiler.Setting) (string, error) {
	found, listing, err := lab.Try(ctx, append(fixed, limit(noLimit))...)
	if err != nil {
		return "", err
	} else if found != compiler.Same {
		return "", fmt.Errorf("with %s the case %s, so its passes cannot be searched", limit(noLimit).Name, found)
	}
	// Each module numbers its passes afresh.
	passes, bad := map[int][]string{}, 0
	for _, m := range passLine().FindAllStringSubmatch(listing, -1) {
		n, _ := strconv.Atoi(m[1])
		if bad = max(bad, n); !slices.Contains(passes[n], m[2]) {
			passes[n] = append(passes[n], m[2])
		}
	}
	if bad == 0 {
		// The front end may have stopped, or the tool may have ignored the flag.
		return fmt.Sprintf("unknown: with %s the compiler listed no pass", limit(noLimit).Name), nil
	}
	good, below := -1, compiler.Passes
	for bad > good+1 {
		n := (good + bad) / 2
		if good < 0 {
			n = 0
		}
		if found, _, err = lab.Try(ctx, append(fixed, limit(n))...); err != nil {
			return "", err
		} else if found == compiler.Same {
			bad = n
		} else {
			good, below = n, found
		}
	}
	if bad == 0 {
		return fmt.Sprintf("none that is optional: it fails with %s too, so look at the front end, call lowering, instruction selection and frame layout", limit(0).Name), nil
	}
	return fmt.Sprintf("%s; it fails with %s, and %s with %d", strings.Join(passes[bad], ", or in another module "), limit(bad).Name, below, good), nil
}

// Script implements compiler.Scripter.
func (p *plan) Script() compiler.Script { return compiler.Script{Home: p.Root, Respell: throughDriver} }

// throughDriver returns the driver's command that a -cc1 command came from. Every release takes that.
func throughDriver(command, asked []string) []string {
	if !slices.Contains(command, "-cc1") || !slices.Contains(asked, "-###") {
		return command
	}
	const files = 3 // The source, -o and the output.
	return slices.Concat(asked[:1], asked[2:len(asked)-1], command[len(command)-files:])
}

// Programs lists the copies of one of LLVM's programs: that of c if it is an LLVM, and then the
// installed ones, newest first.
func Programs(c compiler.Compiler, name string) (paths []string) {
	if t, ok := c.(*toolchain); ok {
		paths = append(paths, t.path(name))
	}
	for _, root := range newestFirst("", installed...) {
		if path := filepath.Join(root, "bin", name); !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !exists(path) })
}
