package proc

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// killStrays ends the processes that carry root's mark in their environment or print to its pipe,
// and their descendants. That finds a daemon that started a session of its own and lost its parent.
func killStrays(root int, mark string, pipe *os.File) {
	const maxRounds = 8
	// A stray may fork and exit while it is looked for, so the pids given out meanwhile come next.
	for round, first := 0, root; round < maxRounds; round++ {
		last := lastPid()
		if round > 0 && last == first-1 {
			return
		}
		for _, pid := range pidsBetween(first, last) {
			if belongs(pid, mark, pipe) {
				signalTree(pid, syscall.SIGKILL)
			}
		}
		first = last + 1
	}
}

// pidsBetween lists the processes that got their pids from first to last. Pids are given out in a ring.
func pidsBetween(first, last int) (pids []int) {
	const few = 256 // To ask after this many costs less than to list them all.
	if first <= last && last-first < few {
		for pid := first; pid <= last; pid++ {
			// Threads take pids too, and tgkill finds only a process's first.
			if syscall.Tgkill(pid, pid, 0) == nil {
				pids = append(pids, pid)
			}
		}
		return pids
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && (first > last || first <= pid && pid <= last) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func belongs(pid int, mark string, pipe *os.File) bool {
	dir := "/proc/" + strconv.Itoa(pid)
	if env, _ := os.ReadFile(dir + "/environ"); bytes.Contains(env, []byte(mark)) {
		return true
	}
	info, err := pipe.Stat()
	if err != nil {
		return false
	}
	name := "pipe:[" + strconv.FormatUint(info.Sys().(*syscall.Stat_t).Ino, 10) + "]"
	stdout, _ := os.Readlink(dir + "/fd/1")
	stderr, _ := os.Readlink(dir + "/fd/2")
	return stdout == name || stderr == name
}

// lastPid is the most recently given pid, or 0 if that is not known.
func lastPid() int {
	data, _ := os.ReadFile("/proc/sys/kernel/ns_last_pid")
	pid, _ := strconv.Atoi(string(bytes.TrimSpace(data)))
	return pid
}

// signalTree sends a signal to a process and its descendants.
func signalTree(pid int, signal syscall.Signal) {
	_ = syscall.Kill(pid, syscall.SIGSTOP) // It must not fork while its children are listed.
	tasks := "/proc/" + strconv.Itoa(pid) + "/task/"
	threads, _ := os.ReadDir(tasks)
	for _, thread := range threads {
		children, _ := os.ReadFile(tasks + thread.Name() + "/children")
		for field := range bytes.FieldsSeq(children) {
			if child, err := strconv.Atoi(string(field)); err == nil {
				signalTree(child, signal)
			}
		}
	}
	_ = syscall.Kill(pid, signal)
	_ = syscall.Kill(pid, syscall.SIGCONT)
}
