//go:build e2e

package shortcuts_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stressgate/e2e/harness"
)

// noteObjects stands in for lld. It notes a digest of the case's object, and links nothing.
const noteObjects = `#!/bin/sh
/usr/bin/sha256sum .stressgate/0.o >>"${0%/*}/objects"
exit 1
`

// noteBatches stands in for clang, and notes the sources of each batch that succeeded.
const noteBatches = `#!/bin/sh
%s/bin/clang "$@" || exit
case "$*" in *-main-file-name*) ;; *) echo "$*" >>"${0%%/*}/batches" ;; esac
`

// An object names its source, so equal sets of digests mean equal objects for each case.
func TestABatchChangesNoObject(t *testing.T) {
	t.Parallel()
	runs, programs := map[int]string{16: "x86", 22: "default,x86-tailcall-fullopts"}, 3
	if harness.Everything() {
		const configs = "default,x86,arm64-apple,x86-tailcall,jitstress2"
		runs, programs = map[int]string{16: configs, 19: configs, 22: configs}, 40
	}
	files := harness.Files{}
	for _, path := range harness.Must(filepath.Glob(filepath.Join(harness.Root, "examples/llvm/*.c")))(t) {
		if _, err := os.Stat(strings.TrimSuffix(path, ".c") + ".case.yaml"); err != nil {
			add(files, strings.TrimSuffix(filepath.Base(path), ".c"), ".c", harness.Repo(t, strings.TrimPrefix(path, harness.Root)))
		}
	}
	count := len(files)/2 + programs
	generator := harness.New(t, nil)
	for seed := range programs {
		stem := fmt.Sprint("csmith", seed)
		add(files, stem, ".c", generator.Shell(fmt.Sprintf("csmith --seed %d --max-funcs 3 --max-block-depth 3 --max-array-dim 2 --concise", seed+1)).Exits(0).Stdout)
		files["cases/"+stem+".case.yaml"] = "flags: [-w, -I/usr/include/csmith]"
	}
	for major, configs := range runs {
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			t.Parallel()
			d := harness.New(t, files)
			d.Write(harness.Files{"lld": noteObjects, "clang": fmt.Sprintf(noteBatches, llvm(t, major))})
			objects := func(flag string) []string {
				d.Write(harness.Files{"objects": ""})
				d.Cells("run", flag, "-j1", "--timeout", "10m", "--toolchain", llvm(t, major), "--tool", "lld=lld", "--tool", "clang=clang", "--config", configs, "cases").Exits(1)
				return slices.Sorted(strings.Lines(d.Read("objects")))
			}
			fast, slow := objects(off+"=false"), objects(off)
			if diff := cmp.Diff(slow, fast); diff != "" {
				t.Errorf("objects (-without shortcuts +with):\n%s", diff)
			}
			batched := strings.Count(d.Read("batches"), " ./cases/")
			t.Logf("%d objects of %d cases are the same; %d sources were compiled in batches", len(fast), count, batched)
			if least := count * (strings.Count(configs, ",") + 1) * 3 / 4; len(fast) < least || batched < least {
				t.Errorf("want at least %d of each", least)
			}
		})
	}
}

// Each of these would compile in one process and directory with the cases before it.
func TestCompanyHidesNoError(t *testing.T) {
	t.Parallel()
	const undeclared = "int main(void) { puts(\"hello\"); }\n"
	files := harness.Files{"cases/own.h": "", "cases/stranger.case.yaml": "flags: [-Icases]", "cases/b.case.yaml": "flags: [-Icases]"}
	add(files, "a", ".c", helloC)
	add(files, "b", ".c", "#include \"own.h\"\n"+helloC)
	add(files, "lenient", ".c", "#pragma clang diagnostic ignored \"-Wimplicit-function-declaration\"\n"+undeclared)
	for stem, source := range map[string]string{
		"assembles": "__asm__(\".incbin \\\"cases/a.c\\\"\");\n" + helloC,
		"asks":      "#if __has_include(\"a.c\")\n" + helloC + "#endif\n",
		"computes":  "#define NAME \"a.c\"\n#include NAME\n",
		"embeds":    "const char text[] = {\n#embed \"a.c\"\n};\n" + helloC,
		"stranger":  "#include <own.h>\n" + helloC,
		"strict":    undeclared,
	} {
		d := harness.New(t, files)
		d.Write(harness.Files{"cases/" + stem + ".c": source, "cases/" + stem + ".out": "hello\n"})
		for _, major := range []int{16, 22} {
			if got := d.Cells("run", "-j1", "--toolchain", llvm(t, major), "cases").Cell("cases/"+stem+".c", "default").Outcome; got != "compile-error" {
				t.Errorf("%s is %s on LLVM %d, want compile-error", stem, got, major)
			}
		}
	}
}

// A policy's signature may name the type, which in a batch would be struct.pair.0.
func TestAComplaintQuotesTheCaseAsItIsAlone(t *testing.T) {
	t.Parallel()
	files := harness.Files{"opt": fmt.Sprintf(`#!/bin/sh
%[1]s/bin/llvm-dis .stressgate/source.bc -o - 2>/dev/null | /usr/bin/grep '^%%struct' && exit 1
exec %[1]s/bin/opt "$@"
`, llvm(t, 22))}
	for _, stem := range []string{"a", "b"} {
		add(files, stem, ".c", "struct pair { int x, y; } pair;\n"+helloC)
	}
	r := bothWays(harness.New(t, files), nil, "run", "--toolchain", llvm(t, 22), "--tool", "opt=opt", "--config", "minopts", "cases").Exits(1)
	if got := r.Cell("cases/b.c", "minopts").Output; !strings.Contains(got, "%struct.pair = ") {
		t.Errorf("the complaint is %q", got)
	}
}

func TestVerifyAndReferencesTakeBatches(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{"cases/a.c": helloC, "cases/b.c": helloC})
	d.Cells("verify", append(faulty(d, "clang"), "-j1", "--check", "ir", "--config", "default,minopts")...).Exits(0)
	if got := compiled(d, "b.c"); got != "batch" {
		t.Errorf("the case was compiled %q, want one batch for both configurations", got)
	}
	d.Write(harness.Files{"log": ""})
	d.Cells("run", append(faulty(d, "clang"), "-j1", "--config", "default,minopts")...).Exits(0)
	if got := compiled(d, "b.c"); got != "batch batch batch" {
		t.Errorf("the case was compiled %q, want a batch for each configuration and one for the reference", got)
	}
}
