package llvm

import (
	"bytes"
	"context"
	"debug/elf"
	"debug/macho"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

const programName = "case"

// entry is where the support runtime starts.
const entry = "stressgate_start"

var undefinedSymbol = lazy.Regexp(`(?m)error: undefined (?:hidden )?symbol: (.*)$`)

// link writes the program, or says what it needs that the support runtime lacks.
func (j *job) link(ctx context.Context, objects [][]byte) (lacks string, err error) {
	runtime, err := j.runtime(ctx, j.dir)
	if err != nil {
		return "", err
	}
	if runtime != nil {
		objects = append(objects, runtime)
	}
	out, err := j.runLinker(ctx, objects)
	if f := result.AsFailure(err); f != nil && f.Outcome == result.CompileError && !j.target.hosted() {
		var missing []string
		for _, m := range undefinedSymbol().FindAllStringSubmatch(f.Output, -1) {
			missing = append(missing, m[1])
		}
		if len(missing) > 0 && len(missing) == strings.Count(f.Output, "error: ") {
			slices.Sort(missing)
			return strings.Join(missing[:min(len(missing), 8)], ", "), nil
		}
	}
	if err != nil {
		return "", err
	}
	program := out.data
	switch {
	case j.target.hosted():
	case j.target.apple():
		program, lacks, err = wrapMachO(program)
	default:
		lacks, err = needsLoader(program)
	}
	if err != nil {
		return "", result.Failf(result.CompilerCrash, "", "lld wrote a program that cannot be read: %v", err)
	}
	// A process that forked while the file was open would keep it from being executed.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return lacks, os.WriteFile(filepath.Join(j.dir, programName), program, 0o777)
}

// runLinker leaves to lld whatever gold objects to, since gold does not know all that LLVM can write.
func (j *job) runLinker(ctx context.Context, objects [][]byte) (output, error) {
	names, inputs := numbered(objects)
	if j.takesGold(objects) {
		// These make it as strict as lld.
		args := append([]string{"--fatal-warnings", "-nostdlib", "-z", "noexecstack"}, j.hostedArgs(names)...)
		if out, err := j.run(ctx, j.dir, step{tool: gold, args: args, inputs: inputs}); result.AsFailure(err) == nil || !exists(j.path("lld")) {
			return out, err
		}
	}
	return j.run(ctx, j.dir, step{tool: "lld", args: j.lldArgs(names), inputs: inputs})
}

func (j *job) lldArgs(objects []string) []string {
	t := j.target
	_, _, _, libraries := j.caseFlags()
	if t.apple() {
		args := slices.Concat([]string{"-flavor", "darwin", "--threads=1", "--error-limit=0", "-arch", t.appleArch(),
			"-platform_version", "macos", oldestMacOS, oldestMacOS}, objects)
		if t.hosted() {
			return slices.Concat(args, libraries, []string{"-syslibroot", t.sdk, "-lSystem", "-lc++"})
		}
		// With one export and no chains, every pointer in the file already has its final value.
		if j.major >= 16 { // Before that, lld made none.
			args = append(args, "-no_fixup_chains")
		}
		return append(args, "-e", "_"+entry, "-exported_symbol", "_"+entry, "-no_data_const", "-no_adhoc_codesign")
	}
	args := []string{"-flavor", "gnu", "--threads=1", "--error-limit=0"}
	if !t.hosted() {
		return slices.Concat(args, []string{"-static", "-e", entry}, objects)
	}
	return append(args, j.hostedArgs(objects)...)
}

// hostedArgs link objects with Linux's C library.
func (j *job) hostedArgs(objects []string) []string {
	t := j.target
	_, _, _, libraries := j.caseFlags()
	args := []string{"--eh-frame-hdr", "--allow-shlib-undefined", "--dynamic-linker=" + j.sysroot + t.loader, "-L" + t.libgcc, "-L" + t.libc}
	if j.sysroot != "" {
		beside := j.sysroot + strings.TrimPrefix(t.libc, j.sysroot+"/usr")
		args = append(args, "--sysroot="+j.sysroot, "-L"+beside, "--disable-new-dtags", "-rpath="+t.libc+":"+beside)
	}
	libraries = append(libraries, "--as-needed", "-lm")
	if exists(t.libgcc + "/libatomic.so") {
		libraries = append(libraries, "-latomic")
	}
	if (j.has("c++") || j.has(ir)) && exists(t.libgcc+"/libstdc++.so") {
		libraries = append(libraries, "-lstdc++")
	}
	return slices.Concat(args, []string{t.libc + "/crt1.o", t.libc + "/crti.o", t.libgcc + "/crtbegin.o"}, objects,
		libraries, []string{"-lgcc_s", "-lgcc", "-lc", t.libgcc + "/crtend.o", t.libc + "/crtn.o"})
}

// needsLoader says what a static program would need a C library to set up.
func needsLoader(program []byte) (string, error) {
	f, err := elf.NewFile(bytes.NewReader(program))
	switch {
	case err != nil:
		return "", err
	case slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_TLS }):
		return "thread-local storage", nil
	case f.SectionByType(elf.SHT_RELA) != nil: //nolint:misspell // It is ELF's name for relocations.
		return "indirect functions", nil
	}
	return "", nil
}

// definedSymbols lists what the objects define, by the names that C has for them.
func definedSymbols(objects [][]byte) ([]string, error) {
	var names []string
	for _, object := range objects {
		if f, err := macho.NewFile(bytes.NewReader(object)); err == nil {
			for i := 0; f.Symtab != nil && i < len(f.Symtab.Syms); i++ {
				if s := f.Symtab.Syms[i]; s.Sect != 0 {
					names = append(names, strings.TrimPrefix(s.Name, "_"))
				}
			}
			continue
		}
		f, err := elf.NewFile(bytes.NewReader(object))
		if err != nil {
			return nil, result.Failf(result.CompilerCrash, "", "the compiler wrote neither an ELF nor a Mach-O object: %v", err)
		}
		symbols, _ := f.Symbols() // An empty object has no table.
		for _, s := range symbols {
			if s.Section != elf.SHN_UNDEF && elf.ST_TYPE(s.Info) != elf.STT_FILE {
				names = append(names, s.Name)
			}
		}
	}
	return names, nil
}
