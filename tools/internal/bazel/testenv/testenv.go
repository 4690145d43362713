// Package testenv is the test's side of Bazel's test protocol.
package testenv

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"stressgate/tools/internal/console"
	"stressgate/tools/internal/junit"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// ReportProperty is the JUnit property that holds a test's report as JSON. The gate reads it
// there, because test.xml is the one output that Bazel neither zips nor renames.
const ReportProperty = "stressgate.report"

// Tag marks the tests that must have such a report.
const Tag = "stressgate"

// The tags that with_policy adds: to the test that obeys the policy, which has Tag too, and to
// the original that it runs.
const (
	WrappedTag   = "stressgate-wrapped"
	UnwrappedTag = "stressgate-unwrapped"
)

// Policy is rules, and the facts of the build that they are applied under.
type Policy struct {
	Rules policy.Rules `json:"rules"`
	Facts policy.Facts `json:"facts"`
}

// Test is a running test.
type Test struct {
	// Filter is --test_filter, or nil.
	Filter *regexp.Regexp
	// Shard, from 0, is this process's share of Shards.
	Shard, Shards int
}

// Main runs a test and returns its exit code. run's context ends a little before Bazel's
// time-out, so that there is still a report that says what was running.
func Main(target string, run func(context.Context, Test) (*result.Report, error)) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := BeforeTimeout(ctx)
	defer cancel()
	test, err := begin()
	var report *result.Report
	if err == nil {
		report, err = run(ctx, test)
	}
	return End(target, report, err)
}

// BeforeTimeout returns a context that ends a little before Bazel's time-out.
func BeforeTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	seconds, _ := strconv.Atoi(os.Getenv("TEST_TIMEOUT"))
	if seconds <= 0 {
		return context.WithCancel(ctx)
	}
	limit := time.Duration(seconds) * time.Second
	return context.WithTimeoutCause(ctx, limit-min(limit/10, 3*time.Second),
		fmt.Errorf("the test reached its time-out of %s; raise its timeout or shard_count", limit))
}

// End prints and writes a test's report, or the error that it ended with, and returns its exit code.
func End(target string, report *result.Report, err error) int {
	if err != nil {
		report = &result.Report{Problems: []string{err.Error()}}
	}
	report.Conclude()
	console.Report(os.Stdout, report)
	if err := finish(target, report); err != nil {
		fmt.Println("cannot write the test's report:", err)
		return 1
	}
	if report.Verdict != result.Pass {
		return 1
	}
	return 0
}

// write writes the file that a variable names, if it is set.
func write(variable string, data []byte) error {
	if path := os.Getenv(variable); path != "" {
		return os.WriteFile(path, data, 0o666)
	}
	return nil
}

// Begin returns the test's shard. From then on, Bazel fails the test unless it reaches End.
func Begin() (Test, error) {
	var t Test
	t.Shards, _ = strconv.Atoi(os.Getenv("TEST_TOTAL_SHARDS"))
	t.Shard, _ = strconv.Atoi(os.Getenv("TEST_SHARD_INDEX"))
	return t, write("TEST_PREMATURE_EXIT_FILE", nil)
}

// AcceptSharding tells Bazel that the test runs only its shard's share.
func AcceptSharding() error { return write("TEST_SHARD_STATUS_FILE", nil) }

func begin() (Test, error) {
	t, err := Begin()
	err = errors.Join(err, AcceptSharding())
	if dir := os.Getenv("TEST_TMPDIR"); dir != "" && err == nil {
		err = os.Setenv("TMPDIR", dir)
	}
	if filter := os.Getenv("TESTBRIDGE_TEST_ONLY"); filter != "" && err == nil {
		if t.Filter, err = regexp.Compile(filter); err != nil {
			err = fmt.Errorf("--test_filter is an RE2 pattern over case names: %w", err)
		}
	}
	return t, err
}

func finish(target string, r *result.Report) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	suite := junit.Suite{Name: target, Properties: &junit.Properties{List: []junit.Property{{Name: ReportProperty, Value: string(data)}}}}
	for _, c := range r.Cells {
		suite.Cases = append(suite.Cases, testCase(c))
	}
	for _, problem := range r.Problems {
		suite.Cases = append(suite.Cases, junit.Case{Name: target, Error: &junit.Message{Message: problem}})
	}
	var xml bytes.Buffer
	if err := errors.Join(junit.Write(&xml, suite), write("XML_OUTPUT_FILE", xml.Bytes()), writeOutputs(r)); err != nil {
		return err
	}
	if path := os.Getenv("TEST_PREMATURE_EXIT_FILE"); path != "" {
		return os.Remove(path)
	}
	return nil
}

// testCase reports as passed only what did pass: a known failure, and a case that could only be
// compiled here, are skipped.
func testCase(c result.Cell) junit.Case {
	t := junit.Case{Name: c.Case, Classname: cmp.Or(console.Column(c), c.Target), Time: fmt.Sprintf("%.3f", c.Seconds)}
	switch {
	case c.Verdict == result.UnexpectedPass:
		t.Failure = &junit.Message{Type: string(c.Verdict), Message: c.Detail, Text: console.Explain(c)}
	case c.Verdict.Blocks():
		t.Failure = &junit.Message{Type: string(c.Outcome), Message: c.Detail, Text: console.Explain(c)}
	case c.Verdict == result.Known:
		t.Skipped = &junit.Message{Message: fmt.Sprintf("known %s, by entry %s", c.Outcome, c.Entry), Text: console.Explain(c)}
	case c.Verdict == result.Skipped && c.Entry != "":
		t.Skipped = &junit.Message{Message: "skipped by entry " + c.Entry}
	case c.Verdict == result.Skipped || c.Outcome == result.Compiled && c.Check == "":
		t.Skipped = &junit.Message{Message: fmt.Sprintf("%s: %s", c.Outcome, c.Detail)}
	}
	return t
}

// writeOutputs leaves results.json, and both outputs of each cell that went wrong, among the
// test's undeclared outputs.
func writeOutputs(r *result.Report) error {
	dir := os.Getenv("TEST_UNDECLARED_OUTPUTS_DIR")
	if dir == "" {
		return nil
	}
	err := result.WriteJSON(filepath.Join(dir, "results.json"), r)
	for _, c := range r.Cells {
		if c.Ordinary() { // An ordinary test's output is in its log, and its cases' names are not paths.
			continue
		}
		for suffix, text := range map[string]string{".actual": c.Output, ".expected": c.Expected} {
			if text != "" {
				path := filepath.Join(dir, filepath.Clean("/"+c.Case)+suffix)
				err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
			}
		}
	}
	return err
}
