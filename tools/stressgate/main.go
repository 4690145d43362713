// Stressgate runs compilers under stress, applies a known-failure policy, and gates merges.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"stressgate/tools/internal/cli"
)

// grace is how long further signals are ignored after the first. One Ctrl-C often arrives twice, from
// the terminal and from a parent, and must not cut the clearing up short.
const grace = 3 * time.Second

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // It is, under nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() { time.AfterFunc(grace, stop) })
	// A reader that has left, as head does, must not cost the reports, the clearing up or the exit code.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(cli.Main(ctx, os.Args, os.Stdout, os.Stderr))
}
