package guard

import (
	"slices"
	"testing"
)

func TestDoubts(t *testing.T) {
	const fill = "define void @fill(ptr sret({ i32, i32 }) %out) {\n"
	for listing, want := range map[string][]string{
		fill + "  call void @fill(ptr sret({ i32, i32 }) %byval)\n": nil,
		fill + "  call void @fill(ptr %p)\n":                        {"a call of @fill differs from it in an ABI attribute"},
		"  %x = add i32 undef, 1\n":                                 {"add has undef"},
		"  store i32 poison, ptr %p\n":                              {"store has poison"},
		"  %v = insertelement <2 x i32> poison, i32 1, i32 0\n":     nil,
		"@text = constant [7 x i8] c\" undef\\00\"\n":               nil,
		"  %p = alloca { i32, i32 }, i32 0, align 8\n":              {"an alloca has no room"},
		"define void @main() {\n":                                   {"main returns no exit status"},
		"define i32 @main(ptr %p) {\n":                              {"it defines @main with 1 parameters"},
		"declare i32 @puts()\ndeclare void @llvm.trap()\n":          {"it declares @puts with 0 parameters"},
		"Undefined behavior: Null pointer dereference\n":            {"Undefined behavior: Null pointer dereference"},
	} {
		if got := doubts(listing); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", listing, got, want)
		}
	}
}
