package draft

import (
	"testing"

	"stressgate/tools/internal/result"
)

func TestPatternTellsFailuresApart(t *testing.T) {
	for _, c := range []struct{ output, again, other string }{
		{"=== RUN   TestA\n    a_test.go:12: got 4\n--- FAIL: TestA (0.01s)\n", "    a_test.go:15: got 4\r\n", "    a_test.go:12: got 40\n"},
		{"start\npanic: bad pointer 0xc000012345\n\ngoroutine 1 [running]:\n", "panic: bad pointer 0xc0000ffff0\n", "panic: nil map\n"},
		{"Traceback (most recent call last):\n  File \"/tmp/x1/t.py\", line 3\nAssertionError: 1 != 2\n", "AssertionError: 1 != 2", "AssertionError: 1 != 3"},
		{"t.cc:5: Failure\nExpected equality of these values:\n  f()\n    Which is: 3\n  4\n", "    Which is: 3\n", "    Which is: 5\n"},
		{"/tmp/build123/a.c:3:1: error: a[0] (b)\n", "/tmp/build9/a.c:4:2: error: a[0] (b)\n", "/tmp/build9/a.c:4:2: error: a0 b\n"},
		{"cannot open\n/tmp/build123/a.c\n", "cannot open\n/tmp/build9/a.c\n", "cannot close\n/tmp/build9/a.c\n"},
		{"took 1.5s and gave \ufffd\n", "took 20ms and gave \xff\n", "took 1.5s and gave up\n"},
	} {
		re := pattern(result.Observation{Outcome: result.RunFailure, Output: c.output})
		if re == nil || !re.MatchString(c.output) || !re.MatchString(c.again) || re.MatchString(c.other) {
			t.Errorf("%q gave %v", c.output, re)
		}
	}
}
