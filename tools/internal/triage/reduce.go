package triage

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/llvm/guard"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/result"
)

// reduction is the search for a smaller program. The best so far is the session's program.
type reduction struct {
	*session
	original *compiler.Context
	controls []control
	guards   []guard.Guard
	// tolerated lists the objections that the original raises too.
	tolerated     []string
	printsAddress bool

	verdicts compiler.Memo[string, verdict]
	// slots limits the candidates being judged. One that the reducer has given up is still finished.
	slots chan struct{}

	mu    sync.Mutex
	tried int
	// refusals counts the candidates that showed the failure and were refused, by reason.
	refusals map[string]int
	logged   time.Time
}

// newReduction checks that there is something to reduce, and the means to do it safely.
func newReduction(ctx context.Context, s *session) (*reduction, error) {
	r := &reduction{session: s, original: s.program, printsAddress: address().MatchString(s.want), slots: make(chan struct{}, s.Jobs), refusals: map[string]int{}}
	main := s.program.Sources[0]
	switch {
	case s.sought.outcome == result.ReplayDiff:
		return nil, fmt.Errorf("%s differs from its recording, as any smaller program would; use bisect with several toolchains, or replay with --base", s.Subject.name())
	case !reducible(main, s.program.Files[main]):
		return nil, fmt.Errorf("%s was recorded as a binary, which cannot be reduced; use bisect, or reduce its source as a case", s.Subject.name())
	}
	if _, err := r.findReducer(main); err != nil {
		return nil, err
	}
	trivial := &compiler.Context{Sources: []string{main}, Files: map[string][]byte{main: []byte(languageOf(main).trivial)}}
	if v, err := r.shows(ctx, trivial); err != nil {
		return nil, err
	} else if v.refused == "" {
		return nil, fmt.Errorf("a program that does nothing fails in the same way, so there is nothing in %s to reduce; use bisect", s.Subject.name())
	}
	return r, r.chooseGuards(ctx)
}

func reducible(name string, data []byte) bool {
	return languageOf(name).ir || utf8.Valid(data) && !bytes.ContainsRune(data, 0)
}

func (r *reduction) search(ctx context.Context) error {
	if err := r.simplify(ctx); err != nil {
		return err
	}
	if err := r.chooseControls(ctx); err != nil {
		return err
	}
	// Shortcuts would keep a trial from being repeated. The result is judged once more without them.
	if err := r.open(ctx, !r.unsteady.Load()); err != nil {
		return err
	}
	if r.limit == 0 { // Many candidates loop for ever, and one that is refused for being slow is little lost.
		r.shorten(time.Second)
		defer func() { r.limit = 0 }()
	}
	_, _ = r.verdicts.Get(key(r.program), func() (verdict, error) { return verdict{want: r.want}, nil })
	if err := r.dropFiles(ctx); err != nil {
		return err
	}
	// A source that has shrunk may need fewer files, and so have them dropped before their turn.
	for _, name := range slices.Concat(r.program.Sources, r.headers()) {
		if data, kept := r.program.Files[name]; kept && reducible(name, data) {
			if err := r.shrink(ctx, name); err != nil {
				return err
			}
			if err := r.dropFiles(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// simplify spells the modes out as settings, which leaves out what only counts evidence.
func (r *reduction) simplify(ctx context.Context) error {
	settings, join, err := r.split()
	if err == nil && len(settings) > 0 {
		_, err = r.stillFails(ctx, "with "+list(names(settings), ""), join(settings))
	}
	return err
}

// headers lists the program's own included files. Those of the system are not worth the time.
func (r *reduction) headers() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.program.Files)), func(name string) bool {
		return slices.Contains(r.program.Sources, name) || !languageOf(name).c || strings.HasPrefix(name, "usr/") || strings.Contains("/"+name, "/.")
	})
}

// dropFiles leaves out the files that the failure does not need.
func (r *reduction) dropFiles(ctx context.Context) error {
	from, main := r.program, r.program.Sources[0]
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(from.Files)), func(name string) bool { return name == main })
	_, err := minimise(others, func(kept []string) (bool, error) {
		gone := func(name string) bool { return name != main && !slices.Contains(kept, name) }
		fewer := &compiler.Context{Sources: slices.DeleteFunc(slices.Clone(from.Sources), gone), Files: maps.Clone(from.Files)}
		maps.DeleteFunc(fewer.Files, func(name string, _ []byte) bool { return gone(name) })
		return r.offer(ctx, fewer)
	})
	return err
}

func replaced(program *compiler.Context, name string, data []byte) *compiler.Context {
	changed := &compiler.Context{Sources: program.Sources, Files: maps.Clone(program.Files)}
	changed.Files[name] = data
	return changed
}

// chooseTidy returns the most that can be done to each candidate for a file. The failure may be in
// how the file is written, or in code that never runs.
func (r *reduction) chooseTidy(ctx context.Context, name string) (func([]byte) ([]byte, error), error) {
	from, l := r.program, languageOf(name)
	if !r.ranAsCase() {
		l.prune = nil
	}
	for _, tidy := range []func([]byte) ([]byte, error){l.prune, l.tidy} {
		if tidy == nil {
			continue
		}
		if tidied, refused := tidy(from.Files[name]); refused == nil {
			if ok, err := r.offer(ctx, replaced(from, name, tidied)); ok || err != nil {
				return tidy, err
			}
		}
	}
	return func(data []byte) ([]byte, error) { return data, nil }, nil
}

