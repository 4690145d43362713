//go:build e2e

package llvm_test

import (
	"testing"

	"stressgate/e2e/harness"
)

// tellsLinker prints the linker that made it. Only lld signs a program's comment section.
const tellsLinker = `#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
static char program[1 << 20], mark[] = "Linker- ";
int main(void) {
  size_t size = fread(program, 1, sizeof program, fopen("/proc/self/exe", "r"));
  *(volatile char *)&mark[6] = ':';
  puts(memmem(program, size, mark, strlen(mark)) ? "lld" : "gold");
}
`

func TestWhichLinker(t *testing.T) {
	t.Parallel()
	d := harness.New(t, harness.Files{
		"plain.c": tellsLinker, "plain.out": "gold\n",
		"compact.c": tellsLinker, "compact.out": "lld\n", "compact.case.yaml": "flags: ['-Wa,--crel,--allow-experimental-crel']",
		// The C library has gold warn of tmpnam.
		"warned.c": tellsLinker + "char *name(void) { return tmpnam(0); }\n", "warned.out": "lld\n",
		"undefined.c": "int nowhere(void);\nint main(void) { return nowhere(); }\n",
	})
	r := on22(d, "run", "--config", "default,x86", ".").Exits(1)
	for _, config := range []string{"default", "x86"} {
		for _, name := range []string{"plain.c", "compact.c", "warned.c"} {
			says(t, r, name, config, "pass", "")
		}
		says(t, r, "undefined.c", config, "compile-error", "undefined symbol: nowhere")
	}
	says(t, on22(d, "run", "--tool", "lld="+prefix(t, 22)+"/bin/lld", "plain.c"), "plain.c", "default", "wrong-output", `is "lld"`)
	says(t, d.Cells("run", "--toolchain", partial(t, "llc", "clang"), "undefined.c"), "undefined.c", "default", "compile-error", "undefined reference to 'nowhere'")
}
