package dotnet

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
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
	timeout time.Duration

	mu     sync.Mutex
	server *server
	// serverless is set once the server has failed to start.
	serverless bool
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
			return &sdk{runtime: in, roslyn: filepath.Join(in.root, "sdk", version, roslyn), timeout: o.Timeout}, nil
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
	compile := func() ([]byte, error) { return t.compile(ctx, c.Context()) }
	if t.NoShortcuts {
		return compile()
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", c.Flags, c.Sources))
	return t.assemblies.Get(string(key[:]), compile)
}

// compile returns the assembly of a unit. The server is asked first. Whatever that
// does not compile goes to a csc of its own, so a diagnostic, crash or hang is always csc's.
func (t *toolchain) compile(ctx context.Context, unit *compiler.Context) ([]byte, error) {
	s := t.sdk
	return proc.InScratch("", func(dir string) ([]byte, error) {
		src, output := filepath.Join(dir, "src"), filepath.Join(dir, "case.dll")
		args := slices.Concat(
			[]string{"-nologo", "-nostdlib", "-optimize+", "-unsafe", "-deterministic", "-utf8output", "-parallel-", `-pathmap:"` + src + `"=.`},
			t.runtime.references(), unit.Flags, []string{"-target:exe", "-out:../case.dll"})
		for _, name := range unit.Sources {
			if filepath.Ext(name) == ".cs" {
				args = append(args, `"./`+name+`"`)
			}
		}
		if err := errors.Join(unit.Write(src), os.WriteFile(filepath.Join(dir, "arguments"), []byte(strings.Join(args, "\n")), 0o666)); err != nil {
			return nil, err
		}
		command := []string{"-noconfig", "@../arguments"}
		if t.NoShortcuts || !suitsServer(unit) || !s.ask(ctx, src, command) {
			csc := proc.Command{
				Args: append([]string{s.runtime.host(), "exec", filepath.Join(s.roslyn, "csc.dll")}, command...),
				Dir:  src, Env: s.env(dir), Timeout: s.timeout,
			}
			if _, err := compiler.Step(ctx, "the C# compiler", csc, diagnose); err != nil {
				return nil, err
			}
		}
		if err := compiler.Produced("the C# compiler", output); err != nil {
			return nil, err
		}
		return os.ReadFile(output)
	})
}

// languageFlag matches the flags that only say how to compile. Others can load code into the compiler.
var languageFlag = lazy.Regexp(`^[-/](d|define|checked|o|optimize|unsafe|langversion|nullable|nowarn|warnaserror|debug|m|main)([-+]|:[^\s"]*)?$`)

// suitsServer reports whether a unit can leave no trace in a compiler that others share.
func suitsServer(unit *compiler.Context) bool {
	return !slices.ContainsFunc(unit.Flags, func(flag string) bool { return !languageFlag().MatchString(flag) })
}

var diagnostic = lazy.Regexp(`(?m)(^|: )error CS\d+: `)

func diagnose(what string, r proc.Result) *result.Failure {
	if r.Code == 1 && diagnostic().MatchString(r.Output) {
		return result.Failf(result.CompileError, r.Output, "%s rejected the source", what)
	}
	return result.Failf(result.CompilerCrash, r.Output, "%s crashed", what)
}
