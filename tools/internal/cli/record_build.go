package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/compiler/dotnet"
	"stressgate/tools/internal/compiler/golang"
	"stressgate/tools/internal/compiler/llvm"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/replay"
)

// A build reaches stressgate through hooks: scripts that run `stressgate __step COMPILER TOOL ARGS`.
const (
	stepWord = "__step"
	// These tell a hook which stressgate is recording, into which spool, and where the build started.
	selfVariable  = "STRESSGATE_RECORDER"
	spoolVariable = "STRESSGATE_SPOOL"
	topVariable   = "STRESSGATE_BUILD_DIR"
	// errorsName is the file in the spool that says why steps could not be recorded.
	errorsName = "errors"
)

var hookDir = lazy.Regexp(`/hooks/[0-9a-f]{16}$`)

// hook writes a script that runs a tool and records it. A build system may remember the script's
// path, so it is kept in the cache, and with no recording under way it only runs the tool.
func (r *recording) hook(kind, name string, tool ...string) (string, error) {
	command := strings.TrimSpace(proc.ShellLine(tool...) + ` "$@"`)
	text := fmt.Sprintf("#!/bin/sh\n[ -n \"$%s\" ] || exec %s\n", selfVariable, command)
	if kind == golang.Name { // stressgate takes longer to start than most tools take in all, so it comes only after a compilation.
		text += fmt.Sprintf("case $1 in %s) %s || exit ;; *) exec %[2]s ;; esac\n", golang.CompilerPattern, command)
		text += "export GOMAXPROCS=1 GOGC=400\n" // It is then too brief to repay threads or a collection.
	}
	text += fmt.Sprintf("exec \"$%s\" %s %s %s\n", selfVariable, stepWord, kind, command)
	path, err := filepath.Abs(filepath.Join(r.cache, "hooks", compiler.Digest([]byte(name + text))[:16], name))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, []byte(text), 0o777, renameio.WithTempDir(filepath.Dir(path)))
}

// buildEnv returns what a build's environment needs for the compilers in it to be recorded.
func (r *recording) buildEnv(ctx context.Context, kind, top, log string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	env := []string{selfVariable + "=" + self, spoolVariable + "=" + string(r.spool), topVariable + "=" + top}
	path := os.Getenv("PATH")
	if kind != llvm.Name {
		hook, err := r.hook(golang.Name, "stressgate-toolexec")
		if err != nil {
			return nil, err
		}
		if strings.ContainsAny(hook, `'"`) { // GOFLAGS has no way to escape a quote.
			path, hook = filepath.Dir(hook)+string(filepath.ListSeparator)+path, filepath.Base(hook)
		}
		env = append(env, golang.BuildEnv(ctx, hook)...)
	}
	if kind != golang.Name {
		for name, driver := range llvm.Drivers() {
			hook, err := r.hook(llvm.Name, name, driver)
			if err != nil {
				return nil, err
			}
			path = filepath.Dir(hook) + string(filepath.ListSeparator) + path
		}
		env = append(env, llvm.LogEnv(log)...)
	}
	return append(env, "PATH="+path), nil
}

func (r *recording) build(ctx context.Context, command []string) error {
	kind := r.name
	if first := filepath.Base(command[0]); kind == "" && (first == golang.Name || first == dotnet.Name) {
		kind = first
	}
	switch {
	case kind == dotnet.Name:
		return r.dotnetProgram(ctx, command)
	case kind != "" && kind != golang.Name && kind != llvm.Name:
		if _, err := all.Named(r.workspace.catalog, kind); err != nil {
			return err
		}
		return fmt.Errorf("%s is recorded by its own compile command; name its sources in place of a build", kind)
	case r.toolchain != "" || r.tools != nil:
		return errors.New("a build chooses its own compiler; set that with PATH or CC, and not with --toolchain or --tool")
	}
	top, err := os.Getwd()
	if err != nil {
		return err
	}
	log := filepath.Join(string(r.spool), "log")
	env, err := r.buildEnv(ctx, kind, top, log)
	if err != nil {
		return err
	}
	if driver := llvm.Drivers()[command[0]]; driver != "" && kind != golang.Name {
		command = slices.Concat([]string{"/usr/bin/env"}, command) // It must search the new PATH.
	}
	// The build's own output is progress, and not this command's result.
	buildErr := runAttached(ctx, command, env, r.stderr)
	if problems, err := os.ReadFile(filepath.Join(string(r.spool), errorsName)); err == nil {
		return errors.New(strings.Join(slices.Compact(strings.Split(strings.TrimSpace(string(problems)), "\n")), "\n"))
	}
	if exit, ok := errors.AsType[*exec.ExitError](buildErr); ok {
		return r.refuse(fmt.Sprintf("the build failed with %v", exit))
	} else if buildErr != nil {
		return buildErr
	}
	// A clang that was called by its path met no hook, and has only logged its commands.
	text, err := os.ReadFile(log)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return (&llvm.Build{Top: top, To: r.spool}).Capture(ctx, string(text), "")
}

