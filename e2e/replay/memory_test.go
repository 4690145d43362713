//go:build e2e

package replay_test

import (
	"fmt"
	"runtime"
	"testing"

	"stressgate/e2e/harness"
)

// The compiler is cp, so that the peak is stressgate's own.
const copier = `compilers:
  copier:
    extensions: .txt
    tools: {cp: cp, echo: echo}
    commands:
      version: "{echo} 1.0.0"
      compile: "{cp} {flags} {source} {object}"
    replay: {}
`

func TestPeakMemoryFollowsTheLargestContext(t *testing.T) {
	// peak replays that many contexts of that many MiB, and returns the MiB that it took.
	peak := func(contexts, size int) int {
		d := harness.New(t, files{"platforms/stressgate.yaml": copier})
		d.Shell(fmt.Sprintf("i=0; while [ $((i += 1)) -le %d ]; do yes $i | head -c %d >$i.txt; done", contexts, size<<20)).Exits(0)
		d.Stressgate("record", "-o", "c.sgc", "--compiler", "copier", ".").Exits(0)
		bytes := int(d.Stressgate("replay", "-j1", "c.sgc").Exits(0).Prints(fmt.Sprintf("PASS: %d replayed", contexts)).Usage.Maxrss)
		if runtime.GOOS == "linux" {
			bytes <<= 10
		}
		return bytes >> 20
	}
	few, many, large := peak(4, 1), peak(96, 1), peak(4, 12)
	t.Logf("%d MiB for 4 contexts of 1 MiB, %d for 96 of them, and %d for 4 of 12 MiB", few, many, large)
	if many > few+24 || large <= many {
		t.Error("the peak should follow the largest context, and not their number")
	}
}
