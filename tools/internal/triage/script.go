package triage

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// recorder turns a traced trial into a shell script. It sees each command, and looks at the
// trial's directory before and after, to learn what else was put there and where that came from.
type recorder struct {
	compiler.Script
	// root is the trial's directory, for which the script has $work.
	root    string
	program *compiler.Context
	// asCase is nil for a recorded context.
	asCase *compiler.Case

	// steps holds the script's lines, in a group for each command.
	steps [][]string
	// files is what the directory holds so far, and made says which step wrote which contents where.
	files map[string]string
	made  []output
	dirs  map[string]bool
	// prepared has the files that can only be handed over, by their names in the folder.
	prepared map[string][]byte
	// asked is the last command that wrote no file, and so is left out.
	asked []string
	// ran is set once the program's own command is in the script, and status is how the last one
	// ended, as a shell sees it.
	ran    bool
	status int
}

type output struct {
	step           int
	file, contents string
}

// preparedDir is where a report's folder has the other files that its script needs.
const preparedDir = "prepared"

// link marks the contents that stand for a symbolic link.
const link = "\x00link to "

// ownDir is the directory that holds a build's own files among the case's. It gets a neutral name.
var ownDir = lazy.Regexp(`(^|[/=])\.stressgate(/|$)`)

// quote spells words for the script.
func (r *recorder) quote(words ...string) string {
	// The toolchain's path may be short enough to end another.
	home := regexp.MustCompile(`(^(?:-[A-Za-z])?|[=,:\s])` + regexp.QuoteMeta(r.Home) + `(/|$)`)
	spelt := make([]string, len(words))
	for i, word := range words {
		marked := strings.ReplaceAll(word, r.root, "\x00work\x00")
		if r.Home != "" {
			marked = home.ReplaceAllString(marked, "$1\x00TOOLCHAIN\x00$2")
		}
		for j, part := range strings.Split(ownDir().ReplaceAllString(marked, "$1.build$2"), "\x00") {
			if j%2 == 1 {
				spelt[i] += `"$` + part + `"`
			} else if part != "" || word == "" {
				spelt[i] += proc.ShellLine(part)
			}
		}
	}
	return strings.Join(spelt, " ")
}

// changes returns the files that are new or different since it was last called, and the empty
// directories.
func (r *recorder) changes() (names, empty []string, err error) {
	before := r.files
	r.files = map[string]string{}
	err = filepath.WalkDir(r.root, func(file string, d fs.DirEntry, err error) error {
		if err != nil || file == r.root {
			return err
		}
		name := strings.TrimPrefix(file, r.root+"/")
		if empty = slices.DeleteFunc(empty, func(dir string) bool { return dir == path.Dir(name) }); d.IsDir() {
			empty = append(empty, name)
			return nil
		}
		var contents string
		if d.Type()&fs.ModeSymlink != 0 {
			contents, err = os.Readlink(file)
			contents = link + contents
		} else if d.Type().IsRegular() {
			var data []byte
			data, err = os.ReadFile(file)
			contents = string(data)
		}
		if old, known := before[name]; !known || old != contents {
			names = append(names, name)
		}
		r.files[name] = contents
		return err
	})
	return names, empty, err
}

// mkdir returns the line that makes a directory, the first time that it is needed.
func (r *recorder) mkdir(dir string) []string {
	if dir == "." || r.dirs[dir] {
		return nil
	}
	for above := dir; above != "."; above = path.Dir(above) {
		r.dirs[above] = true
	}
	return []string{"mkdir -p " + r.quote(dir)}
}

// trace implements compiler.Tracer. What runs elsewhere builds something that cases share.
func (r *recorder) trace(c proc.Command, run func() (proc.Result, error)) (proc.Result, error) {
	if c.Dir != r.root && !strings.HasPrefix(c.Dir, r.root+"/") {
		return run()
	}
	if err := r.provide(); err != nil {
		return proc.Result{}, err
	}
	done, err := run()
	var names []string
	if err == nil && !c.Untrusted {
		names, _, err = r.changes()
	}
	if !c.Untrusted && done.OK() && names == nil {
		r.asked = c.Args
		return done, err
	}
	last := len(r.steps) - 1
	r.steps[last] = append(r.steps[last], r.spell(c, done))
	for _, name := range names {
		r.made = append(r.made, output{last, name, r.files[name]})
	}
	return done, err
}

