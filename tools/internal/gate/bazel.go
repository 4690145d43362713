package gate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"stressgate/tools/internal/bazel/bep"
	"stressgate/tools/internal/bazel/query"
	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/proc"
)

// Bazel runs Bazel for the gate.
type Bazel struct {
	Path string
	// Log takes what Bazel prints.
	Log io.Writer
}

// FindBazel returns the Bazel that started this command, or else the user's.
func FindBazel(workspace string) (string, error) {
	for _, name := range []string{os.Getenv("STRESSGATE_BAZEL"), "bazel", "bazelisk", filepath.Join(workspace, "tools", "bazel")} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", errors.New("there is no bazel on PATH; install Bazelisk, or pass --bazel PATH")
}

func (b Bazel) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, b.Path, args...)
	cmd.Stdout, cmd.Stderr = b.Log, b.Log
	// An interrupt lets the client stop the server's work. A kill would not.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, time.Minute
	return cmd
}

// Test runs `bazel test` with args, and fills in the input's Builds, Expected, Named and Problems.
// The targets, or those of them that are affected, are tested unless args name some.
func (b Bazel) Test(ctx context.Context, in *Input, args, targets []string) error {
	build, err := proc.InScratch("", func(dir string) (*bep.Build, error) {
		stream, args := takeOption(args, "--build_event_json_file")
		stream, err := filepath.Abs(cmp.Or(stream, filepath.Join(dir, "events.json")))
		if err != nil {
			return nil, err
		}
		if !namesTargets(args) {
			if in.Affected != nil {
				if targets = b.affected(ctx, in, targets); targets == nil {
					return nil, nil
				}
				args = append([]string{"--skip_incompatible_explicit_targets"}, args...)
			}
			// A file holds any number of targets, and those that start with a minus.
			file := filepath.Join(dir, "targets")
			if err := os.WriteFile(file, []byte(strings.Join(targets, "\n")), 0o666); err != nil {
				return nil, err
			}
			args = append([]string{"--target_pattern_file=" + file}, args...)
		}
		build, err := b.run(ctx, in, stream, args)
		if err == nil && onlyLacksReports(build) {
			fmt.Fprintln(b.Log, "stressgate: an earlier run left some reports in the remote cache; fetching them")
			return b.run(ctx, in, stream, append([]string{"--nouse_action_cache"}, args...))
		}
		return build, err
	})
	if err != nil {
		return err
	}
	if build == nil {
		build = &bep.Build{}
	} else {
		in.Builds = []*bep.Build{build}
	}
	if build.Incomplete == "" {
		b.expand(ctx, in, build)
		b.listNamed(ctx, in, build)
	}
	return nil
}

func (b Bazel) run(ctx context.Context, in *Input, stream string, args []string) (*bep.Build, error) {
	// An old stream must not stand for a Bazel that wrote none.
	if err := os.WriteFile(stream, nil, 0o666); err != nil {
		return nil, err
	}
	cmd := b.command(ctx, slices.Concat([]string{"test", "--keep_going", "--build_event_json_file=" + stream}, bep.DownloadFlags, args)...)
	cmd.Env = append(os.Environ(), policy.AsOfVariable+"="+in.Today.Format(time.DateOnly))
	runErr := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](runErr); runErr != nil && !exited && ctx.Err() == nil {
		return nil, runErr
	}
	build, err := bep.ReadFile(stream)
	switch code := cmd.ProcessState.ExitCode(); {
	case err != nil:
	case build.Exit == "" && code > 0:
		if build.Exit = runErr.Error(); slices.Contains(outageExits, code) {
			build.Outage = "Bazel failed with " + build.Exit
		}
	case runErr != nil && build.Exit == "SUCCESS":
		in.Problems = append(in.Problems, fmt.Sprintf("Bazel failed after the build (%v); see its output", runErr))
	}
	return build, err
}

// onlyLacksReports reports whether Bazel reused results whose test.xml it never downloaded. Every
// test must have passed outright, or a second run would be a second chance.
func onlyLacksReports(build *bep.Build) bool {
	lacks := false
	for _, t := range build.Targets {
		for _, run := range t.Runs {
			if run.Status != "PASSED" {
				return false
			}
			lacks = lacks || run.Kept && run.XML == ""
		}
	}
	return lacks && build.Exit == "SUCCESS" && build.Incomplete == ""
}

// outageExits are Bazel's exit codes for a failure of the remote service, the machine or itself.
var outageExits = []int{32, 33, 34, 36, 37}

