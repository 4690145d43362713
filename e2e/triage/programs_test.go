//go:build e2e

package triage_test

import (
	"fmt"
	"strings"
)

// padding returns n functions of several kinds, and a statement that calls each. In a template, #
// is the function's number.
func padding(n int, call string, kinds ...string) (functions, calls []string) {
	for i := range n {
		number := strings.NewReplacer("#", fmt.Sprint(i+3))
		functions, calls = append(functions, number.Replace(kinds[i%len(kinds)])), append(calls, number.Replace(call))
	}
	return functions, calls
}

// around fills the %s of a program with the halves of the functions, and then those of the calls.
func around(program string, functions, calls []string) string {
	half := len(calls) / 2
	return fmt.Sprintf(program, strings.Join(functions[:half], "\n"), strings.Join(functions[half:], "\n"), strings.Join(calls[:half], ""), strings.Join(calls[half:], ""))
}

// hiddenInC has the bug of struct_return_popped_twice.ll among n functions that are not at fault.
func hiddenInC(n int) string {
	functions, calls := padding(n, "  total = total * 31 + step#(total);\n", `static unsigned step#(unsigned seed) {
  unsigned values[#];
  for (int i = 0; i < #; i++)
    values[i] = seed * (i + #) >> 3;
  unsigned best = values[0];
  for (int i = 1; i < #; i++)
    if (values[i] > best)
      best = values[i];
  return best;
}
`, `static unsigned step#(unsigned seed) {
  char text[32];
  snprintf(text, sizeof text, "%u-#", seed);
  unsigned hash = #;
  for (size_t i = 0; i < strlen(text); i++) {
    hash ^= (unsigned char)text[i];
    hash *= 16777619u;
  }
  return hash;
}
`, `static unsigned step#(unsigned seed) {
  unsigned a = seed % 1000 + #, b = # * 7;
  while (b != 0) {
    unsigned rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}
`, `static unsigned step#(unsigned seed) {
  switch (seed & 3) {
  case 0:
    return seed << (# % 16);
  case 1:
    return seed / #;
  default:
    return ~seed + #;
  }
}
`)
	return around(`#include <stdio.h>
#include <string.h>

%s
struct range {
  unsigned low, high;
};

__attribute__((used)) struct range widen(unsigned middle) {
  struct range r = {middle - 1, middle + 1};
  return r;
}

%s
int main(void) {
  unsigned total = 1;
%s  total += widen(total).high;
%s  printf("%%u\n", total);
  return 0;
}
`, functions, calls)
}

// hiddenInGo does the same for stale_field_pointer.go.
func hiddenInGo(n int) string {
	functions, calls := padding(n, "\ttotal = total*31 + step#(total)\n", `func step#(seed uint32) uint32 {
	values := make([]uint32, #)
	for i := range values {
		values[i] = seed * uint32(i+#) >> 3
	}
	slices.Sort(values)
	return values[len(values)/2]
}
`, `func step#(seed uint32) uint32 {
	hash := uint32(#)
	for _, r := range strconv.Itoa(int(seed % 100000)) {
		hash ^= uint32(r)
		hash *= 16777619
	}
	return hash
}
`, `func step#(seed uint32) uint32 {
	counts := map[uint32]int{}
	for i := uint32(0); i < #; i++ {
		if (seed+i)%3 != 0 {
			counts[(seed+i)%5]++
		}
	}
	return uint32(len(counts) + counts[2])
}
`)
	return around(`package main

import (
	"slices"
	"strconv"
)

%s
type cell struct{ tag, val int32 }

var kept []cell

//go:noinline
func build(n int) *int32 {
	var cells []cell
	for i := 0; i < n; i++ {
		cells = append(cells, cell{1, 700})
	}
	p := &cells[0].val
	kept = cells
	return p
}

%s
func main() {
	total := uint32(1)
%s	p := build(2)
	kept[0].val = 41
	total += uint32(*p)
%s	println(total)
}
`, functions, calls)
}

// hiddenInIR does the same in LLVM IR.
func hiddenInIR(n int) string {
	functions, calls := padding(n, "  %in# = load i32, ptr %total\n  %out# = call i32 @step#(i32 %in#)\n  store i32 %out#, ptr %total\n", `define i32 @step#(i32 %seed) {
  %slot = alloca i32
  %scaled = mul i32 %seed, #
  store i32 %scaled, ptr %slot
  %back = load i32, ptr %slot
  %mixed = xor i32 %back, 21845
  ret i32 %mixed
}
`, `define i32 @step#(i32 %seed) {
  %odd = trunc i32 %seed to i1
  br i1 %odd, label %up, label %down
up:
  %more = add i32 %seed, #
  ret i32 %more
down:
  %less = udiv i32 %seed, #
  ret i32 %less
}
`)
	return around(`@format = private constant [4 x i8] c"%%u\0A\00"
declare i32 @printf(ptr, ...)

%s
define void @fill(ptr sret({ i32, i32 }) %%out) noinline {
  store i32 31, ptr %%out
  ret void
}

%s
define i32 @main() {
  %%total = alloca i32
  %%pair = alloca { i32, i32 }
  store i32 1, ptr %%total
%s  call void @fill(ptr sret({ i32, i32 }) %%pair)
%s  %%sum = load i32, ptr %%total
  call i32 (ptr, ...) @printf(ptr @format, i32 %%sum)
  ret i32 0
}
`, functions, calls)
}
