// Package custom drives a compiler that a workspace has described in YAML.
package custom

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

type toolchain struct {
	*config.Description
	options compiler.Options
	// paths has the absolute path of each tool.
	paths   map[string]string
	version string
}

var versionPattern = lazy.Regexp(`\d+(\.\d+){1,2}|\d+`)

// Open finds a described compiler's tools: each is the one in o.Tools, or else the description's
// program in o.Root, in the workspace, or on PATH.
func Open(ctx context.Context, d *config.Description, o compiler.Options) (compiler.Compiler, error) {
	names := slices.Sorted(maps.Keys(d.Tools))
	if err := o.CheckTools(names...); err != nil {
		return nil, err
	}
	t := &toolchain{Description: d, options: o, paths: map[string]string{}, version: "0.0.0"}
	for _, name := range names {
		path, err := locate(d.Tools[name], o)
		if given := o.Tools[name]; given != "" {
			path, err = given, nil
		}
		if err != nil {
			return nil, fmt.Errorf("compiler %s has no tool %s (%w); pass --tool %[2]s=PATH, or under Bazel give its label in tools", d.Name, name, err)
		}
		if t.paths[name], err = filepath.Abs(path); err != nil {
			return nil, err
		}
	}
	if d.Commands["version"] == nil {
		return t, nil
	}
	r, err := proc.Run(ctx, proc.Command{Args: t.expand("version", nil), Env: t.env(), Timeout: compiler.DefaultTimeout})
	if err != nil {
		return nil, fmt.Errorf("compiler %s: %w", d.Name, err)
	}
	// A name such as x86_64-gcc may come first, so a dotted number wins over a bare one.
	found := versionPattern().FindAllString(r.Output, -1)
	if !r.OK() || found == nil {
		return nil, fmt.Errorf("the version command of compiler %s gave no version (%s): %q", d.Name, r.Status(), r.Output)
	}
	t.version = found[max(0, slices.IndexFunc(found, func(v string) bool { return strings.Contains(v, ".") }))]
	t.version += strings.Repeat(".0", 2-strings.Count(t.version, "."))
	return t, nil
}

func locate(program string, o compiler.Options) (string, error) {
	switch {
	case o.Workspace == "": // Under Bazel, every tool must be a declared input.
		return "", fmt.Errorf("none was given")
	case o.Root != "" && !strings.Contains(program, "/"):
		return exec.LookPath(filepath.Join(o.Root, "bin", program))
	case strings.Contains(program, "/") && !filepath.IsAbs(program):
		return exec.LookPath(filepath.Join(cmp.Or(o.Root, o.Workspace), program))
	}
	return exec.LookPath(program)
}

func (t *toolchain) Name() string                    { return t.Description.Name }
func (t *toolchain) Version() string                 { return t.version }
func (t *toolchain) Needs([]*compiler.Case) []string { return nil }

func (t *toolchain) env() []string {
	env := []string{"PATH=/usr/bin:/bin", "LC_ALL=C"}
	if dir := os.Getenv("TEST_SRCDIR"); dir != "" { // A tool that Bazel built finds its own data there.
		env = append(env, "RUNFILES_DIR="+dir)
	}
	return append(env, t.Env...)
}

// expand fills in a command's placeholders. What is filled in is never read as one again.
func (t *toolchain) expand(command string, values map[string][]string) []string {
	var args []string
	for _, word := range t.Commands[command] {
		if list, ok := values[word]; ok {
			args = append(args, list...)
			continue
		}
		args = append(args, config.Placeholder().ReplaceAllStringFunc(word, func(mark string) string {
			return cmp.Or(t.paths[strings.Trim(mark, "{}")], strings.Join(values[mark], " "))
		}))
	}
	return args
}