// provide starts a step, with the lines that make what has appeared since the last one.
func (r *recorder) provide() error {
	if last := len(r.steps) - 1; r.status != 0 && !r.ran { // The compiler has another try.
		r.steps[last], r.status = r.steps[last][:len(r.steps[last])-1], 0
	}
	names, empty, err := r.changes()
	lines, names := r.placeProgram(names)
	for _, name := range names {
		lines = append(lines, r.place(name)...)
	}
	for _, dir := range empty {
		lines = append(lines, r.mkdir(dir)...)
	}
	r.steps = append(r.steps, lines)
	return err
}

// timedOut is the exit status with which the timeout command reports that it ended another.
const timedOut = 124

// spell returns the lines for a command that has been run. One that did not end gets a limit.
func (r *recorder) spell(c proc.Command, done proc.Result) string {
	if r.Respell != nil {
		c.Args = r.Respell(c.Args, r.asked)
	}
	line := "env -i " + r.quote(slices.Concat(c.Env, c.Args)...)
	switch r.ran, r.status = c.Untrusted, done.Code; {
	case done.TimedOut || done.Flooded:
		line, r.status = fmt.Sprintf("timeout %.0f %s", math.Ceil(c.Timeout.Seconds()), line), timedOut
	case done.Signal != 0:
		r.status = 128 + int(done.Signal)
	}
	if c.Dir != r.root {
		line = fmt.Sprintf("(cd %s && %s)", r.quote(strings.TrimPrefix(c.Dir, r.root+"/")), line)
	}
	if !r.ran {
		return line
	}
	stdin, to := os.DevNull, ">output 2>&1"
	if c.Stdin != "" {
		stdin, r.prepared[stdinFile] = `"$here"/`+stdinFile, []byte(c.Stdin)
	}
	if done.Flooded {
		to = "2>&1 | head -c 65536 >output"
	}
	return fmt.Sprintf("status=0\n%s <%s %s || status=$?", line, stdin, to)
}

// placeProgram returns the lines that copy the program's files to where they have appeared, and
// the names that are left.
func (r *recorder) placeProgram(names []string) (lines, left []string) {
	placed := map[string]bool{}
	for _, name := range names {
		for _, own := range r.program.Sources {
			under, ok := strings.CutSuffix(name, "/"+own)
			if !ok || r.files[name] != string(r.program.Files[own]) || placed[name] {
				continue
			}
			lines = append(lines, r.copyProgram(under)...)
			for own, data := range r.program.Files {
				placed[under+"/"+own] = r.files[under+"/"+own] == string(data)
			}
		}
	}
	return lines, slices.DeleteFunc(names, func(name string) bool { return placed[name] })
}

func (r *recorder) copyProgram(under string) []string {
	to := path.Join(under, commonDir(r.program))
	return append(r.mkdir(to), fmt.Sprintf(`cp -R "$here"/%s/. %s`, caseDir, r.quote(to)))
}

// place returns the lines that make a file which no command of the script has made.
func (r *recorder) place(name string) []string {
	contents, to := r.files[name], r.quote(name)
	lines := r.mkdir(path.Dir(name))
	if target, ok := strings.CutPrefix(contents, link); ok {
		return append(lines, fmt.Sprintf("ln -s %s %s", r.quote(target), to))
	}
	if commands := r.commandsFor(name); commands != nil {
		return append(lines, commands...)
	}
	var executable string
	if info, err := os.Stat(filepath.Join(r.root, name)); err == nil && info.Mode()&0o100 != 0 {
		executable = " && chmod +x " + to
	}
	for _, o := range slices.Backward(r.made) {
		if header, ok := strings.CutSuffix(contents, o.contents); ok && o.contents != "" {
			line := fmt.Sprintf("cp %s %s", r.quote(o.file), to)
			if header != "" {
				line = fmt.Sprintf("cat %s %s >%s", r.prepare(name+".header", header), r.quote(o.file), to)
			}
			// The next step may write over that output.
			r.steps[o.step] = append(append(r.steps[o.step], lines...), line+executable)
			return nil
		}
	}
	if text := []byte(contents); len(text) < maxInline && reducible("", text) && !bytes.Contains(text, []byte("\n")) || strings.Contains(contents, r.root) && reducible("", text) {
		return append(lines, fmt.Sprintf("printf %%s %s >%s", r.quote(contents), to))
	}
	return append(lines, fmt.Sprintf("cp %s %s%s", r.prepare(name, contents), to, executable))
}

