//go:build e2e

package bench_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// knobs are six configurations as variables, less their DOTNET_ prefix.
var knobs = map[string]string{
	"default":       "",
	"fullopts":      "TieredCompilation=0",
	"minopts":       "TieredCompilation=0 JITMinOpts=1",
	"no-r2r":        "TieredCompilation=0 ReadyToRun=0",
	"no-intrinsics": "TieredCompilation=0 EnableHWIntrinsic=0",
	"osr":           "TC_OnStackReplacement_InitialCounter=1 OSR_HitLimit=1",
}

const runtimeConfig = `{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"}}}`

// cSharpCases leaves out the example that the newest runtime still gets wrong.
func cSharpCases(b *testing.B, n int) harness.Files {
	return copies(b, "examples/dotnet/*.cs", "static class Copy%d {}", n, "pgo_peeled_switch.cs")
}

func dotnet(b *testing.B) string { return harness.Installed(b, "dotnet-sdk/lib/dotnet") }

func BenchmarkPeerDotnet(b *testing.B) {
	const n = 40
	root, cases := dotnet(b), cSharpCases(b, n)
	d := harness.New(b, cases)
	d.Env = []string{"DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_EnableDiagnostics=0", "DOTNET_LTTNG=0", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
	find := func(pattern string) []string { return harness.Must(filepath.Glob(filepath.Join(root, pattern)))(b) }

	var builds, runs strings.Builder
	for name := range cases {
		stem, ok := strings.CutSuffix(name, ".cs")
		if !ok {
			continue
		}
		fmt.Fprintf(&builds, "%s/dotnet %s -noconfig -nologo -nostdlib -optimize+ -unsafe @references -out:%s.dll %s\n", root, find("sdk/*/Roslyn/bincore/csc.dll")[0], stem, name)
		for _, settings := range knobs {
			for setting := range strings.FieldsSeq(settings) {
				fmt.Fprintf(&runs, "DOTNET_%s ", setting)
			}
			fmt.Fprintf(&runs, "%s/dotnet exec --runtimeconfig runtime.json %[2]s.dll 2>&1 | cmp - %[2]s.out\n", root, stem)
		}
	}
	d.Write(harness.Files{
		"builds": builds.String(), "runs": runs.String(), "runtime.json": runtimeConfig,
		"references": "-r:" + strings.Join(find("shared/Microsoft.NETCore.App/*/System.*.dll"), "\n-r:"),
	})
	harness.Command(b)
	race(b, func() {
		allPass(d.Cells("run", "-j2", "--toolchain", root, "--config", strings.Join(slices.Sorted(maps.Keys(knobs)), ","), "cases"), n*len(knobs))
	}, func() {
		d.Shell(`for jobs in builds runs; do xargs -a $jobs -d '\n' -n1 -P2 sh -c || exit; done`).Exits(0)
	})
}
