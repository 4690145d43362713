package llvm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// maxBatchedSource is the size past which a case gains little from a batch.
const maxBatchedSource = 64 << 10

// batch is one run of clang -cc1 for several sources, which have all else in common.
type batch struct {
	common  step
	sources []compiler.Source
	// keys are those of the steps that would compile each source alone.
	keys [][sha256.Size]byte
}

// Batch implements compiler.Batcher. It leaves each output where its cell looks for a shared step.
// A batch that goes wrong in any way leaves nothing, so every failure is met by a cell on its own.
func (p *plan) Batch(ctx context.Context, cases []*compiler.Case, dir string) {
	if p.NoShortcuts {
		return
	}
	batches := map[[sha256.Size]byte]*batch{}
	for _, c := range cases {
		j := &job{plan: p, Case: c, dir: dir}
		if !j.batchable() {
			continue
		}
		source := c.Sources[0]
		common, err := j.clangStep(ctx, j.target, source, j.frontEndFlags())
		if err != nil {
			continue
		}
		key := common.of(source).key()
		if _, taken := p.batched.LoadOrStore(key, true); taken {
			continue
		}
		delete(common.inputs, source.Name)
		kind := common.key()
		if batches[kind] == nil {
			batches[kind] = &batch{common: common}
		}
		b := batches[kind]
		b.sources, b.keys = append(b.sources, source), append(b.keys, key)
	}
	for _, b := range batches {
		if len(b.sources) > 1 {
			outputs, _ := proc.InScratch(dir, func(dir string) ([][]byte, error) { return p.runBatch(ctx, b, dir) })
			for i, data := range outputs {
				p.outputs.Put(b.keys[i], output{data: data, batched: true}, len(data))
			}
		}
	}
}

// runBatch returns an output for each source, or none. With no -o, clang writes each beside its source.
func (p *plan) runBatch(ctx context.Context, b *batch, dir string) ([][]byte, error) {
	args, inputs := slices.Concat([]string{p.path("clang")}, b.common.args), maps.Clone(b.common.inputs)
	for _, s := range b.sources {
		args, inputs[s.Name] = append(args, "./"+s.Name), s.Data
	}
	if err := writeInputs(dir, inputs); err != nil {
		return nil, err
	}
	// With no more time than one case has, a batch cannot hide a time-out.
	command := proc.Command{Args: args, Dir: dir, Env: p.env(), Timeout: p.Timeout}
	if printed, err := compiler.Step(ctx, "clang", command, diagnose); err != nil || strings.Contains(printed, strippedMark) {
		return nil, err
	}
	extension := ".o"
	if slices.Contains(args, "-emit-llvm-bc") {
		extension = ".bc"
	}
	outputs := make([][]byte, len(b.sources))
	for i, s := range b.sources {
		var err error
		if outputs[i], err = os.ReadFile(filepath.Join(dir, strings.TrimSuffix(s.Name, ".c")+extension)); len(outputs[i]) == 0 {
			return nil, err
		}
	}
	return outputs, nil
}

// plainFlag matches flags that keep no state between files, write no other file, and do not put the
// main file's name, which a batch cannot give, in the output.
var plainFlag = lazy.Regexp(`^-(w|W[^,]+|[DUI].+|O.?|std=.+|m(arch|cpu|tune)=.+|` +
	`f(no-)?(wrapv|strict-aliasing|(un)?signed-char|builtin|common|inline|unroll-loops|(slp-)?vectorize|omit-frame-pointer))$`)

// batchable reports whether a case compiles in company as it does alone.
func (j *job) batchable() bool {
	own, _, _, _ := j.caseFlags()
	return len(j.Sources) == 1 && language(j.Sources[0]) == "c" && len(j.Sources[0].Data) <= maxBatchedSource &&
		!slices.ContainsFunc(slices.Concat(own, j.clang), func(flag string) bool { return !plainFlag().MatchString(flag) }) &&
		!slices.ContainsFunc(slices.Concat(j.Sources, j.Includes), reachesOut)
}

var (
	// outwardWords can read another case's file, or set diagnostics for the files that follow.
	outwardWords   = []string{"include", "import", "embed", "incbin", "pragma", "Pragma"}
	plainDirective = lazy.Regexp(`^\s*#\s*(include\s*[<"][^>"]+\.h[>"]|pragma\s+(once|pack)\b)`)
)

// reachesOut reports whether a file might see or affect the other members of a batch.
func reachesOut(s compiler.Source) bool {
	for line := range bytes.Lines(s.Data) {
		if slices.ContainsFunc(outwardWords, func(word string) bool { return bytes.Contains(line, []byte(word)) }) && !plainDirective().Match(line) {
			return true
		}
	}
	return false
}
