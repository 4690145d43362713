package triage

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

func TestMinimiseFindsEverySubset(t *testing.T) {
	items := []int{0, 1, 2, 3, 4, 5, 6}
	for mask := range 1 << len(items) {
		needed := slices.DeleteFunc(slices.Clone(items), func(i int) bool { return mask>>i&1 == 0 })
		got, err := minimise(items, func(some []int) (bool, error) {
			return !slices.ContainsFunc(needed, func(i int) bool { return !slices.Contains(some, i) }), nil
		})
		if err != nil || !slices.Equal(got, needed) {
			t.Fatalf("got %v, %v; want %v", got, err, needed)
		}
	}
}

func TestMinimiseLooksAgain(t *testing.T) {
	// a is needed only while b is there.
	got, _ := minimise([]string{"a", "c", "b"}, func(some []string) (bool, error) {
		return slices.Contains([]string{"ac", "c"}, strings.Join(some, "")), nil
	})
	if !slices.Equal(got, []string{"c"}) {
		t.Errorf("got %v", got)
	}
}

func TestMinimiseKeepsTheFewestAfterAnError(t *testing.T) {
	stopped := errors.New("stopped")
	got, err := minimise([]int{1, 2, 3, 4}, func(some []int) (bool, error) {
		if len(some) == 1 {
			return true, stopped
		}
		return len(some) == 2, nil
	})
	if !errors.Is(err, stopped) || !slices.Equal(got, []int{3, 4}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestSignatures(t *testing.T) {
	built := func(outcome result.Outcome, detail, output string) result.Observation {
		return result.Observation{Outcome: outcome, Executed: result.NotExecuted, Detail: detail, Output: output}
	}
	crash := func(output string) result.Observation { return built(result.CompilerCrash, "llc crashed", output) }
	invalid := func(output string) result.Observation {
		return built(result.VerifierFailure, "opt found invalid IR", output)
	}
	ran := func(status, output string) result.Observation {
		return result.Observation{Outcome: result.RunFailure, Executed: result.Native, Status: status, Output: output}
	}
	const broken = "\nopt: a.ll: error: input module is broken!"
	for _, c := range []struct {
		name string
		a, b result.Observation
		same bool
	}{
		{"another place", crash("./a.go:9:2: internal compiler error: 'f': v12 is bad"), crash("./a.go:3:1: internal compiler error: 'g': v7 is bad"), true},
		{"another complaint", crash("LLVM ERROR: Cannot select"), crash("LLVM ERROR: out of registers"), false},
		{"another function", crash("2.\tRunning pass 'Greedy' on function '@f'"), crash("2.\tRunning pass 'Greedy' on function '@g'"), true},
		{"another pass", crash("2.\tRunning pass 'Greedy' on function '@f'"), crash("2.\tRunning pass 'Sinking' on function '@f'"), false},
		{"another tool", crash(""), built(result.CompilerCrash, "opt crashed", ""), false},
		{"another rule", invalid("Instruction does not dominate all uses!" + broken), invalid("Only PHI nodes may reference their own value!" + broken), false},
		{"other output", ran("exit status 1", "got 4"), ran("exit status 1", ""), true},
		{"another status", ran("signal: aborted", ""), ran("signal: segmentation fault", ""), false},
		{"another index", ran("exit status 2", "panic: index out of range [5]"), ran("exit status 2", "panic: index out of range [1]"), true},
		{"another panic", ran("exit status 2", "panic: index out of range [5]"), ran("exit status 2", "panic: nil pointer dereference"), false},
		{"another exception", ran("", "Unhandled exception. System.NullReferenceException: x"), ran("", "Unhandled exception. System.OverflowException: x"), false},
		{"another phase", built(result.Timeout, "", ""), result.Observation{Outcome: result.Timeout, Executed: result.Native}, false},
	} {
		a, b := signatureOf(c.a), signatureOf(c.b)
		if (a == b) != c.same || !a.shownIn(c.a.Output) {
			t.Errorf("%s: %+v and %+v", c.name, a, b)
		}
	}
}

func TestABrokenScriptDoesNotCount(t *testing.T) {
	segfault, crash := signature{outcome: result.RunFailure}, signature{outcome: result.CompilerCrash, message: "LLVM ERROR: Cannot select"}
	for i, c := range []struct {
		r      recorder
		sought signature
		code   int
		output string
		want   bool
	}{
		{recorder{ran: true, status: 139}, segfault, 1, "WRONG: the exit status is 139, and should be 0", true},
		{recorder{ran: true, status: 139}, segfault, 1, "WRONG: the exit status is 127, and should be 0", false},
		{recorder{ran: true}, signature{outcome: result.WrongOutput}, 1, wrongOutput, true},
		{recorder{ran: true}, signature{outcome: result.WrongOutput}, 1, "WRONG: the exit status is 127, and should be 0", false},
		{recorder{status: 134}, crash, 134, "LLVM ERROR: Cannot select", true},
		{recorder{status: 134}, crash, 134, "LLVM ERROR: out of registers", false},
		{recorder{status: 139}, signature{outcome: result.CompilerCrash}, 1, "No such file or directory", false},
		{recorder{}, crash, 0, "LLVM ERROR: Cannot select", false},
	} {
		if got := c.r.repeated(c.sought, 0, proc.Result{Code: c.code, Output: c.output}); got != c.want {
			t.Errorf("row %d: got %v", i, got)
		}
	}
}

func TestScriptOfAFailureBeforeAnyStep(t *testing.T) {
	c := compiler.Probe("a.go", "")
	r := newRecorder("/scratch", trial{program: c.Context()}, c)
	r.Untraced, r.Makes = "library", func(_ *compiler.Case, file string, _ func(...string) string) string { return "make " + file }
	if got := r.script(0, false); !strings.HasSuffix(got, "cp -R \"$here\"/case/. src\nmake library\n") {
		t.Errorf("got:\n%s", got)
	}
}

func TestPaired(t *testing.T) {
	for text, want := range map[string]bool{"f(a[0]) {}": true, "f(a[0) {}": false, "f() {": false} {
		if _, err := paired([]byte(text)); (err == nil) != want {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestQuotedWordsReachTheCommand(t *testing.T) {
	r := recorder{root: "/scratch", Home: "/go"}
	words := r.quote("-I/scratch/src", "GOROOT=/go", "/go/bin/go", "/gopher", "/usr/go/x", "", "$(true) `x` 'y' \"z\"\n*", ".stressgate/output")
	got, err := exec.Command("/bin/sh", "-c", `work="/a b" TOOLCHAIN="/c d"; printf '%s|' `+words).Output()
	if want := "-I/a b/src|GOROOT=/c d|/c d/bin/go|/gopher|/usr/go/x||$(true) `x` 'y' \"z\"\n*|.build/output|"; err != nil || string(got) != want {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}

func TestAFailedSaveKeepsTheLastOne(t *testing.T) {
	dir, program := t.TempDir(), &compiler.Context{Sources: []string{"x/a.c"}, Files: map[string][]byte{"x/a.c": []byte("best")}}
	if err := saveFiles(dir, program, nil); err != nil {
		t.Fatal(err)
	}
	if err := saveFiles(dir, replaced(program, "x/a.c/b.h", nil), nil); err == nil {
		t.Error("a file was written inside another")
	}
	if got, err := os.ReadFile(filepath.Join(dir, "case", "a.c")); string(got) != "best" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestTextCannotEndItsFence(t *testing.T) {
	if got, want := fenced("```\n# heading"), "````\n```\n# heading\n````\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
