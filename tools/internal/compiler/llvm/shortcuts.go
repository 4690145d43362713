package llvm

import (
	"crypto/sha256"
	"os"
	"path/filepath"
)

// Fingerprint covers the libraries too: the program names them, and the support runtime is part of it.
func (p *plan) Fingerprint(dir string) (string, error) {
	if p.NoShortcuts {
		return "", nil
	}
	program, err := os.ReadFile(filepath.Join(dir, programName))
	digest := sha256.Sum256(program)
	return string(digest[:]), err
}
