package existing

import (
	"os"
	"strconv"
)

// fileBehind returns the path of an open file, if it has one.
func fileBehind(fd int) string {
	path, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	return path
}
