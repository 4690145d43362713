package golang

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

func flagSetting(flag string) compiler.Setting {
	return compiler.Setting{Name: flag, Recipe: config.Recipe{Flags: []string{flag}}}
}

// debugSwitches are the -d flags that turn an optimisation off. A hash switch does so at the source
// positions that a pattern picks. Those that change what a program means are left out.
var debugSwitches = []struct{ flag, about string }{
	{"variablemakehash=n", "keeping slices of variable size on the stack"},
	{"literalallochash=n", "avoiding allocations for literals"},
	{"mergelocalshash=n", "merging stack slots"},
	{"pgohash=n", "profile-guided optimisation"},
	{"nodeadlocals", "removing dead locals"},
	{"noopendefer", "open-coded defers"},
	{"zerocopy=0", "converting strings without a copy"},
	{"inlstaticinit=0", "static initialisation through inlined calls"},
}

var (
	phaseList = lazy.Regexp(`(?s)<phase> is one of:(.*?)\n\n`)
	phaseName = lazy.Regexp(`[\w-]+`)
)

// Switches implements compiler.Switcher, with the flags and SSA passes that this compiler lists. It
// refuses to turn off a pass that it needs.
func (p *plan) Switches(ctx context.Context) (switches []compiler.Switch, err error) {
	var help strings.Builder
	for _, flag := range []string{"-d=help", "-d=ssa/help"} {
		r, err := proc.Run(ctx, proc.Command{Args: []string{p.tool("compile"), flag}, Timeout: p.Timeout})
		if err != nil {
			return nil, err
		}
		help.WriteString(r.Output)
	}
	for _, d := range debugSwitches {
		name, _, _ := strings.Cut(d.flag, "=")
		s := compiler.Switch{Setting: flagSetting("-d=" + d.flag), About: d.about}
		if strings.HasSuffix(name, "hash") {
			s.Locate = func(ctx context.Context, lab compiler.Lab) (string, error) { return p.position(ctx, lab, name) }
		}
		if strings.Contains(help.String(), "\t"+name+" ") {
			switches = append(switches, s)
		}
	}
	if m := phaseList().FindStringSubmatch(help.String()); m != nil {
		for _, phase := range phaseName().FindAllString(m[1], -1) {
			if !slices.Contains([]string{"check", "all", "build", "genssa"}, phase) {
				switches = append(switches, compiler.Switch{Setting: flagSetting("-d=ssa/" + phase + "/off"), About: "the SSA pass " + phase})
			}
		}
	}
	return append(switches, compiler.Switch{Setting: flagSetting("-l=1"), About: "inlining"}), nil
}

// Sanitiser implements compiler.Sanitiser.
func (p *plan) Sanitiser() compiler.Setting { return flagSetting("-d=checkptr") }

// Script implements compiler.Scripter.
func (p *plan) Script() compiler.Script {
	return compiler.Script{Home: p.Root, Untraced: "importcfg", Makes: p.makes}
}

// makes has the go command build the library, and say where it is.
func (p *plan) makes(c *compiler.Case, file string, quote func(...string) string) string {
	if file != "importcfg" || p.Tools["compile"] != "" && p.libraryFlags != nil {
		return "" // The go command would not use the compiler under test.
	}
	args := slices.Concat([]string{"env"}, p.env(), []string{"CGO_ENABLED=0", "GOTOOLCHAIN=local", "GO111MODULE=off", "GOFLAGS=",
		filepath.Join(p.Root, "bin", "go"), "list", "-export", "-deps", "-f", "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}"})
	if p.libraryFlags != nil {
		args = append(args, "-gcflags=all="+strings.Join(p.libraryFlags, " "))
	}
	packages := append(imports(c), "runtime")
	slices.Sort(packages)
	return quote(append(args, slices.Compact(packages)...)...) + " >importcfg"
}
