package dotnet

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/dotnet/il"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// listingName is the file to which the JIT prints each method.
const listingName = "output.asm"

// firstDiffable is the first release whose listings have no addresses.
const firstDiffable = 8

func (p *plan) Detached() bool { return false }

// program writes a recorded program to dir/app, and returns how to run it with the JIT listing all
// that it compiles.
func (p *plan) program(c *compiler.Compilation, from compiler.Archive, dir string) (*compiler.Program, *compiler.Case, error) {
	if numbers(p.runtime.version)[0] < firstDiffable {
		return nil, nil, &config.Unsupported{Reason: fmt.Sprintf("record and replay need .NET %d or later", firstDiffable)}
	}
	if c.Run == nil {
		return nil, nil, fmt.Errorf("context %q has no program; record it again", c.Name)
	}
	if i := slices.IndexFunc(c.Env, loadsCode().MatchString); i >= 0 {
		return nil, nil, &compiler.Refused{Word: c.Env[i]}
	}
	settings := &compiler.Case{Args: c.Args, Env: c.Env, Stdin: c.Run.Stdin, ExitCode: c.Run.ExitCode, Timeout: c.Run.Timeout}
	app := filepath.Join(dir, "app")
	if err := cmp.Or(p.undoneBy(settings), c.WriteFiles(from, app)); err != nil {
		return nil, nil, err
	}
	main := filepath.Join(app, c.Rooted(c.Sources[0]))
	assembly, err := os.ReadFile(main)
	if err == nil && p.tailCalls {
		assembly, _, err = il.ForceTailCalls(assembly)
	}
	in := p.runtime
	if err == nil && p.mirrored() {
		in, err = in.mirror(filepath.Join(dir, "runtime"), p.jit.path)
	}
	if err != nil {
		return nil, nil, err
	}
	program := &compiler.Program{Executor: p.executor, Command: []string{in.host(), "exec", main}}
	program.Env = slices.Concat(quietEnv, []string{tieringOff}, p.knobs,
		[]string{"DOTNET_JitDisasm=*", "DOTNET_JitDisasmDiffable=1", "DOTNET_JitStdOutFile=" + filepath.Join(dir, listingName)})
	return program, settings, in.writeProgram(filepath.Dir(main), strings.TrimSuffix(filepath.Base(main), ".dll"), assembly)
}

// loadsCode matches a variable that would bring in another JIT or library, or move the JIT's output.
var loadsCode = lazy.Regexp(`(?i)^(LD_|DYLD_|CORECLR_|(DOTNET|COMPlus)_(\w*(Name|Path|File|Dir)\w*|STARTUP_HOOKS|ADDITIONAL_DEPS|ROOT\w*|JitDisasm\w*)=)`)

func (p *plan) Unpack(_ context.Context, c *compiler.Compilation, from compiler.Archive, dir string) (proc.Command, error) {
	program, settings, err := p.program(c, from, dir)
	if err != nil {
		return proc.Command{}, err
	}
	// The last setting wins. The JIT matches on the name, and not on the signature.
	method, _, _ := strings.Cut(c.Run.Method, "(")
	env := slices.Concat(program.Env, settings.Env, []string{"DOTNET_JitDisasm=" + method})
	return proc.Command{Args: slices.Concat(program.Command, c.Args), Dir: dir, Env: env, Stdin: settings.Stdin}, nil
}

var (
	listingStart = lazy.Regexp(`(?m)^; Assembly listing for method (.+) \(([^()]+)\)$`)
	codeSize     = lazy.Regexp(`(?m)^; Total bytes of code (\d+)`)
	// remark says nothing of the code, and may name this machine's processor.
	remark         = lazy.Regexp(`(?m)^(;.*)?\n| *;; .*`)
	missingLibrary = lazy.Regexp(`Could not load file or assembly '([^,']+)`)
)

