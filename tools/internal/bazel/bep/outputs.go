package bep

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"stressgate/tools/internal/junit"
)

// inline starts the URI of a file whose contents are in the stream.
const inline = "data:;base64,"

// clockSlack allows for file systems that round their times.
const clockSlack = 2 * time.Second

// Local returns the path of a file URI, or "".
func Local(uri string) string {
	if u, err := url.Parse(uri); err == nil && u.Scheme == "file" {
		return u.Path
	}
	return ""
}

// Output returns a run's XML or Log, if what is here can be shown to be that run's. Every run of a
// test writes to the same path, and the stream has no digest for a local file, so its time must tell.
func (b *Build) Output(t *Target, run Run, uri string) ([]byte, error) {
	if data, ok := strings.CutPrefix(uri, inline); ok {
		return base64.StdEncoding.DecodeString(data)
	}
	name := Local(uri)
	switch {
	case uri == "" && run.Kept:
		return nil, fmt.Errorf("an earlier run did not download it; give Bazel %s, and once --nouse_action_cache", DownloadFlags[0])
	case uri == "":
		return nil, errors.New("the event stream names none")
	case name == "":
		return b.downloaded(t, uri)
	}
	data, written, err := readFile(name)
	earliest := b.Start
	if run.Kept {
		// The test's time may be a remote worker's, by a clock of its own.
		earliest = time.UnixMilli(run.Start).Add(-time.Minute)
	}
	switch {
	case err != nil:
		return nil, err
	case !b.End.IsZero() && written.Truncate(time.Millisecond).After(b.End):
		return nil, fmt.Errorf("%s was written after this run ended", name)
	case written.Before(earliest.Add(-clockSlack)):
		return nil, fmt.Errorf("%s is older than this run", name)
	}
	return data, nil
}

func readFile(name string) ([]byte, time.Time, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, time.Time{}, err
	}
	defer f.Close()
	data, readErr := io.ReadAll(io.LimitReader(f, junit.MaxBytes+1))
	info, err := f.Stat() // This comes second, so that it shows a write during the read.
	if err := errors.Join(readErr, err); err != nil {
		return nil, time.Time{}, err
	}
	return data, info.ModTime(), nil
}

// downloaded finds Bazel's copy of a blob of the remote cache, whose URI ends in its hash and size.
func (b *Build) downloaded(t *Target, uri string) ([]byte, error) {
	hash, size := path.Base(path.Dir(uri)), path.Base(uri)
	repo, rest, _ := strings.Cut(t.Label, "//")
	if repo != "" {
		repo = "external/" + repo[1:]
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace
	dir := filepath.Join(literal(b.ExecRoot), "bazel-out", "*", "testlogs", literal(repo), literal(strings.Replace(rest, ":", "/", 1)))
	for _, pattern := range []string{"test.*", "*/test.*"} { // Shards and repeated runs have directories.
		names, _ := filepath.Glob(filepath.Join(dir, pattern))
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && fmt.Sprint(info.Size()) == size {
				if data, _, _ := readFile(name); fmt.Sprintf("%x", sha256.Sum256(data)) == hash {
					return data, nil
				}
			}
		}
	}
	return nil, fmt.Errorf("%s has no copy on this machine; give Bazel %s", uri, strings.Join(DownloadFlags, " "))
}

// DownloadFlags make Bazel keep each test.xml on this machine, and name it there, whatever else stays remote.
var DownloadFlags = []string{`--remote_download_regex=.*/test[.]xml`, "--nobuild_event_json_file_path_conversion"}
