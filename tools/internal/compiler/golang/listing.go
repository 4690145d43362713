package golang

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"stressgate/tools/internal/compiler"
)

// clockGrain is the longest that a file system's clock may stand still.
const clockGrain = 2 * time.Second

// answer is what the go command once said of a library. Even with nothing to build, asking it
// again takes longer than compiling, linking and running a case.
type answer struct {
	Library *library `json:"library"`
	// Stamp covers the files that the library was built from.
	Stamp string `json:"stamp"`
}

// listedLibrary is buildLibrary, unless nothing has changed since an earlier run's.
func (p *plan) listedLibrary(ctx context.Context) (*library, error) {
	// A development build has a build id, by which the go command sees even through a wrapper.
	if p.NoShortcuts || p.underBazel() || strings.Contains(p.version, "-") {
		return p.buildLibrary(ctx)
	}
	cache, err := filepath.Abs(p.Store.Cache)
	if err != nil {
		return nil, err
	}
	store := compiler.Store{Offered: []string{cache}, Export: cache}
	name := fmt.Sprintf("go-listings/%.16x.json", sha256.Sum256(fmt.Appendln(nil, cache, p.Root, p.Tools, p.version, p.listingKey(), p.listFlags())))
	if known, _, _ := compiler.Find(store, name, p.holds); known != nil { // One that cannot be read is made again.
		return known.Library, nil
	}
	start := time.Now()
	lib, err := p.buildLibrary(ctx)
	if err != nil || len(lib.Broken) > 0 || slices.ContainsFunc(p.needs, func(path string) bool { return lib.Archives[path] == "" }) {
		return lib, err
	}
	// A file that changed about now may not be the one that was compiled.
	if stamp, changed, err := p.stamp(lib); err == nil && changed.Before(start.Add(-clockGrain)) {
		_ = store.Keep(name, answer{lib, stamp}) // Without it, the next run is only slower.
	}
	return lib, nil
}

// holds reports whether the go command would give the same library now.
func (t *toolchain) holds(a *answer) bool {
	if a.Library == nil {
		return false
	}
	now := time.Now()
	for _, archive := range a.Library.Archives {
		// The go command deletes what it has not seen used for some days.
		if os.Chtimes(archive, now, now) != nil {
			return false
		}
	}
	stamp, _, err := t.stamp(a.Library)
	return err == nil && stamp == a.Stamp
}

// stamp digests the identity and times of the tools and of the library's sources, and returns when
// the last of them changed. No program can set the time of change, as it can that of modification.
func (t *toolchain) stamp(lib *library) (stamp string, changed time.Time, err error) {
	files := []string{t.tool("compile"), t.tool("asm"), filepath.Join(t.Root, "bin", "go"), filepath.Join(t.Root, "go.env")}
	dirs := []string{filepath.Join(t.Root, "pkg", "include")}
	for _, path := range slices.Sorted(maps.Keys(lib.Archives)) {
		dirs = append(dirs, filepath.Join(t.Root, "src", path))
	}
	for _, dir := range dirs {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return "", changed, err
		}
		files = append(files, dir)
		for _, e := range entries {
			if !e.IsDir() && !strings.HasSuffix(e.Name(), "_test.go") {
				files = append(files, dir+"/"+e.Name())
			}
		}
	}
	digest := sha256.New()
	for _, file := range files {
		var stat syscall.Stat_t
		if err := syscall.Stat(file, &stat); err != nil {
			return "", changed, err
		}
		at := changeTime(&stat)
		fmt.Fprintln(digest, file, stat.Dev, stat.Ino, stat.Size, at.UnixNano())
		if at.After(changed) {
			changed = at
		}
	}
	return fmt.Sprintf("%x", digest.Sum(nil)), changed, nil
}
