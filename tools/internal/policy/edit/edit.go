// Package edit changes policy files in place. It touches only the lines of the entries concerned,
// and writes nothing until the edited policy has been read back and found to be what was meant.
package edit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v4"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/fileio"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/yamlfile"
)

// Lock makes other editors of a workspace wait, so that none overwrites what another has added.
func Lock(ctx context.Context, root string) (unlock func(), err error) {
	dir, err := os.Open(root)
	if err != nil {
		return nil, err
	}
	// Any other error is from a network file system that has no locks.
	for errors.Is(syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			_ = dir.Close()
			return nil, fmt.Errorf("%w while another command was editing the policy, so nothing was written", context.Cause(ctx))
		}
	}
	return func() { _ = dir.Close() }, nil
}

// Editor collects edits to a policy.
type Editor struct {
	files   []policy.File
	catalog *config.Catalog
	texts   map[string]*text
	// meant holds the entries as they should be after the edits.
	meant []*policy.Entry
	// settings is the rest of the policy, which no edit may change.
	settings string
}

// New returns an editor of a policy that was loaded from files.
func New(p *policy.Policy, files []policy.File, catalog *config.Catalog) *Editor {
	return &Editor{slices.Clone(files), catalog, map[string]*text{}, slices.Clone(p.Entries), settings(p)}
}

func (ed *Editor) open(name string) (*text, error) {
	path := ed.files[slices.IndexFunc(ed.files, func(f policy.File) bool { return f.Name == name })].Path
	if t := ed.texts[path]; t != nil {
		return t, nil
	}
	data, err := yamlfile.Read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	t, err := parse(name, data)
	if err == nil {
		ed.texts[path] = t
	}
	return t, err
}

func (ed *Editor) locate(e *policy.Entry) (*text, item, error) {
	t, err := ed.open(e.Pos.File)
	if err != nil {
		return nil, item{}, err
	}
	it, err := t.find(e)
	return t, it, err
}

// Add appends known issues to a file, which need not exist yet.
func (ed *Editor) Add(file policy.File, entries []*policy.Entry) error {
	if !slices.ContainsFunc(ed.files, func(f policy.File) bool { return f.Name == file.Name }) {
		ed.files = append(ed.files, file)
	}
	t, err := ed.open(file.Name)
	if err != nil {
		return err
	}
	t.add(entries)
	ed.meant = append(ed.meant, entries...)
	return nil
}

// Renew sets the last day of some entries.
func (ed *Editor) Renew(entries []*policy.Entry, day time.Time) error {
	// Going backwards keeps the columns true when two entries share a line.
	for i, e := range slices.Backward(ed.meant) {
		if !slices.Contains(entries, e) {
			continue
		}
		t, it, err := ed.locate(e)
		if err != nil {
			return err
		}
		t.setExpiry(it, day)
		renewed := *e
		renewed.Expires = day
		ed.meant[i] = &renewed
	}
	return nil
}

// Remove deletes entries. It leaves those that cannot go without changing another, and says why.
func (ed *Editor) Remove(entries []*policy.Entry) (left map[*policy.Entry]error) {
	left = map[*policy.Entry]error{}
	removed, gone := map[*policy.Entry]bool{}, map[*yaml.Node]bool{}
	// An alias comes after its anchor, so going backwards removes an anchor's users first.
	entries = slices.SortedFunc(slices.Values(entries), func(a, b *policy.Entry) int { return b.Pos.Line - a.Pos.Line })
	for _, e := range entries {
		t, it, err := ed.locate(e)
		if err == nil {
			err = t.removable(it, gone)
		}
		if err != nil {
			left[e] = err
			continue
		}
		walk(it.node, func(n *yaml.Node) { gone[n] = true })
		start, end := t.extent(it)
		clear(t.lines[start:end])
		removed[e] = true
	}
	ed.meant = slices.DeleteFunc(ed.meant, func(e *policy.Entry) bool { return removed[e] })
	return left
}

func (t *text) removable(it item, gone map[*yaml.Node]bool) (err error) {
	own := map[*yaml.Node]bool{}
	walk(it.node, func(n *yaml.Node) { own[n] = true })
	walk(it.node, func(n *yaml.Node) {
		for _, user := range t.users[n] {
			if !gone[user] && !own[user] {
				err = fmt.Errorf("line %d uses its anchor &%s; move the anchor there first", user.Line, n.Anchor)
			}
		}
	})
	if t.sharesLine(it) {
		return errors.New("it shares its line with other YAML; remove it by hand")
	}
	return err
}

// Change is a file before and after the edits.
type Change struct {
	policy.File
	Before, After string
}

func identity(e *policy.Entry) string {
	return fmt.Sprintf("%q", []any{e.ID, e.Effect(), e.Issue, e.Owner, e.Reason, e.Expires.Format(time.DateOnly)})
}

// settings spells all of a policy but its entries, without positions.
func settings(p *policy.Policy) string {
	required := map[string][]string{}
	add := func(profile string, list []policy.Requirement) {
		for _, r := range list {
			required[profile] = append(required[profile], string(r.Tests), string(r.Executed))
		}
	}
	add("", p.Gate.Required)
	for name, list := range p.Gate.Profiles {
		add(name, list)
	}
	return fmt.Sprintf("%q %q %d %d %s", p.Variables, required, p.Gate.MaxDays, p.Gate.WarnDays, p.Gate.OnExpiry)
}

// Changes returns the edited files, once it has checked that they say what was meant and no more.
func (ed *Editor) Changes() ([]Change, error) {
	var changes []Change
	for _, f := range ed.files {
		if t := ed.texts[f.Path]; t != nil && t.String() != t.before {
			changes = append(changes, Change{f, t.before, t.String()})
		}
	}
	after, err := policy.LoadFrom(ed.files, ed.catalog, func(path string) ([]byte, error) {
		if t := ed.texts[path]; t != nil {
			return []byte(t.String()), nil
		}
		return yamlfile.Read(path)
	})
	if err != nil {
		return nil, fmt.Errorf("nothing was written, since the edited policy would not be valid:\n%w", err)
	}
	if settings(after) != ed.settings {
		return nil, errors.New("nothing was written, since the edit would change the gate's settings or the variables, which share its lines; edit the file by hand")
	}
	surplus := map[string]int{}
	for _, e := range after.Entries {
		surplus[identity(e)]++
	}
	var wrong []string
	for _, e := range ed.meant {
		if surplus[identity(e)]--; surplus[identity(e)] < 0 {
			wrong = append(wrong, fmt.Sprintf("%s (%s)", e.Name(), e.Pos))
		}
	}
	if wrong != nil || len(after.Entries) != len(ed.meant) {
		return nil, fmt.Errorf("nothing was written, since the edit would not leave these as they should be: %s; "+
			"if they share a value through an anchor, name them too, or edit the file by hand", strings.Join(wrong, ", "))
	}
	return changes, nil
}

// Write replaces each file atomically, keeping its permissions and any link to it. Every file is
// prepared before the first is replaced.
func Write(changes []Change) error {
	var pending []*renameio.PendingFile
	for _, c := range changes {
		path := c.Path
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return fileio.CannotWrite(c.Name, err)
		}
		f, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
		if err != nil {
			return fileio.CannotWrite(c.Name, err)
		}
		defer func() { _ = f.Cleanup() }()
		if _, err := f.WriteString(c.After); err != nil {
			return fileio.CannotWrite(c.Name, err)
		}
		pending = append(pending, f)
	}
	for _, f := range pending {
		if err := f.CloseAtomicallyReplace(); err != nil {
			return err
		}
	}
	return nil
}