// takeOption removes an option from Bazel's arguments, and returns its last value.
func takeOption(args []string, name string) (value string, rest []string) {
	for i := 0; i < len(args); i++ {
		if text, ok := strings.CutPrefix(args[i], name+"="); ok {
			value = text
		} else if args[i] == name && i+1 < len(args) {
			value, i = args[i+1], i+1
		} else {
			rest = append(rest, args[i])
		}
	}
	return value, rest
}

// namesTargets reports whether Bazel arguments include a target pattern. What follows a flag
// with no "=" may be that flag's value, so only flags known to take a label are stepped over.
func namesTargets(args []string) bool {
	labelFlags := []string{"--platforms", "--host_platform", "--extra_toolchains", "--extra_execution_platforms", "--run_under"}
	for i, arg := range args {
		looksLikeOne := strings.HasPrefix(arg, "@") || strings.HasPrefix(arg, "//") || strings.HasPrefix(arg, ":") || strings.HasSuffix(arg, "...") || strings.HasSuffix(arg, ":all")
		afterFlag := i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") &&
			!strings.HasPrefix(args[i-1], "--no") && !slices.Contains([]string{"--", "-k", "--keep_going"}, args[i-1])
		if strings.HasPrefix(arg, "--target_pattern_file") || !strings.HasPrefix(arg, "-") && (!afterFlag || looksLikeOne && !slices.Contains(labelFlags, args[i-1])) {
			return true
		}
	}
	return false
}

// labels runs a query.
func (b Bazel) labels(ctx context.Context, expression string) ([]string, error) {
	var out, log bytes.Buffer
	cmd := b.command(ctx, "query", "--output=label", "--color=no", expression)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err := cmd.Run(); err != nil {
		return nil, errors.New(query.Reason(err, log.String()))
	}
	var names []string
	for name := range strings.Lines(out.String()) {
		names = append(names, label.Canonical(strings.TrimSpace(name)))
	}
	return names, nil
}

// affected lists the affected tests and suites among those that `bazel test` would find in targets.
func (b Bazel) affected(ctx context.Context, in *Input, targets []string) []string {
	var expression strings.Builder
	expression.WriteString("set()")
	for _, target := range targets {
		text, excluded := strings.CutPrefix(target, "-")
		pattern, err := label.ParsePattern(text)
		switch {
		case excluded:
			fmt.Fprintf(&expression, " - %q", text)
		case err == nil && pattern.Exact():
			fmt.Fprintf(&expression, " + %q", text)
		default:
			fmt.Fprintf(&expression, ` + (%[1]q - attr(tags, "[\[ ]manual[,\]]", %[1]q))`, text)
		}
	}
	names, err := b.labels(ctx, fmt.Sprintf(`let t = %s in tests($t) + kind("test_suite rule", $t)`, expression.String()))
	if err != nil {
		in.Problems = append(in.Problems, fmt.Sprintf("the affected tests cannot be listed: %v", err))
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return !in.Affected.Has(name) }); len(names) == 0 {
		return nil
	}
	return names
}

// expand asks Bazel which tests each required check stands for. The event stream has no trace of
// a test that a "manual" tag or a filter left out.
func (b Bazel) expand(ctx context.Context, in *Input, build *bep.Build) {
	in.Expected = map[label.Pattern][]string{}
	for _, r := range in.Required {
		if t := build.Targets[string(r.Tests)]; t != nil && t.Test {
			continue
		}
		var err error
		in.Expected[r.Tests], err = b.labels(ctx, fmt.Sprintf("let t = tests(%q) in $t - attr(tags, %q, $t)", r.Tests, testenv.UnwrappedTag))
		if err != nil {
			in.Problems = append(in.Problems, fmt.Sprintf("required check %s cannot be listed: %v", r.Tests, err))
		}
	}
}

// listNamed asks Bazel for the tests that entries name, which this run may not include.
func (b Bazel) listNamed(ctx context.Context, in *Input, build *bep.Build) {
	var patterns []label.Pattern
	for _, e := range in.Policy.Entries {
		for _, pattern := range e.Tests {
			if t := build.Targets[string(pattern)]; t == nil || !t.Test || t.Skipped {
				patterns = append(patterns, pattern)
			}
		}
	}
	if patterns == nil {
		return
	}
	slices.Sort(patterns)
	var err error
	// An entry that names nothing hides nothing, and `policy check` reports it.
	if in.Named, err = query.Tests(ctx, b.Path, "", slices.Compact(patterns)...); err != nil && !errors.As(err, new(*query.PartialError)) {
		in.Problems = append(in.Problems, fmt.Sprintf("the tests that the policy names cannot be listed: %v", err))
	}
}
