//go:build e2e

package gate_test

import (
	"testing"

	"stressgate/e2e/harness"
)

func testBase(b *harness.Bazel) {
	b.Step("a failing check cannot be dropped", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{"a/core.sh": fails})
		b.Replace("a/BUILD", "shard_count = 2", "tags = ['manual']")
		b.Replace(gateFile, "//a:core, ", "")
		gate(b).Exits(0)
		gate(b, "--base", "main").Exits(1).Prints("//a:core did not run", "The base requires it", "//a:core is no longer required")
	})

	// Each of these changes the policy alone, so they share one run, which leaves out //a:core.
	stream := b.T.TempDir() + "/events.json"
	b.Run("test", "//b/...", "--build_event_json_file="+stream).Exits(0)
	(&harness.Dir{T: b.T, Path: b.T.TempDir()}).Stressgate("gate", "pack", stream, stream).Exits(0) // There it is tied to no commit.
	const lax = "required: //b/...\n"
	for _, tc := range []struct {
		name, shell string
		write       files
		args        []string
		want        string
	}{
		{"raising max_days", "", files{gateFile: lax + "max_days: 60\n", "policies/e.yaml": entry("2027-02-15")}, nil, "more than max_days (30)"},
		{"easing on_expiry", "", files{gateFile: lax + "on_expiry: block-affected\n", "policies/e.yaml": entry("2026-12-31")}, nil, "BLOCKS policies/e.yaml:1:15: entry e expired"},
		{"deleting gate.yaml", "rm -r policies", nil, nil, "required check //a:core did not run"},
		{"easing a profile", "", files{gateFile: lax + "profiles: {nightly: {required: //b:one}}"}, []string{"--profile=nightly"}, "required check //a:slow did not run"},
		{"inventing a profile", "", files{gateFile: "profiles: {easy: {required: //b:one}}"}, []string{"--profile=easy"}, "required check //a:core did not run"},
		{"moving the policy", "", files{"ci/gate.yaml": lax}, []string{"--policy=ci"}, "required check //a:core did not run"},
		{"declaring another directory", "", files{"ci/gate.yaml": lax, "MODULE.bazel": "stressgate.policy(dirs = ['ci'])"}, nil, "required check //a:core did not run"},
	} {
		b.Step(tc.name+" does not help the change itself", func(_ *testing.T, b *harness.Bazel) {
			b.Shell(tc.shell).Exits(0)
			b.Write(tc.write)
			args := append([]string{"--bep", stream}, tc.args...)
			gate(b, args...).Exits(0)
			gate(b, append(args, "--base", "main")...).Exits(1).Prints(tc.want)
		})
	}

	b.Step("a lower demand is a loosening", func(_ *testing.T, b *harness.Bazel) {
		defer b.Shell("git checkout --quiet --force main")
		b.Shell("git checkout --quiet -b demanding").Exits(0)
		b.Write(files{gateFile: "required: {tests: //b/..., executed: native}"})
		b.Commit()
		b.Write(files{gateFile: lax})
		gate(b, "--bep", stream, "--base", "demanding").Exits(0).Prints("loosens the gate: executed is now unset, was native")
	})

	b.Step("a deleted profile still holds", func(_ *testing.T, b *harness.Bazel) {
		b.Write(files{gateFile: lax})
		gate(b, "--bep", stream, "--profile=nightly", "--base", "main").Exits(1).Prints("required check //a:slow did not run")
	})

	b.Step("the base's policy is found wherever it was", func(_ *testing.T, b *harness.Bazel) {
		defer b.Shell("git checkout --quiet --force main")
		b.Shell("git checkout --quiet -b moved && git mv policies first").Exits(0)
		b.Commit()
		b.Shell("git mv first second").Exits(0)
		b.Write(files{"second/gate.yaml": lax})
		gate(b, "--bep", stream, "--policy=second", "--base", "moved").Exits(1).Prints("required check //a:core did not run")
		b.Write(files{"first/settings.yaml": settings, "MODULE.bazel": "DIRS = ['//first']\nstressgate.policy(dirs = DIRS)"})
		b.Commit()
		b.Replace("MODULE.bazel", "first", "second")
		gate(b, "--bep", stream).Exits(0)
		gate(b, "--bep", stream, "--base", "moved").Exits(1).Prints("required check //a:core did not run")
	})

	b.Step("a check is retired in two changes", func(_ *testing.T, b *harness.Bazel) {
		b.Shell("git checkout --quiet -b change").Exits(0)
		b.Replace(gateFile, "//a:core, ", "")
		gate(b, "--base", "main").Exits(0).Prints("this change loosens the gate: //a:core is no longer required")
		b.Commit()
		b.Shell("rm -r a").Exits(0)
		gate(b, "--base", "main").Exits(1).Prints("required check //a:core")
		b.Shell("git branch --force main change").Exits(0)
		gate(b, "--base", "main").Exits(0)
		gate(b, "--base", "mian").Exits(2).Complains("not a commit")
	})
}
