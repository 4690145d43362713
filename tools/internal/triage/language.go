package triage

import (
	"bytes"
	"context"
	"errors"
	"os/exec"
	"path"
	"slices"

	"stressgate/tools/internal/compiler/golang"
	"stressgate/tools/internal/compiler/llvm"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// language is what a reduction knows of a file type. The zero value serves for any text.
type language struct {
	// trivial is a program that does nothing.
	trivial string
	// ir is for llvm-reduce, and c for C-Vise's passes that parse C and C++.
	ir, c bool
	// tidy is applied to each candidate, and refuses one that is not worth compiling. prune does the
	// same, and leaves out the code that cannot run.
	tidy, prune func([]byte) ([]byte, error)
	// braces means that clang-format can lay it out.
	braces bool
}

func languageOf(file string) language {
	switch ext := path.Ext(file); {
	case ext == ".ll" || ext == ".bc":
		return language{trivial: "define i32 @main() {\n  ret i32 0\n}\n", ir: true} // LLVM's tools tell text from bitcode by its contents.
	case ext == ".go":
		return language{trivial: "package main\n\nfunc main() {}\n", tidy: golang.Tidy, prune: golang.Prune}
	case ext == ".cs":
		return language{trivial: "class Program { static void Main() {} }\n", tidy: paired, braces: true}
	case slices.Contains(llvm.Extensions, ext) || slices.Contains([]string{".h", ".hh", ".hpp", ".hxx", ".inc", ".i", ".ii"}, ext):
		return language{trivial: "int main(void) { return 0; }\n", c: true, braces: true}
	}
	return language{trivial: "\n"}
}

// paired refuses a file with a bracket that lacks its partner, to spare a slow compiler.
func paired(data []byte) ([]byte, error) {
	for _, pair := range [][]byte{[]byte("()"), []byte("[]"), []byte("{}")} {
		if bytes.Count(data, pair[:1]) != bytes.Count(data, pair[1:]) {
			return nil, errors.New("its brackets are not in pairs")
		}
	}
	return data, nil
}

var irRemark = lazy.Regexp(`(?m)^(;.*|source_filename = .*)\n| +; preds = .*`)

// layOut returns a reduced file as a person would write it, or as it is.
func (r *reduction) layOut(ctx context.Context, name string, data []byte) []byte {
	if path.Ext(name) == ".ll" {
		return append(bytes.TrimSpace(irRemark().ReplaceAll(data, nil)), '\n')
	}
	formatters := llvm.Programs(nil, "clang-format")
	if onPath, err := exec.LookPath("clang-format"); err == nil {
		formatters = append(formatters, onPath)
	}
	if !languageOf(name).braces || len(formatters) == 0 {
		return data
	}
	var laidOut bytes.Buffer
	args := []string{formatters[0], "--style={BasedOnStyle: LLVM, ColumnLimit: 100, SortIncludes: false}", "--assume-filename=case" + path.Ext(name)}
	if done, err := proc.Run(ctx, proc.Command{Args: args, Stdin: string(data), Stdout: &laidOut, Timeout: r.Timeout}); err != nil || !done.OK() {
		return data
	}
	return append(bytes.TrimSpace(laidOut.Bytes()), '\n')
}
