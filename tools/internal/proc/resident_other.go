//go:build !linux

package proc

import (
	"errors"
	"os"
)

func memoryFile() (*os.File, error) { return nil, errors.ErrUnsupported }

func socketPair() (ours, theirs *os.File, err error) { return nil, nil, errors.ErrUnsupported }
