package proc

import (
	"encoding/binary"
	"fmt"
	"os"
	"syscall"
)

// trampoline replaces the first instructions of a traced program: int3, syscall, int3.
var trampoline = []byte{0xcc, 0x0f, 0x05, 0xcc}

// tracee is a process that is stopped under ptrace, with the trampoline at its entry point. Only
// the thread that traces it may use it. After an error, it does nothing more.
type tracee struct {
	pid    int
	memory *os.File
	// entry holds the registers as they were at the entry point.
	entry syscall.PtraceRegs
	// top is the lowest address of the stack that is in use.
	top uint64
	err error
}

func (t *tracee) do(request func() error) {
	if t.err == nil {
		t.err = request()
	}
}

func (t *tracee) path(name string) string { return fmt.Sprintf("/proc/%d/%s", t.pid, name) }

// attach awaits the first stop of a process, and opens its memory. The caller closes that.
func (t *tracee) attach(pid int, signal syscall.Signal) {
	t.pid, t.memory = pid, nil
	t.await(signal)
	t.do(func() (err error) {
		t.memory, err = os.OpenFile(t.path("mem"), os.O_RDWR, 0)
		return err
	})
}

// await returns once the process has stopped for that signal.
func (t *tracee) await(signal syscall.Signal) (status syscall.WaitStatus) {
	t.do(func() error {
		_, err := syscall.Wait4(t.pid, &status, syscall.WALL, nil)
		if err == nil && status.StopSignal() != signal {
			return fmt.Errorf("a traced process has status %#x", status)
		}
		return err
	})
	return status
}

// resume runs the process to its next trap.
func (t *tracee) resume() syscall.WaitStatus {
	t.do(func() error { return syscall.PtraceCont(t.pid, 0) })
	return t.await(syscall.SIGTRAP)
}

func (t *tracee) registers() (regs syscall.PtraceRegs) {
	t.do(func() error { return syscall.PtraceGetRegs(t.pid, &regs) })
	return regs
}

func (t *tracee) setRegisters(regs syscall.PtraceRegs) {
	t.do(func() error { return syscall.PtraceSetRegs(t.pid, &regs) })
}

func (t *tracee) word(address uint64) uint64 {
	var data [8]byte
	t.do(func() error {
		_, err := t.memory.ReadAt(data[:], int64(address))
		return err
	})
	return binary.LittleEndian.Uint64(data[:])
}

func (t *tracee) write(address uint64, data []byte) {
	t.do(func() error {
		_, err := t.memory.WriteAt(data, int64(address))
		return err
	})
}

// push puts data on the stack, aligned as an entry point needs, and returns its address.
func (t *tracee) push(data []byte) uint64 {
	t.top = (t.top - uint64(len(data))) &^ 15
	t.write(t.top, data)
	return t.top
}

func (t *tracee) pushString(text string) uint64 {
	var data []byte
	t.do(func() (err error) {
		data, err = syscall.ByteSliceFromString(text)
		return err
	})
	return t.push(data)
}

func encode(words ...uint64) (data []byte) {
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return data
}

// call makes a system call in the process.
func (t *tracee) call(number uint64, args ...uint64) uint64 {
	regs := t.entry
	regs.Rip, regs.Rax = regs.Rip+1, number
	for i, register := range []*uint64{&regs.Rdi, &regs.Rsi, &regs.Rdx, &regs.R10}[:len(args)] {
		*register = args[i]
	}
	t.setRegisters(regs)
	if t.resume().TrapCause() == syscall.PTRACE_EVENT_FORK {
		t.resume()
	}
	result := t.registers().Rax
	if t.err == nil && int64(result) < 0 {
		t.err = syscall.Errno(-result)
	}
	return result
}
