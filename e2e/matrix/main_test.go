//go:build e2e

// Package matrix tests stress_matrix and exec, on suites that know nothing of stressgate.
package matrix

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

const (
	llvm19 = "/usr/lib/llvm-19"
	// litBug is the test that hides a miscompile of LLVM 19 among litTests sound ones.
	litBug, litTests = "codegen :: calls/struct_return.ll", 52
)

// suites returns the workspace in testdata, with a third party's Go module and the lit suite's tests.
func suites(t *testing.T) harness.Files {
	t.Helper()
	files := harness.ReadFiles(t, "testdata")
	for name, text := range files {
		files[name] = strings.ReplaceAll(text, "{cache}", harness.Cache())
	}
	var module struct{ Dir string }
	listed := (&harness.Dir{T: t, Path: t.TempDir()}).Exec("go", "mod", "download", "-json", "github.com/google/uuid@v1.6.0").Exits(0)
	if err := json.Unmarshal([]byte(listed.Stdout), &module); err != nil {
		t.Fatal(err)
	}
	for _, path := range append(harness.Must(filepath.Glob(module.Dir+"/*.go"))(t), module.Dir+"/go.mod") {
		files["uuid/"+filepath.Base(path)] = string(harness.Must(os.ReadFile(path))(t))
	}
	for i := range litTests {
		op := []string{"add", "xor", "or", "and"}[i%4]
		files[fmt.Sprintf("lit/%s/%d.ll", op, i)] = fmt.Sprintf("; RUN: llc < %%s | FileCheck %%s\n; CHECK: %[2]d\n"+
			"define i32 @f(i32 %%a) {\n  %%r = %[1]s i32 %%a, %[2]d\n  ret i32 %%r\n}\n", op, 1000+i)
	}
	files["lit/calls/struct_return.ll"] = "; RUN: llc %s -o %t.s\n; RUN: clang -no-pie %t.s -o %t\n; RUN: %t\n" +
		harness.Repo(t, "e2e/llvm/testdata/struct_return_popped_twice.ll")
	return files
}

// policy returns a policy file with a known issue for each of the fields, which are YAML.
func policy(fields ...string) harness.Files {
	text := "known_issues:\n"
	for i, f := range fields {
		text += fmt.Sprintf("  - {id: e%d, issue: 'https://github.com/example/suites/issues/9', owner: me, reason: It fails., expires: 2099-01-01, %s}\n", i, f)
	}
	return harness.Files{"policies/known.yaml": text}
}

// passes counts the cells of a configuration or a target that passed, executed in some way.
func passes(r *harness.Result, where, executed string) (n int) {
	for _, c := range r.Cells {
		if (c.Config == where || c.Target == where) && c.Outcome == "pass" && c.Executed == executed {
			n++
		}
	}
	return n
}

// inert checks that a run failed with one inert cell and nothing else, for a reason.
func inert(r *harness.Result, reason string) {
	if r.Exits(1); len(r.Cells) != 1 || r.Cells[0].Outcome != "inert" || !strings.Contains(r.Cells[0].Detail, reason) {
		r.Fatalf("want one inert cell that says %q, got %+v", reason, r.Cells)
	}
}
