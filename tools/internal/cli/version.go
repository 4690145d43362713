package cli

import (
	_ "embed"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// release is "development", or the version that tools/release wrote into the source.
//
//go:embed version.txt
var release string

// version names this build. A build from a clone adds what Go recorded of the commit.
func version() string {
	name := strings.TrimSpace(release)
	if info, ok := debug.ReadBuildInfo(); ok && name == "development" && strings.HasPrefix(info.Main.Version, "v") {
		name += " " + info.Main.Version
	}
	return fmt.Sprintf("%s (%s %s/%s)", name, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
