package llvm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
)

// driving is one run of clang's driver for an existing build. The driver lists its jobs, and each
// that generates code goes through the front end, opt and llc in turn, as a case does.
type driving struct {
	*plan
	trace *compiler.Trace
	dir   string
	// launch is for a build that runs its programs itself. One that cannot run natively is then a
	// script, which does what can be done.
	launch bool
	// unexecuted, if set, is why the program that was asked for could not be linked.
	unexecuted string
}

var (
	jobLine    = lazy.Regexp(`(?m)^ ("(?:[^"\\]|\\.)*"(?: "(?:[^"\\]|\\.)*")*)$`)
	linkerName = lazy.Regexp(`(^|-)(ld(64)?(\.\w+)?|lld)(-\d+)?$`)
	// instrumentation needs passes of clang's own, which the stressed pipeline replaces.
	instrumentation = lazy.Regexp(`^-f(profile-instrument|coverage-mapping)`)
)

// platformFlags go before the build's own.
func (d *driving) platformFlags() []string {
	t := d.target
	flags := []string{"-Qunused-arguments"}
	if d.sysroot != "" {
		flags = append(flags, "-no-canonical-prefixes")
	}
	if d.sysroot != "" || t.Machine != config.Host() || t.apple() {
		flags = append(flags, t.clangFlags(d.sysroot)...)
	}
	if !t.hosted() {
		flags[len(flags)-1] = filepath.Join(d.dir, flags[len(flags)-1]) // The support runtime's headers.
		flags = append(flags, "-nostdlib")
	}
	// Position-independent code on x86 cannot make most tail calls, and a sysroot has no start files for it.
	if !t.apple() && (t.Arch == "x86" && d.config.Verify || d.sysroot != "" || !t.hosted()) {
		flags = append(flags, "-fno-pic", "-no-pie")
	}
	return flags
}

// jobs returns the commands that the driver would run, or nil if it would do something else.
func (d *driving) jobs(ctx context.Context, command []string) ([][]string, error) {
	if d.config.Verify {
		end := slices.Index(append(slices.Clone(command), "--"), "--")
		// -O0 would mark every function optnone, and LTO would leave the code to the linker.
		command = slices.Concat(command[:end], []string{"-O2", "-fno-lto"}, d.clang, command[end:])
	}
	r, err := proc.Run(ctx, proc.Command{
		Args: slices.Insert(slices.Clone(command), 1, "-###"), Env: slices.Concat(os.Environ(), d.toolEnv(), []string{"TMPDIR=" + d.dir}), Timeout: d.Timeout,
	})
	if err != nil || !r.OK() || driverError().MatchString(r.Output) {
		return nil, err
	}
	var jobs [][]string
	for _, line := range jobLine().FindAllStringSubmatch(r.Output, -1) {
		jobs = append(jobs, commandWords(line[1]))
	}
	return jobs, nil
}

func generates(job []string) bool {
	return len(job) > 1 && job[1] == "-cc1" && valueOf(job, "-o") != "" && !slices.Contains(job, "-emit-llvm") &&
		(slices.Contains(job, "-emit-obj") || slices.Contains(job, "-S"))
}

func links(job []string) bool { return linkerName().MatchString(filepath.Base(job[0])) }

func (d *driving) drive(ctx context.Context, cxx bool, args []string) (r proc.Result, err error) {
	own := []string{d.path("clang")}
	if cxx {
		own = append(own, "--driver-mode=g++")
	}
	if !d.target.hosted() {
		if err := (&compiler.Context{Files: supportHeaders()}).Write(d.dir); err != nil {
			return r, err
		}
	}
	command, own := slices.Concat(own, d.platformFlags(), args), append(own, args...)
	var jobs [][]string
	if len(args) > 0 && strings.HasPrefix(args[0], "-cc1") {
		command = slices.Concat(own[:1], args)
		jobs = [][]string{command}
	} else if !slices.Contains(args, "-###") {
		if jobs, err = d.jobs(ctx, command); err != nil {
			return r, err
		}
	}
	foreign := func(job []string) bool {
		triple := valueOf(job, "-triple")
		return triple != "" && d.foreign(triple, d.trace)
	}
	if slices.ContainsFunc(jobs, foreign) || jobs == nil && slices.ContainsFunc(args, ownTarget().MatchString) {
		return d.watch(ctx, &compiler.Trace{}, "clang", own, os.Stdin)
	}
	if !slices.ContainsFunc(jobs, generates) && !slices.ContainsFunc(jobs, links) {
		jobs = [][]string{command}
	}
	for _, job := range jobs {
		switch {
		case generates(job):
			r, err = d.generate(ctx, job)
		case links(job):
			r, err = d.link(ctx, job)
		default:
			r, err = d.watch(ctx, d.trace, "clang", job, os.Stdin)
		}
		if err := errors.Join(err, d.tidyDependencies(valueOf(job, "-dependency-file"))); err != nil || !r.OK() {
			return r, err
		}
		if output := valueOf(job, "-o"); (generates(job) || links(job)) && !strings.HasPrefix(output, d.dir) {
			d.trace.Wrote = append(d.trace.Wrote, output)
		}
	}
	return r, nil
}

var ownTarget = lazy.Regexp(`^(-target|--target=.*|-arch)$`)

