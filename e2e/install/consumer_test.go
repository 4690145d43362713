//go:build e2e

package install_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// consumer is also the registry's test module. existing is a repository that has not heard of stressgate.
const consumer, existing = "testdata/consumer", "testdata/existing"

// mode is a way to run Bazel. Each costs a server and its own build of Go's library.
type mode struct {
	name, bazel string
	// file has the dependencies, and those on stressgate start at cut.
	file, cut string
}

var modes = []mode{
	{"bzlmod-7", "7.7.1", "MODULE.bazel", `bazel_dep(name = "stressgate")`},
	{"bzlmod-9", "9.0.0", "MODULE.bazel", `bazel_dep(name = "stressgate")`},
	{"workspace-7", "7.7.1", "WORKSPACE", "local_repository("},
}

var compilerTools = regexp.MustCompile(`^(clang|llvm|llc|opt|lld|ld\.lld|ld64|dotnet|qemu)`)

// plainPath returns a directory with every program on PATH but those of LLVM, .NET and qemu.
func plainPath(t *testing.T) string {
	dir := t.TempDir()
	for _, from := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(from)
		for _, entry := range entries {
			if !compilerTools.MatchString(entry.Name()) {
				_ = os.Symlink(filepath.Join(from, entry.Name()), filepath.Join(dir, entry.Name())) // The first of a name wins.
			}
		}
	}
	return dir
}

// open makes the consumer's workspace, as it was before it depended on stressgate.
func (r release) open(t *testing.T, m mode, bin string) *harness.Bazel {
	content := harness.ReadFiles(t, consumer)
	content[m.file], _, _ = strings.Cut(content[m.file], m.cut)
	// The offline modules allow no download, even of a file:// URL.
	content[".bazelrc"] = "common '--distdir=" + r.dir + "'\n"
	content[".bazelversion"] = m.bazel
	other := "WORKSPACE"
	if m.file == other {
		other = "MODULE.bazel WORKSPACE.bzlmod"
		content[".bazelrc"] += "common --noenable_bzlmod --config=workspace\n"
	}
	b := harness.NewBazel(t, content)
	b.Env = []string{"PATH=" + bin, "STRESSGATE_OFFLINE=1"}
	if m.bazel != strings.TrimSpace(harness.Repo(t, ".bazelversion")) { // The launcher provides that one.
		b.Env = append(b.Env, "BAZEL_REAL="+harness.Installed(t, "bazel-"+m.bazel+"/bin/bazel"))
	}
	b.Shell("rm " + other).Exits(0)
	b.Commit()
	b.Run("info", "release").Exits(0).Prints("release " + m.bazel)
	return b
}

func (r release) consume(t *testing.T, m mode) {
	bin := plainPath(t)
	b := r.open(t, m, bin)
	archive, git := r.sources(t)

	b.Step("archive", func(_ *testing.T, b *harness.Bazel) {
		b.Stressgate(archive...).Exits(0).Prints("edited "+m.file).Omits("BUILD", "yaml")
		greenAndRed(b, version)
	})
	if m.name == "bzlmod-7" {
		b.Step("registry", func(_ *testing.T, b *harness.Bazel) {
			b.Stressgate(archive...).Exits(0)
			override := regexp.MustCompile(`"stressgate"\)\narchive_override.*`).FindString(b.Read(m.file))
			b.Replace(m.file, override, `"stressgate", version = "`+version+`")`)
			b.Run("run", "--registry=file://"+r.dir+"/registry", "@stressgate", "--", "--version").Exits(0).Prints("version " + version)
		})
	}
	b.Step("git", func(_ *testing.T, b *harness.Bazel) {
		b.Stressgate(git...).Exits(0)
		greenAndRed(b, "development")
	})
	if m.name != "bzlmod-7" { // e2e/matrix has that.
		b.Step("existing tests", func(_ *testing.T, b *harness.Bazel) { existingTests(b, m, git) })
	}
	b.Step("policy only", func(t *testing.T, b *harness.Bazel) { policyOnly(t, b, m, git) })
	if m.name == "bzlmod-9" { // It is last, since another Go has every module fetched again.
		b.Step("a Go that is too old", func(t *testing.T, b *harness.Bazel) {
			b.Stressgate(git...).Exits(0)
			least := regexp.MustCompile(`(?m)^go (1\.\d+)`).FindStringSubmatch(harness.Repo(t, "go.mod"))[1]
			b.Run("build", "--nobuild", "--repo_env=GOROOT="+harness.FaultyGo(t), "//:gate").Exits(1).Complains("which is 1.26.2 and must be " + least + " or later")
		})
	}
	if m.name == "bzlmod-7" {
		b.Stressgate(git...).Exits(0)
		ownCompilers(t, b, bin)
	}
}

