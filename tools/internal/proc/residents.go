package proc

import (
	"context"
	"debug/elf"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Residents runs commands as Run does, but keeps each tool loaded between its runs. Every run is
// still a process of its own, which starts from the memory that the tool had on entering main.
// Whatever cannot be run so, such as a script or a static program, is left to Run, as everything is
// by a nil *Residents.
type Residents struct {
	// Library returns ResidentSource as a shared library. It is called once, when After commands
	// have been run without it.
	Library func(context.Context) ([]byte, error)
	After   int

	mu      sync.Mutex
	runs    int
	library []byte
	// idle and unfit are by tool and environment.
	idle  map[string][]*resident
	unfit map[string]bool
}

// Run runs the command to its end.
func (p *Residents) Run(ctx context.Context, c Command) (Result, error) {
	request := strings.Join(append([]string{c.Dir}, c.Args...), "\x00") + "\x00"
	plain := c.Stdin == "" && c.Stdout == nil && !c.Untrusted && strings.HasPrefix(c.Dir, "/") && strings.HasPrefix(c.Args[0], "/") &&
		len(request) <= maxRequest && strings.Count(request, "\x00") == len(c.Args)+1
	if p == nil || !plain || ctx.Err() != nil {
		return Run(ctx, c)
	}
	key := fmt.Sprintf("%q %q", c.Args[0], c.Env)
	r := p.take(ctx, key, c)
	if r == nil {
		return Run(ctx, c)
	}
	res, err := r.run(ctx, request, c.Timeout)
	if !r.ended {
		p.mu.Lock()
		p.idle[key] = append(p.idle[key], r)
		p.mu.Unlock()
	}
	if err == nil && !res.OK() {
		err = fullDisk(c.Dir, res.Output)
	}
	return res, err
}

// take returns a tool that awaits a request, or nil.
func (p *Residents) take(ctx context.Context, key string, c Command) *resident {
	library := p.load(ctx)
	if library == nil {
		return nil
	}
	r, unfit := p.pop(key)
	for ; r != nil; r, unfit = p.pop(key) {
		if r.ready(ctx, c.Timeout) {
			return r
		}
	}
	if !unfit && dynamic(c.Args[0]) {
		if r, err := startResident(c, library); err == nil && r.ready(ctx, c.Timeout) {
			return r
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unfit[key] = true
	return nil
}

func (p *Residents) pop(key string) (r *resident, unfit bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle := p.idle[key]; len(idle) > 0 {
		r, p.idle[key] = idle[0], idle[1:]
	}
	return r, p.unfit[key]
}

// load returns the library, or nil. Nobody waits while it is being built.
func (p *Residents) load(ctx context.Context) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.runs++; p.runs == p.After+1 {
		p.mu.Unlock()
		library, err := p.Library(ctx)
		p.mu.Lock()
		if err == nil {
			p.library, p.idle, p.unfit = library, map[string][]*resident{}, map[string]bool{}
		}
	}
	return p.library
}

// dynamic reports whether a file is a program that the system's loader starts.
func dynamic(path string) bool {
	f, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return slices.ContainsFunc(f.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
}

// Close ends the tools that are not running a command.
func (p *Residents) Close() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	var group sync.WaitGroup
	for _, idle := range p.idle {
		for _, r := range idle {
			group.Go(r.close)
		}
	}
	group.Wait()
	clear(p.idle)
}
