// Package property runs property tests from a fixed seed, so that CI is repeatable. Only tests
// import it. RAPID_SEED and RAPID_CHECKS choose other cases, and more of them.
package property

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Check tries a property on many generated cases.
func Check(t *testing.T, holds func(*rapid.T)) {
	t.Helper()
	for _, own := range [][2]string{{"rapid.seed", "20270101"}, {"rapid.nofailfile", "true"}} {
		if value := flag.Lookup(own[0]).Value; value.String() == "0" || value.String() == "false" {
			if err := value.Set(own[1]); err != nil {
				t.Fatal(err)
			}
		}
	}
	rapid.Check(t, holds)
}