func greenAndRed(b *harness.Bazel, version string) {
	const stress, disk = "//cases:stress_x86-tailcall", "//checks:disk_test"
	b.Gate().Exits(0).Prints("GATE PASS").
		Has("cases/sum.go", stress, "pass", "pass").Has("cases/wrong.go", stress, "wrong-output", "known").Has(disk, disk, "run-failure", "known")
	b.Run("run", "@stressgate", "--", "--version").Exits(0).Prints("stressgate version " + version + " (go1.")

	b.Replace("cases/sum.go", "n + sum", "1 + sum")
	b.Replace("cases/wrong.go", "41", "42")
	b.Replace("checks/BUILD.bazel", "full", "on fire")
	b.Gate("--as-of", "2099-01-02").Exits(1).Prints("GATE BLOCKED", "entry disk-full expired", "the disk is on fire").
		Has("cases/sum.go", stress, "wrong-output", "fail").Has("cases/wrong.go", stress, "pass", "unexpected-pass").Has(disk, disk, "run-failure", "fail")
}

// existingTests stresses a go_test. That takes another build of Go's library, so without
// STRESSGATE_TEST_ALL=1 it is only analysed.
func existingTests(b *harness.Bazel, m mode, init []string) {
	rulesGo := map[string]string{"WORKSPACE": "io_bazel_rules_go", "MODULE.bazel": "rules_go"}[m.file]
	b.Stressgate(init...).Exits(0)
	b.Write(files{"own/a_test.go": "package own\nimport \"testing\"\nfunc TestA(*testing.T) {}\n", "own/BUILD": `load("@` + rulesGo + `//go:def.bzl", "go_test")
load("@stressgate//rules:defs.bzl", "stress_matrix")
go_test(name = "a_test", srcs = ["a_test.go"], tags = ["manual"])
stress_matrix(name = "stress", tests = [":a_test"], configs = ["x86-tailcall"])
`})
	if b.Run("build", "--nobuild", "//own:stress").Exits(0); harness.Everything() {
		b.Gate().Exits(0).Has("TestA", "x86-tailcall", "pass", "pass")
	}
}

// policyOnly follows docs/install.md in a repository that has only ordinary tests.
func policyOnly(t *testing.T, b *harness.Bazel, m mode, init []string) {
	const test = "//app:greet_test"
	b.Shell("rm -r BUILD.bazel cases checks policies").Exits(0)
	b.Write(harness.ReadFiles(t, existing))
	before := b.Read(m.file)
	b.Stressgate(init...).Exits(0).Prints("bazel run //:gate")
	if added := strings.TrimSpace(strings.TrimPrefix(b.Read(m.file), before)); m.file == "MODULE.bazel" && strings.Count(added, "\n") >= 5 {
		t.Errorf("init added more than five lines:\n%s", added)
	}
	b.Gate().Exits(0).Prints("GATE PASS", "2 tests", "//:policy_test  ok")
	b.Gate("--", test).Exits(1).Prints("required check //:policy_test", "did not run")

	b.Replace("app/greet.sh", "hello", "goodbye")
	b.Run("run", "@stressgate", "--", "adopt").Exits(0).Prints("edited app/BUILD")
	results := filepath.Join(t.TempDir(), "results.json")
	b.Run("run", "//:gate", "--", "--json", results).Exits(1).Prints("GATE BLOCKED", test)
	b.Stressgate("policy", "add", "--results", results, "--issue", "https://github.com/example/shop/issues/3", "--owner", "app").Exits(0).Prints("policies/known_issues.yaml")
	b.Gate().Exits(0).Has(test, test, "run-failure", "known")

	// It builds the standard library once, and nothing that only compilers need.
	actions := b.Run("aquery", "--noinclude_commandline", "--noinclude_artifacts", `mnemonic("GoStdlib|GoLink", deps(//... + @stressgate))`).Exits(0)
	if n := strings.Count(actions.Stdout, "Mnemonic: GoStdlib\n"); n != 1 {
		actions.Fatalf("%d builds of the standard library", n)
	}
	actions.Prints("bazel/wrapper:wrapper").Omits("bazel/worker:worker")
	b.Run("cquery", "deps(//...)").Exits(0).Prints("stressgate_workspace").Omits("stressgate_compiler")
}
