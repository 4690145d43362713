package proc

import (
	"errors"
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// memfdCreate has the call's numbers, which package syscall lacks.
var memfdCreate = map[string]uintptr{"amd64": 319, "arm64": 279}

func memoryFile() (*os.File, error) {
	const closeOnExec = 1
	call, known := memfdCreate[runtime.GOARCH]
	if !known {
		return nil, errors.ErrUnsupported
	}
	name := []byte("stressgate\x00")
	fd, _, errno := syscall.Syscall(call, uintptr(unsafe.Pointer(&name[0])), closeOnExec, 0)
	if errno != 0 {
		return nil, errno
	}
	return os.NewFile(fd, "memory"), nil
}

// socketPair returns an end that takes deadlines, and one for a child.
func socketPair() (ours, theirs *os.File, err error) {
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	_ = syscall.SetNonblock(fds[0], true) // It cannot fail on a new socket.
	return os.NewFile(uintptr(fds[0]), "socket"), os.NewFile(uintptr(fds[1]), "socket"), nil
}
