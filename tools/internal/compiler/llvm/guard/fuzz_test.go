package guard

import (
	"slices"
	"testing"
)

// FuzzDoubts checks that no text before an instruction hides its undefined operand.
func FuzzDoubts(f *testing.F) {
	f.Add("define void @fill(ptr sret({ i32, i32 }) %out) {\n  call void @fill(ptr %p)")
	f.Add("declare i32 @\"a b\"(<2 x i32>, [1 x i8]))\n@g = global i32 poison")
	f.Fuzz(func(t *testing.T, before string) {
		if got := doubts(before + "\n  %x = add i32 undef, 1\n"); !slices.Contains(got, "add has undef") {
			t.Errorf("got %q", got)
		}
	})
}
