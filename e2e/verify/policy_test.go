//go:build e2e

package verify_test

import (
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

func TestOnlySignaturesWaiveFindings(t *testing.T) {
	t.Parallel()
	d := workspace(t, harness.Files{"hot_path.case.yaml": "must_inline: fail\nmust_not_inline: mix", "skipped.go": "not Go"}, examples+"hot_path.go")
	entry := func(id, rest string) string {
		return "  - {id: " + id + ", issue: 'https://github.com/golang/go/issues/1', owner: me, reason: Known., expires: 2027-02-01, cases: '*.go', " + rest + "}\n"
	}
	verify := func(policy ...string) *harness.Result {
		d.Write(harness.Files{"policies/p.yaml": strings.Join(policy, "")})
		return d.Cells("verify", "--as-of", "2027-01-02", "--check", "ir,inlining", "hot_path.go")
	}
	const known = "known_issues:\n"
	first := entry("first", "failure: {check: inlining, outcome: verifier-failure, matches: fail must be inlined}")
	second := entry("second", "failure: {check: inlining, matches: mix must not be}")
	verify(known, first).Exits(1).Prints("entry first does not cover every finding")
	verify(known, entry("any", "failure: {check: inlining, outcome: verifier-failure}")).Exits(1).Prints("entry any does not cover every finding")
	verify(known, first, second).Exits(0).Has("hot_path.go", "default", "verifier-failure", "known")
	verify("unsupported: [{reason: No., cases: hot_path.go, when: {compiler: go}}]").Exits(1).Prints("only an entry with a \"failure\" can waive")
	verify(known, entry("skip", "action: skip")).Exits(1).Has("hot_path.go", "default", "verifier-failure", "fail")
	d.Cells("verify", "skipped.go").Has("skipped.go", "default", "not-run", "skipped")

	d.Write(harness.Files{"policies/p.yaml": "known_issues: []\n"})
	d.Stressgate("verify", "--check", "ir,inlining", "--json", "r.json", "hot_path.go").Exits(1)
	d.Stressgate("policy", "add", "--results", "r.json", "--issue", "https://github.com/golang/go/issues/1", "--owner", "me").Exits(0)
	d.Cells("verify", "--check", "ir,inlining", "hot_path.go").Exits(0).Has("hot_path.go", "default", "verifier-failure", "known")

	d.Write(harness.Files{"hot_path.case.yaml": "must_inline: mix"})
	d.Cells("verify", "--check", "inlining", "hot_path.go").Exits(1).Has("hot_path.go", "default", "compiled", "unexpected-pass")
}
