//go:build e2e

package goroot_test

import (
	"strings"
	"testing"
	"time"

	"stressgate/e2e/harness"
)

// A run that finds nothing changed does not ask the go command for the library.
func TestTheLibraryFollowsItsSources(t *testing.T) {
	const source = "goroot/src/container/list/answer.go"
	host := harness.HostGo(t)
	d := harness.New(t, harness.Files{
		"a.go": "package main\n\nimport \"container/list\"\n\nfunc main() { println(list.Answer()) }\n", "a.out": "1\n",
		"goroot/bin/go": "#!/bin/sh\necho asked \"$@\" >>\"$0.log\"\n[ ! -e \"$0.broken\" ] && exec '" + host + "/bin/go' \"$@\"\n",
		source:          "package list\n\nfunc Answer() int { return 1 }\n",
	})
	d.Exec("cp", "-rs", "--no-preserve=mode", host+"/src", host+"/pkg", host+"/lib", host+"/go.env", host+"/VERSION", "goroot").Exits(0)
	run := func(outcome, verdict string, asked int) {
		t.Helper()
		d.Write(harness.Files{"goroot/bin/go.log": ""})
		d.Cells("run", "--toolchain", "goroot", "a.go").Has("a.go", "default", outcome, verdict)
		if got := strings.Count(d.Read("goroot/bin/go.log"), "asked"); got != asked {
			t.Errorf("the go command ran %d times, want %d", got, asked)
		}
	}
	time.Sleep(2100 * time.Millisecond) // Sources newer than this are not trusted to show their next change.
	run("pass", "pass", 1)
	run("pass", "pass", 0)
	d.Write(harness.Files{"goroot/bin/go.broken": ""}) // This spares the test another build.
	d.Stressgate("run", "--no-shortcuts", "--toolchain", "goroot", "a.go").Exits(2).Complains("the go command failed")
	if asked := d.Read("goroot/bin/go.log"); strings.Contains(asked, "gcstart") || strings.Contains(asked, " fmt") {
		t.Errorf("want an untuned build of only what the case imports, but the go command was %s", asked)
	}
	d.Exec("rm", "goroot/bin/go.broken").Exits(0)
	d.Replace(source, "1", "2")
	run("wrong-output", "fail", 1)
}
