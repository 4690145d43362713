package golang

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"stressgate/tools/internal/compiler"
)

func TestAnAnswerHoldsUntilAnInputChanges(t *testing.T) {
	write := func(name string) func(root string) error {
		return func(root string) error { return compiler.WriteFile(filepath.Join(root, name), []byte("new")) }
	}
	remove := func(name string) func(root string) error {
		return func(root string) error { return os.Remove(filepath.Join(root, name)) }
	}
	for name, change := range map[string]func(root string) error{
		"a source":           write("src/fmt/print.go"),
		"a linked source":    write("elsewhere.go"),
		"a new source":       write("src/fmt/more.go"),
		"a header":           write("pkg/include/textflag.h"),
		"the compiler":       write(toolDir + "/compile"),
		"the assembler":      write(toolDir + "/asm"),
		"the go command":     write("bin/go"),
		"a source is gone":   remove("src/fmt/print.go"),
		"an archive is gone": remove("fmt.a"),
		"a source that keeps its date": func(root string) error {
			file := filepath.Join(root, "src/fmt/print.go")
			info, err := os.Stat(file)
			if err != nil {
				return err
			}
			return errors.Join(write("src/fmt/print.go")(root), os.Chtimes(file, time.Time{}, info.ModTime()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			root := t.TempDir()
			for _, file := range []string{"src/fmt/print.go", "elsewhere.go", "pkg/include/textflag.h", toolDir + "/compile", toolDir + "/asm", "bin/go", "go.env", "fmt.a"} {
				check(compiler.WriteFile(filepath.Join(root, file), []byte("old")))
			}
			check(os.Symlink("../../elsewhere.go", filepath.Join(root, "src/fmt/linked.go")))
			tools := &toolchain{Root: root}
			a := &answer{Library: &library{Archives: map[string]string{"fmt": filepath.Join(root, "fmt.a")}}}
			stamp, changed, err := tools.stamp(a.Library)
			check(err)
			if a.Stamp = stamp; !tools.holds(a) {
				t.Fatal("it does not hold with nothing changed")
			}
			// An answer is kept only once the file system's clock has moved on.
			for tick := filepath.Join(root, "tick"); ; time.Sleep(time.Millisecond) {
				check(os.WriteFile(tick, []byte("tick"), 0o666))
				info, err := os.Stat(tick)
				if check(err); info.ModTime().After(changed) {
					break
				}
			}
			if check(change(root)); tools.holds(a) {
				t.Error("it still holds")
			}
		})
	}
}
