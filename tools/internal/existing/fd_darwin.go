package existing

import (
	"bytes"
	"syscall"
	"unsafe"
)

// fileBehind returns the path of an open file, if it has one.
func fileBehind(fd int) string {
	var path [1024]byte
	_, _, _ = syscall.Syscall(syscall.SYS_FCNTL, uintptr(fd), syscall.F_GETPATH, uintptr(unsafe.Pointer(&path)))
	name, _, _ := bytes.Cut(path[:], []byte{0})
	return string(name)
}
