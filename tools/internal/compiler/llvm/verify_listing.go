package llvm

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
)

// listing is IR as text, with as much structure as the checks need.
type listing struct {
	lines     []string
	functions []*function
	byName    map[string]*function
	// nodes maps "!7" to that metadata, and "#3" to that group of attributes.
	nodes map[string]string
}

// function is a definition or a declaration. Here and in a call, line is an index into the listing.
type function struct {
	name      string
	line, end int
	defined   bool
	// signature is its type, in a form that can be compared with a call's.
	signature string
	calls     []call
}

// call is a call or an invoke of anything but an intrinsic or assembly.
type call struct {
	line int
	// last is the line that has its metadata.
	last int
	// callee is empty if the call is indirect.
	callee, signature string
}

const symbol = `("[^"]*"|[-\w.$]+)`

var (
	functionLine = lazy.Regexp(`^\s*(define|declare) (.*?)@` + symbol + `\s*\(`)
	callLine     = lazy.Regexp(`^\s*(?:%` + symbol + `\s*=\s*)?(?:(?:must|no)?tail )?(call|invoke) `)
	calleeText   = lazy.Regexp(`([@%])` + symbol + `\(`)
	nodeLine     = lazy.Regexp(`^(?:attributes )?([!#]\d+) = (.*)`)
	asmCall      = lazy.Regexp(`^[^@"]* asm `)
)

func parseListing(text []byte) *listing {
	l := &listing{lines: strings.Split(string(text), "\n"), byName: map[string]*function{}, nodes: map[string]string{}}
	var current *function
	for i, line := range l.lines {
		switch trimmed := strings.TrimLeft(line, " \t\ufeff"); {
		case strings.HasPrefix(trimmed, "define ") || strings.HasPrefix(trimmed, "declare "):
			if m := functionLine().FindStringSubmatch(trimmed); m != nil {
				current = &function{name: strings.Trim(m[3], `"`), line: i, end: i, defined: m[1] == "define", signature: signature(m[2], trimmed[len(m[0]):])}
				l.functions, l.byName[current.name] = append(l.functions, current), current
			}
		case strings.HasPrefix(line, "!") || strings.HasPrefix(line, "attributes "):
			if m := nodeLine().FindStringSubmatch(line); m != nil {
				l.nodes[m[1]] = m[2]
			}
		case current == nil:
		case strings.HasPrefix(line, "}"):
			current.end, current = i, nil
		case strings.Contains(line, "call ") || strings.Contains(line, "invoke "):
			if c, ok := l.parseCall(i); ok {
				current.calls = append(current.calls, c)
			}
		}
	}
	return l
}

func (l *listing) parseCall(i int) (call, bool) {
	start := callLine().FindString(l.lines[i])
	rest := l.lines[i][len(start):]
	if start == "" || asmCall().MatchString(rest) {
		return call{}, false
	}
	c := call{line: i, last: i}
	if i+1 < len(l.lines) && strings.HasPrefix(strings.TrimSpace(l.lines[i+1]), "to label") {
		c.last++
	}
	if at := calleeText().FindStringSubmatchIndex(rest); at != nil && rest[at[2]] == '@' {
		before, arguments := rest[:at[0]], rest[at[1]:]
		if strings.HasSuffix(before, "...) ") { // The call spells out its type.
			open := strings.LastIndex(before, " (")
			before, arguments = before[:open+1], before[open+2:]
		}
		c.callee, c.signature = strings.Trim(rest[at[4]:at[5]], `"`), signature(before, arguments)
	}
	return c, !strings.HasPrefix(c.callee, "llvm.")
}

// signature keeps the last word of a result and the first of each parameter, which leaves out
// attributes and values.
func signature(result, parameters string) string {
	words := strings.Fields(result)
	words = words[max(0, len(words)-1):]
	depth, start := 0, 0
	for i, r := range parameters {
		switch {
		case strings.ContainsRune("([{<", r):
			depth++
		case depth > 0 && strings.ContainsRune(")]}>", r):
			depth--
		case depth == 0 && (r == ',' || r == ')'):
			first, _, _ := strings.Cut(strings.TrimSpace(parameters[start:i]), " ")
			if words, start = append(words, first), i+1; r == ')' {
				return strings.Join(words, " ")
			}
		}
	}
	return ""
}

// after returns what follows a key in text, up to a comma, a space or a bracket.
func after(text, key string) string {
	_, rest, _ := strings.Cut(text, key)
	if name, ok := strings.CutPrefix(rest, `"`); ok {
		name, _, _ = strings.Cut(name, `"`)
		return name
	}
	return rest[:strings.IndexAny(rest+" ", ", )")]
}

// attached returns the metadata of some kind on a line, or "".
func (l *listing) attached(line int, kind string) string {
	return l.nodes[after(l.lines[line], " !"+kind+" ")]
}

func lineOf(node string) int {
	n, _ := strconv.Atoi(after(node, "line: "))
	return n
}

// places finds functions and calls in a source: by debug information, or else in the IR as written.
type places struct {
	*listing
	source  string
	written *listing
}

func newPlaces(l *listing, s compiler.Source) places {
	p := places{l, s.Name, &listing{}}
	if path.Ext(s.Name) == ".ll" {
		p.written = parseListing(s.Data)
	}
	return p
}

func (p places) debug(node string) (compiler.Place, bool) {
	scope := node
	if !strings.Contains(node, "file: ") {
		scope = p.nodes[after(node, "scope: ")]
	}
	file := after(p.nodes[after(scope, "file: ")], "filename: ")
	return compiler.Place{File: path.Clean(file), Line: lineOf(node)}, file != "" && lineOf(node) > 0
}

func (p places) function(f *function) compiler.Place {
	if place, ok := p.debug(p.attached(f.line, "dbg")); ok {
		return place
	}
	if written := p.written.byName[f.name]; written != nil {
		return compiler.Place{File: p.source, Line: written.line + 1}
	}
	return compiler.Place{File: p.source}
}

func (p places) call(f *function, i int) compiler.Place {
	if place, ok := p.debug(p.attached(f.calls[i].last, "dbg")); ok {
		return place
	}
	if written := p.written.byName[f.name]; written != nil && len(written.calls) == len(f.calls) {
		return compiler.Place{File: p.source, Line: written.calls[i].line + 1}
	}
	return p.function(f)
}

// checkJob returns a job for a case, whose C and C++ are compiled with line numbers.
func (p *plan) checkJob(c *compiler.Case, dir string) (*job, []compiler.Source, error) {
	lined := *c
	j := &job{plan: p, Case: &lined, dir: dir, anyTriple: p.config.Platform.Name == "host"}
	if j.has("c") || j.has("c++") {
		lined.Flags = append(slices.Clone(c.Flags), "-gline-tables-only")
	}
	sources, err := j.sources()
	return j, sources, err
}
