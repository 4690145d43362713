package dotnet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// quietEnv keeps a runtime from opening debugger sockets, and from depending on the machine's
// tracing and ICU libraries.
var quietEnv = []string{"DOTNET_EnableDiagnostics=0", "DOTNET_LTTNG=0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}

// sdk is the C# compiler. It is run directly: the SDK's own commands restore packages, send
// telemetry and write to the home directory.
type sdk struct {
	// runtime is the one that the compiler runs on, and roslyn the directory that holds csc.dll.
	runtime *installation
	roslyn  string
	store   compiler.Store
	timeout time.Duration

	serverCode compiler.Memo[struct{}, []byte]
	mu         sync.Mutex
	server     *server
}

func findSDK(o compiler.Options, tested *installation) (*sdk, error) {
	roots := []string{tested.root, rootOnPath()}
	if o.Tools["sdk"] != "" {
		roots = []string{o.Tools["sdk"]}
	}
	roslyn := filepath.Join("Roslyn", "bincore")
	for _, root := range roots {
		version := newest(filepath.Join(root, "sdk"), filepath.Join(roslyn, "csc.dll"))
		if root == "" || version == "" {
			continue
		}
		in, err := openInstallation(root)
		if err != nil {
			return nil, err
		}
		if config.Host().Runs(in.machine) {
			return &sdk{runtime: in, roslyn: filepath.Join(in.root, "sdk", version, roslyn), store: o.Store, timeout: o.Timeout}, nil
		}
	}
	if o.Tools["sdk"] != "" {
		return nil, fmt.Errorf("%s has no .NET SDK for this machine; give the directory that holds dotnet and sdk/", o.Tools["sdk"])
	}
	return nil, fmt.Errorf("no .NET SDK to compile C# with, in %s or on PATH; install one, or pass --tool sdk=DOTNET_ROOT", tested.root)
}

// env is the compiler's environment. It lives briefly, so tuning itself would be wasted work.
func (s *sdk) env(dir string) []string {
	return append([]string{
		"HOME=" + dir, "TMPDIR=" + dir, "DOTNET_gcServer=0", "DOTNET_gcConcurrent=0", "DOTNET_GCgen0size=4000000",
		"DOTNET_TieredPGO=0", "DOTNET_TC_CallCountThreshold=2000", "DOTNET_EnableWriteXorExecute=0",
	}, quietEnv...)
}

// assembly compiles a case against the runtime under test, once for all configurations unless
// shortcuts are off.
func (t *toolchain) assembly(ctx context.Context, c *compiler.Case) ([]byte, error) {
	if t.NoShortcuts {
		return t.sdk.compile(ctx, c.Context(), t.runtime.references(), false)
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", c.Flags, c.Sources))
	return t.assemblies.Get(string(key[:]), func() ([]byte, error) {
		return t.sdk.compile(ctx, c.Context(), t.runtime.references(), true)
	})
}

// compile returns the assembly of a unit. If shared, the server is asked first. Whatever that
// does not compile goes to a csc of its own, so a diagnostic, crash or hang is always csc's.
func (s *sdk) compile(ctx context.Context, unit *compiler.Context, references []string, shared bool) ([]byte, error) {
	return proc.InScratch("", func(dir string) ([]byte, error) {
		src, output := filepath.Join(dir, "src"), filepath.Join(dir, "case.dll")
		args := slices.Concat(
			[]string{"-nologo", "-nostdlib", "-optimize+", "-unsafe", "-deterministic", "-utf8output", `-pathmap:"` + src + `"=.`},
			references, unit.Flags, []string{"-target:exe", "-out:../case.dll"})
		for _, name := range unit.Sources {
			if filepath.Ext(name) == ".cs" {
				args = append(args, `"./`+name+`"`)
			}
		}
		if err := errors.Join(unit.Write(src), os.WriteFile(filepath.Join(dir, "arguments"), []byte(strings.Join(args, "\n")), 0o666)); err != nil {
			return nil, err
		}
		if shared && suitsServer(unit) {
			if done, err := s.ask(ctx, dir); err != nil {
				return nil, err
			} else if done {
				return os.ReadFile(output)
			}
		}
		csc := proc.Command{
			Args: []string{s.runtime.host(), "exec", filepath.Join(s.roslyn, "csc.dll"), "-noconfig", "@../arguments"},
			Dir:  src, Env: s.env(dir), Timeout: s.timeout,
		}
		if _, err := compiler.Step(ctx, "the C# compiler", csc, diagnose); err != nil {
			return nil, err
		}
		if err := compiler.Produced("the C# compiler", output); err != nil {
			return nil, err
		}
		return os.ReadFile(output)
	})
}

// languageFlag matches the flags that Roslyn's library applies in full. csc itself acts on others.
var languageFlag = regexp.MustCompile(`^[-/](d|define|checked|o|optimize|unsafe|langversion|nullable|nowarn|m|main)([-+]|:[^\s"]*)?$`)

// suitsServer reports whether the server would do exactly what csc does. csc also guesses the
// encoding of a file that is not UTF-8.
func suitsServer(unit *compiler.Context) bool {
	return !slices.ContainsFunc(unit.Flags, func(flag string) bool { return !languageFlag.MatchString(flag) }) &&
		!slices.ContainsFunc(unit.Sources, func(name string) bool { return !utf8.Valid(unit.Files[name]) })
}

var diagnostic = regexp.MustCompile(`(?m)(^|: )error CS\d+: `)

func diagnose(what string, r proc.Result) *result.Failure {
	if r.Code == 1 && diagnostic.MatchString(r.Output) {
		return result.Failf(result.CompileError, r.Output, "%s rejected the source", what)
	}
	return result.Failf(result.CompilerCrash, r.Output, "%s crashed", what)
}
