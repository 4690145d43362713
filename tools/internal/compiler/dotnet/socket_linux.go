package dotnet

import (
	"fmt"
	"os"
)

// pathOnly is O_PATH, which package syscall lacks on amd64.
const pathOnly = 0x200000

// socket is a way to reach a Unix socket. Its path is good for as long as it is referred to.
type socket struct {
	path string
	held *os.File
}

// takeSocket removes a socket's name, so that nothing is left however this process ends.
func takeSocket(name string) (socket, error) {
	f, err := os.OpenFile(name, pathOnly, 0)
	if err != nil {
		return socket{}, err
	}
	return socket{fmt.Sprint("/proc/self/fd/", f.Fd()), f}, os.Remove(name)
}
