package gate

import (
	"strings"
	"testing"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/bazel/query"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// TestShardsOfAMatrix gives the gate two shards, each of which Bazel saw pass.
func TestShardsOfAMatrix(t *testing.T) {
	const name = "//p:stress_t_arm64"
	cell := func(outcome result.Outcome, executed result.Executed, verdict result.Verdict) []result.Cell {
		return []result.Cell{{Case: string(outcome), Target: name, Config: "arm64", Outcome: outcome, Executed: executed, Verdict: verdict}}
	}
	passed, compiled, left := cell(result.Passed, result.Emulated, result.Pass), cell(result.Compiled, result.NotExecuted, result.Pass), cell(result.NotRun, result.NotExecuted, result.Skipped)
	demanding := func(executed result.Executed) []policy.Requirement {
		return []policy.Requirement{{Tests: name, Executed: executed}}
	}
	for _, tc := range []struct {
		want     string
		shards   [2][]result.Cell
		required []policy.Requirement
	}{
		{"", [2][]result.Cell{passed, nil}, nil},
		{"ran no case in any shard", [2][]result.Cell{nil, nil}, nil},
		{"ran no case in any shard", [2][]result.Cell{left, nil}, nil},
		{"", [2][]result.Cell{compiled, nil}, requiring(name)},
		{"", [2][]result.Cell{passed, left}, demanding(result.Emulated)},
		{"fell short", [2][]result.Cell{passed, left}, demanding(result.Native)},
		{"fell short", [2][]result.Cell{passed, compiled}, demanding(result.Emulated)},
	} {
		target := &bep.Target{Label: name, Test: true, Tags: []string{testenv.Tag, query.MatrixTag}, Statuses: []string{"PASSED"}}
		target.Runs = []bep.Run{{Shard: 1, Status: "PASSED", XML: reportURI(t, tc.shards[0]...)}, {Shard: 2, Status: "PASSED", XML: reportURI(t, tc.shards[1]...)}}
		v := Judge(Input{
			Policy: policyOf(t, ""), Required: tc.required,
			Builds: []*bep.Build{{Command: "test", Exit: "SUCCESS", Targets: map[string]*bep.Target{name: target}}},
		})
		if (v.Verdict == result.Pass) != (tc.want == "") || !strings.Contains(strings.Join(v.Problems, "\n"), tc.want) {
			t.Errorf("want %q, got %s: %q", tc.want, v.Verdict, v.Problems)
		}
	}
}
