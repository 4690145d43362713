package config

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/yamlfile"
)

// Description is a compiler that a workspace describes in YAML. Package compiler/custom runs it.
type Description struct {
	Name       string
	Extensions []string
	// Tools maps each of its binaries to the program that is used unless one is given.
	Tools map[string]string
	// Commands holds the command lines by their keys in commandPlaceholders.
	Commands map[string][]string
	Env      []string
	// Platforms has the flags for each platform that it compiles for.
	Platforms map[string][]string

	Optimised, Unoptimised, Verifiers []string
	// Crash and VerifierFailure tell those failures from an error in the source.
	Crash, VerifierFailure *regexp.Regexp

	Replay Replay

	key yamlfile.Node
}

// Replay is how a described compiler takes part in record and replay.
type Replay struct {
	// Inputs are globs of the files that every compilation may read.
	Inputs []string
	// Flags matches each flag that a collection may hand to the compiler.
	Flags *regexp.Regexp
	// Miss finds, in its last group, what a failed compilation asked for in vain.
	Miss *regexp.Regexp
	// Extensions are the file types that the replay command takes, and ExitCodes what its failures mean.
	Extensions []string
	ExitCodes  map[int]result.Outcome
}

func (r *Replay) read(node yamlfile.Node) {
	node.Fields(yamlfile.Fields{
		"miss":       func(n yamlfile.Node) { r.Miss = n.Regexp() },
		"extensions": func(n yamlfile.Node) { r.Extensions = extensions(n) },
		"flags": func(n yamlfile.Node) {
			if r.Flags = n.Regexp(); r.Flags != nil {
				r.Flags.Longest()
			}
		},
		"inputs": func(n yamlfile.Node) {
			for _, item := range n.List() {
				glob := path.Clean(item.Text())
				if r.Inputs = append(r.Inputs, glob); !fs.ValidPath(glob) {
					item.Errorf("%q is outside the workspace; give a glob from its root", glob)
				}
			}
		},
		"exit_codes": func(n yamlfile.Node) {
			r.ExitCodes = map[int]result.Outcome{}
			for _, p := range n.Pairs() {
				// Only 0 passes, so that no map can turn a failure green.
				r.ExitCodes[p.Key.Int(1, 255)] = yamlfile.OneOf(p.Value, "outcome", result.BadOutcomes...)
			}
		},
	})
}

func extensions(n yamlfile.Node) (list []string) {
	for _, item := range n.Some() {
		list = append(list, "."+strings.TrimLeft(item.Text(), "*."))
	}
	return list
}

// ReplayedBy lists the described compilers whose own replay command takes a file.
func (cat *Catalog) ReplayedBy(file string) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(cat.Descriptions)) {
		if slices.Contains(cat.Descriptions[name].Replay.Extensions, path.Ext(file)) {
			names = append(names, name)
		}
	}
	return names
}

// Placeholder finds a {name} in a command's word.
var Placeholder = lazy.Regexp(`\{[\w-]+\}`)

// commandPlaceholders lists what each command may mention, besides the tools. The plural ones
// stand for any number of words.
var commandPlaceholders = map[string][]string{
	"version":  {},
	"compile":  {"flags", "source", "sources", "object"},
	"verify":   {"flags", "source", "sources", "object"},
	"assembly": {"flags", "source", "sources"},
	"link":     {"flags", "objects", "program"},
	"run":      {"program"},
	"replay":   {"flags", "collection"},
}

