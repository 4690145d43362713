package history

import (
	"path"
	"slices"
	"testing"
)

// FuzzDeclaredDirs checks that includes end, and that the directories come clean and once each.
func FuzzDeclaredDirs(f *testing.F) {
	f.Add("A = ['//b/', 'c']\nA = A\ninclude('//:more.MODULE.bazel')\nstressgate.policy(dirs = A)\nrepositories(policy_dirs = ['c'])")
	f.Fuzz(func(t *testing.T, text string) {
		dirs, err := DeclaredDirs(func(string) ([]byte, error) { return []byte(text), nil })
		if err != nil || len(slices.Compact(slices.Sorted(slices.Values(dirs)))) != len(dirs) || slices.ContainsFunc(dirs, func(dir string) bool { return path.Clean(dir) != dir }) {
			t.Errorf("got %q, %v", dirs, err)
		}
	})
}
