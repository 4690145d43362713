//go:build !linux || !amd64

package proc

import (
	"context"
	"errors"
	"os"
)

// image needs Linux's ptrace and amd64's registers. Without them, every program is started as usual.
type image struct{}

func load(context.Context, Command) (*image, error) { return nil, errors.ErrUnsupported }

func (*image) fork(Command, *os.File) (*os.Process, error) { return nil, errors.ErrUnsupported }

func (*image) close() {}
