package dotnet

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// jit is the library under test.
type jit struct {
	path, version string
	swapped       bool
	// checked means a checked or debug build, which alone has the stress knobs.
	checked bool
}

// openJIT examines the library at path, or the runtime's own if path is empty.
func openJIT(in *installation, path string) (*jit, error) {
	j := &jit{version: in.version, swapped: path != ""}
	var err error
	if j.path, err = filepath.Abs(cmp.Or(path, filepath.Join(in.dir(), in.library("clrjit")))); err != nil {
		return nil, err
	}
	code, err := os.ReadFile(j.path)
	if err != nil {
		return nil, fmt.Errorf("no JIT to test (%w); give the path of a %s with --tool jit=PATH", err, in.library("clrjit"))
	}
	machine, err := machineOf(j.path)
	if err != nil {
		return nil, err
	}
	if machine != in.machine {
		return nil, fmt.Errorf("the JIT %s is for %s and the runtime for %s; give a pair that match", j.path, machine, in.machine)
	}
	j.checked = hasKnob(code, "JitStressRegs")
	if j.swapped {
		release, _, _ := strings.Cut(in.version, "-")
		j.version = cmp.Or(stampedVersion(code), release+"-dev")
	}
	return j, nil
}

// hasKnob looks for a knob's name, which is in UTF-16 before .NET 10.
func hasKnob(code []byte, name string) bool {
	return bytes.Contains(code, []byte(name)) || bytes.Contains(code, []byte(strings.Join(strings.Split(name, ""), "\x00")))
}

// stamp is an official build's file version. Its third number is the patch and then a two-digit
// year. A local build has 42.42.42.42424.
var stamp = lazy.Regexp(`@\(#\)Version (\d+\.0)\.(\d*)\d\d\.\d+`)

// stampedVersion returns the release that a library came from, or "".
func stampedVersion(code []byte) string {
	m := stamp().FindSubmatch(code)
	if m == nil {
		return ""
	}
	patch, _ := strconv.Atoi(string(m[2]))
	return fmt.Sprintf("%s.%d", m[1], patch)
}

//go:embed libraries.cs.txt
var librariesProbe string

// proveJIT checks, where the runtime is not run as it was installed, that it loads the JIT meant.
func (p *plan) proveJIT(ctx context.Context) error {
	if !p.mirrored() {
		return nil
	}
	_, err := p.jitLoaded.Get(struct{}{}, func() (struct{}, error) {
		plain := &plan{toolchain: p.toolchain, executor: p.Executor(p.config.Platform, nil)}
		loaded, err := proc.InScratch("", func(dir string) (bool, error) {
			output, err := plain.output(ctx, compiler.Probe("libraries.cs", librariesProbe), dir)
			return slices.ContainsFunc(strings.Split(output, "\n"), func(path string) bool { return fileio.Same(path, p.jit.path) }), err
		})
		if f := result.AsFailure(err); f != nil && f.Outcome == result.RunFailure {
			err = result.Failf(result.CompilerCrash, f.Output,
				".NET %s cannot run a program with the JIT %s (%s); check that the two are from the same branch",
				p.runtime.version, p.jit.path, f.Status)
		} else if err == nil && !loaded {
			err = result.Failf(result.Inert, "", ".NET %s ran without loading the JIT %s", p.runtime.version, p.jit.path)
		}
		return struct{}{}, err
	})
	return err
}