// tidyDependencies takes our scratch files out of a depfile.
func (d *driving) tidyDependencies(file string) error {
	if file == "" || d.target.hosted() {
		return nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil //nolint:nilerr // A compilation that fails writes none.
	}
	return os.WriteFile(file, regexp.MustCompile(regexp.QuoteMeta(d.dir)+`/\S*`).ReplaceAll(text, nil), 0o666)
}

// generate runs a job of the compiler proper.
func (d *driving) generate(ctx context.Context, cc1 []string) (r proc.Result, err error) {
	steps := [][]string{cc1}
	if d.config.Verify {
		steps = d.stressed(cc1)
	}
	for _, step := range steps {
		if r, err = d.watch(ctx, d.trace, filepath.Base(step[0]), step, os.Stdin); err != nil || !r.OK() {
			break
		}
	}
	if f := d.trace.Failure; f != nil && f.Outcome == result.CompileError && !d.target.hosted() {
		if m := lackedByHeaders().FindStringSubmatch(f.Output); m != nil {
			f.Detail += fmt.Sprintf("; there is no C library for %s here, and the support runtime's headers have only a part of one", d.target.Machine)
		}
	}
	d.trace.Stressed = true
	return r, err
}

// stressed splits a job of the compiler proper into the front end, opt and llc.
func (d *driving) stressed(cc1 []string) [][]string {
	source, optimised := filepath.Join(d.dir, "source.bc"), filepath.Join(d.dir, "optimised.bc")
	var front, both []string
	back := []string{"-O2", "-relocation-model=" + cmp.Or(valueOf(cc1, "-mrelocation-model"), "pic")}
	for i := range cc1 {
		word := cc1[i]
		switch word {
		case "-emit-obj":
			back, word = append(back, "-filetype=obj"), "-emit-llvm-bc"
		case "-S":
			word = "-emit-llvm-bc"
		case "-ffunction-sections", "-fdata-sections":
			back = append(back, "-"+word[2:])
		case "-split-dwarf-file", "-split-dwarf-output":
			back = append(back, word+"="+valueOf(cc1, word))
		case "-mllvm":
			both = append(both, valueOf(cc1[i:min(i+2, len(cc1))], word))
		}
		if !instrumentation().MatchString(word) {
			front = append(front, word)
		}
	}
	passes, flags := (&job{plan: d.plan, Case: &compiler.Case{}}).pipeline(false)
	return [][]string{
		append(front, "-disable-llvm-passes", "-o", source),
		slices.Concat([]string{d.path("opt")}, both, flags, []string{"-passes=" + passes, "-verify-each", source, "-o", optimised}),
		slices.Concat([]string{d.path("llc")}, back, both, d.llc, []string{"-verify-machineinstrs", optimised, "-o", valueOf(cc1, "-o")}),
	}
}

// link runs the linker's job.
func (d *driving) link(ctx context.Context, ld []string) (proc.Result, error) {
	output := valueOf(ld, "-o")
	for i, word := range ld[1:] {
		if info, err := os.Stat(word); err == nil && info.Mode().IsRegular() && ld[i] != "-o" && slices.Contains([]string{".o", ".a", ".lo"}, filepath.Ext(word)) {
			d.trace.Took = append(d.trace.Took, word)
		}
	}
	if d.target.hosted() {
		if d.sysroot != "" && !d.target.apple() { // The machine's own linker is not an input.
			ld = slices.Concat([]string{d.path("lld"), "-flavor", "gnu", "--allow-shlib-undefined"}, ld[1:])
		}
		d.trace.Linked = true
		return d.watch(ctx, d.trace, "the linker", ld, nil)
	}
	program, err := d.linkSupported(ctx)
	if f := result.AsFailure(err); f != nil {
		d.trace.Failure = f
		fmt.Fprintln(os.Stderr, f)
		return proc.Result{Code: 1}, nil
	} else if err != nil {
		return proc.Result{}, err
	}
	switch d.trace.Linked = d.unexecuted == ""; {
	case !d.trace.Linked:
		d.trace.Why = d.unexecuted
		program = fmt.Appendf(nil, "#!/bin/sh\necho %s >&2\n", proc.ShellLine("stressgate: compiled only, since "+d.unexecuted))
	case d.launch && d.executor.Prefix != nil:
		beside, err := filepath.Abs(output + ".emulated")
		if err := errors.Join(err, os.WriteFile(beside, program, 0o777)); err != nil {
			return proc.Result{}, err
		}
		program = fmt.Appendf(nil, "#!/bin/sh\nexec %s \"$@\"\n", proc.ShellLine(slices.Concat(d.executor.Prefix, []string{beside})...))
	}
	if info, err := os.Lstat(output); err == nil && info.Mode().IsRegular() {
		_ = os.Remove(output) // It may not be executable, and writing would say the rest.
	}
	return proc.Result{}, os.WriteFile(output, program, 0o777)
}

// linkSupported links against the support runtime, or notes why the result could not run.
func (d *driving) linkSupported(ctx context.Context) ([]byte, error) {
	if d.unexecuted = d.executor.Why; d.executor.Executed == result.NotExecuted {
		return nil, nil
	}
	var objects [][]byte
	for _, file := range d.trace.Took {
		object, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	j := &job{plan: d.plan, Case: &compiler.Case{}, dir: d.dir}
	lacks, err := j.link(ctx, objects)
	if lacks != "" {
		d.unexecuted = fmt.Sprintf("the support runtime for %s lacks %s", d.target.Machine, lacks)
	}
	if lacks != "" || err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(d.dir, programName))
}
