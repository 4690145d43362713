package replay

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/proc"
)

// Extract writes one context to an empty directory: its files, a script that compiles them with
// no help from stressgate, and a collection of just that context and its imports.
func (c *Collection) Extract(ctx context.Context, with compiler.Compiler, platform config.Config, name, dir string) error {
	if err := c.check(with); err != nil {
		return err
	}
	entry, unit, err := c.Find(name, platform.Platform.Machine)
	if err != nil {
		return err
	}
	plan, err := with.Plan(platform, nil)
	if err != nil {
		return err
	}
	r, err := replayer(with, plan)
	if err != nil {
		return err
	}
	command, err := r.Unpack(ctx, unit, c, dir)
	if err != nil {
		return err
	}
	text, err := script(command, dir)
	if err != nil {
		return err
	}
	var d Draft
	if err := d.Add(c, entry.ID); err != nil {
		return err
	}
	if err := d.Write(filepath.Join(dir, "context.sgc")); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "run.sh"), []byte(text), 0o777)
}

// script returns a command as a shell script that works wherever dir is moved to.
func script(c proc.Command, dir string) (string, error) {
	line := func(words ...string) string {
		var quoted []string
		for _, word := range words {
			parts := strings.Split(word, dir)
			for i, part := range parts {
				if part != "" || len(parts) == 1 {
					parts[i] = proc.ShellLine(part)
				}
			}
			quoted = append(quoted, strings.Join(parts, `"$here"`))
		}
		return strings.Join(quoted, " ")
	}
	// A file of settings that mentions dir is written by the script.
	var settings strings.Builder
	files, err := os.ReadDir(dir)
	for _, f := range files {
		file := filepath.Join(dir, f.Name())
		if data, _ := os.ReadFile(file); strings.Contains(string(data), dir) {
			fmt.Fprintf(&settings, "printf %%s %s >%s\n", line(string(data)), line(file))
			err = errors.Join(err, os.Remove(file))
		}
	}
	return fmt.Sprintf(`#!/bin/sh
# Repeats one recorded compilation. Set COMPILER to use another binary.
set -e
here=$(cd "$(dirname "$0")" && pwd -P)
[ -n "$COMPILER" ] || COMPILER=%s
%smkdir -p %s
cd %[3]s
printf %%s %s | env -i %s "$COMPILER" %s
`, line(c.Args[0]), settings.String(), line(c.Dir), line(c.Stdin), line(c.Env...), line(c.Args[1:]...)), err
}
