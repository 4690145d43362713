package llvm

import (
	"bytes"
	"cmp"
	"debug/elf"
	"debug/macho"
	"errors"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

// functions takes each function's size from an object, and its code from the matching listing.
func functions(object []byte, assembly string) (map[string]compiler.Function, error) {
	sizes, err := functionSizes(object)
	if err != nil {
		return nil, result.Failf(result.CompilerCrash, "", "the compiler wrote an object that cannot be read: %v", err)
	}
	code := map[string][]string{}
	current := ""
	for line := range strings.Lines(assembly) {
		line = strings.TrimSpace(comment().ReplaceAllString(strings.TrimSuffix(line, "\n"), ""))
		label, isLabel := strings.CutSuffix(line, ":")
		label = strings.Trim(label, `"`)
		switch _, starts := sizes[label]; {
		case isLabel && starts:
			current = label
		case strings.Contains(label, "Lfunc_end") && isLabel || line == ".cfi_endproc":
			current = ""
		case current != "" && line != "" && (isLabel && strings.Contains(label, "LBB") || !isLabel && line[0] != '.'):
			code[current] = append(code[current], numberedLabel().ReplaceAllString(line, "$1$2$3")+"\n")
		}
	}
	found := map[string]compiler.Function{}
	for name, size := range sizes {
		found[name] = compiler.Function{Bytes: size, Assembly: strings.Join(code[name], "")}
	}
	return found, nil
}

var (
	comment = lazy.Regexp(`^\s*[#;].*|(^|\s)(#+ |// |; ).*`)
	// numberedLabel holds its function's place in the file, or a count of all such labels.
	numberedLabel = lazy.Regexp(`([lL](?:BB|CPI|JTI))\d+(_\d+)|(Ltmp|Lloh)\d+`)
)

func functionSizes(object []byte) (map[string]int, error) {
	sizes := map[string]int{}
	if f, err := elf.NewFile(bytes.NewReader(object)); err == nil {
		symbols, err := f.Symbols()
		if errors.Is(err, elf.ErrNoSymbols) {
			err = nil
		}
		type place struct {
			section elf.SectionIndex
			offset  uint64
		}
		counted := map[place]bool{} // An alias adds no code.
		for _, s := range symbols {
			if at := (place{s.Section, s.Value}); elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Size > 0 && !counted[at] {
				sizes[s.Name], counted[at] = int(s.Size), true
			}
		}
		return sizes, err
	}
	f, err := macho.NewFile(bytes.NewReader(object))
	if err != nil || f.Symtab == nil {
		return sizes, err
	}
	// A Mach-O symbol has no size: it reaches to the next.
	const pureInstructions = 0x80000000
	for i, section := range f.Sections {
		symbols := slices.DeleteFunc(slices.Clone(f.Symtab.Syms), func(s macho.Symbol) bool {
			return int(s.Sect) != i+1 || section.Flags&pureInstructions == 0 || strings.HasPrefix(s.Name, "ltmp")
		})
		slices.SortStableFunc(symbols, func(a, b macho.Symbol) int { return cmp.Compare(b.Value, a.Value) })
		end := section.Addr + section.Size
		for _, s := range symbols {
			sizes[s.Name], end = int(end-s.Value), s.Value
		}
	}
	return sizes, nil
}
