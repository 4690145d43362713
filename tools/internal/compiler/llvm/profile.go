package llvm

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/lazy"
)

// These bound the contexts of one allocation, which otherwise grow exponentially.
const (
	maxDepth    = 5
	maxContexts = 16
)

var (
	definition = lazy.Regexp(`^define .*?@([\w.$]+)\(`)
	directCall = lazy.Regexp(`^\s+(?:%\S+ = )?(?:\w+ )?(call|invoke) [^@]*@([\w.$]+)\(`)
	allocator  = lazy.Regexp(`^(_Zn[wa][mj]\w*|malloc|calloc)$`)
	metadataID = lazy.Regexp(`(?m)^!(\d+) = `)
)

// callSite is a direct call. Its line in the listing is also its stack id.
type callSite struct {
	line   int
	caller string
}

// addHeapProfile annotates a listing from opt as a heap profile would, with the calling contexts of
// each allocation in turn cold and not cold. The compiler must then clone functions to tell them
// apart. IR that has a profile keeps it.
func addHeapProfile(listing []byte) []byte {
	if bytes.Contains(listing, []byte(", !memprof !")) || bytes.Contains(listing, []byte(", !callsite !")) {
		return listing
	}
	lines := strings.Split(string(listing), "\n")
	var allocations []callSite
	callers := map[string][]callSite{}
	function := ""
	for i, line := range lines {
		if strings.HasPrefix(line, "define ") {
			if function = ""; definition().MatchString(line) {
				function = definition().FindStringSubmatch(line)[1]
			}
		} else if m := directCall().FindStringSubmatch(line); m != nil && function != "" {
			site := callSite{i, function}
			if m[1] == "invoke" {
				site.line++ // It ends on the line with its labels.
			}
			if allocator().MatchString(m[2]) {
				allocations = append(allocations, site)
			} else {
				callers[m[2]] = append(callers[m[2]], site)
			}
		}
	}

	next := 0
	for _, m := range metadataID().FindAllSubmatch(listing, -1) {
		id, _ := strconv.Atoi(string(m[1]))
		next = max(next, id+1)
	}
	node := func(operands ...string) string {
		name := "!" + strconv.Itoa(next)
		lines, next = append(lines, fmt.Sprintf("%s = !{%s}", name, strings.Join(operands, ", "))), next+1
		return name
	}
	marked := map[int]bool{}
	for _, allocation := range allocations {
		stacks := contexts(callers, []callSite{allocation}, nil)
		if len(stacks) < 2 {
			continue
		}
		var blocks []string
		for i, stack := range stacks {
			var ids []string
			for _, site := range stack {
				id := fmt.Sprintf("i64 %d", site.line)
				if ids = append(ids, id); !marked[site.line] {
					name := node(id)
					marked[site.line], lines[site.line] = true, lines[site.line]+", !callsite "+name
				}
			}
			blocks = append(blocks, node(node(ids...), []string{`!"notcold"`, `!"cold"`}[i%2]))
		}
		name := node(blocks...)
		lines[allocation.line] += ", !memprof " + name
	}
	return []byte(strings.Join(lines, "\n") + "\n")
}

// contexts adds to found the ways in which stack can be reached. None is a prefix of another.
func contexts(callers map[string][]callSite, stack []callSite, found [][]callSite) [][]callSite {
	before := len(found)
	for _, site := range callers[stack[len(stack)-1].caller] {
		if len(stack) < maxDepth && len(found) < maxContexts && !slices.Contains(stack, site) {
			found = contexts(callers, append(slices.Clip(stack), site), found)
		}
	}
	if len(found) == before {
		found = append(found, stack)
	}
	return found
}
