package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzLoad checks that a mistake has a position in the user's file, and that every configuration of
// an accepted one expands, and has a witness for each mode that it uses.
func FuzzLoad(f *testing.F) {
	f.Add(`platforms: {big: {os: linux, arch: aarch64, emulator: q}}
modes: {m: About.}
compilers:
  cc:
    extensions: .c
    tools: {cc: gcc}
    commands: {version: "{cc} -v", compile: "{cc} {flags} -c '{source}' -o {object}", link: "{cc} {flags} {objects} -o {program}"}
    platforms: {host: [], x86: -m32}
    flags: {optimised: -O2, unoptimised: -O0}
    patterns: {crash: internal}
recipes:
  go: {m: {flags: "-a={seed}", env: {A: b}, arch: x86, slowdown: 2, witnesses: {probe: wrappers.go, count: x, expect: more}}}
configurations: {c: {platform: big, modes: [m, tailcall]}}`)
	f.Add("modes: {m: About.}\nconfigurations: {c: {platform: x86, modes: [m, pgo]}}")
	path := filepath.Join(f.TempDir(), "stressgate.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		catalog, err := Load(path)
		if err != nil {
			if !strings.HasPrefix(err.Error(), UserFile+":") {
				t.Errorf("no position: %v", err)
			}
			return
		}
		configs, err := catalog.Select(catalog.Names, DefaultSeed)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range configs {
			recipes, _ := c.Recipes("go")
			for _, r := range recipes {
				if len(r.Witnesses) == 0 {
					t.Errorf("%s has a recipe with no witness", c.Name)
				}
			}
		}
	})
}

// FuzzExpand checks that a configuration's key is a name for that same configuration.
func FuzzExpand(f *testing.F) {
	catalog, err := Load("")
	if err != nil {
		f.Fatal(err)
	}
	f.Add("x86-tailcall+jitstress1+pgo")
	f.Add("default")
	f.Fuzz(func(t *testing.T, name string) {
		if c, err := catalog.Expand(name); err == nil {
			if again, err := catalog.Expand(c.Key()); err != nil || again.Key() != c.Key() {
				t.Errorf("%q is %q, and that is %q (%v)", name, c.Key(), again.Key(), err)
			}
		}
	})
}
