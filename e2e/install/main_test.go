// Package install_test gets stressgate as a stranger would, and uses it outside this checkout.
package install_test

import (
	"testing"

	"stressgate/e2e/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type files = harness.Files

// bare returns a directory that is in no workspace.
func bare(t *testing.T, content files) *harness.Dir {
	d := &harness.Dir{T: t, Path: t.TempDir()}
	d.Write(content)
	return d
}
