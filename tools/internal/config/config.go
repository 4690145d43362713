// Package config holds platforms, modes and configurations, and expands a configuration's name.
package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/yamlfile"
)

// DefaultSeed is the seed unless the user gives another.
const DefaultSeed = 1

// MaxSeed keeps a seed within what every compiler takes, after a recipe has added a digit.
const MaxSeed = 99_999_999

// Platform is a machine to compile for.
type Platform struct {
	Name string
	Machine
	// Emulator is the program that runs its code on another Linux machine.
	Emulator string
}

// Mode is a kind of stress.
type Mode struct {
	Name, About string
	// Recipes says how each compiler applies it, by compiler name.
	Recipes map[string]*Recipe
}

// Recipe is how one compiler applies one mode. Only that compiler's package interprets it.
type Recipe struct {
	Pos yamlfile.Pos
	// Unsupported, if set, is why the compiler cannot apply the mode.
	Unsupported string
	// Arches, if set, are the only architectures on which it can.
	Arches []string
	Flags  []string
	// Env is added to the environment of the compiled program.
	Env []string
	// Library applies the whole configuration to the compiler's library as well.
	Library bool
	// Slowdown multiplies the time that a program may take.
	Slowdown int
	// Options are settings particular to the compiler.
	Options   map[string][]string
	Witnesses []Witness
}

// Change is how a witness's evidence must differ when its mode is on.
type Change string

// The changes.
const (
	More    Change = "more"
	Fewer   Change = "fewer"
	Differs Change = "differs"
)

// Witness is proof that a mode acts: a fixed program, and something in it that the mode changes.
type Witness struct {
	// What names the evidence, such as "tail jumps".
	What string
	// Probe is the program's source, and File its name.
	Probe, File string
	// From is where the evidence is taken. Each compiler has its own sources.
	From string
	// Count is counted in the evidence, for More and Fewer.
	Count  *regexp.Regexp
	Expect Change
}

// Config is a platform with a list of modes.
type Config struct {
	Name     string
	Platform Platform
	Modes    []*Mode
	Seed     int
	// Verify turns the compiler's verifiers on.
	Verify bool
	// Unoptimised marks the configuration that makes reference outputs.
	Unoptimised bool
}

// ModeNames lists the modes.
func (c Config) ModeNames() []string {
	names := make([]string, len(c.Modes))
	for i, m := range c.Modes {
		names[i] = m.Name
	}
	return names
}

// Key is the same for every spelling of a configuration: x86-tailcall and x86+tailcall, say.
func (c Config) Key() string {
	return strings.Join(append([]string{c.Platform.Name}, slices.Sorted(slices.Values(c.ModeNames()))...), "+")
}

// Reference is the configuration whose output is expected of a case with no .out file.
func (c Config) Reference() Config {
	return Config{Name: c.Platform.Name + " unoptimised", Platform: c.Platform, Unoptimised: true}
}

// Baseline is the configuration that a witness of mode compares c with. The verifiers stay as
// they are, since they can change code too. A count is compared with no stress at all, so that
// modes which overlap both hold. "Differs" would then be satisfied by any other mode, so for it
// only this mode is taken away.
func (c Config) Baseline(mode *Mode, w Witness) Config {
	c.Modes = slices.DeleteFunc(slices.Clone(c.Modes), func(m *Mode) bool { return m == mode || w.Expect != Differs })
	c.Name = c.Key()
	return c
}

// Variants lists c and every other configuration that running it may build.
func (c Config) Variants(compiler string) []Config {
	variants := []Config{c, c.Reference()}
	for _, m := range c.Modes {
		if r := m.Recipes[compiler]; r != nil {
			for _, w := range r.Witnesses {
				variants = append(variants, c.Baseline(m, w))
			}
		}
	}
	return variants
}

// Unsupported is the error for a configuration that a compiler cannot apply.
type Unsupported struct {
	Reason string
	// Inert means that the compiler would take the settings and ignore them. Asking for such a
	// configuration by name is a failure, where for any other it is only not run.
	Inert bool
}

func (u *Unsupported) Error() string { return u.Reason }

// AsUnsupported returns the Unsupported in err, or nil.
func AsUnsupported(err error) *Unsupported {
	u, _ := errors.AsType[*Unsupported](err)
	return u
}

