package compiler

import (
	"context"
	"maps"
	"slices"
	"strings"

	"stressgate/tools/internal/config"
)

// Setting is one thing that can be told to a compiler, or left out.
type Setting struct {
	// Name is how the compiler's own users would write it.
	Name   string
	Recipe config.Recipe
	// Flags are added to the case's own.
	Flags []string
	// Verify turns the verifiers on.
	Verify bool
}

// Splitter is a Plan that knows better than Split which settings its modes come to.
type Splitter interface {
	// Settings lists them for a program's sources, those that are the most costly to try first.
	Settings(sources []string) []Setting
}

// Split makes a setting of each flag, variable and option of some recipes.
func Split(recipes []config.Recipe) (settings []Setting) {
	if slices.ContainsFunc(recipes, func(r config.Recipe) bool { return r.Library }) {
		settings = append(settings, LibrarySetting)
	}
	for _, r := range recipes {
		for _, flag := range WholeFlags(r.Flags) {
			settings = append(settings, Setting{Name: strings.Join(flag, " "), Recipe: config.Recipe{Flags: flag}})
		}
		for _, variable := range r.Env {
			settings = append(settings, EnvSetting(variable))
		}
		for _, name := range slices.Sorted(maps.Keys(r.Options)) {
			settings = append(settings, OptionSetting(name+": "+strings.Join(r.Options[name], " "), name, r.Options[name]...))
		}
	}
	return settings
}

// LibrarySetting applies the other settings to the compiler's library too.
var LibrarySetting = Setting{Name: "the same for the library", Recipe: config.Recipe{Library: true}}

// EnvSetting is the setting of one variable, given as NAME=VALUE.
func EnvSetting(variable string) Setting {
	return Setting{Name: variable, Recipe: config.Recipe{Env: []string{variable}}}
}

// OptionSetting is the setting of one of a compiler's recipe options.
func OptionSetting(name, option string, values ...string) Setting {
	return Setting{Name: name, Recipe: config.Recipe{Options: map[string][]string{option: values}}}
}

// WholeFlags groups each flag with the words that are its value.
func WholeFlags(words []string) (flags [][]string) {
	for i, word := range words {
		if i > 0 && !strings.HasPrefix(word, "-") {
			flags[len(flags)-1] = append(flags[len(flags)-1], word)
		} else {
			flags = append(flags, []string{word})
		}
	}
	return flags
}

// Finding is how a trial compares with the failure that is being looked into.
type Finding string

// The findings.
const (
	Same    Finding = "fails"
	Passes  Finding = "passes"
	Other   Finding = "fails in another way"
	Untried Finding = "cannot be tried"
)

// Lab repeats one failure, with changes.
type Lab struct {
	// Sources names the files that are compiled.
	Sources []string
	// Tools has the programs that the user named, and Cache is where others may be installed.
	Tools map[string]string
	Cache string
	// Try adds settings to the failing ones, and also returns all that the compiler printed.
	Try func(ctx context.Context, extra ...Setting) (Finding, string, error)
}

// Switch is a setting that turns one optimisation off.
type Switch struct {
	Setting
	// About names the optimisation.
	About string
	// Locate, if set, says where in the source the optimisation does harm.
	Locate func(context.Context, Lab) (string, error)
}

// Switcher is a Plan whose optimisations can be turned off one by one.
type Switcher interface {
	// Switches lists them, those that say most first.
	Switches(ctx context.Context) ([]Switch, error)
}

// Narrower is a Plan that can search its own passes for a failure.
type Narrower interface {
	// Narrow describes the pass that brings the failure about.
	Narrow(ctx context.Context, lab Lab) (string, error)
}

// Sanitiser is a Plan that can make a program check itself for undefined behaviour.
type Sanitiser interface {
	Sanitiser() Setting
}

// Scripter is a Plan that helps to write a build as a shell script.
type Scripter interface {
	Script() Script
}

// Script is what a shell script needs besides the commands that were traced.
type Script struct {
	// Home is the toolchain's directory.
	Home string
	// Untraced names a file, from the directory of a build, that is made elsewhere, before any other.
	Untraced string
	// Makes, if set, returns the shell commands that make a file which no traced step made. They run
	// in the build's directory, with the case's files under src/. It returns "" if the file can only
	// be copied. quote spells words for the script.
	Makes func(c *Case, file string, quote func(words ...string) string) string
	// Respell, if set, returns a command as a person would write it. asked is the last one that wrote
	// no file.
	Respell func(command, asked []string) []string
}
