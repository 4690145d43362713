package golang

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/callback"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
)

// The tool that searches a hash switch. This version builds with Go 1.23 and later.
const (
	bisectPackage = "golang.org/x/tools/cmd/bisect"
	bisectVersion = "v0.54.0"
)

// findBisect returns the tool that the user named, or the one on PATH, or else installs it in the cache.
func (t *toolchain) findBisect(ctx context.Context, lab compiler.Lab) (string, error) {
	if given := lab.Tools["bisect"]; given != "" {
		return given, nil
	}
	dir, err := filepath.Abs(filepath.Join(lab.Cache, "bisect-"+bisectVersion))
	if err != nil {
		return "", err
	}
	onPath, _ := exec.LookPath("bisect")
	cached := filepath.Join(dir, "bisect")
	for _, path := range []string{onPath, cached} {
		// Other programs have that name too.
		if info, err := buildinfo.ReadFile(path); err == nil && info.Path == bisectPackage {
			return path, nil
		}
	}
	goCommand, _ := exec.LookPath("go")
	r, err := proc.Run(ctx, proc.Command{
		Args: []string{cmp.Or(goCommand, filepath.Join(t.Root, "bin", "go")), "install", bisectPackage + "@" + bisectVersion},
		Env:  append(os.Environ(), "GOBIN="+dir, "GOOS=", "GOARCH=", "GOFLAGS=", "GOTOOLCHAIN=local"), Timeout: libraryTimeout,
	})
	if err == nil && !r.OK() {
		err = fmt.Errorf("%s could not be installed (%s); put it on PATH, or pass --tool bisect=PATH", bisectPackage, strings.TrimSpace(r.Output))
	}
	return cached, err
}

var (
	changeSet = lazy.Regexp(`(?s)--- change set #1 .*?\n(.*?)\n---`)
	matchLine = lazy.Regexp(`(?m)^.*\[bisect-match \w+\].*\n`)
)

// position has the bisect tool find the fewest source positions at which a hash switch must be on.
func (t *toolchain) position(ctx context.Context, lab compiler.Lab, hash string) (string, error) {
	tool, err := t.findBisect(ctx, lab)
	if err != nil {
		return "", err
	}
	r, err := callback.Tool{
		// The lab repeats its own trials.
		Command: func(_, test string) ([]string, error) {
			return []string{tool, "-count=1", "-max=1", test, "PATTERN"}, nil
		},
		Test: func(ctx context.Context, q callback.Question) (callback.Answer, error) {
			found, printed, err := lab.Try(ctx, flagSetting("-d="+hash+"="+strings.Join(q.Args, "")))
			return callback.Answer{OK: found != compiler.Same, Output: strings.Join(matchLine().FindAllString(printed, -1), "")}, err
		},
	}.Run(ctx)
	if err != nil {
		return "", err
	}
	m := changeSet().FindStringSubmatch(r.Output)
	if m == nil || strings.Contains(r.Output, "succeeded unexpectedly") {
		lines := strings.Split(strings.TrimSpace(r.Output), "\n")
		return "", fmt.Errorf("%s found no position (%s): %s", tool, r.Status(), lines[len(lines)-1])
	}
	var positions []string
	for line := range strings.Lines(m[1]) {
		if line = strings.TrimPrefix(strings.TrimSpace(line), "./"); !slices.Contains(positions, line) {
			positions = append(positions, line)
		}
	}
	return strings.Join(positions, " together with "), nil
}
