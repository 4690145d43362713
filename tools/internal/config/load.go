package config

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"slices"

	"stressgate/platforms"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/yamlfile"
)

// UserFile is where a workspace defines platforms, modes and configurations of its own.
const UserFile = "platforms/stressgate.yaml"

// Load returns the built-in definitions, plus those in the file at userPath unless it is empty.
func Load(userPath string) (*Catalog, error) {
	var errs yamlfile.Errors
	var docs []yamlfile.Node
	files, err := fs.Glob(platforms.Files, "*.*")
	if err != nil {
		return nil, err
	}
	for _, name := range files {
		data, err := platforms.Files.ReadFile(name)
		if err != nil {
			return nil, err
		}
		// What a .bzl file assigns is YAML too, so Bazel and the command read the same table.
		if path.Ext(name) == ".bzl" {
			_, data, _ = bytes.Cut(data, []byte("DEFINITIONS = "))
		}
		docs = append(docs, yamlfile.Parse("built-in platforms/"+name, data, &errs)...)
	}
	if userPath != "" {
		docs = append(docs, yamlfile.Load(UserFile, userPath, &errs)...)
	}

	// Each section refers only to those before it, whichever file they are in.
	cat := &Catalog{Platforms: map[string]Platform{}, Modes: map[string]*Mode{}, Descriptions: map[string]*Description{}, configs: map[string]Config{}}
	sections := []struct {
		key  string
		read func(yamlfile.Pair)
	}{
		{"platforms", cat.readPlatform}, {"modes", cat.readMode}, {"compilers", cat.readDescription},
		{"recipes", cat.readRecipes}, {"configurations", cat.readConfig},
	}
	pairs := map[string][]yamlfile.Pair{}
	for _, doc := range docs {
		fields := yamlfile.Fields{}
		for _, s := range sections {
			fields[s.key] = func(n yamlfile.Node) { pairs[s.key] = append(pairs[s.key], n.Pairs()...) }
		}
		doc.Document(fields)
	}
	for _, s := range sections {
		for _, p := range pairs[s.key] {
			s.read(p)
		}
	}
	return cat, errs.Err()
}

var validName = lazy.Regexp(`^[a-zA-Z0-9][\w.-]*$`)

func newName[T any](key yamlfile.Node, what string, taken map[string]T) string {
	name := key.Text()
	if _, ok := taken[name]; ok || name == "all" {
		key.Errorf("%s %q is already defined; choose another name", what, name)
	} else if !validName().MatchString(name) {
		key.Errorf("%q cannot name a %s; use letters, digits, - and _", name, what)
	}
	return name
}

func (cat *Catalog) readPlatform(p yamlfile.Pair) {
	platform := Platform{Name: newName(p.Key, "platform", cat.Platforms), Machine: Host()}
	p.Value.Fields(yamlfile.Fields{
		"os":       func(n yamlfile.Node) { platform.OS = yamlfile.Parsed(n, ParseOS) },
		"arch":     func(n yamlfile.Node) { platform.Arch = yamlfile.Parsed(n, ParseArch) },
		"emulator": func(n yamlfile.Node) { platform.Emulator = n.Text() },
	})
	cat.Platforms[platform.Name] = platform
}

func (cat *Catalog) readMode(p yamlfile.Pair) {
	name := newName(p.Key, "mode", cat.Modes)
	cat.Modes[name] = &Mode{Name: name, About: p.Value.Text(), Recipes: map[string]*Recipe{}}
}

func (cat *Catalog) readConfig(p yamlfile.Pair) {
	c := Config{Name: newName(p.Key, "configuration", cat.configs), Platform: cat.Platforms["host"]}
	p.Value.Fields(yamlfile.Fields{
		"platform": func(n yamlfile.Node) {
			c.Platform = cat.Platforms[yamlfile.OneOf(n, "platform", slices.Collect(maps.Keys(cat.Platforms))...)]
		},
		"modes": func(n yamlfile.Node) {
			for _, item := range n.List() {
				if mode := yamlfile.Parsed(item, cat.Mode); mode != nil && !slices.Contains(c.Modes, mode) {
					c.Modes = append(c.Modes, mode)
				}
			}
		},
	})
	cat.configs[c.Name] = c
	cat.Names = append(cat.Names, c.Name)
}

