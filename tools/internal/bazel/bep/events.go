package bep

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/valyala/fastjson"

	"stressgate/tools/internal/label"
)

// outages are the exit codes, reasons to abort and test statuses that blame the machinery.
var outages = []string{
	"REMOTE_ERROR", "REMOTE_ENVIRONMENTAL_ERROR", "REMOTE_CACHE_EVICTED", "LOCAL_ENVIRONMENTAL_ERROR", "OOM_ERROR", "BLAZE_INTERNAL_ERROR",
	"PERSISTENT_BUILD_EVENT_SERVICE_UPLOAD_ERROR", "TRANSIENT_BUILD_EVENT_SERVICE_UPLOAD_ERROR",
	"REMOTE_ENVIRONMENT_FAILURE", "OUT_OF_MEMORY", "INTERNAL", "REMOTE_FAILURE",
}

func text(v *fastjson.Value, keys ...string) string { return string(v.GetStringBytes(keys...)) }

// word is text for a string that many events repeat, of which it keeps one copy.
func (r *reader) word(v *fastjson.Value, keys ...string) string {
	raw := v.GetStringBytes(keys...)
	word, ok := r.words[string(raw)]
	if !ok {
		word = string(raw)
		r.words[word] = word
	}
	return word
}

// millis reads a time, which is quoted since it has 64 bits. It is 0 if there is none.
func millis(v *fastjson.Value, key string) int64 {
	n, _ := strconv.ParseInt(text(v, key), 10, 64)
	return cmp.Or(n, v.GetInt64(key))
}

func moment(v *fastjson.Value, key string) time.Time {
	if n := millis(v, key); n != 0 {
		return time.UnixMilli(n)
	}
	return time.Time{}
}

// subject returns the target that an event is about, or nil, and the part of the id that names it.
func (r *reader) subject(event *fastjson.Value) (*Target, *fastjson.Value) {
	for _, kind := range []string{"testResult", "testSummary", "targetCompleted", "targetConfigured"} {
		id := event.Get("id", kind)
		if !id.Exists("label") {
			continue
		}
		if t := r.Targets[string(id.GetStringBytes("label"))]; t != nil {
			return t, id
		}
		name := label.Canonical(text(id, "label"))
		if r.Targets[name] == nil {
			r.Targets[name] = &Target{Label: name}
		}
		return r.Targets[name], id
	}
	return nil, nil
}

func (r *reader) blame(code, detail string) {
	if r.Outage == "" && slices.Contains(outages, code) {
		r.Outage = strings.TrimSuffix(code+": "+detail, ": ")
	}
}

func (r *reader) aboutBuild(event *fastjson.Value) error {
	if started := event.Get("started"); started != nil {
		if r.Command != "" {
			return errors.New("a second build starts here; give each its own --bep")
		}
		r.Command, r.Start = text(started, "command"), moment(started, "startTimeMillis")
	}
	if finished := event.Get("finished"); finished != nil {
		r.Exit, r.Failure, r.End = text(finished, "exitCode", "name"), text(finished, "failureDetail", "message"), moment(finished, "finishTimeMillis")
		r.blame(r.Exit, r.Failure)
	}
	r.blame(text(event, "aborted", "reason"), text(event, "aborted", "description"))
	for _, option := range event.GetArray("optionsParsed", "cmdLine") {
		r.Options = append(r.Options, text(option))
	}
	r.Commit = cmp.Or(text(event, "id", "stressgatePack", "commit"), r.Commit)
	r.ExecRoot = cmp.Or(text(event, "workspaceInfo", "localExecRoot"), r.ExecRoot)
	for _, item := range event.GetArray("workspaceStatus", "item") {
		if text(item, "key") == "BUILD_HOST" {
			r.Host = text(item, "value")
		}
	}
	for _, suite := range event.GetArray("expanded", "testSuiteExpansions") {
		var tests []string
		for _, test := range suite.GetArray("testLabels") {
			tests = append(tests, label.Canonical(text(test)))
		}
		r.Suites[label.Canonical(text(suite, "suiteLabel"))] = tests
	}
	return nil
}

func (r *reader) aboutTarget(event *fastjson.Value, t *Target, id *fastjson.Value) {
	if aborted := event.Get("aborted"); aborted != nil {
		reason, description := text(aborted, "reason"), text(aborted, "description")
		if r.blame(reason, description); reason == "SKIPPED" {
			t.Skipped = true
		} else if t.Broken == "" {
			t.Broken = strings.Join(slices.DeleteFunc([]string{"aborted", reason, description}, func(s string) bool { return s == "" }), ": ")
		}
	}
	if configured := event.Get("configured"); configured != nil {
		t.Kind = strings.TrimSuffix(r.word(configured, "targetKind"), " rule")
		t.Test = strings.HasSuffix(t.Kind, "_test")
		for _, tag := range configured.GetArray("tag") {
			t.Tags = append(t.Tags, r.word(tag))
		}
	}
	if completed := event.Get("completed"); completed != nil && !completed.GetBool("success") {
		t.Broken = "failed to build"
		// With --keep_going, the exit code may be that of another failure.
		failure := completed.Get("failureDetail")
		if code := text(failure, "spawn", "code"); failure.Exists("remoteExecution") || code == "EXECUTION_FAILED" || strings.HasPrefix(code, "REMOTE_CACHE") {
			r.blame("REMOTE_ERROR", text(failure, "message"))
		}
	}
	if summary := event.Get("testSummary"); summary != nil {
		status := cmp.Or(r.word(summary, "overallStatus"), "NO_STATUS")
		t.Test, t.Statuses = true, append(t.Statuses, status)
		r.blame(status, t.Label)
	}
	if result := event.Get("testResult"); result != nil {
		t.Test, t.Runs = true, append(t.Runs, r.run(id, result))
	}
}

func (r *reader) run(id, result *fastjson.Value) Run {
	run := Run{
		Configuration: r.word(id, "configuration", "id"),
		Run:           int32(id.GetInt("run")), Shard: int32(id.GetInt("shard")), Attempt: int32(id.GetInt("attempt")),
		Status: r.word(result, "status"), Kept: result.GetBool("cachedLocally"), Start: millis(result, "testAttemptStartMillisEpoch"),
	}
	run.Cached = run.Kept || result.GetBool("executionInfo", "cachedRemotely")
	for _, file := range result.GetArray("testActionOutput") {
		switch name := file.GetStringBytes("name"); {
		case string(name) == "test.xml":
			run.XML = uriOf(file)
		case string(name) == "test.log" && run.Status != "PASSED":
			run.Log = uriOf(file)
		}
	}
	return run
}

// uriOf locates a File. Contents that are in the stream itself become a data URI.
func uriOf(file *fastjson.Value) string {
	if file.Exists("contents") {
		return inline + text(file, "contents")
	}
	return text(file, "uri")
}
