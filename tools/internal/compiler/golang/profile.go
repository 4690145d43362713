package golang

import (
	"fmt"
	"strconv"
	"strings"

	"stressgate/tools/internal/lazy"
)

// maxGuesses bounds the edges made up for indirect calls, which grow as sites times functions.
const maxGuesses = 20_000

var (
	instruction = lazy.Regexp(`(?m)^\t0x\w+ \d+ \(.*?:(\d+)[^\t]*\)\t(TEXT|CALL)\t(.*)$`)
	symbol      = lazy.Regexp(`^(.*)\(SB\)`)
)

// allHotProfile turns an assembly listing into a profile, in the format of `go tool preprofile`,
// in which every call is hot. An indirect call gets every function as a callee; the compiler
// devirtualises it to one whose type fits.
func allHotProfile(listing string) []byte {
	type site struct {
		caller string
		offset int // from the function's first line
	}
	var (
		functions []string
		indirect  []site
		start     int
		profile   = []byte("GO PREPROFILE V1\n")
		seen      = map[string]bool{}
	)
	add := func(s site, callee string) {
		if edge := fmt.Sprintf("%s\n%s\n%d 1\n", s.caller, callee, s.offset); !seen[edge] {
			seen[edge] = true
			profile = append(profile, edge...)
		}
	}
	for _, m := range instruction().FindAllStringSubmatch(listing, -1) {
		line, _ := strconv.Atoi(m[1])
		target := symbol().FindStringSubmatch(m[3])
		switch {
		case m[2] == "TEXT" && target != nil:
			functions, start = append(functions, target[1]), line
		case len(functions) == 0:
		case target == nil:
			indirect = append(indirect, site{functions[len(functions)-1], line - start})
		case !strings.HasPrefix(target[1], "runtime."):
			add(site{functions[len(functions)-1], line - start}, target[1])
		}
	}
	for _, s := range indirect[:min(len(indirect), maxGuesses/max(len(functions), 1))] {
		for _, callee := range functions {
			add(s, callee)
		}
	}
	return profile
}
