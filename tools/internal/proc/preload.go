package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// Preloader starts programs without loading their libraries again, which for LLVM's tools takes
// longer than a small case does. It keeps each program stopped at its entry point, and forks that
// image for each run. The copy is a process of its own that runs the whole program: it differs from a
// new one only in having the addresses of the other copies.
//
// Whatever cannot be started this way is started as usual. The zero value is ready to use.
type Preloader struct {
	mu sync.Mutex
	// idle holds the images that are free to fork, by program and environment.
	idle map[string][]*image
	// unfit holds the keys of the programs that could not be loaded or forked.
	unfit sync.Map
}

// start returns nil if the command has to be started as usual.
func (p *Preloader) start(ctx context.Context, c Command, output *os.File) *os.Process {
	if p == nil || c.Stdin != "" || c.Stdout != nil || c.Untrusted || !filepath.IsAbs(c.Args[0]) || !filepath.IsAbs(c.Dir) {
		return nil
	}
	key := fmt.Sprintf("%q %q", c.Args[0], c.Env)
	if _, unfit := p.unfit.Load(key); unfit {
		return nil
	}
	im, err := p.take(ctx, key, c)
	if err != nil {
		p.unfit.Store(key, true)
		return nil
	}
	process, err := im.fork(c, output)
	if err != nil {
		p.unfit.Store(key, true)
		im.close()
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.idle == nil {
		p.idle = map[string][]*image{}
	}
	p.idle[key] = append(p.idle[key], im)
	return process
}

// take returns an idle image, or loads another.
func (p *Preloader) take(ctx context.Context, key string, c Command) (*image, error) {
	p.mu.Lock()
	if idle := p.idle[key]; len(idle) > 0 {
		defer p.mu.Unlock()
		p.idle[key] = idle[1:]
		return idle[0], nil
	}
	p.mu.Unlock()
	return load(ctx, c)
}

// Close ends the images.
func (p *Preloader) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, images := range p.idle {
		for _, im := range images {
			im.close()
		}
	}
	p.idle = nil
	return nil
}
