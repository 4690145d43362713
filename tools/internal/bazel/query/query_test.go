package query

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
)

const output = `
{"rule":{"name":"//a:plain","ruleClass":"sh_test","attribute":[{"name":"srcs","stringListValue":["//a:dir/t.sh"]}]}}
{"rule":{"name":"//a:idle","ruleClass":"go_test","instantiationStack":["a/BUILD:3:8: <toplevel>","/x/rules/private/with_policy.bzl:9:9: macro"]}}
{"rule":{"name":"//a:named","ruleClass":"cc_test","attribute":[{"name":"tags","stringListValue":["stressgate","stressgate-wrapped"]},{"name":"srcs","stringListValue":["//a:gen"]}]}}
{"rule":{"name":"//a:named.unwrapped","ruleClass":"cc_test","attribute":[{"name":"tags","stringListValue":["stressgate-unwrapped"]}]}}
{"rule":{"name":"//a:gen","ruleClass":"genrule"}}
{"rule":{"name":"//ab:plain","ruleClass":"sh_test"}}
{"rule":{"name":"//s:s_x86","ruleClass":"_stressgate_test","attribute":[{"name":"tags","stringListValue":["stressgate"]},{"name":"cases","stringValue":"//s:s.cases"}]}}
{"rule":{"name":"//s:s.cases","ruleClass":"prepared_cases","attribute":[{"name":"srcs","stringListValue":["//s:a.go"]}]}}
{"rule":{"name":"//s:s","ruleClass":"test_suite","attribute":[{"name":"tests","stringListValue":["//s:s_x86"]}]}}
{"rule":{"name":"//:every","ruleClass":"test_suite","attribute":[{"name":"tests","stringListValue":["//s:s","//a:named"]}]}}
`

func listed(t *testing.T) []Test {
	t.Helper()
	tests, err := Read(strings.NewReader(output))
	if err != nil {
		t.Fatal(err)
	}
	return tests
}

func TestRead(t *testing.T) {
	want := []Test{
		{Label: "//a:idle", Kind: "go_test", Adopted: true},
		{Label: "//a:named", Kind: "cc_test", Adopted: true, Suites: []string{"//:every"}, MoreSources: true},
		{Label: "//a:plain", Kind: "sh_test", Sources: []string{"a/dir/t.sh"}},
		{Label: "//ab:plain", Kind: "sh_test"},
		{Label: "//s:s_x86", Kind: "_stressgate_test", Own: true, Suites: []string{"//:every", "//s:s"}, Sources: []string{"s/a.go"}},
	}
	if diff := cmp.Diff(want, listed(t)); diff != "" {
		t.Error(diff)
	}
	if _, err := Read(strings.NewReader(output[:50])); err == nil {
		t.Error("output that was cut off was accepted")
	}
}

func TestUnreached(t *testing.T) {
	stress := policy.Condition{{Is: map[string][]string{"mode": {"tailcall"}}}}
	for _, c := range []struct {
		pattern  label.Pattern
		when     policy.Condition
		complete bool
		want     string
	}{
		{pattern: "//a:named"},
		{pattern: "//a:pla"},
		{pattern: "//s:s"},
		{pattern: "//s/...", complete: true},
		{pattern: "//...", when: stress},
		{pattern: "//a:plain", want: "true names //a:plain, which has not adopted with_policy; run `stressgate adopt`"},
		{pattern: "//:every", want: "true names the test_suite //:every, which does not pass entries on; name its tests instead: //a:named, //s:s_x86"},
		{pattern: "//...", complete: true, want: "false names //..., but has no effect on 2 tests"},
		{pattern: "//a/...", complete: true, want: "false names //a/..., but has no effect on 1 test there"},
		{pattern: "//ab:all", want: "false names //ab:all"},
		{pattern: "//ab:all", complete: true, want: "true names //ab:all"},
	} {
		p := &policy.Policy{Entries: []*policy.Entry{{Tests: []label.Pattern{c.pattern}, When: c.when}}}
		got := ""
		for _, f := range Unreached(p, listed(t), c.complete) {
			got += fmt.Sprint(f.Blocks, " ", f.Text)
		}
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", c.pattern, got, c.want)
		}
	}
}
