package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/bazel/adopt"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/policy/history"
)

// workspace is the directory that cases are named from, with its definitions and policy.
type workspace struct {
	root    string
	catalog *config.Catalog
}

// openWorkspace takes the nearest Bazel workspace or git checkout, or else the current directory.
func openWorkspace() (*workspace, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	w := &workspace{root: here}
	for dir := here; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || adopt.IsWorkspace(dir) {
			w.root = dir
			break
		}
	}
	definitions := filepath.Join(w.root, config.UserFile)
	if !fileio.Exists(definitions) {
		definitions = ""
	}
	w.catalog, err = config.Load(definitions)
	return w, err
}

// name returns a file's path from the workspace root, or its absolute path if it is outside.
func (w *workspace) name(path string) (string, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if rel, err := filepath.Rel(w.root, abs); err == nil && filepath.IsLocal(rel) {
		return rel, nil
	}
	// One of the two may have been reached through a link.
	root, _ := filepath.EvalSymlinks(w.root)
	dir, _ := filepath.EvalSymlinks(filepath.Dir(abs))
	if rel, err := filepath.Rel(root, filepath.Join(dir, filepath.Base(abs))); err == nil && dir != "" && filepath.IsLocal(rel) {
		return rel, nil
	}
	return abs, nil
}

// path is the reverse of name.
func (w *workspace) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.root, name)
}

// policyFlags are the options of every command that reads the policy.
type policyFlags struct {
	dirs []string
	// declared is the same from the workspace root, as the workspace declares it.
	declared []string
	asOf     string
}

func (f *policyFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.dirs, "policy", nil, "read the policy from `DIR` (repeatable; default: those that MODULE.bazel lists, or policies/)")
	cmd.Flags().StringVar(&f.asOf, "as-of", os.Getenv(policy.AsOfVariable),
		"judge expiry on `DATE`, or on the day of the checked-out \"commit\" (default: today, UTC)")
}

// directories returns the paths of the policy's directories, once load has found those declared.
func (f *policyFlags) directories(w *workspace) []string {
	if f.dirs != nil {
		return f.dirs
	}
	if f.declared == nil {
		return []string{w.path(policy.DefaultDir)}
	}
	var dirs []string
	for _, dir := range f.declared {
		dirs = append(dirs, w.path(dir))
	}
	return dirs
}

// load reads the policy, and says how many files it has.
func (f *policyFlags) load(w *workspace) (_ *policy.Policy, _ int, err error) {
	if f.declared == nil {
		if f.declared, err = history.DeclaredDirs(func(name string) ([]byte, error) {
			if info, err := os.Stat(w.path(name)); errors.Is(err, fs.ErrNotExist) || err == nil && info.IsDir() {
				return nil, nil
			}
			return os.ReadFile(w.path(name))
		}); err != nil {
			return nil, 0, err
		}
	}
	dirs := f.directories(w)
	if f.dirs == nil && f.declared == nil && !fileio.Exists(dirs[0]) {
		dirs = nil
	}
	files, err := policy.Find(w.root, dirs)
	if err != nil {
		return nil, 0, err
	}
	p, err := policy.Load(files, w.catalog)
	return p, len(files), err
}

func (f *policyFlags) today(ctx context.Context, w *workspace) (time.Time, error) {
	switch f.asOf {
	case "":
		return policy.Day(time.Now()), nil
	case "commit":
		out, err := exec.CommandContext(ctx, "git", "-C", w.root, "log", "-1", "--no-show-signature", "--format=%ct").Output()
		seconds, parseErr := strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64)
		if err != nil || parseErr != nil {
			return time.Time{}, fmt.Errorf("--as-of commit needs a git commit in %s; give a date instead", w.root)
		}
		return policy.Day(time.Unix(seconds, 0)), nil
	}
	day, err := policy.ParseDate(f.asOf)
	if err != nil {
		return day, fmt.Errorf("--as-of: %w", err)
	}
	return day, nil
}
