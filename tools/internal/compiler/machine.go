package compiler

import (
	"debug/elf"
	"debug/macho"

	"stressgate/tools/internal/config"
)

var (
	elfArches = map[string]elf.Machine{
		"x86": elf.EM_386, "amd64": elf.EM_X86_64, "arm": elf.EM_ARM, "arm64": elf.EM_AARCH64, "riscv64": elf.EM_RISCV,
		"loong64": elf.EM_LOONGARCH, "ppc64le": elf.EM_PPC64, "s390x": elf.EM_S390,
	}
	machoArches = map[string]macho.Cpu{"amd64": macho.CpuAmd64, "arm64": macho.CpuArm64}
)

// CheckMachine returns a Failure if a program is not for a machine. One that is neither ELF nor
// Mach-O is taken on trust, unless the machine needs one of those.
func CheckMachine(program string, want config.Machine) error {
	apple := want.OS == "darwin" || want.OS == "ios"
	fits, is := !apple && want.OS != "linux", "of no known kind"
	if f, err := elf.Open(program); err == nil {
		defer f.Close()
		fits, is = !apple && want.OS != "windows" && f.Machine == elfArches[want.Arch], "ELF for "+f.Machine.String()
	} else if f, err := macho.Open(program); err == nil {
		defer f.Close()
		fits, is = apple && f.Cpu == machoArches[want.Arch], "Mach-O for "+f.Cpu.String()
	}
	if !fits {
		return Inertf("the test was not built for %s: it is %s; look for a setting of its own that picks the platform", want, is)
	}
	return nil
}
