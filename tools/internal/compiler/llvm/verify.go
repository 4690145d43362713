package llvm

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/result"
)

// Verify checks the input by itself, so that the back end never sees invalid IR. It then sends IR
// through the back end as it was written, and through the optimiser as well. The back end gets the
// optimised IR only where a run would give it that.
func (p *plan) Verify(ctx context.Context, c *compiler.Case, dir string) error {
	j := job{plan: p, Case: c, dir: dir, anyTriple: p.config.Platform.Name == "host"}
	sources, err := j.sources()
	if err != nil {
		return err
	}
	for _, s := range sources {
		if language(s) != ir {
			continue // It reaches the back end only through opt.
		}
		m, err := j.module(ctx, s)
		if err == nil {
			_, err = j.rewrite(ctx, m)
		}
		if err != nil {
			return err
		}
	}
	if _, err := j.objects(ctx); err != nil || !j.has(ir) {
		return err
	}
	j.throughPasses, j.passesOnly = true, !p.optimiseIR
	_, err = j.objects(ctx)
	return err
}

var (
	parserError    = lazy.Regexp(`(?:opt|llc): (?:error: \S+ )?(.+\.ll):(\d+):\d+: error: (.*)\n(.*)`)
	machineError   = lazy.Regexp(`\*\*\* Bad machine code: (.*?) \*\*\*\n- function: +(.*)`)
	badInstruction = lazy.Regexp(`(?m)^- instruction: (?:\d+B\t)?(.*)`)
	breakingPass   = lazy.Regexp(`found after pass "?([^",]+)|(?m)^# After (.*)`)
	passFunction   = lazy.Regexp(`Running pass ["'].*["'] on function ["']@?(.*)["']`)
	verifying      = lazy.Regexp(`Running pass: VerifierPass on (\S+)`)
	complaintStart = lazy.Regexp(`(?m)^[A-Z]+[a-z]|^PHI |^GEP `)
	quotedIR       = lazy.Regexp(`(?m)^  (\S.*)|^(label %.*)`)
)

// complaints splits what a verifier printed, so that a signature for one cannot cover another.
func complaints(output string) []string {
	start := complaintStart()
	if machineMark().MatchString(output) {
		start = machineMark()
	}
	output, _, _ = strings.Cut(output, "PLEASE submit")
	var parts []string
	from := 0
	for i, at := range start.FindAllStringIndex(output, -1) {
		if i > 0 {
			parts, from = append(parts, output[from:at[0]]), at[0]
		}
	}
	return append(parts, output[from:])
}

// Locate reads the complaints of the parser, the IR verifier or the machine verifier.
func (p *plan) Locate(ctx context.Context, c *compiler.Case, f *result.Failure, dir string) (findings []result.Finding) {
	j, sources, _ := p.checkJob(c, dir)
	finding := func(place compiler.Place, name, pass, problem, instruction, quote string) result.Finding {
		message := pass + ": " + problem
		if name != "" {
			message = fmt.Sprintf("in %s, %s", name, message)
		}
		if instruction != "" {
			message += " at: " + instruction
		}
		return result.Finding{File: place.File, Line: place.Line, Message: message + "\n" + quote}
	}
	pass := "in the input"
	if m := parserError().FindStringSubmatch(f.Output); m != nil {
		place := compiler.Place{File: path.Clean(m[1])}
		place.Line, _ = strconv.Atoi(m[2])
		return []result.Finding{finding(place, enclosing(sources, place), pass, m[3], strings.TrimSpace(m[4]), f.Output)}
	}
	if m := breakingPass().FindStringSubmatch(f.Output); m != nil {
		pass = "after pass " + m[1] + m[2]
	}
	modules, invalid := j.readAll(ctx, sources)
	for i, complaint := range complaints(f.Output) {
		problem, _, _ := strings.Cut(strings.TrimSpace(complaint), "\n")
		name, instruction := lastMatch(passFunction(), f.Output), lastMatch(quotedIR(), complaint)
		if m := machineError().FindStringSubmatch(complaint); m != nil {
			problem, name, instruction = m[1], m[2], lastMatch(badInstruction(), complaint)
		} else if i == 0 {
			name = cmp.Or(name, invalid)
		}
		place, name := find(modules, name, instruction)
		findings = append(findings, finding(cmp.Or(place, compiler.Place{File: c.Name}), name, pass, problem, instruction, complaint))
	}
	return findings
}

func lastMatch(pattern *regexp.Regexp, text string) string {
	all := pattern.FindAllStringSubmatch(text, -1)
	if all == nil {
		return ""
	}
	return strings.Join(all[len(all)-1][1:], "")
}

// enclosing names the function around a line of IR.
func enclosing(sources []compiler.Source, place compiler.Place) string {
	for _, s := range sources {
		for _, f := range parseListing(s.Data).functions {
			if s.Name == place.File && f.line < place.Line && place.Line <= f.end+1 {
				return f.name
			}
		}
	}
	return ""
}

// readAll returns the listing of each source, and the first function of them that is invalid. The
// verifier does not name that, so it is run on one function at a time.
func (j *job) readAll(ctx context.Context, sources []compiler.Source) (modules []places, invalid string) {
	for _, s := range sources {
		m, err := j.module(ctx, s)
		if path.Ext(s.Name) == ".bc" && err != nil {
			m = module{Name: "./" + s.Name, Data: s.Data}
		} else if err != nil {
			continue
		}
		text, err := j.rewrite(ctx, m, "-S", "-disable-verify", "-passes=function(verify)", "-debug-pass-manager=quiet")
		if f := result.AsFailure(err); f != nil {
			return []places{newPlaces(parseListing(m.Data), s)}, lastMatch(verifying(), f.Output)
		}
		modules = append(modules, newPlaces(parseListing(text), s))
	}
	return modules, ""
}

// find returns the line of an instruction, or else of its function. With no name, that is the first
// function to hold the instruction.
func find(modules []places, name, instruction string) (compiler.Place, string) {
	words := strings.Join(strings.Fields(instruction), " ")
	same := func(line string) bool {
		line, _, _ = strings.Cut(line, ";")
		line = strings.Join(strings.Fields(line), " ")
		return line != "" && strings.HasPrefix(words+",", line+",") // LLVM adds the alignment.
	}
	for _, p := range modules {
		for _, f := range p.written.functions {
			if i := slices.IndexFunc(p.written.lines[f.line:f.end], same); i >= 0 && (name == "" || name == f.name) {
				return compiler.Place{File: p.source, Line: f.line + i + 1}, f.name
			}
		}
		if f := p.byName[name]; f != nil && f.defined {
			return p.function(f), name
		}
	}
	return compiler.Place{}, name
}
