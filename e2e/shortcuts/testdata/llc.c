// A stand-in for llc. It notes each case that it is given, fails if an earlier run left anything
// behind, has the fault that the case is named after, and otherwise has REAL do the work.
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int data = 1, bss, *constructed;
static __thread int local;
static char guarded[4096] __attribute__((aligned(4096)));

__attribute__((constructor)) static void construct(void) { constructed = calloc(1, sizeof *constructed); }

static void fresh(const char *what, int is) {
  if (!is) fprintf(stderr, "LLVM ERROR: an earlier run left %s\n", what), exit(1);
}

static void *idle(void *unused) { return pause(), unused; }

static void check_and_spoil(void) {
  fresh("variables", data++ == 1 && !bss++ && !local++ && !guarded[0]++ && !(*constructed)++);
  fresh("its environment", !getenv("LEFT") && !getenv("LD_PRELOAD") && !setenv("LEFT", "1", 1));
  fresh("a file open", open("/dev/null", O_RDONLY) == 3 && open("/dev/null", O_RDONLY) == 4 && open("/dev/null", O_RDONLY) == 5);
  fresh("a signal ignored", signal(SIGUSR1, SIG_IGN) == SIG_DFL);
  fresh("a mapping", mmap((void *)0x10000000, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) != MAP_FAILED);
  for (int i = 0; i < 400; i++) { // This takes the heap past any room that it was given.
    volatile char *block = malloc(100000);
    fresh("data in the heap", !block[50000]++);
  }
  pthread_t thread;
  pthread_create(&thread, 0, idle, 0);
}

static int overflow(volatile int depth) { return depth < 0 ? 0 : overflow(depth + 1) + depth; }

static void fault(const char *name) {
#define IS(kind) !strncmp(name, kind, strlen(kind))
  if (IS("segv")) fputs("last words\n", stderr), raise(SIGSEGV);
  if (IS("abort")) abort();
  if (IS("overflow")) overflow(0);
  if (IS("killed")) raise(SIGKILL);
  if (IS("regicide")) kill(0, SIGKILL);
  if (IS("hang")) fputs("thinking\n", stderr), pause();
  if (IS("silent")) exit(0);
  if (IS("reject")) printf("on stdout\n"), fprintf(stderr, "error: %s is refused\n", name), exit(1);
  if (IS("full")) fputs("LLVM ERROR: IO failure on output stream: No space left on device\n", stderr), exit(1);
  if (IS("warn")) fputs("warning: this belongs to no other case\n", stderr);
  if (IS("protect")) mprotect(guarded, sizeof guarded, PROT_NONE);
  if (IS("flaky") && open(DIRECTORY "/failed-once", O_CREAT | O_EXCL, 0666) >= 0) abort();
  if (IS("stray") && !fork()) { // It would write into a later case's output, and then stay.
    close(1);
    usleep(300000), fputs("error: from a stray\n", stderr), pause();
  }
  while (IS("flood")) printf("%4095s\n", "");
}

// resident reports whether the parent is this program too.
static int resident(void) {
  char path[64], name[32] = "";
  snprintf(path, sizeof path, "/proc/%d/comm", getppid());
  return read(open(path, O_RDONLY), name, sizeof name - 1) > 0 && !strcmp(name, "llc\n");
}

int main(int argc, char **argv) {
  check_and_spoil();
  for (int i = 1; i < argc; i++) {
    if (strncmp(argv[i], "./cases/", 8)) continue;
    dprintf(open(DIRECTORY "/log", O_CREAT | O_WRONLY | O_APPEND, 0666), "%s %s\n", argv[i] + 8, resident() ? "resident" : "alone");
    fault(argv[i] + 8);
  }
  int status = 1;
  if (!fork()) execv(REAL, argv), _exit(1);
  wait(&status);
  return status != 0;
}
