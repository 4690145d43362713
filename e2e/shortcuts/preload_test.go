//go:build e2e

package shortcuts_test

import (
	"fmt"
	"strings"
	"testing"

	"stressgate/e2e/harness"
)

// library notes each time that it is loaded, and then does something more.
const library = `#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
static void *idle(void *unused) { for (;;) pause(); }
__attribute__((constructor)) static void begin(void) {
  int log = open(%q, O_WRONLY | O_CREAT | O_APPEND, 0666);
  write(log, "x", 1);
  close(log);
  %s;
}
`

// frontOfLlc aborts on the case named crash, and becomes llc for the others.
const frontOfLlc = `#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
int main(int argc, char **argv) {
  // The C library makes this clock from the thread's id, which a bare fork would leave stale.
  clockid_t clock;
  struct timespec now;
  if (pthread_getcpuclockid(pthread_self(), &clock) || clock_gettime(clock, &now)) return 1;
  for (int i = 1; i < argc; i++)
    if (strstr(argv[i], "crash")) raise(SIGABRT);
  execv("%s/bin/llc", argv);
}
`

func TestAToolIsLoadedOnceUnlessItsLibrariesObject(t *testing.T) {
	t.Parallel()
	const cases = 6
	for _, test := range []struct {
		does, code string
		forked     bool
	}{
		{"nothing", "", true},
		{"starts a thread", "pthread_t t; pthread_create(&t, 0, idle, 0)", false},
		{"opens a file", `open("/dev/zero", O_RDONLY)`, false},
		{"shares memory", "mmap(0, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)", false},
		{"prints", `fputs("loaded\n", stderr)`, false},
		{"starts a process", "if (!fork()) idle(0)", false},
		{"exits as an image", `if (getenv("LD_BIND_NOW")) _exit(1)`, false},
		{"hangs as an image", `if (getenv("LD_BIND_NOW")) idle(0)`, false},
	} {
		t.Run(test.does, func(t *testing.T) {
			t.Parallel()
			files := harness.Files{"llc.c": fmt.Sprintf(frontOfLlc, llvm(t, 22))}
			add(files, "crash", ".ll", helloIR)
			for i := 1; i < cases; i++ {
				add(files, fmt.Sprint("sound", i), ".ll", helloIR)
			}
			d := harness.New(t, files)
			d.Write(harness.Files{"library.c": fmt.Sprintf(library, d.Path+"/loads", test.code)})
			d.Shell(strings.ReplaceAll(`CC -w -shared -fPIC library.c -o "$PWD/library.so" && CC llc.c -Wl,--no-as-needed "$PWD/library.so" -o llc`,
				"CC", llvm(t, 22)+"/bin/clang")).Exits(0)
			bothWays(d, nil, "run", "--toolchain", llvm(t, 22), "--tool", "llc=llc", "--timeout", "5s", "cases").
				Has("cases/crash.ll", "default", "compiler-crash", "fail").Has("cases/sound5.ll", "default", "pass", "pass")
			// Both runs ask for the version, and the second loads the tool for each case.
			want := 2 + cases + 1
			if !test.forked {
				want += cases
			}
			if got := len(d.Read("loads")); got != want {
				t.Errorf("the tool was loaded %d times, want %d", got, want)
			}
		})
	}
}
