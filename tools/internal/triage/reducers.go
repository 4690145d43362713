package triage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/callback"
	"stressgate/tools/internal/compiler/llvm"
	"stressgate/tools/internal/result"
)

// The reducers.
const (
	cvise      = "cvise"
	llvmReduce = "llvm-reduce"
)

// findReducer returns the program that reduces a file.
func (r *reduction) findReducer(file string) (string, error) {
	name, remedy := cvise, "install C-Vise (on Debian, the package cvise)"
	if languageOf(file).ir {
		name, remedy = llvmReduce, "install it in the LLVM prefix"
	}
	if given := r.Tools[name]; given != "" {
		return given, nil
	}
	if name == llvmReduce {
		// An LLVM reads the IR that an older one writes, and not always the reverse.
		inUse := slices.DeleteFunc(r.byRelease(), func(i int) bool {
			return i != r.failing.toolchain && !slices.ContainsFunc(r.passing, func(b build) bool { return b.toolchain == i })
		})
		if found := llvm.Programs(r.compilers[inUse[0]], name); len(found) > 0 {
			return found[0], nil
		}
	}
	found, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("there is no %[1]s to reduce %[2]s with; %[3]s, or pass --tool %[1]s=PATH", name, file, remedy)
	}
	return filepath.Abs(found)
}

type pass struct {
	Pass string `json:"pass"`
	Arg  string `json:"arg,omitempty"`
}

// coarsePasses remove statements, and then the declarations that only they used.
func coarsePasses(l language) []pass {
	switch {
	case l.c:
		return []pass{{"lines", "1"}, {"clangbinarysearch", "remove-unused-function"}, {"lines", "0"}}
	case l.braces: // Each statement or declaration, down to some depth, becomes a line.
		return []pass{{"lines", "2"}, {"lines", "1"}, {"lines", "0"}}
	}
	// Joining lines, as the passes with a depth do, is not allowed in every language.
	return []pass{{"lines", "None"}, {"balanced", "curly-inside"}}
}

// longestRun is the most tokens that are removed at once. C-Vise's passes for longer runs, and for
// patterns of tokens, take most of its time and remove next to nothing.
const longestRun = 4

func slowPasses() string {
	names := []string{"ClexPass::rm-tok-pattern-4"}
	for n := longestRun + 1; n <= 16; n++ {
		names = append(names, "ClexPass::rm-toks-"+strconv.Itoa(n))
	}
	return strings.Join(names, ",")
}

// schedule returns C-Vise's passes, or nil for its own.
func schedule(l language, coarse bool) map[string][]pass {
	passes := coarsePasses(l)
	if coarse {
		return map[string][]pass{"first": slices.Concat(passes, passes), "main": {}, "last": {}}
	} else if l.c {
		return nil
	}
	fine := slices.Concat(passes, []pass{{"balanced", "curly"}, {"balanced", "curly-only"}, {"balanced", "parens-inside"}, {"balanced", "square"}})
	if l.braces {
		fine = append(fine, pass{"lines", "10"})
	}
	for n := longestRun; n > 0; n-- {
		fine = append(fine, pass{"clex", "rm-toks-" + strconv.Itoa(n)})
	}
	return map[string][]pass{"first": slices.Concat([]pass{{Pass: "comments"}, {Pass: "blank"}}, passes), "main": fine, "last": {}}
}

// runReducer has a reducer shrink one file, and offers each of its candidates.
func (r *reduction) runReducer(ctx context.Context, name string, data []byte, coarse bool, offer func(context.Context, []byte) (bool, error)) error {
	tool, err := r.findReducer(name)
	if err != nil {
		return err
	}
	l, file, jobs := languageOf(name), "case"+path.Ext(name), strconv.Itoa(r.Jobs)
	done, err := callback.Tool{
		Command: func(dir, test string) ([]string, error) {
			args := []string{tool, "--n", jobs, "--tidy", "--shaddap", "--skip-key-off", "--remove-pass", slowPasses(), "--timeout", strconv.Itoa(int(r.Budget.Seconds()) + 1)}
			var err error
			switch {
			case l.ir:
				args, test = []string{tool, "-j", jobs}, "--test="+test
			case schedule(l, coarse) != nil:
				args, err = append(args, "--pass-group-file", "passes.json"), result.WriteJSON(filepath.Join(dir, "passes.json"), schedule(l, coarse))
			}
			return append(args, test, file), errors.Join(err, os.WriteFile(filepath.Join(dir, file), data, 0o666))
		},
		Test: func(ctx context.Context, q callback.Question) (a callback.Answer, err error) {
			// llvm-reduce names the candidate, and C-Vise runs the test beside it.
			candidate := filepath.Join(q.Dir, file)
			if len(q.Args) > 0 && filepath.IsAbs(q.Args[0]) {
				candidate = q.Args[0]
			}
			// It is gone if the reducer has lost interest.
			if data, gone := os.ReadFile(candidate); gone == nil {
				a.OK, err = offer(ctx, data)
			}
			return a, err
		},
	}.Run(ctx)
	// C-Vise exits 0 after its own errors, but then shows no result.
	if err == nil && (!done.OK() || !l.ir && !strings.Contains(done.Output, "Reduced test-case")) {
		err = fmt.Errorf("%s gave up (%s): %s", tool, done.Status(), result.Clip(strings.TrimSpace(done.Output), 1<<10))
	}
	return err
}
