package compiler

import (
	"cmp"
	"debug/elf"
	"debug/macho"

	"stressgate/tools/internal/config"
)

var (
	elfArches = map[elf.Machine]string{
		elf.EM_386: "x86", elf.EM_X86_64: "amd64", elf.EM_ARM: "arm", elf.EM_AARCH64: "arm64", elf.EM_RISCV: "riscv64",
		elf.EM_LOONGARCH: "loong64", elf.EM_PPC64: "ppc64le", elf.EM_S390: "s390x",
	}
	machoArches = map[macho.Cpu]string{macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64"}
)

// MachineOf returns what a program or a library was built for. It takes ELF for Linux and Mach-O
// for macOS, and knows no other format.
func MachineOf(path string) (m config.Machine, known bool) {
	if f, err := elf.Open(path); err == nil {
		defer f.Close()
		return config.Machine{OS: "linux", Arch: cmp.Or(elfArches[f.Machine], f.Machine.String())}, true
	}
	if f, err := macho.Open(path); err == nil {
		defer f.Close()
		return config.Machine{OS: "darwin", Arch: cmp.Or(machoArches[f.Cpu], f.Cpu.String())}, true
	}
	return m, false
}

// CheckMachine returns a Failure if a program is not for a machine. One that is neither ELF nor
// Mach-O is taken on trust, unless the machine needs one of those.
func CheckMachine(program string, want config.Machine) error {
	apple := want.OS == "darwin" || want.OS == "ios"
	fits, is := !apple && want.OS != "linux", "of no known kind"
	if m, known := MachineOf(program); known {
		fits, is = m.Arch == want.Arch && apple == (m.OS == "darwin") && want.OS != "windows", "for "+m.String()
	}
	if !fits {
		return Inertf("the test was not built for %s: it is %s; look for a setting of its own that picks the platform", want, is)
	}
	return nil
}
