//go:build e2e

package bazel_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"stressgate/e2e/harness"
)

// junitStates reads a test.xml into what it says of each case.
func junitStates(t *testing.T, text string, states map[string]string) {
	var report struct {
		Cases []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	for _, c := range report.Cases {
		switch {
		case c.Failure != nil:
			states[c.Name] += "failed"
		case c.Skipped != nil:
			states[c.Name] += "skipped"
		default:
			states[c.Name] += "passed"
		}
	}
}

func testProtocol(addEntry func(*harness.Bazel, string)) func(*testing.T, *harness.Bazel) {
	return func(t *testing.T, b *harness.Bazel) {
		b.Write(files{
			"p/BUILD.bazel": `load("//rules:defs.bzl", "stress_suite")
stress_suite(name = "s", srcs = glob(["*.go"]), configs = ["x86", "x86-tailcall"], shard_count = 4)`,
			"p/a.go": `package main; import "container/list"; func main() { println(list.New().Len()) }`,
			"p/b.go": `package main; func main() { println("<b>\x00") }`, "p/b.out": "other\n",
			"p/c.go": `package main; func main() {}`, "p/c.out": "",
		})
		check := func(want map[string]string) {
			t.Helper()
			got := map[string]string{}
			for shard := 1; shard <= 4; shard++ {
				junitStates(t, b.TestLog(fmt.Sprintf("p/s_x86/shard_%d_of_4/test.xml", shard)), got)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		}
		b.Run("test", "//p:s").Exits(3)
		check(map[string]string{"p/a.go": "passed", "p/b.go": "failed", "p/c.go": "passed"})
		if got := b.TestLog("p/s_x86/shard_2_of_4/test.outputs/p/b.go.actual"); got != "<b>\x00\n" {
			t.Errorf("the undeclared output is %q", got)
		}
		b.Run("test", "//p:s_x86", "--test_filter=[ac].go").Exits(0)
		check(map[string]string{"p/a.go": "passed", "p/c.go": "passed"})
		b.Run("test", "//p:s_x86", "--test_filter=nothing").Exits(3)

		// Both configurations share one library with the extra package, and one reference.
		for _, mnemonic := range []string{"StressgateReferences", "StressgateNeeds"} {
			if n := strings.Count(b.Run("aquery", fmt.Sprintf("mnemonic(%s, deps(//p:s_x86 + //p:s_x86-tailcall))", mnemonic)).Exits(0).Stdout, "Mnemonic: "); n != 1 {
				t.Errorf("%d %s actions, want 1", n, mnemonic)
			}
		}
		b.Shell(`ls "$(tools/bazel info bazel-bin)/p/s.cases.libraries/x86-tailcall"`).Exits(0).Omits("go-linux")

		// No one shard can tell that a whole target has stopped failing. The gate can.
		addEntry(b, "tests: //p:s, failure: {outcome: wrong-output}")
		b.Run("test", "//p:s").Exits(0)
		check(map[string]string{"p/a.go": "passed", "p/b.go": "skipped", "p/c.go": "passed"})
		gateOn(b, "//p:s").Exits(0)
		b.Write(files{"p/b.out": "<b>\x00\n"})
		b.Run("test", "//p:s").Exits(0)
		gateOn(b, "//p:s").Exits(1).Has("p/a.go", "//p:s_x86", "pass", "unexpected-pass")

		// A test that runs out of time still says what was running.
		b.Write(files{"p/c.go": `package main; func main() { for {} }`, "policies/new/new.yml": ""})
		b.Gate("--", "//p:s_x86", "--test_timeout=8").Exits(1).Prints("reached its time-out").Has("p/c.go", "x86", "not-run", "skipped")
	}
}
