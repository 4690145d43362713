package llvm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// scratch is where stressgate's own files go, among a case's.
const scratch = ".stressgate/"

// outputName is the file that each step writes.
const outputName = scratch + "output"

// files maps relative paths to contents.
type files = map[string][]byte

// step is one run of a tool, which reads inputs and writes outputName.
type step struct {
	tool   string
	args   []string
	inputs files
	// digest, if set, cuts what the tool printed down to what is worth keeping.
	digest func(printed string) string
}

type output struct {
	data    []byte
	printed string
	// stripped means that LLVM dropped debug information that its verifier rejects, and went on.
	// Whether that is a failure depends on the configuration.
	stripped bool
	// batched means that the tool compiled other cases in the same process.
	batched bool
}

func (s step) key() [sha256.Size]byte {
	h := sha256.New()
	fmt.Fprintf(h, "%q %q", s.tool, s.args)
	for _, name := range slices.Sorted(maps.Keys(s.inputs)) {
		fmt.Fprintf(h, "%q %d ", name, len(s.inputs[name]))
		h.Write(s.inputs[name])
	}
	return [sha256.Size]byte(h.Sum(nil))
}

// run runs a step in dir, unless another configuration has run the very same one. A plan that
// asks twice is retrying a cell, and gets a real second attempt, at new addresses.
func (p *plan) run(ctx context.Context, dir string, s step) (output, error) {
	if p.NoShortcuts {
		return p.execute(ctx, dir, s, nil)
	}
	key := s.key()
	if _, again := p.asked.LoadOrStore(key, true); again {
		return p.execute(ctx, dir, s, nil)
	}
	if out, ok := p.outputs.Get(key); ok && !out.stripped {
		return out, nil
	}
	out, err := p.execute(ctx, dir, s, &p.preloader)
	if err == nil {
		p.outputs.Put(key, out, len(out.data)+len(out.printed))
	}
	return out, err
}

func (p *plan) execute(ctx context.Context, dir string, s step, preloader *proc.Preloader) (output, error) {
	tool, err := p.tool(s.tool)
	if err != nil {
		return output{}, err
	}
	dir = filepath.Join(dir, "src")
	if err := writeInputs(dir, s.inputs); err != nil {
		return output{}, err
	}
	command := proc.Command{
		Args: slices.Concat([]string{tool}, s.args, []string{"-o", outputName}), Dir: dir, Env: p.env(), Timeout: p.Timeout, Preloader: preloader,
	}
	printed, err := compiler.Step(ctx, s.tool, command, diagnose)
	if err != nil {
		return output{}, err
	}
	out := output{stripped: strings.Contains(printed, strippedMark)}
	if p.config.Verify && out.stripped {
		return output{}, result.Failf(result.VerifierFailure, printed, "%s found invalid debug information", s.tool)
	}
	if err := compiler.Produced(s.tool, filepath.Join(dir, outputName)); err != nil {
		return output{}, err
	}
	if s.digest != nil {
		out.printed = s.digest(printed)
	}
	out.data, err = os.ReadFile(filepath.Join(dir, outputName))
	return out, err
}

// writeInputs also removes the output of the step before. To overwrite it would make ext4 write to the disk.
func writeInputs(dir string, inputs files) error {
	if err := os.MkdirAll(filepath.Join(dir, scratch), 0o777); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(dir, outputName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return (&compiler.Context{Files: inputs}).Write(dir)
}

const strippedMark = "warning: ignoring invalid debug info"

var (
	machineMark  = lazy.Regexp(`(?m)^\*\*\* Bad machine code`)
	verifierMark = lazy.Regexp(`(?m)^(LLVM ERROR|fatal error: error in backend): Broken (module|function)|` +
		`^\S*(opt|llc): .*(input module (is broken|cannot be verified)|does not verify)`)
	// parserMark is how opt and llc report IR that they cannot read.
	parserMark = lazy.Regexp(`(?m)^.*\b(opt|llc): .*\.(ll:\d+:\d+|bc): error: `)
	crashMark  = lazy.Regexp(`(?m)^(PLEASE submit a bug report|Stack dump:|LLVM ERROR: |fatal error: error in backend|UNREACHABLE executed)`)
	// frame is a line of a stack trace, which without symbols is only addresses.
	frame = lazy.Regexp(`(?m)^(Stack dump without symbol names.*|\s*#?\d+ +(\S+ +)?0x[0-9a-f]{8,}.*)\n`)
)

func diagnose(what string, r proc.Result) *result.Failure {
	printed := frame().ReplaceAllString(r.Output, "")
	if at := machineMark().FindStringIndex(printed); at != nil {
		// The complaint follows a listing of the whole function, under the name of the pass.
		pass := afterPass().FindString(printed[:at[0]])
		complaint, _, _ := strings.Cut(printed[at[0]:], "PLEASE submit")
		return result.Failf(result.VerifierFailure, pass+complaint, "the machine verifier found invalid code")
	}
	switch {
	case verifierMark().MatchString(printed) || parserMark().MatchString(printed):
		return result.Failf(result.VerifierFailure, printed, "%s found invalid IR", what)
	case r.Signal != 0 || strings.TrimSpace(printed) == "" || crashMark().MatchString(printed):
		return result.Failf(result.CompilerCrash, printed, "%s crashed", what)
	}
	return result.Failf(result.CompileError, printed, "%s rejected the case", what)
}

var afterPass = lazy.Regexp(`(?m)^# (After|Before) .*\n`)
