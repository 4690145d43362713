//go:build e2e

package bench_test

import (
	"testing"
	"time"

	"stressgate/e2e/harness"
)

const module = `
bazel_dep(name = "rules_go", version = "0.65.0")
bazel_dep(name = "stressgate")
local_path_override(module_name = "stressgate", path = "{root}")
use_extension("@rules_go//go:extensions.bzl", "go_sdk").host()
use_extension("@stressgate//rules:extensions.bzl", "stressgate").llvm(name = "llvm22", prefix = "` + llvm + `")
`

const loads = `load("@stressgate//rules:defs.bzl", "merge_gate", "policy_test", "replay_collection", "replay_test", "stress_suite", "verifier_test")` + "\n"

// workspace is a user's Bazel workspace, with those targets in its root package.
func workspace(b *testing.B, targets string, files harness.Files) *harness.Bazel {
	w := harness.NewBazel(b, harness.Files{"MODULE.bazel": module, "BUILD.bazel": loads + targets + "\n"})
	w.Write(files)
	return w
}

// now is a number that no earlier run has used, and so no cache has seen.
func now() int64 { return time.Now().UnixNano() }
