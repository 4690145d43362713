package command_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestWorkspaceMacroFollowsGoMod(t *testing.T) {
	macro, sums := harness.Repo(t, "rules/repositories.bzl"), harness.Repo(t, "go.sum")
	modules := regexp.MustCompile(`(?m)^\t(\S+) (v\S+)`).FindAllStringSubmatch(harness.Repo(t, "go.mod"), -1)
	for _, m := range modules {
		_, rest, _ := strings.Cut(sums, m[1]+" "+m[2]+" ")
		sum, _, _ := strings.Cut(rest, "\n")
		if want := fmt.Sprintf("(%q, %q, %q)", m[1], m[2], sum); !strings.Contains(macro, want) {
			t.Errorf("rules/repositories.bzl lacks %s", want)
		}
	}
	if n := strings.Count(macro, `"h1:`); n != len(modules) {
		t.Errorf("rules/repositories.bzl has %d modules, and go.mod %d", n, len(modules))
	}
}

func TestRuleSetsHaveOneVersion(t *testing.T) {
	version := func(module string) string {
		return regexp.MustCompile(`name = "` + module + `", version = "(.*?)"`).FindStringSubmatch(harness.Repo(t, "MODULE.bazel"))[1]
	}
	for _, module := range []string{"rules_go", "gazelle"} {
		if want := module + "/releases/download/v" + version(module) + "/"; !strings.Contains(harness.Repo(t, "rules/dependencies.bzl"), want) {
			t.Errorf("rules/dependencies.bzl lacks %s", want)
		}
	}
	release := regexp.MustCompile(`go_version = (".*?")`).FindStringSubmatch(harness.Repo(t, "rules/repositories.bzl"))[1]
	want := []string{`"rules_go", version = "` + version("rules_go") + `"`, "download(version = " + release + ")"}
	harness.New(t, nil).Stressgate("init", "--diff", "--path", harness.Root).Exits(0).Prints(want...)
	(&harness.Dir{T: t, Path: harness.Root}).Exec("cat", "docs/install.md").Prints(want...)
	(&harness.Dir{T: t, Path: harness.Root}).Exec("cat", "e2e/install/testdata/consumer/MODULE.bazel").Prints(want...)
	harness.New(t, harness.Files{"MODULE.bazel": `sdk = use_extension("@rules_go//go:extensions.bzl", "go_sdk")`}).
		Stressgate("init", "--diff", "--path", harness.Root).Exits(0).Omits("download(")
}
