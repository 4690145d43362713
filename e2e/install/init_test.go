package install_test

import (
	"regexp"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

var fromHere = []string{"init", "--path", harness.Root}

// snapshot lists every file with its contents.
func snapshot(d *harness.Dir) string { return d.Shell("find . -type f -exec cksum {} + | sort").Stdout }

func TestInitShowsThenWritesOnce(t *testing.T) {
	start := files{"MODULE.bazel": `module(name = "shop")`, "BUILD": "# Ours.\nfilegroup(name='a')", "sub/.keep": ""}
	d, patched := bare(t, start), bare(t, start)
	before := snapshot(d)
	patch := d.Stressgate(append(fromHere, "--diff")...).Exits(0).Stdout
	if snapshot(d) != before {
		t.Error("--diff wrote")
	}
	patched.Shell("patch -p1 <<'END'\n" + patch + "END").Exits(0)

	sub := &harness.Dir{T: t, Path: d.Path + "/sub"}
	sub.Stressgate(fromHere...).Exits(0).Prints("edited MODULE.bazel", "edited policies/gate.yaml")
	after := snapshot(d)
	if after != snapshot(patched) {
		t.Errorf("init did other than --diff showed:\n%s", patch)
	}
	d.Stressgate("policy", "check", "--no-bazel").Exits(0)
	d.Stressgate("init").Exits(0).Prints("nothing to add")
	d.Stressgate(fromHere...).Exits(0).Prints("nothing to add", "depends on stressgate already")
	if snapshot(d) != after {
		t.Error("a second run wrote")
	}

	sample := regexp.MustCompile(`(?ms)^# known_issues.*`).FindString(d.Read("policies/known_issues.yaml"))
	d.Write(files{"policies/known_issues.yaml": strings.NewReplacer("# ", "", "example.com", "github.com/example/shop", "YYYY-MM-DD", "2027-02-01").Replace(sample)})
	d.Stressgate("policy", "check", "--no-bazel", "--as-of", "2027-01-01").Exits(0).Prints("checked 1 entr")
}

func TestInitKeepsThePolicy(t *testing.T) {
	d := bare(t, files{
		"MODULE.bazel":  "bazel_dep(name = 'stressgate')\ns = use_extension('@stressgate//rules:extensions.bzl', 'stressgate')\ns.policy(dirs = ['ci'])\n",
		"ci/checks.yml": "required: //:mine", "policies/other.yaml": "kind: NetworkPolicy",
	})
	d.Stressgate("init").Exits(0).Prints("ci/known_issues.yaml").Omits("gate.yaml", "policies/")

	d = bare(t, files{"policies/gate.yaml": "max_days: 30"})
	d.Stressgate(fromHere...).Exits(0).Prints(`policies/gate.yaml requires nothing; add "required: //:policy_test"`).Omits("edited policies/gate.yaml")
}

func TestInitRefusesAndWritesNothing(t *testing.T) {
	const url, here = "file:///srv/stressgate-1.2.3.tar.gz", "--path {root}"
	sum := strings.Repeat("0", 64)
	for _, c := range []struct{ args, file, text, want string }{
		{args: "", want: "say where Bazel gets it"},
		{args: "--path .", want: "is not a copy of stressgate"},
		{args: "--archive " + url, want: "missing [sha256]"},
		{args: "--archive " + url + " --sha256 abc", want: "not 64 hexadecimal digits"},
		{args: "--archive stressgate-1.2.3.tar.gz --sha256 " + sum, want: "file:// URL"},
		{args: "--git file:///srv/s --commit main", want: "not a whole commit id"},
		{args: "--git ../s --commit " + sum, want: "relative path"},
		{args: here + " --git file:///srv/s --commit " + sum, want: "none of the others"},
		{here, "BUILD.bazel", "filegroup(", "BUILD.bazel:"},
		{here, "MODULE.bazel", "module(", "MODULE.bazel:"},
		{here, "policies", "a file", "is not a directory"},
		{here, "policies/net.yaml", "kind: NetworkPolicy", "policies/net.yaml:1:1"},
	} {
		d := bare(t, nil)
		if c.file != "" {
			d.Write(files{c.file: c.text})
		}
		args, before := strings.Fields("init "+c.args), snapshot(d)
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "{root}", harness.Root)
		}
		if d.Stressgate(args...).Exits(2).Complains(c.want); snapshot(d) != before {
			t.Errorf("%v wrote", args)
		}
	}
}
