package golang

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stressgate/tools/internal/compiler"
)

const fuzzedListing = "main.f STEXT size=12 args=0x0\n\t0x0000 00000 (a.go:3)\tTEXT\tmain.f(SB), ABIInternal, $0-0\n" +
	"\t0x0004 00004 (a.go:4)\tCALL\tmain.g(SB)\n\t0x0008 00008 (a.go:5)\tCALL\tAX\n\t0x0008 00008 (a.go:5)\tJMP\t4\n" +
	"./a.go:4:3: inlining call to g\n-- inlining tree for main.f:\n0 | -1 | main.g (a.go:4:3) pc=0\n1 | 0 | main.h[go.shape.int] (a.go:9:3) pc=0\n" +
	"./a.go:7: tail call emitted for the method (*T).M wrapper\n"

// FuzzListing checks that a listing gives a profile of whole edges, and only functions that it has.
func FuzzListing(f *testing.F) {
	f.Add(fuzzedListing)
	f.Fuzz(func(t *testing.T, listing string) {
		if profile := allHotProfile(listing); bytes.Count(profile, []byte("\n"))%3 != 1 {
			t.Errorf("the profile is %q", profile)
		}
		for name, function := range functions(listing) {
			if !strings.Contains(listing, name+" STEXT") || len(function.Assembly) > len(listing) {
				t.Errorf("%q is %+v", name, function)
			}
		}
	})
}

// FuzzInlineRecords checks that a call gets a decision, whatever the compiler printed and logged.
func FuzzInlineRecords(f *testing.F) {
	f.Add(fuzzedListing, `{"file": "a.go"}
{"code":"cannotInlineCall","message":"cost 90 of main.h exceeds","range":{"start":{"line":4,"character":3}},"relatedInformation":[{"location":{"uri":"file://a%20.go"}}]}
{"code":"cannotInlineFunction","message":"recursive"}`)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, listing, log string) {
		r := &inlineRecords{
			own: "main.", inlined: map[position][]string{}, nested: map[position]*compiler.CallSite{},
			functions: map[position]string{}, refusals: map[position][]refusal{}, remaining: map[compiler.Place][]string{},
		}
		r.readListing(listing)
		if err := os.WriteFile(filepath.Join(dir, "a.json"), []byte(log), 0o666); err != nil {
			t.Fatal(err)
		}
		if r.readLog(dir) != nil {
			return
		}
		call := sourceCall{position: at("a.go", 4, 3), caller: "f", callee: "g", static: true}
		if site := r.decide(call); site.Decision == "" || site.Place != call.Place || site.Decision == compiler.Inlined && !strings.Contains(listing, "inlining call to") {
			t.Errorf("%+v", site)
		}
	})
}

func FuzzExportData(f *testing.F) {
	f.Add([]byte(fmt.Sprintf("!<arch>\n%-48s%-10d`\ndata, and the rest", "__.PKGDEF", 4)))
	f.Fuzz(func(t *testing.T, archive []byte) {
		data, err := exportData(archive)
		if again, _ := exportData(data); err == nil && (!bytes.HasPrefix(archive, data) || !bytes.Equal(again, data)) {
			t.Errorf("got %q, and then %q", data, again)
		}
	})
}

// FuzzCommand checks that splitting a command loses no word, and that replay takes no path from it
// but those which it maps into its root.
func FuzzCommand(f *testing.F) {
	f.Add("-o /w/a.a -p a/b -d=ssa/check/on -c=2 -cpuprofile=../x -embedcfg /e ./a.go b.go")
	f.Fuzz(func(t *testing.T, line string) {
		args := strings.Fields(line)
		if len(args) == 1 {
			return // It could name a file of arguments.
		}
		flags, sources, err := splitCommand(args)
		joined := func(words []string) string { return strings.ReplaceAll(strings.Join(words, " "), "=", " ") }
		if err != nil || joined(slices.Concat(flags, sources)) != joined(args) {
			t.Errorf("%q became %q and %q (%v)", args, flags, sources, err)
		}
		for _, flag := range flags {
			name, _, _ := strings.Cut(flag, "=")
			leaves := strings.Contains(flag, "..") || strings.Contains(flag, "=/")
			if leaves && !slices.Contains(slices.Concat(inputFlags, namingFlags), name) && check(&compiler.Compilation{Args: []string{flag}}) == nil {
				t.Errorf("accepted %q", flag)
			}
		}
	})
}

// FuzzImports checks that no source can hand the go command a flag, a pattern or a directory.
func FuzzImports(f *testing.F) {
	f.Add("package main\nimport (\"fmt\"; . `a/b`; \"-x\"; \"./...\")")
	f.Fuzz(func(t *testing.T, source string) {
		for _, path := range imports(compiler.Probe("a.go", source)) {
			if path == "" || path[0] == '-' || path[0] == '/' || strings.ContainsAny(path, ". \n") {
				t.Errorf("it imports %q", path)
			}
		}
	})
}