// methods runs a program, and returns the code of each method that the JIT compiled.
func (p *plan) methods(ctx context.Context, c *compiler.Compilation, from compiler.Archive) (map[string]compiler.Function, error) {
	return proc.InScratch("", func(dir string) (map[string]compiler.Function, error) {
		program, settings, err := p.program(c, from, dir)
		if err != nil {
			return nil, err
		}
		_, err = program.Output(ctx, settings, dir)
		if f := result.AsFailure(err); f != nil && missingLibrary().MatchString(f.Output) {
			return nil, compiler.Missed(f.Output, "assembly "+missingLibrary().FindStringSubmatch(f.Output)[1])
		} else if err != nil {
			return nil, err
		}
		data, err := os.ReadFile(filepath.Join(dir, listingName))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		found := readListings(string(data), slices.Contains(p.knobs, tieringOn))
		if len(found) == 0 {
			return nil, result.Failf(result.Inert, "", "the JIT listed no method; check that the program is not precompiled, and ends normally")
		}
		return found, nil
	})
}

// readListings joins the listings that share a name. With tiers it keeps only the first, since when
// the later ones are compiled depends on the clock.
func readListings(text string, tiered bool) map[string]compiler.Function {
	all := map[string][]string{}
	starts := listingStart().FindAllStringSubmatchIndex(text, -1)
	for i, at := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if name := text[at[2]:at[3]]; !tiered || all[name] == nil {
			all[name] = append(all[name], text[at[1]:end])
		}
	}
	found := map[string]compiler.Function{}
	for name, listings := range all {
		var f compiler.Function
		for _, listing := range slices.Sorted(slices.Values(listings)) {
			if m := codeSize().FindStringSubmatch(listing); m != nil {
				size, _ := strconv.Atoi(m[1])
				f.Bytes += size
			}
			f.Assembly += remark().ReplaceAllString(listing, "")
		}
		found[name] = f
	}
	return found
}

// execution is one run of a program, which serves each of its methods once.
type execution struct {
	// dir has a file for each method.
	dir string
	// share is each method's part of the time.
	share time.Duration
}

func (p *plan) ReplayContext(ctx context.Context, c *compiler.Compilation, from compiler.Archive, _ string, _ bool) (*compiler.Replayed, error) {
	if c.Run == nil {
		return nil, fmt.Errorf("context %q has no program; record it again", c.Name)
	}
	program := compiler.Digest(fmt.Appendf(nil, "%q %q %q %q %q %d %d", c.Files, c.Sources, c.Args, c.Env, c.Run.Stdin, c.Run.ExitCode, c.Run.Timeout))
	if p.NoShortcuts {
		program += c.Name
	}
	// A method that is asked for again gets another run.
	asked, _ := p.asked.Get(program+c.Name, func() (*atomic.Int32, error) { return new(atomic.Int32), nil })
	run, err := p.executions.Get(fmt.Sprint(program, asked.Add(1)), func() (execution, error) {
		start := time.Now()
		methods, err := p.methods(ctx, c, from)
		if err != nil {
			return execution{}, err
		}
		e := execution{share: time.Since(start) / time.Duration(len(methods))}
		e.dir, err = os.MkdirTemp(from.Scratch(), "methods-")
		for name, f := range methods {
			if err == nil {
				err = os.WriteFile(filepath.Join(e.dir, compiler.Digest([]byte(name))), encode(f), 0o666)
			}
		}
		return e, err
	})
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(run.dir, compiler.Digest([]byte(c.Run.Method))))
	switch absent := errors.Is(err, fs.ErrNotExist); {
	case absent && (len(p.config.Modes) > 0 || c.Impure != ""):
		return nil, &config.Unsupported{Reason: "the JIT was not asked to compile the method by itself in this run"}
	case absent:
		return nil, result.Failf(result.ReplayMiss, "", "the program never asked this JIT for %s, which may now be inlined or precompiled; record it again", c.Run.Method)
	case err != nil:
		return nil, err
	}
	var f compiler.Function
	err = json.Unmarshal(data, &f)
	return &compiler.Replayed{Output: output(f), Took: run.share, Functions: map[string]compiler.Function{c.Run.Method: f}}, err
}

func encode(f compiler.Function) []byte {
	data, _ := json.Marshal(f)
	return data
}

// output is what a context's digest is taken of.
func output(f compiler.Function) []byte {
	return fmt.Appendf(nil, "%s; %d bytes\n", f.Assembly, f.Bytes)
}
