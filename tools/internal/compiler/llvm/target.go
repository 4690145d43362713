package llvm

import (
	"cmp"
	"debug/elf"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
)

// architecture is what LLVM and Linux call one.
type architecture struct {
	// names matches the first part of its triples, and the first is the usual one.
	names   []string
	machine elf.Machine
	loader  string
	// libraries are where distributions keep its C library.
	libraries []string
	// clang and llc pin floating point to IEEE rounding.
	clang, llc []string
	// gold means that gold can be trusted with its code.
	gold bool
}

var architectures = map[string]architecture{
	"amd64": {
		names: []string{"x86_64", "amd64"}, machine: elf.EM_X86_64, loader: "/lib64/ld-linux-x86-64.so.2", gold: true,
		libraries: []string{"/lib/x86_64-linux-gnu", "/lib64", "/lib"},
	},
	"x86": {
		names: []string{"i686", "i586", "i486", "i386"}, machine: elf.EM_386, loader: "/lib/ld-linux.so.2", gold: true,
		libraries: []string{"/lib32", "/lib/i386-linux-gnu", "/lib"},
		clang:     []string{"-msse2", "-mfpmath=sse"}, llc: []string{"-mattr=+sse2"},
	},
	"arm64": {
		names: []string{"aarch64", "arm64"}, machine: elf.EM_AARCH64, loader: "/lib/ld-linux-aarch64.so.1",
		libraries: []string{"/lib/aarch64-linux-gnu", "/lib64", "/lib"},
	},
}

// oldestMacOS is the first release for Apple silicon.
const oldestMacOS = "11.0"

// target is a machine to compile for, with the C library that was found for it.
type target struct {
	config.Machine
	architecture
	triple string
	// libc and libgcc are the directories of Linux's start files, and sdk is the root of macOS's SDK.
	libc, libgcc, sdk string
}

// hosted reports whether programs get the system's headers and C library, not the support runtime's.
func (t *target) hosted() bool { return t.libc != "" || t.sdk != "" }

func (t *target) apple() bool { return t.OS == "darwin" }

func (t *toolchain) target(m config.Machine) (*target, error) {
	return t.targets.Get(m, func() (*target, error) {
		arch, known := architectures[m.Arch]
		if !known || m.OS != "linux" && m.OS != "darwin" {
			return nil, unsupported("%s is driven only for Linux and macOS on x86, amd64 and arm64, not for %s", Name, m)
		}
		found := &target{Machine: m, architecture: arch, triple: arch.names[0] + "-unknown-linux-gnu"}
		if found.apple() {
			found.triple = found.appleArch() + "-apple-macosx" + oldestMacOS + ".0"
		}
		switch {
		case !config.Host().Runs(m):
		case !found.apple():
			found.findLibraries(t.sysroot)
		case t.sysroot != "":
			found.sdk = t.sysroot
		default:
			out, _ := exec.Command("/usr/bin/xcrun", "--show-sdk-path").Output()
			found.sdk = strings.TrimSpace(string(out))
		}
		return found, nil
	})
}

func (t *target) appleArch() string { return strings.Replace(t.names[0], "aarch64", "arm64", 1) }

func (t *target) findLibraries(sysroot string) {
	holding := func(object string, dirs []string) string {
		for _, dir := range dirs {
			if f, err := elf.Open(filepath.Join(dir, object)); err == nil {
				_ = f.Close()
				if f.Machine == t.machine {
					return dir
				}
			}
		}
		return ""
	}
	var libc, libgcc []string
	for _, dir := range t.libraries {
		libc = append(libc, sysroot+"/usr"+dir)
	}
	for _, dir := range newestFirst(sysroot, "/usr/lib/gcc/*/*", "/usr/lib64/gcc/*/*") {
		libgcc = append(libgcc, dir, dir+"/32")
	}
	if t.libgcc = holding("crtbegin.o", libgcc); t.libgcc != "" {
		t.libc = holding("crt1.o", libc)
	}
}

// clangFlags select the target and its headers.
func (t *target) clangFlags(sysroot string) []string {
	flags := slices.Concat([]string{"--target=" + t.triple, "-ffp-contract=off"}, t.clang)
	switch {
	case t.sdk != "":
		return append(flags, "-isysroot", t.sdk)
	case t.hosted():
		return append(flags, "--sysroot="+cmp.Or(sysroot, "/"), "--gcc-toolchain="+sysroot+"/usr")
	}
	return append(flags, "-nostdlibinc", "-nostdinc++", "-idirafter", scratch+"include")
}

var (
	tripleLine = lazy.Regexp(`(?m)^\s*target\s+triple\s*=\s*"([^"]+)"`)
	appleParts = lazy.Regexp(`^(-apple|-unknown|-)?(-darwin|-macosx?|-ios|-unknown|-)?[\d.]*$`)
	linuxParts = lazy.Regexp(`^(-\w*)??(-linux(-gnu|-musl)?|-unknown|-none|-)?(-elf)?$`)
)

// foreignTriple returns the triple that some IR declares, if that is another machine's. A triple
// that leaves the system open fits each system of its architecture.
func (t *target) foreignTriple(text []byte) string {
	m := tripleLine().FindSubmatch(text)
	if m == nil {
		return ""
	}
	triple := string(m[1])
	arch, _, _ := strings.Cut(triple, "-")
	rest := triple[len(arch):]
	fits := appleParts().MatchString(rest)
	if !t.apple() {
		fits = linuxParts().MatchString(rest) && !otherSystem().MatchString(rest)
	}
	if fits && slices.Contains(t.names, arch) {
		return ""
	}
	return triple
}

// otherSystem matches a system that stands where a vendor usually does.
var otherSystem = lazy.Regexp(`apple|darwin|macos|win|bsd`)