func (cat *Catalog) readRecipes(p yamlfile.Pair) {
	compiler := p.Key.Text()
	if builtin := p.Key.Pos().File != UserFile; builtin && cat.Descriptions[compiler] != nil {
		cat.Descriptions[compiler].key.Errorf("compiler %q is built in; choose another name", compiler)
	} else if !builtin && !slices.Contains(cat.Compilers(), compiler) {
		p.Key.Check(yamlfile.Unknown("compiler", compiler, cat.Compilers()))
	}
	for _, entry := range p.Value.Pairs() {
		recipe := readRecipe(entry.Value)
		mode := yamlfile.Parsed(entry.Key, cat.Mode)
		if mode == nil {
			continue
		}
		if old := mode.Recipes[compiler]; old != nil {
			entry.Key.Errorf("%s already has a recipe for %s at %s; define a new mode instead", compiler, mode.Name, old.Pos)
		}
		mode.Recipes[compiler] = recipe
	}
}

func readRecipe(node yamlfile.Node) *Recipe {
	r := &Recipe{Pos: node.Pos(), Slowdown: 1, Options: map[string][]string{}}
	node.Fields(yamlfile.Fields{
		"unsupported": func(n yamlfile.Node) { r.Unsupported = n.Text() },
		"flags":       func(n yamlfile.Node) { r.Flags = n.Strings() },
		"env":         func(n yamlfile.Node) { r.Env = n.Env() },
		"library":     func(n yamlfile.Node) { r.Library = n.Bool() },
		"slowdown":    func(n yamlfile.Node) { r.Slowdown = n.Int(1, 1000) },
		"arch": func(n yamlfile.Node) {
			for _, item := range n.Some() {
				r.Arches = append(r.Arches, yamlfile.Parsed(item, ParseArch))
			}
		},
		"options": func(n yamlfile.Node) {
			for _, p := range n.Pairs() {
				r.Options[p.Key.Text()] = p.Value.Strings()
			}
		},
		"witnesses": func(n yamlfile.Node) {
			for _, item := range n.List() {
				r.Witnesses = append(r.Witnesses, readWitness(item))
			}
		},
	})
	if r.Unsupported == "" && len(r.Witnesses) == 0 {
		node.Errorf("the recipe has no witness, so nothing would show that it acts; add \"witnesses\"")
	}
	return r
}

func readWitness(node yamlfile.Node) Witness {
	w := Witness{What: "code", Expect: Differs}
	has := node.Fields(yamlfile.Fields{
		"what":   func(n yamlfile.Node) { w.What = n.Text() },
		"probe":  func(n yamlfile.Node) { w.File = path.Base(n.Text()) },
		"source": func(n yamlfile.Node) { w.Probe = n.Raw() },
		"from":   func(n yamlfile.Node) { w.From = n.Text() },
		"count":  func(n yamlfile.Node) { w.Count = n.Regexp() },
		"expect": func(n yamlfile.Node) { w.Expect = yamlfile.OneOf(n, "change", More, Fewer, Differs) },
	})
	if !has["probe"] {
		node.Errorf("the witness has no \"probe\"; name a built-in one, or give a file name and its \"source\"")
	} else if !has["source"] {
		data, err := platforms.Files.ReadFile("probes/" + w.File + ".txt")
		if err != nil {
			node.Errorf("there is no built-in probe %q; give its text in \"source\"", w.File)
		}
		w.Probe = string(data)
	}
	if has["count"] == (w.Expect == Differs) {
		node.Errorf("\"count\" goes with \"expect: more\" or \"expect: fewer\"; give both or neither")
	}
	return w
}