func (cat *Catalog) readDescription(p yamlfile.Pair) {
	d := &Description{
		Name: newName(p.Key, "compiler", cat.Descriptions), Tools: map[string]string{}, key: p.Key,
		Commands: map[string][]string{}, Platforms: map[string][]string{"host": nil},
	}
	var commands []yamlfile.Pair
	has := p.Value.Fields(yamlfile.Fields{
		"env":        func(n yamlfile.Node) { d.Env = n.Env() },
		"commands":   func(n yamlfile.Node) { commands = n.Pairs() },
		"extensions": func(n yamlfile.Node) { d.Extensions = extensions(n) },
		"replay":     d.Replay.read,
		"tools": func(n yamlfile.Node) {
			for _, tool := range n.Pairs() {
				d.Tools[tool.Key.Text()] = tool.Value.Raw()
			}
		},
		"platforms": func(n yamlfile.Node) {
			clear(d.Platforms)
			for _, platform := range n.Pairs() {
				d.Platforms[yamlfile.OneOf(platform.Key, "platform", slices.Collect(maps.Keys(cat.Platforms))...)] = platform.Value.Strings()
			}
		},
		"flags": func(n yamlfile.Node) {
			n.Fields(yamlfile.Fields{
				"optimised":   func(n yamlfile.Node) { d.Optimised = n.Strings() },
				"unoptimised": func(n yamlfile.Node) { d.Unoptimised = n.Strings() },
				"verifiers":   func(n yamlfile.Node) { d.Verifiers = n.Strings() },
			})
		},
		"patterns": func(n yamlfile.Node) {
			n.Fields(yamlfile.Fields{
				"crash":            func(n yamlfile.Node) { d.Crash = n.Regexp() },
				"verifier_failure": func(n yamlfile.Node) { d.VerifierFailure = n.Regexp() },
			})
		},
	})
	for _, command := range commands {
		d.readCommand(command)
	}
	if (d.Commands["replay"] == nil) != (d.Replay.Extensions == nil) {
		p.Key.Errorf("compiler %s needs both a replay command and replay.extensions, the file types that it takes; add the other", d.Name)
	}
	onlyReplays := d.Commands["replay"] != nil && d.Commands["compile"] == nil && !has["extensions"]
	if !has["extensions"] && !onlyReplays {
		p.Key.Errorf("compiler %s has no \"extensions\"; list the file types of its cases, as in [.c]", d.Name)
	}
	if d.Commands["compile"] == nil && !onlyReplays {
		p.Key.Errorf("compiler %s has no compile command; add one under \"commands\"", d.Name)
	}
	cat.Descriptions[d.Name] = d
}

func (d *Description) readCommand(p yamlfile.Pair) {
	name := yamlfile.OneOf(p.Key, "command", slices.Collect(maps.Keys(commandPlaceholders))...)
	allowed, known := commandPlaceholders[name]
	if !known {
		return
	}
	// A command is one line of words or a list of them. No shell reads it, so nothing is quoted.
	words, items := []string{}, p.Value.Some()
	for _, item := range items {
		if item.IsMap() {
			item.Errorf("YAML reads {...} as a mapping; put the whole command, or each placeholder, in quotes")
			d.Commands[name] = []string{}
			return
		}
		own := []string{item.Raw()}
		if len(items) == 1 {
			own = strings.Fields(own[0])
		}
		for _, word := range own {
			for _, mark := range Placeholder().FindAllString(word, -1) {
				key := strings.Trim(mark, "{}")
				if _, tool := d.Tools[key]; !tool && !slices.Contains(allowed, key) {
					item.Check(yamlfile.Unknown("placeholder", key, slices.AppendSeq(slices.Clone(allowed), maps.Keys(d.Tools))))
				} else if !tool && strings.HasSuffix(key, "s") && word != mark {
					item.Errorf("%s stands for several words, so it must be a word of its own", mark)
				}
			}
		}
		words = append(words, own...)
	}
	d.Commands[name] = words
	if len(words) == 0 {
		p.Value.Errorf("the command is empty; write one or remove the key")
		return
	}
	if _, tool := d.Tools[strings.Trim(words[0], "{}")]; (!tool || !strings.HasPrefix(words[0], "{")) && words[0] != "{program}" {
		p.Value.Errorf("the command starts with %q; declare that under \"tools\" and write {NAME}, so that Bazel can track the binary", words[0])
	}
	// Without these, stress would go nowhere, or the command would not see the case.
	line := strings.Join(words, " ")
	for _, needed := range map[string][]string{"compile": {"{flags}", "{source"}, "assembly": {"{flags}", "{source"}, "link": {"{objects}"}, "run": {"{program}"}, "replay": {"{collection}"}}[name] {
		if !strings.Contains(line, needed) {
			p.Value.Errorf("the %s command never mentions %s}; add it", name, strings.TrimSuffix(needed, "}"))
		}
	}
}
