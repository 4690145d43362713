package bep

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"os"
	"runtime"

	"github.com/valyala/fastjson"
)

// The limits on one event. The longest real one lists every target, at about three values each.
const (
	MaxEventBytes  = 256 << 20
	MaxEventValues = 4 << 20
)

// reader fills in a Build. A stream has kilobytes for each test, of which the gate needs a few
// words, and encoding/json would spend most of a run on the rest.
type reader struct {
	*Build
	parser fastjson.Parser
	// posted is by the hash of an event's id, and is false for one that has only been announced.
	posted map[uint64]bool
	seed   maphash.Seed
	buffer []byte
	last   bool
	words  map[string]string
}

func newReader(b *Build) *reader {
	return &reader{Build: b, posted: map[uint64]bool{}, seed: maphash.MakeSeed(), words: map[string]string{}}
}

func lines(r io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), MaxEventBytes)
	return scanner
}

// ReadFile reads the stream in a file.
func ReadFile(name string) (*Build, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a directory; name the file that --build_event_json_file wrote", name)
	}
	b := Read(f)
	b.Name = name
	return b, nil
}

// Read reads a stream. One that is cut off or garbled is not an error: it is Incomplete.
func Read(stream io.Reader) *Build {
	b := &Build{Targets: map[string]*Target{}, Suites: map[string][]string{}}
	r, scanner, n := newReader(b), lines(stream), 1
	for ; scanner.Scan(); n++ {
		event, err := r.parse(scanner.Bytes())
		if event != nil {
			announced := len(event.GetArray("children"))
			// The tree of a list of every target takes more memory than all that is kept of them.
			if err = r.event(event); announced > 10_000 {
				r.parser = fastjson.Parser{}
				runtime.GC()
			}
		}
		if err != nil {
			b.Incomplete = fmt.Sprintf("line %d is not the next event of a --build_event_json_file (%v)", n, err)
			return b
		}
	}
	missing := 0
	for _, ok := range r.posted {
		if !ok {
			missing++
		}
	}
	switch {
	case errors.Is(scanner.Err(), bufio.ErrTooLong):
		b.Incomplete = fmt.Sprintf("line %d is longer than %d MiB; test fewer targets in one run", n, MaxEventBytes>>20)
	case scanner.Err() != nil:
		b.Incomplete = scanner.Err().Error()
	case !r.last || b.Command == "" || b.Exit == "":
		b.Incomplete = "it ends before the build does"
	case missing > 0:
		b.Incomplete = fmt.Sprintf("%d of the events that it announces never come", missing)
	}
	return b
}

// parse returns the event on a line, which lasts until the next call. A blank line has none.
func (r *reader) parse(line []byte) (*fastjson.Value, error) {
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
		return nil, nil
	}
	// Each value costs far more memory than its text.
	if len(line) > MaxEventValues && bytes.Count(line, []byte(","))+bytes.Count(line, []byte("["))+bytes.Count(line, []byte("{")) > MaxEventValues {
		return nil, fmt.Errorf("it has more than %d values; test fewer targets in one run", MaxEventValues)
	}
	event, err := r.parser.ParseBytes(line)
	switch {
	case err != nil:
		return nil, errors.New("it is not whole JSON")
	case event.GetObject("id") == nil:
		return nil, errors.New("it has no id")
	}
	return event, nil
}

// hash must see an id before any string in it is read, since reading undoes the escapes.
func (r *reader) hash(id *fastjson.Value) uint64 {
	r.buffer = id.MarshalTo(r.buffer[:0])
	return maphash.Bytes(r.seed, r.buffer)
}

func (r *reader) event(event *fastjson.Value) error {
	r.posted[r.hash(event.Get("id"))] = true
	for _, id := range event.GetArray("children") {
		if child := r.hash(id); !r.posted[child] {
			r.posted[child] = false
		}
	}
	r.last = r.last || event.GetBool("lastMessage")
	if t, id := r.subject(event); t != nil {
		r.aboutTarget(event, t, id)
		return nil
	}
	return r.aboutBuild(event)
}
