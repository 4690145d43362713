package compiler

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// FuzzCase checks that a mistake in a case's settings names its file, and that a case's files stay
// inside the directory that they are written to.
func FuzzCase(f *testing.F) {
	f.Add("sources: ['*.h', ../b.h]\ninclude_dirs: .\nflags: -O2\nargs: [1]\nenv: {A: b}\nstdin: x\nexit_code: 3\ntimeout: 2\nheap_profile: b.h\n"+
		"must_inline: [f, {caller: g, callee: f}]\npackage: p", "#include \"../b.h\"\n # include <b.h>\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, settings, source string) {
		texts := map[string]string{"a.case.yaml": settings, "a.c": source, "b.h": `#include "b.h"`}
		for name, text := range texts {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		cases, err := LoadCases([]string{"a.c"}, func(name string) string {
			if _, ok := texts[filepath.Base(name)]; !ok {
				return ""
			}
			return filepath.Join(dir, filepath.Base(name))
		})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.case.yaml:") {
				t.Errorf("no position: %v", err)
			}
			return
		}
		if len(cases) != 1 || cases[0].Sources[0].Name != "a.c" || cases[0].Timeout < 0 {
			t.Fatalf("got %+v", cases)
		}
		for name := range cases[0].Context().Files {
			if !filepath.IsLocal(name) {
				t.Errorf("it has the file %q", name)
			}
		}
	})
}
