package golang

import (
	"context"
	"debug/elf"
	"debug/macho"
	"fmt"
	"path/filepath"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/result"
)

// Observe takes evidence from the probe's assembly listing, or with "from: library" from the
// machine code of the linked probe, or with "from: output" from what it prints.
func (p *plan) Observe(ctx context.Context, w config.Witness, dir string) (string, error) {
	probe := compiler.Probe(w.File, w.Probe)
	if !p.underBazel() {
		// A probe needs little of a library, and a baseline's may serve no case.
		lean := *p
		lean.needs = p.Needs([]*compiler.Case{probe})
		p = &lean
	}
	switch w.From {
	case "":
		if len(imports(probe)) == 0 { // A replay has no library.
			return p.compile(ctx, probe.Context(), "", dir, "-S")
		}
		return p.compileCase(ctx, probe, dir, "-S")
	case "library":
		if _, err := p.Build(ctx, probe, dir); err != nil {
			return "", err
		}
		code, err := machineCode(filepath.Join(dir, "case"))
		return string(code), err
	case "output":
		return compiler.ProbeOutput(ctx, p, probe, dir)
	}
	return "", fmt.Errorf("a go witness cannot be \"from: %s\"; write library or output, or leave it out for the assembly", w.From)
}

func machineCode(path string) ([]byte, error) {
	if f, err := elf.Open(path); err == nil {
		defer f.Close()
		if text := f.Section(".text"); text != nil {
			return text.Data()
		}
	}
	if f, err := macho.Open(path); err == nil {
		defer f.Close()
		if text := f.Section("__text"); text != nil {
			return text.Data()
		}
	}
	return nil, result.Failf(result.Inert, "", "the linked probe has no ELF or Mach-O text section to compare")
}