// Recipes returns a compiler's recipe for each mode, with {seed} filled in, or *Unsupported.
func (c Config) Recipes(compiler string) ([]Recipe, error) {
	var recipes []Recipe
	for _, m := range c.Modes {
		r := m.Recipes[compiler]
		switch {
		case r == nil:
			return nil, &Unsupported{Reason: fmt.Sprintf("%s has no recipe for mode %s", compiler, m.Name)}
		case r.Unsupported != "":
			return nil, &Unsupported{Reason: fmt.Sprintf("%s has no mode %s: %s", compiler, m.Name, r.Unsupported)}
		case r.Arches != nil && !slices.Contains(r.Arches, c.Platform.Arch):
			return nil, &Unsupported{Reason: fmt.Sprintf("%s has mode %s only on %s", compiler, m.Name, strings.Join(r.Arches, " and "))}
		}
		seeded := *r
		seeded.Flags, seeded.Env, seeded.Options = c.seeded(r.Flags), c.seeded(r.Env), map[string][]string{}
		for name, values := range r.Options {
			seeded.Options[name] = c.seeded(values)
		}
		recipes = append(recipes, seeded)
	}
	return recipes, nil
}

const seedMark = "{seed}"

func (c Config) seeded(words []string) []string {
	words = slices.Clone(words)
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, seedMark, strconv.Itoa(c.Seed))
	}
	return words
}

// UsesSeed reports whether the seed affects what a compiler does under c.
func (c Config) UsesSeed(compiler string) bool {
	return slices.ContainsFunc(c.Modes, func(m *Mode) bool {
		r := m.Recipes[compiler]
		return r != nil && strings.Contains(fmt.Sprint(r.Flags, r.Env, r.Options), seedMark)
	})
}

// Catalog is every platform, mode and named configuration.
type Catalog struct {
	Platforms map[string]Platform
	Modes     map[string]*Mode
	// Descriptions holds the workspace's own compilers.
	Descriptions map[string]*Description
	configs      map[string]Config
	// Names lists the named configurations, in the order of their definitions.
	Names []string
}

// Expand resolves a configuration's name. It may be composed with "+": a configuration or a
// platform and then modes, or modes alone for the host.
func (cat *Catalog) Expand(name string) (Config, error) {
	parts := strings.Split(name, "+")
	c, named := cat.configs[parts[0]]
	if platform, ok := cat.Platforms[parts[0]]; ok && !named {
		c, named = Config{Platform: platform}, true
	}
	switch {
	case named:
		parts = parts[1:]
	case cat.Modes[parts[0]] != nil:
		c.Platform = cat.Platforms["host"]
	default:
		return Config{}, yamlfile.Unknown("configuration", parts[0], cat.Names)
	}
	c.Name, c.Modes = name, slices.Clone(c.Modes)
	for _, part := range parts {
		mode, err := cat.Mode(part)
		if err != nil {
			return Config{}, err
		}
		if !slices.Contains(c.Modes, mode) {
			c.Modes = append(c.Modes, mode)
		}
	}
	c.Seed, c.Verify = DefaultSeed, len(c.Modes) > 0
	return c, nil
}

// Select expands several names with one seed, leaving out repeats. The error names every mistake.
func (cat *Catalog) Select(names []string, seed int) ([]Config, error) {
	var configs []Config
	var errs []error
	if seed < 1 || seed > MaxSeed {
		errs = append(errs, fmt.Errorf("seed %d is out of range; use one from 1 to %d", seed, MaxSeed))
	}
	for i, name := range names {
		if slices.Index(names, name) == i {
			c, err := cat.Expand(name)
			c.Seed = seed
			configs, errs = append(configs, c), append(errs, err)
		}
	}
	return configs, errors.Join(errs...)
}

// Mode finds a mode.
func (cat *Catalog) Mode(name string) (*Mode, error) {
	if mode := cat.Modes[name]; mode != nil {
		return mode, nil
	}
	return nil, yamlfile.Unknown("mode", name, slices.Collect(maps.Keys(cat.Modes)))
}

// Compilers lists the compilers that are described, or have a recipe for some mode.
func (cat *Catalog) Compilers() []string {
	names := slices.Collect(maps.Keys(cat.Descriptions))
	for _, m := range cat.Modes {
		names = slices.AppendSeq(names, maps.Keys(m.Recipes))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
