package proc

import (
	"os/exec"
	"syscall"
	"time"
)

// InterruptTree makes the end of a command's context act as Ctrl-C in a terminal would: its
// descendants are interrupted too. One that has not ended after a while is killed.
func InterruptTree(cmd *exec.Cmd) {
	cmd.WaitDelay = 10 * time.Second
	cmd.Cancel = func() error {
		signalTree(cmd.Process.Pid, syscall.SIGINT)
		return nil
	}
}