// commandsFor returns the lines that the compiler's package has for making a file, if any.
func (r *recorder) commandsFor(name string) (lines []string) {
	if r.Makes == nil || r.asCase == nil {
		return nil
	}
	commands := r.Makes(r.asCase, name, r.quote)
	if commands == "" {
		return nil
	}
	// A compiler that had the sources from elsewhere has left none here.
	if !r.dirs["src"] {
		lines = r.copyProgram("src")
	}
	return append(lines, commands)
}

// maxInline is the most of a one-line file that is written into the script.
const maxInline = 400

// prepare keeps a file for the script, and returns how the script names it.
func (r *recorder) prepare(name, contents string) string {
	kept := path.Join(preparedDir, path.Base(name))
	for n := 2; r.prepared[kept] != nil && string(r.prepared[kept]) != contents; n++ {
		kept = path.Join(preparedDir, fmt.Sprint(n, "-", path.Base(name)))
	}
	r.prepared[kept] = []byte(contents)
	return `"$here"/` + proc.ShellLine(kept)
}

// What the script says of a program that went wrong.
const (
	wrongStatus = "WRONG: the exit status is %v, and should be %d"
	wrongOutput = "WRONG: the output is not that in " + expectedFile
	wrongRepeat = "WRONG: two compilations differ"
)

// script returns the whole script. A program that ran is held to an exit status.
func (r *recorder) script(exitCode int, compareOutput bool) string {
	lines := []string{"#!/bin/sh", "# Repeats the failure with the compiler's own commands, and exits 0 only if it is gone."}
	if r.Home != "" {
		lines = append(lines, "# Set TOOLCHAIN to use another installation.", fmt.Sprintf(`[ -n "${TOOLCHAIN:-}" ] || TOOLCHAIN=%s`, proc.ShellLine(r.Home)))
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(r.prepared)), func(name string) bool { return name != stdinFile }) {
		lines = append(lines, "# The files in "+preparedDir+"/ fit the first installation, and may not fit another.")
	}
	if r.steps == nil { // The failure came before any step that can be traced.
		r.steps = append(r.steps, r.commandsFor(r.Untraced))
	}
	lines = append(lines, "set -e", `here=$(cd "$(dirname "$0")" && pwd -P)`, `work=$(cd "$(mktemp -d)" && pwd -P)`, `trap 'rm -rf "$work"' EXIT`, `cd "$work"`)
	for _, step := range r.steps {
		if step != nil {
			lines = append(append(lines, ""), step...)
		}
	}
	if r.ran {
		lines = append(lines, "cat output",
			orSay(fmt.Sprintf(`[ "$status" = %d ]`, exitCode), fmt.Sprintf(wrongStatus, "$status", exitCode)))
	}
	if r.ran && compareOutput {
		lines = append(lines, orSay(`cmp -s output "$here"/`+expectedFile, wrongOutput))
	}
	// Of two compilations, the last outputs must be the same.
	for _, o := range slices.Backward(r.made) {
		if rest, ok := strings.CutPrefix(o.file, secondDir+"/"); ok {
			lines = append(lines, orSay("cmp "+r.quote(firstDir+"/"+rest, o.file), wrongRepeat))
			break
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func orSay(check, complaint string) string {
	return fmt.Sprintf(`%s || { echo "%s"; exit 1; }`, check, complaint)
}

// repeated reports whether a run of the script ended as the trial did, and not in a fault of its own.
func (r *recorder) repeated(sought signature, exitCode int, run proc.Result) bool {
	switch {
	case run.OK() || run.TimedOut:
		return false
	case sought.outcome == result.Nondeterministic:
		return strings.Contains(run.Output, wrongRepeat)
	case sought.outcome == result.WrongOutput:
		return strings.Contains(run.Output, wrongOutput)
	case r.ran:
		return strings.Contains(run.Output, fmt.Sprintf(wrongStatus, r.status, exitCode)) && sought.shownIn(run.Output)
	}
	// With no status, the command that failed was not traced.
	return (run.Code == r.status || r.status == 0 && sought.message != "") && sought.shownIn(run.Output)
}

func newRecorder(root string, t trial, c *compiler.Case) *recorder {
	r := &recorder{root: root, program: t.program, asCase: c, dirs: map[string]bool{}, prepared: map[string][]byte{}}
	if scripter, ok := t.plan.(compiler.Scripter); ok {
		r.Script = scripter.Script()
	}
	return r
}
