package importer

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/policy"
)

func options(taken func(string) bool) Options {
	return Options{Model: policy.Entry{Owner: "o", Expires: time.Date(2031, 4, 5, 0, 0, 0, 0, time.UTC)}, IssueBase: "https://a.org/", Taken: taken}
}

func TestManyItemsOfOneName(t *testing.T) {
	const n = 2000
	tries := 0
	im, err := Read("f", []byte(strings.Repeat("crbug.com/1 a/b [ Skip ]\n", n)), options(func(id string) bool { tries++; return id == "a-b-2" }))
	if err != nil || im.Items[1].Entry.ID != "a-b-3" || im.Items[n-1].Entry.ID != fmt.Sprint("a-b-", n+1) || tries > 2*n {
		t.Errorf("%v, after %d tries", err, tries)
	}
}

// FuzzRead checks that every item ends up in a valid policy or in the triage list, so that one odd
// line never costs the whole import.
func FuzzRead(f *testing.F) {
	catalog, err := config.Load("")
	if err != nil {
		f.Fatal(err)
	}
	f.Add("# OS\n# tags: [ win mac ]\ncrbug.com/1 [ win gpu ] a/b:c* [ Failure Pass ] # why\nb/2 c [ RetryOnFailure ]\nd [ Slow ]\nodd\n")
	f.Add(`<Project><ItemGroup Condition="'$(XunitTestBinBase)' != '' and !('$(TargetOS)' == 'linux' or $(V) != 'a')">
<ExcludeList Include="$(XunitTestBinBase)/a/**;b\c"><Issue>12</Issue></ExcludeList><ExcludeList Include="d" Issue="x"/></ItemGroup></Project>`)
	f.Add("crbug.com/1 //a:b [ Skip ]\ncrbug.com/1 a\\b.c [ Skip ]\ncrbug.com/1 ./ [ Skip ]")
	f.Add(`<ExcludeList Include="a" Issue="1" Condition="$(_) == 'a'"/>`)
	f.Fuzz(func(t *testing.T, text string) {
		im, err := Read("in", []byte(text), options(func(string) bool { return false }))
		if err != nil {
			if !strings.HasPrefix(err.Error(), "in") {
				t.Errorf("%v does not name the file", err)
			}
			return
		}
		p, err := policy.LoadFrom([]policy.File{{Name: "out"}}, catalog, func(string) ([]byte, error) { return []byte(im.Policy()), nil })
		if err != nil {
			t.Fatalf("%v in\n%s", err, im.Policy())
		}
		if listed := strings.Count(im.Triage(), "\n\n  # in:") + strings.Count(im.Triage(), ":\n  # in:"); len(p.Entries) != im.Imported() || listed < len(im.Items)-im.Imported() {
			t.Errorf("%d items became %d entries and %d for triage", len(im.Items), len(p.Entries), listed)
		}
	})
}
