//go:build e2e

package report_test

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"stressgate/e2e/harness"
)

const workflowFile = "examples/github/stressgate.yml"

func TestWorkflowPassesActionlint(t *testing.T) {
	d := harness.New(t, files{"w.yml": harness.Repo(t, workflowFile)})
	lint := func() *harness.Result {
		return d.Exec(harness.Installed(t, "actionlint/bin/actionlint"), "-shellcheck", harness.Installed(t, "lint/bin/shellcheck"), "w.yml")
	}
	lint().Exits(0)
	d.Replace("w.yml", `"$STRESSGATE_URL"`, "$STRESSGATE_URL")
	lint().Exits(1).Prints("SC2086")
}

// passingBazel stands in for Bazel, which other tests run, by giving back passingEvents.
const passingBazel = `#!/bin/sh
for arg; do
  case $arg in
    *tests*//p:t*) echo //p:t ;;
    --build_event_json_file=*) cp "${0%/*}/events.json" "${arg#*=}" ;;
  esac
done
`

// TestWorkflowSteps runs the workflow's scripts as the runner would.
func TestWorkflowSteps(t *testing.T) {
	var workflow struct {
		Env  map[string]string
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	if err := yaml.Unmarshal([]byte(harness.Repo(t, workflowFile)), &workflow); err != nil {
		t.Fatal(err)
	}
	github := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"state": "closed"}`) }))
	defer github.Close()
	day := func(n int) string { return time.Now().UTC().AddDate(0, 0, n).Format(time.DateOnly) }
	temp := harness.New(t, files{"bin/bazel": passingBazel, "bin/events.json": passingEvents, "test.xml": `<testsuite><testcase name="a"/></testsuite>`})
	temp.Replace("bin/events.json", "OUTPUTS", temp.Path)
	d := harness.New(t, files{"a.go": "", "policies/gate.yaml": "required: //p:t\nprofiles: {nightly: {required: //p:slow}}\n"})
	git := func(args ...string) {
		d.Exec("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...).Exits(0)
	}
	git("init")
	git("add", ".")
	git("commit", "-m", "base")
	git("update-ref", "refs/remotes/origin/main", "HEAD")

	step := func(name string, env ...string) *harness.Result {
		t.Helper()
		d.Env = []string{
			"GITHUB_ACTIONS=true", "RUNNER_TEMP=" + temp.Path, "GITHUB_STEP_SUMMARY=" + filepath.Join(temp.Path, "summary.md"),
			"PATH=" + filepath.Join(temp.Path, "bin") + ":" + os.Getenv("PATH"), "STRESSGATE_BAZEL=",
			"GITHUB_SERVER_URL=https://github.com", "GITHUB_API_URL=" + github.URL, "GH_TOKEN=test",
			"STRESSGATE_AS_OF=" + day(-30), // The workflow must not let this put the date back.
		}
		for key, value := range workflow.Env {
			d.Env = append(d.Env, key+"="+value)
		}
		d.Env = append(d.Env, env...)
		for _, s := range workflow.Jobs["gate"].Steps {
			if s.Name == name {
				return d.Exec("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", s.Run)
			}
		}
		t.Fatalf("the workflow has no step %q", name)
		return nil
	}

	const install = "Install the pinned stressgate"
	from := "STRESSGATE_URL=file://" + harness.Command(t)
	sum := func(data []byte) string { return fmt.Sprintf("STRESSGATE_SHA256=%x", sha256.Sum256(data)) }
	step(install).Exits(2).Prints("Set STRESSGATE_URL")
	step(install, from, sum(nil)).Exits(1).Prints("FAILED")
	step(install, from, sum(harness.Must(os.ReadFile(harness.Command(t)))(t))).Exits(0)

	pull := []string{"GITHUB_EVENT_NAME=pull_request", "GITHUB_BASE_REF=main"}
	known := func(expires string) {
		d.Write(files{"policies/known.yaml": "known_issues:\n" + entry("soon", expires, "cases: a.go, action: skip")})
	}
	known(day(5))
	r := step("Gate", pull...).Exits(0).Prints("GATE PASS", "Added (1)")
	wantCommands(r, "::warning file=policies/known.yaml,line=2,")
	rendered(t, temp, "summary.md").Prints("Gate passed", "Policy changes", "<code>soon policies/known.yaml:2</code>")
	temp.Stressgate("report", "report/verdict.json").Exits(0).Prints("GATE PASS", "Added (1)")
	temp.Exec("grep", "-q", "<h1>Gate passed", "report/report.html").Exits(0)

	step("Gate", "GITHUB_EVENT_NAME=schedule").Exits(0).Omits("Added")
	step("Gate", "GITHUB_EVENT_NAME=schedule", "NIGHTLY_PROFILE=nightly").Exits(1).Prints("//p:slow")
	step("Look for closed issues").Exits(1).Prints("entry soon links an issue that was closed")
	step("Gate", "GITHUB_EVENT_NAME=push").Exits(2)

	known(day(-2))
	r = step("Gate", "GITHUB_EVENT_NAME=merge_group", "QUEUE_BASE=origin/main").Exits(1).Prints("Added (1)", "expired after")
	wantCommands(r, "::error file=policies/known.yaml,line=2,")

	known("soon")
	wantCommands(step("Gate", pull...).Exits(2), "::error file=policies/known.yaml,line=2,")
}

func TestAnnotationsNameFilesFromTheRepository(t *testing.T) {
	d := harness.New(t, files{".git/HEAD": "", "sub/MODULE.bazel": "", "sub/policies/gate.yaml": "\nrequires: x\n", "sub/events.json": passingEvents})
	d.Path = filepath.Join(d.Path, "sub")
	wantCommands(d.Stressgate("gate", "--annotations", "--bep", "events.json").Exits(2), "::error file=sub/policies/gate.yaml,line=2,")
}