// runAttached runs a command of the user's as their shell would, with more in its environment.
func runAttached(ctx context.Context, command, env []string, stdout io.Writer) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), os.Stdin, stdout, os.Stderr
	proc.InterruptTree(cmd)
	return cmd.Run()
}

// recordStep records one call of a tool by a build, if it compiled something. Go's hook has run the
// tool already, and clang's has not.
func (a *app) recordStep(ctx context.Context, kind string, command []string) error {
	spool := replay.Spool(os.Getenv(spoolVariable))
	if spool == "" {
		return errors.New(stepWord + " is only for the hooks of a build that is being recorded")
	}
	var toolErr, err error
	if kind != golang.Name {
		toolErr, err = proc.InScratch("", func(dir string) (error, error) { return a.clangStep(ctx, command, spool, filepath.Join(dir, "log")) })
	} else if golang.IsCompilation(command) {
		err = golang.Capture(command, spool)
	}
	if exit, ok := errors.AsType[*exec.ExitError](toolErr); ok {
		os.Exit(exit.ExitCode())
	}
	if err != nil { // The build may carry on, and must not then be taken as recorded.
		if f, openErr := os.OpenFile(filepath.Join(string(spool), errorsName), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); openErr == nil {
			fmt.Fprintln(f, err)
			_ = f.Close()
		}
	}
	return errors.Join(toolErr, err)
}

// clangStep returns how clang failed, or else how recording it did.
func (a *app) clangStep(ctx context.Context, command []string, spool replay.Spool, log string) (toolErr, err error) {
	// A wrapper such as ccache looks for the real clang on PATH, and must not find a hook again.
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), hookDir().MatchString)
	toolErr = runAttached(ctx, command, append(llvm.LogEnv(log), "PATH="+strings.Join(path, string(filepath.ListSeparator))), a.stdout)
	text, _ := os.ReadFile(log) // There is none if it ran nothing.
	here, err := os.Getwd()
	if toolErr != nil || err != nil {
		return toolErr, err
	}
	return nil, (&llvm.Build{Top: os.Getenv(topVariable), To: spool}).Capture(ctx, string(text), here)
}

func (r *recording) openNamed(ctx context.Context, name string) (compiler.Compiler, error) {
	kind, err := all.Named(r.workspace.catalog, name)
	if err != nil {
		return nil, err
	}
	return r.open(ctx, r.workspace, kind, r.cache)
}

func (r *recording) dotnetProgram(ctx context.Context, command []string) error {
	if r.toolchain == "" && strings.Contains(command[0], "/") {
		host, err := filepath.EvalSymlinks(command[0])
		if err != nil {
			return err
		}
		r.toolchain = filepath.Dir(host)
	}
	c, err := r.openNamed(ctx, dotnet.Name)
	if err != nil {
		return err
	}
	defer compiler.Close(c)
	host, err := r.workspace.catalog.Select([]string{"host"}, config.DefaultSeed)
	if err != nil {
		return err
	}
	return dotnet.RecordProgram(ctx, c, host[0], command, r.spool)
}

func (r *recording) compileCommands(ctx context.Context, _ []string) error {
	top, err := os.Getwd()
	if err != nil {
		return err
	}
	clang := sync.OnceValues(func() (string, error) {
		c, err := r.openNamed(ctx, llvm.Name)
		if err != nil {
			return "", err
		}
		return llvm.Clang(c)
	})
	return (&llvm.Build{Top: top, To: r.spool}).CaptureDatabase(ctx, r.database, r.toolchain != "" || r.tools != nil, clang)
}
