//go:build e2e

package verify_test

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestGoStandardLibrary(t *testing.T) {
	t.Parallel()
	packages := []string{
		"bufio", "bytes", "container/heap", "encoding/binary", "errors", "math", "math/bits", "path/filepath", "slices", "sort", "strings", "sync",
	}
	d := harness.New(t, nil)
	for _, name := range packages {
		files := harness.Must(filepath.Glob(filepath.Join(harness.HostGo(t), "src", name, "*.go")))(t)
		for _, file := range files {
			if !strings.HasSuffix(file, "_test.go") { // Their imports would make the library slow to build.
				d.Write(harness.Files{path.Join(name, filepath.Base(file)): string(harness.Must(os.ReadFile(file))(t))})
			}
		}
		d.Write(harness.Files{name + "/all.go": "package " + path.Base(name) + "\n", name + "/all.case.yaml": "package: " + name + "\nsources: '*.go'\n"})
	}
	r := allCompiled(d.Cells("verify", "--check", "ir,inlining", "."), 2*len(packages))
	for _, c := range r.Cells {
		if c.Check == "inlining" && c.Evidence["calls refused early"] == 0 {
			r.Fatalf("%s has no refusal", c.Case)
		}
	}
}

func TestCLibrary(t *testing.T) {
	t.Parallel()
	harness.Installed(t, "/usr/include/stb/stb_image.h")
	d := withLLVM(harness.New(t, harness.Files{
		"image.c":         "#define STB_IMAGE_IMPLEMENTATION\n#define STBI_ONLY_PNG\n#include <stb/stb_image.h>\n",
		"image.case.yaml": "must_inline: stbi__malloc",
	}), 22)
	r := allCompiled(d.verify("--check", "ir,inlining", "image.c"), 2)
	if c := r.Cells[0]; c.Evidence["calls inlined"] < 100 || c.Evidence["calls refused late"] < 10 {
		r.Fatalf("too few decisions: %v", c.Evidence)
	}
}
