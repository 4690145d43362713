//go:build e2e

package docs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

var exits = regexp.MustCompile(`# exits (\d)`)

// running are the commands that are running this test.
var running = []string{"tools/test", "tools/setup", "tools/lint", "go test ./..."}

func TestInACheckout(t *testing.T) {
	checkout := harness.Clone(t)
	bin := harness.New(t, harness.Files{"bazel": "#!/bin/sh\nPATH=${PATH#*:} exec '" + checkout.Launcher + "' \"$@\"\n"})
	bin.Exec("ln", "-s", harness.Command(t), "stressgate").Exits(0)
	path := []string{bin.Path, os.Getenv("PATH"), harness.Installed(t, "dotnet-sdk/lib/dotnet")}
	checkout.Env = append(checkout.Env, "PATH="+strings.Join(path, ":"), "GOBIN="+t.TempDir(), "STRESSGATE_CACHE="+harness.Cache())
	checkout.Exec("git", "update-ref", "refs/remotes/origin/main", "HEAD").Exits(0)

	all := blocks(t, "sh")
	for _, page := range pages(t) {
		own := slices.DeleteFunc(slices.Clone(all), func(b block) bool { return b.page != page })
		if len(own) > 0 {
			checkout.Step(filepath.Base(page), func(_ *testing.T, b *harness.Bazel) { runBlocks(b, own) })
		}
	}
	for i, b := range blocks(t, "starlark") {
		checkout.Step(b.String(), func(_ *testing.T, w *harness.Bazel) { load(w, fmt.Sprintf("shown%d", i), b.text) })
	}
}

func runBlocks(w *harness.Bazel, blocks []block) {
	for _, b := range blocks {
		for _, line := range b.commands() {
			if command, _, _ := strings.Cut(line, " #"); slices.Contains(running, strings.TrimSpace(command)) {
				continue
			}
			code := 0
			if m := exits.FindStringSubmatch(line); m != nil {
				code, _ = strconv.Atoi(m[1])
			}
			w.Shell(line).Exits(code)
		}
	}
}

var exported = regexp.MustCompile(`(?m)^(\w+) = _`)

// load has Bazel load a part of a MODULE.bazel, .bzl or BUILD file, which checks its names and attributes.
func load(w *harness.Bazel, pkg, text string) {
	switch {
	case strings.Contains(text, "bazel_dep(") || strings.Contains(text, "stressgate_repositories("):
		// It is for another workspace, and e2e/install builds those.
		w.Write(harness.Files{"shown.bzl": text})
		w.Exec(harness.Installed(w.T, "lint/bin/buildifier"), "shown.bzl").Exits(0)
	case strings.Contains(text, "use_extension("):
		kept, _, _ := strings.Cut(w.Read("MODULE.bazel"), "stressgate = use_extension(")
		own := strings.Replace(text, `"@stressgate//`, `"//`, 1)
		w.Write(harness.Files{"MODULE.bazel": kept + own + `use_repo(stressgate, "stressgate_compilers", "stressgate_workspace")` + "\n"})
		w.Run("query", "@stressgate_compilers//:all").Exits(0)
	case strings.Contains(text, "with_policy("):
		w.Write(harness.Files{pkg + "/shown.bzl": strings.Replace(text, "with_policy(_my_test)", "with_policy(None)", 1), pkg + "/BUILD": `load(":shown.bzl", "my_test")` + "\nfilegroup(name = 'f')"})
		w.Run("query", pkg+":all").Exits(0)
	default:
		if !strings.Contains(text, "defs.bzl") {
			for _, m := range exported.FindAllStringSubmatch(w.Read("rules/defs.bzl"), -1) {
				text = fmt.Sprintf("load(\"@stressgate//rules:defs.bzl\", %q)\n%s", m[1], text)
			}
		}
		w.Write(harness.Files{pkg + "/BUILD": text, pkg + "/a.go": "", pkg + "/a.c": ""})
		w.Run("query", pkg+":all").Exits(0).Prints("//" + pkg + ":")
	}
}
