package lazy

import "testing"

func TestOnlyTestsCompileAtOnce(t *testing.T) {
	defer func(was bool) { inTest = was }(inTest)
	for _, inTest = range []bool{false, true} {
		func() {
			defer func() {
				if compiled := recover() != nil; compiled != inTest {
					t.Errorf("inTest is %v, and compiled is %v", inTest, compiled)
				}
			}()
			Regexp("(")
		}()
	}
}
