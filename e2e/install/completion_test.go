package install_test

import (
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	d := bare(t, files{
		"platforms/stressgate.yaml": "configurations: {mine: {platform: x86, modes: [minopts]}}",
		"policies/p.yaml": `profiles: {nightly: {required: //...}}
variables: {db: [sqlite, postgres]}
known_issues: [{id: slow, issue: "https://example.com/issues/1", owner: me, reason: r, expires: 2027-01-01, cases: a.go, action: skip}]`,
	})
	for line, want := range map[string]string{
		"ini":                           "init",
		"run --config mi":               "mine minopts",
		"run --config al":               "all",
		"doctor --config al":            "",
		"replay --config x86+jits":      "x86+jitstress-regs x86+jitstress1 x86+jitstress2",
		"verify --config x86,tail":      "x86,tailcall",
		"verify --check i":              "inlining ir",
		"doctor --compiler ":            "dotnet go llvm",
		"record --platform arm":         "arm64 arm64-apple",
		"gate --profile ":               "nightly",
		"run --var db=s":                "db=sqlite",
		"policy renew ":                 "slow",
		"policy list --owner ":          "me",
		"policy add --action q":         "quarantine",
		"gate --policy gone --profile ": "",
	} {
		r := d.Stressgate(append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...).Exits(0)
		if got := strings.Fields(r.Stdout); strings.Join(got, " ") != strings.TrimSpace(want+" :4") { // 4 is "not a file".
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}

func TestBashLoadsItsCompletion(t *testing.T) {
	d := bare(t, nil)
	d.Write(files{"script": d.Stressgate("completion", "bash").Exits(0).Stdout})
	d.Exec("bash", "-ec", "source ./script; complete -p stressgate").Exits(0).Prints("-F __start_stressgate stressgate")
}
