//go:build e2e

package install_test

import (
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

const (
	version = "1.2.3"
	name    = "stressgate-" + version
)

// No request is made to this repository. Bazel finds the archive through --distdir.
var releaseArgs = []string{"--repository", "OWNER/REPO", "--maintainer", "LOGIN:1", version}

// release is this checkout, with its uncommitted changes, as a git repository and as released files.
type release struct{ repository, commit, dir string }

func newRelease(t *testing.T) release {
	d := bare(t, nil)
	d.Env = []string{"FROM=" + harness.Root, "GIT_CONFIG_GLOBAL=/dev/null"}
	commit := d.Shell(`git -C "$FROM" ls-files -z --cached --others --exclude-standard | tar -C "$FROM" -c --null --ignore-failed-read -T - | tar -x &&
		git init --quiet && git add --all && git -c user.name=test -c user.email=test@example.com commit --quiet -m test && git rev-parse HEAD`).Exits(0).Stdout
	r := release{d.Path, strings.TrimSpace(commit), filepath.Join(t.TempDir(), "dist")}
	d.Exec("tools/release", append(releaseArgs, r.dir)...).Exits(0)
	return r
}

func (r release) file(t *testing.T, name string) []byte {
	return harness.Must(os.ReadFile(filepath.Join(r.dir, name)))(t)
}

func TestRelease(t *testing.T) {
	r := newRelease(t)
	t.Run("reproducible", r.reproducible)
	t.Run("contents", r.contents)
	t.Run("refusals", r.refusals)
	t.Run("commands", r.commands)
	for _, m := range modes {
		t.Run(m.name, func(t *testing.T) { r.consume(t, m) })
	}
}

func (r release) clone(t *testing.T) *harness.Dir {
	d := &harness.Dir{T: t, Path: filepath.Join(t.TempDir(), "another clöne")}
	bare(t, nil).Exec("git", "clone", "--quiet", r.repository, d.Path).Exits(0)
	return d
}

// The second build is later, and from another directory, umask, time zone and set of preferences.
func (r release) reproducible(t *testing.T) {
	d := r.clone(t)
	home := bare(t, files{"gitconfig": "[tar]\numask = 0\n[core]\nautocrlf = true\n", "goenv": "GOFLAGS=-tags=netgo\nGOARM64=v9.0\n"})
	d.Env = []string{"GIT_CONFIG_GLOBAL=" + home.Path + "/gitconfig", "GOENV=" + home.Path + "/goenv", "GOAMD64=v3", "TZ=Asia/Tokyo", "GZIP=--rsyncable"}
	if harness.Everything() {
		d.Env = append(d.Env, "GOCACHE="+t.TempDir())
	}
	d.Shell("find . -path ./.git -prune -o -exec touch -t 200102030405 {} + && umask 077 && cd docs && ../tools/release " + strings.Join(releaseArgs, " ") + " '../../the dist'").Exits(0)
	d.Exec("diff", "--recursive", r.dir, "../the dist").Exits(0)
	if changes := d.Exec("git", "status", "--porcelain", "--ignored").Exits(0).Stdout; changes != "" {
		t.Errorf("it changed the checkout:\n%s", changes)
	}
}

func (r release) contents(t *testing.T) {
	d := &harness.Dir{T: t, Path: r.dir}
	sums := d.Exec("sha256sum", "--check", "--strict", "SHA256SUMS").Exits(0).Prints(name + ".tar.gz: OK")
	for _, platform := range []string{"linux-amd64", "linux-arm64", "darwin-amd64", "darwin-arm64"} {
		sums.Prints(name + "-" + platform + ": OK")
		settings := map[string]string{}
		for _, s := range harness.Must(buildinfo.ReadFile(filepath.Join(r.dir, name+"-"+platform)))(t).Settings {
			settings[s.Key] = s.Value
		}
		if settings["GOOS"]+"-"+settings["GOARCH"] != platform || settings["CGO_ENABLED"] != "0" {
			t.Errorf("%s was built with %v", platform, settings)
		}
	}
	d.Exec("cat", name+"-licences.txt").Prints("==== stressgate\n\n\n   ", "==== Go\n\nCopyright", "==== github.com/spf13/pflag\n\nCopyright")

	const entry = "registry/modules/stressgate/"
	d.Shell(fmt.Sprintf("tar -xOf %s.tar.gz %[1]s/MODULE.bazel | cmp - %s/MODULE.bazel", name, entry+version)).Exits(0)
	d.Exec("cat", entry+version+"/presubmit.yml").Prints("module_path: e2e/install/" + consumer + "\n")
	var metadata struct {
		Homepage             string
		Repository, Versions []string
		Maintainers          []struct {
			GitHub string
			ID     int `json:"github_user_id"`
		}
	}
	if err := json.Unmarshal(r.file(t, entry+"metadata.json"), &metadata); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(metadata); got != "{https://github.com/OWNER/REPO [github:OWNER/REPO] [1.2.3] [{LOGIN 1}]}" {
		t.Errorf("the metadata is %s", got)
	}
}

func (r release) refusals(t *testing.T) {
	d := r.clone(t)
	d.Exec("tools/release", version).Exits(2).Complains("usage:")
	d.Exec("tools/release", "v1.2", "../out").Exits(2).Complains(`"v1.2" is not a version`)
	d.Exec("tools/release", "--repository", "OWNER/REPO", version, "../out").Exits(2).Complains("needs both")
	d.Exec("tools/release", version, r.dir).Exits(2).Complains("exists")
	d.Write(files{"rules/new.bzl": ""})
	d.Exec("tools/release", version, "../out").Exits(2).Complains("uncommitted")
	if left := harness.Must(os.ReadDir(filepath.Dir(d.Path)))(t); len(left) != 1 {
		t.Errorf("it left %v", left)
	}
}

// Both commands work where there is no workspace, once their source has gone.
func (r release) commands(t *testing.T) {
	clone, bin := r.clone(t), t.TempDir()
	clone.Env = []string{"GOBIN=" + bin, "GOFLAGS=-trimpath", "CGO_ENABLED=0"} // So it shares the release's build cache.
	clone.Exec("go", "install", "./tools/stressgate").Exits(0)
	if err := os.RemoveAll(clone.Path); err != nil {
		t.Fatal(err)
	}
	installed, released := filepath.Join(bin, "stressgate"), filepath.Join(r.dir, name+"-"+runtime.GOOS+"-"+runtime.GOARCH)
	d := bare(t, files{"a.go": "package main\nfunc main() { println(1) }", "a.out": "1\n"})
	d.Exec(installed, "--version").Exits(0).Prints("stressgate version development v0.0.0-", r.commit[:12])
	d.Exec(released, "--version").Exits(0).Prints("stressgate version " + version + " (go1.")
	for _, program := range []string{installed, released} {
		d.WithJSON(func(path string) *harness.Result {
			return d.Exec(program, "run", "--json", path, "--config", "x86-tailcall", "a.go")
		}).Exits(0).Has("a.go", "x86-tailcall", "pass", "pass")
	}
}

// sources returns init's arguments for the archive, and for the git repository.
func (r release) sources(t *testing.T) (archive, git []string) {
	init := []string{"init", "--host-go"}
	sum := fmt.Sprintf("%x", sha256.Sum256(r.file(t, name+".tar.gz")))
	return slices.Concat(init, []string{"--archive", "file://" + r.dir + "/" + name + ".tar.gz", "--sha256", sum}),
		slices.Concat(init, []string{"--git", "file://" + r.repository, "--commit", r.commit})
}
