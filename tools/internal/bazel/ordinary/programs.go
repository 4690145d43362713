package ordinary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"stressgate/tools/internal/bazel/testcase"
	"stressgate/tools/internal/junit"
	"stressgate/tools/internal/policy"
)

// googleSuite is the name of every report of GoogleTest's.
const googleSuite = "AllTests"

// exitShell is the first of the codes by which a shell reports a signal, or a command that could not start.
const exitShell = 126

// readReports joins the test's own report and those that GoogleTest's programs left in a
// directory. It returns nil if there is none.
func readReports(own, programs string) (*junit.Suite, error) {
	report, err := junit.Read(own)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	files, _ := os.ReadDir(programs) // The first program makes it.
	if len(files) == 0 {
		return report, nil
	}
	all := &junit.Suite{Name: googleSuite}
	if report != nil {
		all.Suites = []junit.Suite{*report}
	}
	for _, file := range files {
		if report, err = junit.Read(filepath.Join(programs, file.Name())); err != nil {
			return nil, err
		}
		all.Suites = append(all.Suites, *report)
	}
	return all, nil
}

// mayRunSeveral reports whether the test is a harness or a script, and not one framework's program.
func (t *Test) mayRunSeveral() bool {
	f, err := os.Open(t.Executable)
	if err != nil {
		return true
	}
	defer f.Close()
	start := make([]byte, 2)
	_, _ = f.Read(start)
	return t.harness() != nil || string(start) == "#!"
}

// attemptPastKnown is attempt for a test that may run several of GoogleTest's programs. A known
// failure may have kept the later ones from running, or share its exit code with a step that has no
// report. So the test is run again without its known failures, until it ends well or fails in another way.
func (t *Test) attemptPastKnown(ctx context.Context, args []string, first bool, index *policy.Index) (Ending, []testcase.Case, error) {
	e, cases, err := t.attempt(ctx, args, first)
	var known, earlier []testcase.Case
	var names []string
	for err == nil && e.Code != 0 && t.googleTest && t.mayRunSeveral() {
		// make and ctest have their own exit codes for a failure. The next run will show if that was all.
		listed := slices.DeleteFunc(slices.Clone(cases), func(c testcase.Case) bool {
			return t.harness() != nil && e.Code > 0 && e.Code < exitShell && c.Detail == e.unaccounted()
		})
		failed := slices.DeleteFunc(slices.Clone(listed), func(c testcase.Case) bool { return !c.Outcome.Bad() })
		if len(failed) == 0 || slices.ContainsFunc(failed, func(c testcase.Case) bool {
			_, rules := t.lookUp(c, index)
			return c.Key == testcase.Key{} || !covers(rules, c)
		}) {
			break
		}
		if i := slices.IndexFunc(failed, func(c testcase.Case) bool { return slices.Contains(names, c.Names()[0]) }); i >= 0 {
			whole := e.failure()
			whole.Detail = fmt.Sprintf("%s ran though GTEST_FILTER left it out, so nothing shows that the rest of the test passes; "+
				"have the test pass that variable on, and give no --gtest_filter", failed[i].Names()[0])
			cases = slices.Concat(listed, []testcase.Case{whole})
			break
		}
		for _, c := range failed {
			known, names = append(known, c), append(names, c.Names()[0])
		}
		fmt.Fprintf(t.log(), "stressgate: running the test again without %s, to see the rest of it pass\n", strings.Join(names, ", "))
		again, filter := takeGoogleFilter(args, names)
		if len(again) < len(args) {
			again = append(again, "--gtest_filter="+filter)
		}
		earlier = union(listed, earlier)
		e, cases, err = t.attempt(ctx, again, false, "GTEST_FILTER="+filter)
	}
	return e, union(known, union(cases, earlier)), err
}

// union returns the cases of a, and those of b that a lacks.
func union(a, b []testcase.Case) []testcase.Case {
	has := map[testcase.Key]bool{}
	for _, c := range a {
		has[c.Key] = true
	}
	return slices.Concat(a, slices.DeleteFunc(slices.Clone(b), func(c testcase.Case) bool { return has[c.Key] }))
}
