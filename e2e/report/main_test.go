//go:build e2e

// Package report_test reads the reports as their readers do: the page in Chromium, the Markdown
// through GitHub's own renderer, and the workflow through actionlint and bash.
package report_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) {
	_ = os.Unsetenv("GITHUB_ACTIONS")
	harness.Main(m)
}

type (
	files  = harness.Files
	object = map[string]any
)

const (
	today = "2027-01-10"
	// markup means something in HTML, Markdown, a terminal and a workflow's log.
	markup = "</script></details><img src=x onerror=document.title=1><b>b</b> *i* [l](x) @team | `a` \\| ##[error]e &amp; \x1b[31m\n\n```\n# h\n::error::e\n"
)

func program(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%v; run tools/setup", err)
	}
	return path
}

func encode(t *testing.T, value any) string {
	t.Helper()
	return string(harness.Must(json.Marshal(value))(t))
}

// entry is a known issue on one line.
func entry(id, expires, keys string) string {
	return fmt.Sprintf("  - {id: %s, issue: 'https://github.com/golang/go/issues/1', owner: '@example/codegen', reason: The result is wrong after inlining., expires: %s, %s}\n", id, expires, keys)
}

// passingEvents is the event stream of a run in which //p:t passed, with its test.xml in OUTPUTS.
const passingEvents = `{"id":{"started":{}},"started":{"command":"test"}}
{"id":{"targetConfigured":{"label":"//p:t"}},"configured":{"targetKind":"sh_test rule"}}
{"id":{"targetCompleted":{"label":"//p:t"}},"completed":{"success":true}}
{"id":{"testResult":{"label":"//p:t","run":1,"shard":1,"attempt":1}},"testResult":{"status":"PASSED","testActionOutput":[{"name":"test.xml","uri":"file://OUTPUTS/test.xml"}]}}
{"id":{"testSummary":{"label":"//p:t"}},"testSummary":{"overallStatus":"PASSED","totalRunCount":1}}
{"id":{"buildFinished":{}},"finished":{"exitCode":{"name":"SUCCESS"}},"lastMessage":true}
`

// large is a workspace whose results.json is a gate's verdict on 1,000 cases under 20 configurations.
// Every hundredth case fails under one of them.
func large(t *testing.T) *harness.Dir {
	configs := []string{
		"default", "x86", "arm64", "arm64-apple", "x86-tailcall", "tailcall", "arm64-apple-tailcall", "arm64-apple-no-r2r", "arm64-no-r2r", "no-r2r",
		"jitstress1", "jitstress2", "jitstress1-tiered", "jitstress2-tiered", "jitstress-regs", "minopts", "osr", "pgo", "gcstress", "default",
	}
	var cells []object
	for i := range 1000 {
		for j, config := range configs {
			name := fmt.Sprintf("suite/case_%04d.go", i)
			c := object{
				"case": name, "config": config, "compiler": "go 1.26.8", "target": "//suite:stress_" + config,
				"outcome": "pass", "verdict": "pass", "executed": "native", "reproduce": "stressgate run --config " + config + " " + name,
			}
			switch {
			case i%100 == 99 && j == 4+i/200:
				c["outcome"], c["verdict"], c["expected"], c["output"] = "wrong-output", "fail", "start\nsum 40\nend\n", fmt.Sprintf("start\nsum %d\nend\n", i)
			case i%150 == 7 && j > 9 && j < 14:
				c["outcome"], c["verdict"], c["entry"], c["output"] = "run-failure", "known", "lost-carry", "panic: carry"
			case j == 19:
				c["check"], c["executed"] = "replay", "no"
				change := object{"base_bytes": 1000, "bytes": 1000}
				if grown := i/10 - 40; i%200 == 0 {
					change["bytes"], change["functions"] = 1000+grown, []object{{
						"name": fmt.Sprint("main.walk", i), "base_bytes": 200, "bytes": 200 + grown, "diff": "--- a\n+++ b\n@@ -1 +1 @@\n-CALL f\n+JMP f\n",
					}}
				}
				c["change"] = change
			case j == 3 || j == 6 || j == 7:
				c["outcome"], c["executed"] = "compiled", "no"
			case j == 2 || j == 8:
				c["executed"] = "emulated"
			}
			cells = append(cells, c)
		}
	}
	const skip = "cases: 'suite/*', action: skip"
	return harness.New(t, files{
		"policies/known.yaml": "known_issues:\n" + entry("far-off", "2027-03-20", skip) + entry("lost-carry", "2027-01-19", skip) + entry("overdue", "2027-01-04", skip),
		"results.json": encode(t, object{
			"version": 1, "verdict": "fail", "as_of": today, "tests": 20, "cached": 17, "cells": cells,
			"problems":    []string{"policies/known.yaml:4:5: entry overdue expired after 2027-01-04; fix the failure and remove the entry, or renew it"},
			"policy_diff": object{"settings": []object{{"text": "//suite:verify is no longer required", "loosens": true}}},
			"checks": []object{
				{"required": "//docs/...", "met": true, "unaffected": true},
				{"required": "//suite:stress", "tests": 19, "cells": object{"native": 13968, "emulated": 1998, "compiled": 2996, "known": 28, "failed": 10}},
				{"required": "//suite:replay", "tests": 1, "met": true, "cells": object{"replayed": 1000}},
			},
		}),
	})
}

// marked is a workspace with markup in every text of its results.json and its policy.
func marked(t *testing.T) *harness.Dir {
	cell := func(verdict string, more object) object {
		c := object{"outcome": "wrong-output", "verdict": verdict, "executed": "native", "entry": "e"}
		for _, key := range []string{"case", "config", "compiler", "check", "target", "detail", "output", "reproduce", "digest"} {
			c[key] = markup
		}
		maps.Copy(c, more)
		return c
	}
	return harness.New(t, files{
		"policies/a,b.yaml": encode(t, object{"known_issues": []object{{
			"id": "e", "issue": "https://example.com/1?a=<b>|`", "owner": markup, "reason": markup, "expires": "2027-02-01", "cases": "a", "action": "skip",
		}}}),
		"results.json": encode(t, object{
			"version": 1, "verdict": "fail", "as_of": today, "problems": []string{markup}, "notes": []string{markup},
			"checks": []object{{"required": markup}},
			"policy_diff": object{
				"changes":  []object{{"kind": "added", "file": markup, "issue": markup, "reason": markup, "details": []string{markup}}},
				"settings": []object{{"text": markup, "loosens": true}},
			},
			"cells": []object{
				cell("fail", nil), cell("known", nil),
				cell("fail", object{"outcome": markup, "findings": []object{{"file": markup, "line": 2, "message": markup}}}),
				cell("pass", object{"change": object{"functions": []object{{"name": markup}}}}),
			},
		}),
	})
}
