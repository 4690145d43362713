package llvm

import (
	"bytes"
	"debug/elf"
	"slices"
)

// gold is binutils' linker. It starts sooner than lld, even than a preloaded one.
const gold = "ld.gold"

// takesGold reports whether to link with gold. It comes from the same system as the C library, and
// under Bazel that must be a declared sysroot.
func (j *job) takesGold(objects [][]byte) bool {
	return j.target.libc != "" && j.target.gold && j.Tools["lld"] == "" && (j.sysroot != "" || j.Workspace != "") &&
		exists(j.path(gold)) && !slices.ContainsFunc(objects, beyondGold)
}

// Section types that debug/elf has no name for.
const (
	unwindSection    elf.SectionType = 0x70000001
	addressesSection elf.SectionType = 0x6fff4c03
	callGraphSection elf.SectionType = 0x6fff4c09
)

// goldSections are the types that gold knows, and LLVM's hints, which it may ignore.
var goldSections = []elf.SectionType{
	elf.SHT_NULL, elf.SHT_PROGBITS, elf.SHT_NOBITS, elf.SHT_SYMTAB, elf.SHT_STRTAB, elf.SHT_NOTE, elf.SHT_GROUP,
	elf.SHT_REL, elf.SHT_RELA, elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY, //nolint:misspell // It is ELF's name for relocations.
	unwindSection, addressesSection, callGraphSection,
}

// beyondGold reports whether an object has any other section. Given compact relocations, say, gold
// writes a broken program without a word.
func beyondGold(object []byte) bool {
	f, err := elf.NewFile(bytes.NewReader(object))
	return err != nil || slices.ContainsFunc(f.Sections, func(s *elf.Section) bool { return !slices.Contains(goldSections, s.Type) })
}