// shrink reduces one file, with the others as they are.
func (r *reduction) shrink(ctx context.Context, name string) error {
	from := r.program
	r.logged = time.Now()
	r.log("reducing %s, from %s", name, sizeOf(from))
	tidy, err := r.chooseTidy(ctx, name)
	if err != nil {
		return err
	}
	// Left to itself, a reducer picks at code line by line that it could soon have removed whole.
	// Judging each such step costs far more than refusing it, so a large file first gets only large ones.
	for _, coarse := range []bool{true, false} {
		start := r.best()
		if coarse && (len(start.Files[name]) < smallFile || languageOf(name).ir) {
			continue
		}
		err := r.runReducer(ctx, name, start.Files[name], coarse, func(ctx context.Context, data []byte) (_ bool, err error) {
			if data, err = tidy(data); err != nil {
				return false, nil
			}
			now := bulk(r.best().Files[name])
			if gain := now - bulk(data); coarse && gain > 0 && gain < now/largeStep {
				return false, nil
			}
			return r.offer(ctx, replaced(from, name, data))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A file of smallFile bytes or more first gets the steps that remove one part in largeStep.
const (
	smallFile = 2 << 10
	largeStep = 64
)

func (r *reduction) best() *compiler.Context {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.program
}

func key(program *compiler.Context) string {
	return compiler.Digest(fmt.Appendf(nil, "%x", program.Files))
}

// offer judges a candidate, once, and keeps it if it is the best so far.
func (r *reduction) offer(ctx context.Context, program *compiler.Context) (bool, error) {
	v, err := r.verdicts.Get(key(program), func() (verdict, error) {
		r.slots <- struct{}{}
		defer func() { <-r.slots }()
		v, err := r.judge(ctx, program)
		if err != nil {
			return v, err
		}
		return v, r.count(program, v)
	})
	return err == nil && v.refused == "", err
}

// How long progress waits after a smaller program, and with none.
const (
	progressEvery  = 3 * time.Second
	heartbeatEvery = 15 * time.Second
)

// count takes note of a verdict, and saves a program that is the best so far.
func (r *reduction) count(program *compiler.Context, v verdict) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tried++
	wait := heartbeatEvery
	if v.refused == "" && weight(program) < weight(r.program) {
		r.program, r.want, wait = program, v.want, progressEvery
		err = r.Subject.save(r.Dir, program, v.want)
	} else if v.doubted {
		r.refusals[v.refused]++
	}
	if time.Since(r.logged) >= wait {
		r.logged = time.Now()
		r.log("best so far: %s, after %s", sizeOf(r.program), console.Plural(r.tried, "candidate"))
	}
	return err
}

// bulk is a file's size apart from its layout, which reducers change as it suits them.
func bulk(data []byte) (n int) {
	for field := range bytes.FieldsSeq(data) {
		n += len(field)
	}
	return n
}

func weight(program *compiler.Context) (n int) {
	for _, data := range program.Files {
		n += 1 + bulk(data)
	}
	return n
}

func sizeOf(program *compiler.Context) string {
	lines, size := 0, 0
	for name, data := range program.Files {
		if size += len(data); reducible(name, data) && path.Ext(name) != ".bc" {
			lines += len(slices.Collect(bytes.Lines(data)))
		}
	}
	text := console.Plural(size, "byte")
	if lines > 0 {
		text = console.Plural(lines, "line") + ", " + text
	}
	if len(program.Files) > 1 {
		text += " in " + console.Plural(len(program.Files), "file")
	}
	return text
}

// confirm lays the result out, and judges it once more with fresh compilers and the full time limit.
func (r *reduction) confirm(ctx context.Context) error {
	if r.program == r.original {
		r.state("reduced", "not at all, after %s: it is still %s", console.Plural(r.tried, "candidate"), sizeOf(r.program))
		r.stateChecks()
		return nil
	}
	laidOut := r.program
	for name, data := range r.program.Files {
		if !bytes.Equal(data, r.original.Files[name]) {
			laidOut = replaced(laidOut, name, r.layOut(ctx, name, data))
		}
	}
	v, err := r.judge(ctx, laidOut)
	if err == nil && v.refused == "" {
		r.program, r.want = laidOut, v.want
	} else if err == nil {
		v, err = r.judge(ctx, r.program)
	}
	r.state("reduced", "from %s to %s, after %s", sizeOf(r.original), sizeOf(r.program), console.Plural(r.tried, "candidate"))
	if r.stateChecks(); v.refused != "" {
		r.unfinished("doubtful", "when the result was judged once more, "+v.refused)
	}
	return err
}

func (r *reduction) stateChecks() {
	var passes, guards, refusals []string
	for _, c := range r.controls {
		passes = append(passes, c.name)
	}
	for _, g := range r.guards {
		guards = append(guards, g.Name)
	}
	for _, why := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(r.refusals))), func(a, b string) int { return r.refusals[b] - r.refusals[a] }) {
		refusals = append(refusals, fmt.Sprintf("%s (%d)", why, r.refusals[why]))
	}
	for _, f := range []Fact{{"still passes", strings.Join(passes, "; ")}, {"checked with", strings.Join(guards, ", ")}, {"refused", strings.Join(refusals, "; ")}} {
		if f.Text != "" {
			r.state(f.Label, "%s", f.Text)
		}
	}
}
