package yamlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestMergeKeys(t *testing.T) {
	var errs Errors
	got := map[string]string{}
	for _, p := range Parse("f", []byte("- &base {a: 1, b: 2}\n- {b: 3, <<: *base}"), &errs)[0].List()[1].Pairs() {
		got[p.Key.Raw()] = p.Value.Raw()
	}
	if fmt.Sprint(got) != "map[a:1 b:3]" || errs.Err() != nil {
		t.Errorf("got %v, %v", got, errs.Err())
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 20; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 8))
	}
	for want, text := range map[string]string{
		"4000000 values":    bomb,
		"64 MiB; use fewer": "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 64) + "]",
		"its own anchor":    "&a [*a]",
		"than 64 levels":    strings.Repeat("[", MaxDepth+2) + strings.Repeat("]", MaxDepth+2),
		"max depth":         strings.Repeat("[", 1<<20),
		"than 16 MiB":       strings.Repeat("#", MaxBytes+1),
		"of the marks":      "[" + strings.Repeat("a,", MaxBytes/2-1) + "]",
	} {
		path := filepath.Join(t.TempDir(), "f")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		var errs Errors
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if docs := Load("f", path, &errs); len(docs) != 0 || !strings.Contains(fmt.Sprint(errs.Err()), want) {
			t.Errorf("got %.200v, want %q", errs.Err(), want)
		}
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 4*MaxBytes {
			t.Errorf("%s: the refusal took %d bytes", want, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

func TestASetSharesItsLimits(t *testing.T) {
	var set Set
	var errs Errors
	half := []byte("a: b #" + strings.Repeat(",", MaxMarks/2))
	if len(set.Parse("one", half, &errs)) != 1 || set.Parse("two", half, &errs) != nil || !strings.HasPrefix(fmt.Sprint(errs.Err()), "two: with this file") {
		t.Errorf("got %v", errs.Err())
	}
}

func TestMistakesAreBounded(t *testing.T) {
	var errs Errors
	text := "? " + strings.Repeat("k", 1<<20) + "\n: 1\n"
	for i := range MaxMistakes + 6 {
		text += fmt.Sprintf("key%d: 1\n", i)
	}
	Parse("f", []byte(text), &errs)[0].Document(Fields{})
	got := errs.Err().Error()
	if first, _, _ := strings.Cut(got, "\n"); len(first) > 2*maxMessage || !strings.HasSuffix(first, "use one of: version") || !strings.HasSuffix(got, "\nand 7 more mistakes") {
		t.Errorf("got %d bytes, ending %q", len(got), got[len(got)-100:])
	}
}

// FuzzParse reads every value in every way. Each mistake has a line of the file.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{"a: &x {b: [1, true, 2s]}\nc: {<<: *x, d: |\n  (\n}", "--- !t a\n...\n---\n? [a]\n: ~", "\ufeffa: 1\r\na: 2", "<<: 1", "a: *b", "\xff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var errs Errors
		budget := 1000
		var read func(Node)
		read = func(n Node) {
			if budget--; budget < 0 {
				return
			}
			_, _, _, _, _, _ = n.Strings(), n.Env(), n.Int(0, 9), n.Bool(), n.Duration(), n.Regexp()
			keys := map[string]bool{}
			for _, p := range n.Pairs() {
				if keys[p.Key.Raw()] {
					t.Errorf("key %q is given twice", p.Key.Raw())
				}
				keys[p.Key.Raw()] = true
				read(p.Value)
			}
			for _, item := range n.List() {
				if item != n {
					read(item)
				}
			}
		}
		for _, doc := range Parse("f", data, &errs) {
			read(doc)
		}
		for _, m := range errs.list {
			if m.pos.File != "f" || m.pos.Line < 1 || m.pos.Line > len(data)+1 {
				t.Errorf("%q is at %v", m.text, m.pos)
			}
		}
	})
}
