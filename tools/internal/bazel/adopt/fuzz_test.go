package adopt

import (
	"testing"

	"github.com/bazelbuild/buildtools/build"
)

// FuzzAdopt checks that an edited BUILD file is still Starlark, and needs no second edit.
func FuzzAdopt(f *testing.F) {
	f.Add("# Top.\nload(\"@rules_go//go:def.bzl\", \"go_library\", t = \"go_test\")\n\nt(name = \"a\")\n[sh_test(name = n) for n in [\"b\"]]\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		root := workspace(t, map[string]string{"BUILD": text})
		if _, err := NewPlan(root, []string{"."}, DefaultRules); err != nil {
			return
		}
		edited, _ := adopt(t, root)
		for name, text := range edited {
			if _, err := build.Parse(name, []byte(text)); err != nil {
				t.Errorf("%v in\n%s", err, text)
			}
		}
	})
}
