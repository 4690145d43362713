// Package history reads the policy from git: as a commit had it, and since when it has had each entry.
package history

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/yamlfile"
)

// Repo is a workspace in a git checkout, which may be a directory below the checkout's top.
type Repo struct {
	root, prefix string
	// Shallow says that old commits are missing.
	Shallow bool
}

// Open opens the checkout that holds a workspace.
func Open(ctx context.Context, root string) (*Repo, error) {
	r := &Repo{root: root}
	out, err := r.git(ctx, "", "rev-parse", "--is-shallow-repository", "--show-prefix")
	if err != nil {
		return nil, fmt.Errorf("%s is not in a git checkout that can be read: %w", root, err)
	}
	shallow, prefix, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	r.Shallow, r.prefix = shallow == "true", prefix
	return r, nil
}

func (r *Repo) git(ctx context.Context, stdin string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs", "-C", r.root}, args...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// Head returns the commit that is checked out at root, or "" if there is none.
func Head(ctx context.Context, root string) string {
	commit, _ := (&Repo{root: root}).git(ctx, "", "rev-parse", "--verify", "--quiet", "HEAD")
	return strings.TrimSpace(commit)
}

// MergeBase returns the commit at which the checked-out branch left ref.
func (r *Repo) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.git(ctx, "", "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if err != nil {
		return "", fmt.Errorf("%q is not a commit in this checkout; fetch it, or name another, such as origin/main", ref)
	}
	base, err := r.git(ctx, "", "merge-base", strings.TrimSpace(commit), "HEAD")
	if err != nil {
		return "", fmt.Errorf("%q and HEAD have no commit in common here; in a shallow clone, run `git fetch --unshallow`", ref)
	}
	return strings.TrimSpace(base), nil
}

type object struct{ id, kind, data string }

// objects reads some paths of a commit, following links as Bazel does. What is missing has no kind.
func (r *Repo) objects(ctx context.Context, commit string, names []string) ([]object, error) {
	var request strings.Builder
	for _, name := range names {
		if strings.Contains(name, "\n") {
			return nil, fmt.Errorf("%q has a line break in its name; rename it", name)
		}
		fmt.Fprintf(&request, "%s:%s\n", commit, strings.TrimPrefix(path.Join("/", r.prefix, name), "/"))
	}
	out, err := r.git(ctx, request.String(), "cat-file", "--batch", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	objects, reply := make([]object, len(names)), bufio.NewReader(strings.NewReader(out))
	for i := range objects {
		header, _ := reply.ReadString('\n')
		if strings.HasSuffix(header, " missing\n") {
			continue
		}
		// It is "ID KIND SIZE", or "PROBLEM SIZE" for a link that leads nowhere in the commit.
		words := strings.Fields(header)
		if len(words) < 2 {
			return nil, fmt.Errorf("git cat-file: unexpected answer %q", header)
		}
		size, _ := strconv.Atoi(words[len(words)-1])
		data := make([]byte, size+1)
		if _, err := io.ReadFull(reply, data); err != nil {
			return nil, fmt.Errorf("git cat-file: %w", err)
		}
		if len(words) == 3 {
			objects[i] = object{words[0], words[1], string(data[:size])}
		}
	}
	return objects, nil
}

// read returns the policy files under some directories of a commit, by name.
func (r *Repo) read(ctx context.Context, commit string, dirs []string) (map[string]string, error) {
	files := map[string]string{}
	for names, depth := dirs, 0; len(names) > 0; depth++ {
		if depth > policy.MaxDirDepth {
			return nil, fmt.Errorf("%s: policy directories nest deeper than %d; look for a link that loops", names[0], policy.MaxDirDepth)
		}
		objects, err := r.objects(ctx, commit, names)
		if err != nil {
			return nil, err
		}
		var deeper []string
		for i, o := range objects {
			if o.kind == "blob" && policy.IsFile(names[i]) {
				files[names[i]] = o.data
			} else if o.kind == "tree" {
				list, err := r.git(ctx, "", "ls-tree", "-z", "--full-tree", o.id)
				if err != nil {
					return nil, err
				}
				for item := range strings.SplitSeq(strings.TrimSuffix(list, "\x00"), "\x00") {
					about, name, _ := strings.Cut(item, "\t")
					if regular := strings.HasPrefix(about, "100"); name != "" && name[0] != '.' && (!regular || policy.IsFile(name)) {
						deeper = append(deeper, path.Join(names[i], name))
					}
				}
			}
		}
		names = deeper
	}
	return files, nil
}

// ErrInvalid marks a commit whose policy has mistakes.
var ErrInvalid = errors.New("the policy at the base is not valid")

// Load returns the policy in some directories, named from the workspace root, as a commit had it.
// A directory that the commit lacks is empty. With ErrInvalid comes as much as could be read.
func (r *Repo) Load(ctx context.Context, commit string, dirs []string) (*policy.Policy, error) {
	for _, dir := range dirs {
		if filepath.IsAbs(dir) {
			return nil, fmt.Errorf("%s is outside the workspace, so it has no history here; give a directory inside it", dir)
		}
	}
	texts, err := r.read(ctx, commit, dirs)
	if err != nil {
		return nil, err
	}
	definitions, err := r.objects(ctx, commit, []string{config.UserFile})
	if err != nil {
		return nil, err
	}
	// A change may remove a configuration together with the entries that name it.
	catalog, catalogErr := proc.InScratch("", func(dir string) (*config.Catalog, error) {
		file := filepath.Join(dir, "definitions.yaml")
		if err := os.WriteFile(file, []byte(definitions[0].data), 0o666); err != nil {
			return nil, err
		}
		return config.Load(file)
	})
	if catalog == nil {
		return nil, catalogErr
	}
	var files []policy.File
	for name := range texts {
		files = append(files, policy.File{Name: name, Path: name})
	}
	slices.SortFunc(files, func(a, b policy.File) int { return strings.Compare(a.Name, b.Name) })
	p, err := policy.LoadFrom(files, catalog, func(name string) ([]byte, error) { return yamlfile.ReadFrom(strings.NewReader(texts[name])) })
	if err = errors.Join(catalogErr, err); err != nil {
		return p, fmt.Errorf("%w:\n%w", ErrInvalid, err)
	}
	return p, nil
}

var addedID = lazy.Regexp(`(?:^\+[\s-]*|[{,]\s*)["']?id["']?\s*:\s*["']?([\w.-]+)`)

// FirstSeen returns the day on which each id first entered some directories, up to a commit. An
// entry that was removed and put back keeps its first day.
func (r *Repo) FirstSeen(ctx context.Context, commit string, dirs []string) (map[string]time.Time, error) {
	out, err := r.git(ctx, "", append([]string{
		"log", "--format=%x00%ct", "--patch", "--root", "--unified=0", "--text", "--no-renames", "--no-color", "--no-ext-diff",
		"--no-textconv", "--no-show-signature", "--first-parent", "-m", commit, "--",
	}, dirs...)...)
	if err != nil {
		return nil, err
	}
	first := map[string]time.Time{}
	var day time.Time
	for line := range strings.Lines(out) {
		if stamp, ok := strings.CutPrefix(line, "\x00"); ok {
			seconds, _ := strconv.ParseInt(strings.TrimSpace(stamp), 10, 64)
			day = policy.Day(time.Unix(seconds, 0))
		} else if line[0] == '+' && strings.Contains(line, "id") {
			for _, m := range addedID().FindAllStringSubmatch(line, -1) {
				if known, ok := first[m[1]]; !ok || day.Before(known) {
					first[m[1]] = day
				}
			}
		}
	}
	return first, nil
}
