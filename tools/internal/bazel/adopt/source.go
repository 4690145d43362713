package adopt

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"stressgate/tools/internal/lazy"

	"github.com/bazelbuild/buildtools/build"
)

// Source says where Bazel gets stressgate: from a directory, a release archive or a commit.
type Source struct {
	// Path is absolute, or from the workspace root.
	Path            string
	Archive, SHA256 string
	Git, Commit     string
}

// fetch is a Source as Bazel takes it.
type fetch struct {
	// override is the function for MODULE.bazel. rule is that for WORKSPACE, and bzl its file.
	override, rule, bzl string
	attrs               string
}

var (
	archiveName = lazy.Regexp(`^(stressgate-\d.*)\.tar\.gz$`)
	wholeCommit = lazy.Regexp(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
)

func quote(text string) string { return build.FormatString(&build.StringExpr{Value: text}) }

func (s Source) fetch(root string) (fetch, error) {
	switch {
	case s.Path != "":
		dir := s.Path
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(root, dir)
		}
		if _, err := os.Stat(filepath.Join(dir, "rules", "private", "with_policy.bzl")); err != nil {
			return fetch{}, fmt.Errorf("--path: %s is not a copy of stressgate; name a clone, or an unpacked release", dir)
		}
		return fetch{"local_path_override", "local_repository", "", "path = " + quote(s.Path)}, nil
	case s.Archive != "":
		address, err := url.Parse(s.Archive)
		if err != nil || address.Scheme == "" || !archiveName().MatchString(path.Base(address.Path)) {
			return fetch{}, fmt.Errorf("--archive: %q is not the https:// or file:// URL of a stressgate-VERSION.tar.gz", s.Archive)
		}
		digest, err := hex.DecodeString(s.SHA256)
		if err != nil || len(digest) != 32 {
			return fetch{}, fmt.Errorf("--sha256: %q is not 64 hexadecimal digits; copy the archive's from SHA256SUMS", s.SHA256)
		}
		return fetch{"archive_override", "http_archive", "http.bzl", fmt.Sprintf("integrity = %q, strip_prefix = %s, urls = [%s]",
			"sha256-"+base64.StdEncoding.EncodeToString(digest), quote(strings.TrimSuffix(path.Base(address.Path), ".tar.gz")), quote(s.Archive))}, nil
	case s.Git != "":
		if !wholeCommit().MatchString(s.Commit) {
			return fetch{}, fmt.Errorf("--commit: %q is not a whole commit id; give what `git rev-parse` prints", s.Commit)
		}
		if !strings.Contains(s.Git, ":") && !filepath.IsAbs(s.Git) {
			return fetch{}, fmt.Errorf("--git: Bazel cannot fetch from the relative path %q; give a URL, or an absolute path", s.Git)
		}
		return fetch{"git_override", "git_repository", "git.bzl", fmt.Sprintf("commit = %q, remote = %s", s.Commit, quote(s.Git))}, nil
	}
	return fetch{}, errors.New("stressgate is in no registry, so say where Bazel gets it: --path DIR, --archive URL --sha256 HEX, or --git URL --commit ID")
}
