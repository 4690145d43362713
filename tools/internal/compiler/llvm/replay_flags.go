package llvm

import (
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
)

var (
	// actions are the things that clang -cc1 does which count as a compilation.
	actions = []string{"-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"}
	// sideFlags take the next word, and say only where other outputs go or how messages look.
	sideFlags = []string{
		"-o", "-dependency-file", "-MT", "-MQ", "-serialize-diagnostic-file", "-dumpdir", "-header-include-file", "-opt-record-file",
		"-stack-usage-file", "-diagnostic-log-file", "-split-dwarf-output", "-dependency-dot",
	}
	// sideSwitch is the same in one word.
	sideSwitch = lazy.Regexp(`^-(MP|MV|H|v|sys-header-deps|module-file-deps|fcolor-diagnostics|fansi-escape-codes|(fmessage-length|fdepfile-entry|stats-file)=.*|ftime-trace.*)$`)
	// inputFlag names a file that is read through the overlay, and is not among the dependencies.
	inputFlag = lazy.Regexp(`^-(fsanitize(-system|-coverage)?-(ignore|allow)list|fprofile-(instrument-use-path|instrument-use|sample-use|list|remapping-file)|fmemory-profile-use|fxray-attr-list)=`)
	// namingFlags take a next word that is searched for in the overlay, or only written into the output.
	namingFlags = []string{
		"-D", "-U", "-I", "-F", "-include", "-imacros", "-isystem", "-iquote", "-idirafter", "-isysroot", "-iframework", "-iprefix",
		"-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-c-isystem", "-cxx-isystem", "-internal-isystem", "-internal-externc-isystem",
		"-internal-iframework", "-resource-dir", "-main-file-name", "-dwarf-debug-flags", "-record-command-line", "-split-dwarf-file",
		"-coverage-data-file", "-fdebug-compilation-dir", "-include-pch",
	}
	// namingSwitch is the same in one word.
	namingSwitch = lazy.Regexp(`^-([DUI].|(f(debug|coverage)-compilation-dir|f(debug|macro|coverage|file)-prefix-map|object-file-name|` +
		`fprofile-instrument-path|coverage-data-file|-embed-dir|frandom-seed)=)`)
	// escapingSwitch loads code, or takes the compiler out of the overlay, with no need of a path.
	escapingSwitch = lazy.Regexp(`^(-mllvm=)?(@|--?(load|[\w-]*plugin|i?vfsoverlay|working-directory|fmodules-cache-path))`)
)

// withoutSideOutputs returns a cc1 command that writes nothing but its main output.
func withoutSideOutputs(args []string) (kept []string) {
	for i := 0; i < len(args); i++ {
		switch {
		case slices.Contains(sideFlags, args[i]):
			i++
		case args[i] == "-coverage-notes-file":
			kept, i = append(kept, args[i], "notes.gcno"), i+1
		case strings.HasPrefix(args[i], "-coverage-notes-file="):
			kept = append(kept, "-coverage-notes-file=notes.gcno")
		case slices.Contains(namingFlags, args[i]) && i+1 < len(args):
			kept, i = append(kept, args[i], args[i+1]), i+1
		case !sideSwitch().MatchString(args[i]):
			kept = append(kept, args[i])
		}
	}
	return kept
}

// checkRecorded refuses a context that could load code, or write outside the empty directory that
// the compiler runs in. A word may hold a path only where that is known to be harmless.
func checkRecorded(c *compiler.Compilation) error {
	if len(c.Env) > 0 {
		return &compiler.Refused{Word: c.Env[0]}
	}
	if len(c.Sources) != 1 {
		return &compiler.Refused{Word: strings.Join(c.Sources, " ")}
	}
	for i, word := range c.Args {
		// Were the flag before it another's value, a word that starts with - would be a flag itself.
		named := i > 0 && slices.Contains(namingFlags, c.Args[i-1]) && !strings.HasPrefix(word, "-")
		hasPath := strings.Contains(word, "/") || strings.Contains(word, "..")
		switch {
		case escapingSwitch().MatchString(word), slices.Contains(sideFlags, word):
		case hasPath && !named && !namingSwitch().MatchString(word) && !inputFlag().MatchString(word):
		default:
			continue
		}
		return &compiler.Refused{Word: word}
	}
	return checkFlags(slices.DeleteFunc(slices.Clone(c.Args), func(word string) bool { return word == "-disable-llvm-verifier" }))
}

// valueOf returns the word after a flag, or what follows its "=".
func valueOf(args []string, flag string) string {
	for i, word := range slices.Backward(args) {
		if value, ok := strings.CutPrefix(word, flag+"="); ok {
			return value
		} else if word == flag && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

// withoutFlags removes some flags, each with the next word if that is its value.
func withoutFlags(args, flags []string) (kept []string) {
	for i, word := range args {
		isValue := i > 0 && slices.Contains(flags, args[i-1]) && !strings.HasPrefix(word, "-")
		if !isValue && !slices.Contains(flags, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

var linkTimeSwitch = lazy.Regexp(`^-(flto(=.*|-unit)?|fwhole-program-vtables|fvirtual-function-elimination|ffat-lto-objects|emit-llvm-uselists)$`)

// withAction returns a command that does something else with its source.
func withAction(args []string, action ...string) []string {
	args = slices.DeleteFunc(slices.Clone(args), func(word string) bool { return slices.Contains(actions, word) || linkTimeSwitch().MatchString(word) })
	return append(args, action...)
}
