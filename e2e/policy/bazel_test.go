//go:build e2e

package policy_test

import (
	"testing"

	"stressgate/e2e/harness"
)

// Nothing is built here: the commands only query.
func TestAgainstBazel(t *testing.T) {
	const skip = ", action: skip"
	good := entry("good", "tests: //s:suite, cases: s/a.go, when: {arch: x86}, "+fails)
	b := harness.NewBazel(t, files{
		"MODULE.bazel": "bazel_dep(name = \"stressgate\")\nlocal_path_override(module_name = \"stressgate\", path = \"{root}\")\n",
		"s/BUILD.bazel": `load("@stressgate//rules:defs.bzl", "stress_suite")
stress_suite(name = "suite", srcs = ["a.go", "b.go"], configs = ["default", "arm64", "x86", "x86-tailcall"])
`,
		"plain/BUILD.bazel": "load(\":rule.bzl\", \"plain_test\")\nplain_test(name = \"t\")\n",
		"plain/rule.bzl":    "plain_test = rule(implementation = lambda ctx: [], test = True)\n",
		"s/a.go":            "", "s/b.go": "", "s/unlisted.go": "", "broken/BUILD.bazel": "(",
		"s/old.go": "", "g/moved.go": "",
		known: "known_issues:\n" + good,
	})
	d := b.Dir
	d.Env = append(d.Env, "STRESSGATE_AS_OF=2027-01-10", "STRESSGATE_BAZEL="+b.Launcher)
	policy(d, "check").Exits(0).Omits("not checked")
	policy(d, "explain", "//s:suite_x86").Exits(0).Prints("applies: entry good")
	policy(d, "explain", "//s:none").Exits(2).Complains("is not a test")

	d.Write(files{known: "known_issues:\n" + entry("good", "tests: //s:suite, cases: 's/*', when: {arch: x86}, "+fails)})
	policy(d, "diff", "--base", "main").Exits(0).Prints("Newly disabled: 1 case in 3 tests.", "s/b.go in //s:suite_x86-tailcall").Omits("suite_arm64")

	plain := entry("plain", "tests: //plain:t"+skip)
	d.Write(files{known: "known_issues:\n" + good + plain + entry("target", "tests: //s:gone"+skip) + entry("package", "tests: //gone/..."+skip) +
		entry("case", "tests: //s:suite, cases: s/unlisted.go"+skip)})
	policy(d, "check").Exits(1).Prints("run `stressgate adopt`", "//s:gone, which matches no test", "//gone/..., which matches no test", "s/unlisted.go, which matches no case")
	passed := func(config string) cell {
		return ordinary("//s:suite_"+config, "s/a.go", "pass", "unexpected-pass", "entry", "good", "config", config, "facts", nil)
	}
	d.Write(files{"one.json": results(t, passed("x86")), "two.json": results(t, passed("x86-tailcall"))})
	policy(d, "prune", "--results", "one.json").Exits(0).Prints("no result shows it passing in //s:suite_x86-tailcall")
	same(t, "known_issues:\n"+good+plain, d.Read(known))
	policy(d, "prune", "--results", "one.json", "--results", "two.json").Exits(0)
	same(t, "known_issues:\n"+plain, d.Read(known))

	// Both files are gone from the checkout, but one is now generated.
	moved := entry("moved", "cases: g/moved.go"+skip)
	d.Shell("rm s/old.go g/moved.go").Exits(0)
	d.Write(files{known: "known_issues:\n" + moved + entry("old", "cases: s/old.go"+skip), "g/BUILD.bazel": `load("@stressgate//rules:defs.bzl", "stress_suite")
genrule(name = "make", outs = ["moved.go"], cmd = "touch $@")
stress_suite(name = "suite", srcs = ["moved.go"], configs = ["default"])
`})
	policy(d, "prune").Exits(0).Prints("removed entry old", "kept entry moved")
	d.Write(files{known: "known_issues:\n" + entry("moved", "tests: //g/..., cases: g/moved.go"+skip)})
	policy(d, "prune").Exits(0).Prints("removed 0 of 1")

	d.Write(files{known: "known_issues:\n" + entry("broken", "tests: //broken:t"+skip)})
	policy(d, "prune").Exits(2).Complains("bazel query", "--no-bazel")
	policy(d, "check", "--no-bazel").Exits(0).Prints("not checked")
}
