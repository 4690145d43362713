package proc

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// loadTime is the longest that a program may take to reach its entry point.
const loadTime = 10 * time.Second

// fewerFaults makes the C library bind symbols once, in the image, and give each copy its heap in huge pages.
var fewerFaults = []string{"LD_BIND_NOW=1", "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x400000"}

// From Linux's headers.
const (
	auxEntry        = 9
	getTidAddress   = 40
	ptraceExitKills = 1 << 20
)

// image is a program whose libraries are loaded and initialised, and which has itself done nothing yet.
type image struct {
	tracee
	process *os.Process
	// requests run on the thread that traces it.
	requests chan func()
	// code is what the trampoline has replaced.
	code uint64
	// rest is what follows the arguments on the first stack: the environment and the auxiliary vector.
	rest []uint64
	// tidAddress is where the C library keeps the thread's id, which a copy needs renewed.
	tidAddress uint64
}

// load starts the command's program, and stops it at its entry point.
func load(ctx context.Context, c Command) (*image, error) {
	f, err := elf.Open(c.Args[0])
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) || f.Class != elf.ELFCLASS64 || f.Machine != elf.EM_X86_64 ||
		!slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, errors.ErrUnsupported
	}
	im := &image{requests: make(chan func())}
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread() // If the thread ended, so would every process that it has ever started.
		for request := range im.requests {
			request()
		}
	}()
	if im.onThread(func() { err = im.begin(ctx, c) }); err != nil {
		im.close()
		return nil, err
	}
	return im, nil
}

func (im *image) onThread(request func()) {
	done := make(chan struct{})
	im.requests <- func() {
		defer close(done)
		request()
	}
	<-done
}

func (im *image) begin(ctx context.Context, c Command) error {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return err
	}
	defer null.Close()
	r, w, err := os.Pipe()
	if err != nil {
		return err
	}
	defer r.Close()
	attributes := &os.ProcAttr{Dir: "/", Env: slices.Concat(c.Env, fewerFaults), Files: []*os.File{null, w, w}, Sys: ownGroup()}
	attributes.Sys.Ptrace = true
	im.process, err = os.StartProcess(c.Args[0], c.Args[:1], attributes)
	if _ = w.Close(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, min(c.Timeout, loadTime))
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = im.process.Kill() })()

	im.attach(im.process.Pid, syscall.SIGTRAP)
	defer im.memory.Close()
	inherited := im.count("fd")
	_, entry := im.readStack(im.registers().Rsp)
	im.code = im.word(entry)
	im.write(entry, trampoline)
	im.resume()
	if im.entry = im.registers(); im.err != nil || im.entry.Rip != entry+1 {
		return errors.Join(im.err, errors.New("the program did not reach its entry point"))
	}
	im.do(func() error { return syscall.PtraceSetOptions(im.pid, syscall.PTRACE_O_TRACEFORK|ptraceExitKills) })
	im.entry.Rip, im.top = entry, im.entry.Rsp
	im.rest, _ = im.readStack(im.top)
	cell := im.push(encode(0))
	im.call(syscall.SYS_PRCTL, getTidAddress, cell)
	im.tidAddress = im.word(cell)
	im.call(syscall.SYS_CLOSE, 1)
	im.call(syscall.SYS_CLOSE, 2)
	if im.err != nil {
		return im.err
	}
	return im.checkAlone(r, inherited-2)
}

// readStack reads a stack as an entry point finds it, and returns all but the arguments.
func (im *image) readStack(top uint64) (rest []uint64, entry uint64) {
	at := top + 8*(im.word(top)+2)
	next := func() uint64 {
		rest, at = append(rest, im.word(at)), at+8
		return rest[len(rest)-1]
	}
	for variable := next(); variable != 0; {
		variable = next()
	}
	for key, value := next(), next(); key != 0; key, value = next(), next() {
		if key == auxEntry {
			entry = value
		}
	}
	return rest, entry
}

// checkAlone fails if the libraries have begun anything that a copy would lack or share: output, a
// thread, a process, a file or shared memory.
func (im *image) checkAlone(output *os.File, files int) error {
	_ = output.SetReadDeadline(time.Now().Add(drainTime))
	_, printed := output.Read(make([]byte, 1))
	memory, err := os.ReadFile(im.path("maps"))
	if err != nil || !errors.Is(printed, io.EOF) || im.count("task") != 1 || im.count("fd") != files || strings.Contains(string(memory), " rw-s ") {
		return errors.New("the program is not alone at its entry point")
	}
	return nil
}

func (im *image) count(dir string) int {
	entries, _ := os.ReadDir(im.path(dir))
	return len(entries)
}

// fork starts a copy as a child of this process, as Command.launch would start the program.
func (im *image) fork(c Command, output *os.File) (process *os.Process, err error) {
	im.onThread(func() {
		const flags = syscall.CLONE_PARENT | syscall.CLONE_CHILD_SETTID | syscall.CLONE_CHILD_CLEARTID | uint64(syscall.SIGCHLD)
		pid := int(im.call(syscall.SYS_CLONE, flags, 0, 0, im.tidAddress))
		if err = im.err; err != nil {
			return
		}
		process, _ = os.FindProcess(pid) // On Unix it cannot fail.
		child := im.tracee
		child.attach(pid, syscall.SIGSTOP)
		defer child.memory.Close()
		child.call(syscall.SYS_PRCTL, syscall.PR_SET_PDEATHSIG, uint64(syscall.SIGKILL))
		child.do(func() error { return syscall.Setpgid(pid, pid) })
		child.call(syscall.SYS_CHDIR, child.pushString(c.Dir))
		// The image has closed stdout and stderr, so these take their places.
		child.call(syscall.SYS_DUP, child.call(syscall.SYS_OPEN, child.pushString(fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), output.Fd())), syscall.O_WRONLY))

		stack := []uint64{uint64(len(c.Args))}
		for _, arg := range c.Args {
			stack = append(stack, child.pushString(arg))
		}
		child.entry.Rsp = child.push(encode(slices.Concat(stack, []uint64{0}, im.rest)...))
		child.write(child.entry.Rip, encode(im.code))
		child.setRegisters(child.entry)
		child.do(func() error { return syscall.PtraceDetach(pid) })
		if err = child.err; err != nil {
			reap(process)
		}
	})
	return process, err
}

func (im *image) close() {
	if im.process != nil {
		_ = syscall.Kill(-im.pid, syscall.SIGKILL) // Its libraries may have started others.
		reap(im.process)
	}
	close(im.requests)
}

func reap(p *os.Process) {
	_ = p.Kill()
	_, _ = p.Wait()
}
