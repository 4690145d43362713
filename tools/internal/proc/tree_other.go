//go:build !linux

package proc

import (
	"os"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// killStrays needs /proc. Without it, only the process group is ended.
func killStrays(int, string, *os.File) {}

// signalTree needs it too. Without it, only the process itself gets the signal.
func signalTree(pid int, signal syscall.Signal) { _ = syscall.Kill(pid, signal) }
