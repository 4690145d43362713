package llvm

import (
	"context"
	"crypto/sha256"
	"os"
	"path/filepath"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
)

// preloadName is where the Store keeps the library that makes a tool resident.
const preloadName = "llvm-preload.json"

// preloadCost is about how many steps must be spared their start-up to pay for building that library.
const preloadCost = 12

// keepResident arranges for the tools to stay loaded, since they take longer to start than to
// compile a small case.
func (t *toolchain) keepResident() error {
	if t.NoShortcuts || config.Host().OS != "linux" {
		return nil
	}
	kept, _, err := compiler.Find(t.Store, preloadName, func(*[]byte) bool { return true })
	t.residents = &proc.Residents{Library: t.buildPreload, After: preloadCost}
	if kept != nil {
		t.residents = &proc.Residents{Library: func(context.Context) ([]byte, error) { return *kept, nil }}
	}
	return err
}

// exportPreload builds the library in a Bazel action, so that no test has to.
func (t *toolchain) exportPreload(ctx context.Context) error {
	if t.Store.Export == "" || t.residents == nil || t.residents.After == 0 {
		return nil
	}
	if library, err := t.residents.Library(ctx); err == nil {
		return t.Store.Keep(preloadName, library)
	}
	return nil // The tests do without it.
}

// buildPreload uses the compiler under test, and so asks for no optimisation.
func (t *toolchain) buildPreload(ctx context.Context) ([]byte, error) {
	host, err := t.target(config.Host())
	if err != nil {
		return nil, err
	}
	options := t.Options
	options.NoShortcuts = true
	p := &plan{toolchain: &toolchain{Options: options, version: t.version, major: t.major, sysroot: t.sysroot}, target: host}
	c := compiler.Probe(scratch+"resident.c", proc.ResidentSource)
	return proc.InScratch("", func(dir string) ([]byte, error) {
		object, err := (&job{plan: p, Case: c, dir: dir}).clangFor(ctx, host, c.Sources[0], []string{"-O0", "-fPIC"})
		if err != nil {
			return nil, err
		}
		names, inputs := numbered([][]byte{object})
		out, err := p.run(ctx, dir, step{tool: "lld", args: append([]string{"-flavor", "gnu", "--threads=1", "-shared", "-z", "now"}, names...), inputs: inputs})
		return out.data, err
	})
}

// Close ends the resident tools.
func (t *toolchain) Close() error {
	t.residents.Close()
	return nil
}

// Fingerprint covers the libraries too: the program names them, and the support runtime is part of it.
func (p *plan) Fingerprint(dir string) (string, error) {
	if p.NoShortcuts {
		return "", nil
	}
	program, err := os.ReadFile(filepath.Join(dir, programName))
	digest := sha256.Sum256(program)
	return string(digest[:]), err
}
