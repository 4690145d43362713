package dotnet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
)

// Settings implements compiler.Splitter.
func (p *plan) Settings([]string) (settings []compiler.Setting) {
	if p.tailCalls {
		settings = append(settings, compiler.OptionSetting("the tail. prefix in the IL", "il", "tail-calls"))
	}
	for i, knob := range p.knobs {
		if !slices.Contains(p.knobs[i+1:], knob) {
			settings = append(settings, compiler.EnvSetting(knob))
		}
	}
	return settings
}

// offKnobs each turn one optimisation off. Only a checked JIT has those from JitDoEarlyProp on.
var offKnobs = []struct{ knob, about string }{
	{"FastTailCalls=0", "fast tail calls"},
	{"TailCallLoopOpt=0", "turning tail recursion into loops"},
	{"TailCallOpt=0", "implicit tail calls"},
	{"JitEnablePhysicalPromotion=0", "physical promotion"},
	{"JitEnregStructLocals=0", "keeping structs in registers"},
	{"EnableMultiRegLocals=0", "locals in several registers"},
	{"EnableEHWriteThru=0", "registers across exception handlers"},
	{"JitObjectStackAllocation=0", "allocating objects on the stack"},
	{"JitEnableGuardedDevirtualization=0", "guarded devirtualisation"},
	{"JitEnableExactDevirtualization=0", "exact devirtualisation"},
	{"JitEnableCrossBlockLocalAssertionProp=0", "local assertion propagation across blocks"},
	{"JitEnablePostorderLocalAssertionProp=0", "post-order local assertion propagation"},
	{"JitEnableHeadTailMerge=0", "merging the heads and tails of blocks"},
	{"JitEnableStrengthReduction=0", "strength reduction"},
	{"JitEnableInductionVariableOpts=0", "induction variable optimisations"},
	{"JitConstCSE=1", "common subexpressions of constants"},
	{"JitAlignLoops=0", "loop alignment"},
	{"JitDisablePGO=1", "the use of profiles"},
	{"TC_OnStackReplacement=0", "on-stack replacement"},
	{"EnableAVX512=0", "AVX-512"},
	{"EnableAVX512F=0", "AVX-512"},
	{"EnableAVX2=0", "AVX2"},
	{"EnableHWIntrinsic=0", "hardware intrinsics"},
	{"JitNoInline=1", "inlining"},
	{"JitDoEarlyProp=0", "early propagation"},
	{"JitDoLoopHoisting=0", "loop hoisting"},
	{"JitDoLoopInversion=0", "loop inversion"},
	{"JitDoCopyProp=0", "copy propagation"},
	{"JitDoAssertionProp=0", "assertion propagation"},
	{"JitDoRangeAnalysis=0", "range analysis"},
	{"JitDoRedundantBranchOpts=0", "removing redundant branches"},
	{"JitDoIfConversion=0", "if-conversion"},
	{"JitNoCSE=1", "common subexpressions"},
	{"JitDoValueNumber=0", "value numbering"},
}

// Switches implements compiler.Switcher, with the knobs that this JIT reads.
func (p *plan) Switches(context.Context) (switches []compiler.Switch, err error) {
	code, err := os.ReadFile(p.jit.path)
	for _, off := range offKnobs {
		if name, _, _ := strings.Cut(off.knob, "="); hasKnob(code, name) {
			switches = append(switches, compiler.Switch{Setting: compiler.EnvSetting("DOTNET_" + off.knob), About: off.about})
		}
	}
	return switches, err
}

// Script implements compiler.Scripter.
func (p *plan) Script() compiler.Script {
	return compiler.Script{Home: p.runtime.root, Untraced: "case.dll", Makes: p.makes}
}

// makes has the script find the runtime's version, since its reader may change the toolchain. No
// command of the SDK adds the tail. prefix to an assembly.
func (p *plan) makes(c *compiler.Case, file string, quote func(...string) string) string {
	versions := quote(filepath.Dir(p.runtime.dir()))
	version := fmt.Sprintf(`version=%s; [ -d %s/"$version" ] || version=$(ls %[2]s | sort -V | tail -n 1)`, quote(p.runtime.version), versions)
	if file == "case.runtimeconfig.json" && !p.mirrored() {
		const settings = `{"runtimeOptions": {"rollForward": "Disable", "framework": {"name": "` + framework + `", "version": "%s"}}}`
		return fmt.Sprintf("%s\nprintf %s \"$version\" >%s", version, quote(settings), file)
	} else if file != "case.dll" || p.tailCalls {
		return ""
	}
	args := slices.Concat([]string{"env"}, quietEnv, []string{
		p.sdk.runtime.host(), "exec", filepath.Join(p.sdk.roslyn, "csc.dll"), "-noconfig", "-nologo", "-nostdlib", "-optimize+", "-unsafe", "@../references",
	}, c.Flags, []string{"-target:exe", "-out:../case.dll"})
	for _, s := range c.Sources {
		if filepath.Ext(s.Name) == ".cs" {
			args = append(args, "./"+s.Name)
		}
	}
	return fmt.Sprintf(`%s
printf -- '-reference:"%%s"\n' %s/"$version"/*.dll >references
(cd src && %s)`, version, versions, quote(args...))
}
