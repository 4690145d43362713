package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/compiler/all"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
)

// matrix is a command that runs cells: run, verify or replay.
type matrix struct {
	*app
	compilerFlags
	policyFlags
	command      string
	configs      []string
	variables    []string
	seed, jobs   int
	filter, json string
	noPolicy     bool
	// operands returns the arguments that select one cell's case.
	operands func(result.Cell) []string

	workspace *workspace
	cache     string
	notes     []string
	// closers are closed when the run ends.
	closers []io.Closer
}

func (a *app) matrix(cmd *cobra.Command, tasks func(context.Context, *matrix, []string) ([]runner.Task, error)) *cobra.Command {
	m := &matrix{app: a, command: cmd.Name()}
	m.compilerFlags.register(cmd)
	m.policyFlags.register(cmd)
	flags := cmd.Flags()
	flags.StringSliceVar(&m.configs, "config", []string{"default"}, "a configuration's `NAME`, one composed as in x86+jitstress1, or all (repeatable)")
	flags.IntVar(&m.seed, "seed", config.DefaultSeed, "vary the seeded modes")
	flags.IntVarP(&m.jobs, "jobs", "j", 0, "cells to run at once (default: one for each CPU)")
	flags.StringVar(&m.filter, "filter", "", "run only the cases whose names match this `RE2` pattern")
	flags.StringArrayVar(&m.variables, "var", nil, "give one of the policy's variables a value, as `NAME=VALUE` (repeatable)")
	flags.BoolVar(&m.noPolicy, "no-policy", false, "ignore the policy, to try a fix")
	flags.StringVar(&m.json, "json", "", "also write the results to `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withCache(func(cache string) error {
			m.cache = cache
			return m.run(cmd.Context(), func() ([]runner.Task, error) { return tasks(cmd.Context(), m, args) })
		})
	}
	return cmd
}

func (m *matrix) run(ctx context.Context, makeTasks func() ([]runner.Task, error)) error {
	defer func() {
		for _, c := range m.closers {
			_ = c.Close()
		}
	}()
	var err error
	if m.workspace, err = openWorkspace(); err != nil {
		return err
	}
	o := runner.Options{NoPolicy: m.noPolicy, Jobs: max(m.jobs, 0), Reproduce: m.reproduce}
	var filterErr, policyErr error
	if m.filter != "" {
		o.Filter, filterErr = regexp.Compile(m.filter)
	}
	if !m.noPolicy {
		policyErr = m.applyPolicy(ctx, &o)
	}
	tasks, err := makeTasks()
	if err := errors.Join(policyErr, filterErr, err, prepareOutput(m.json)); err != nil {
		return err
	}
	erase := m.showProgress(&o, len(tasks))
	report, err := runner.Run(ctx, tasks, o)
	erase()
	if err != nil {
		return err
	}
	report.Notes = append(report.Notes, m.notes...)
	console.Changes(m.stdout, report.Cells)
	console.Report(m.stdout, report)
	return conclude(report.Verdict, m.json, report)
}

// applyPolicy loads the policy. An expired entry is only noted here: no result depends on the clock.
func (m *matrix) applyPolicy(ctx context.Context, o *runner.Options) error {
	p, _, err := m.load(m.workspace)
	if err != nil {
		return err
	}
	today, err := m.today(ctx, m.workspace)
	if err != nil {
		return err
	}
	for _, f := range p.Audit(today, func(*policy.Entry) bool { return true }) {
		if f.Blocks {
			m.notes = append(m.notes, "the gate will block: "+f.String())
		}
	}
	o.Rules = p.Rules().Slice(nil, nil, nil)
	o.Facts, err = p.ParseVariables(m.variables)
	return err
}

// prepareOutput fails before the work if its result would have nowhere to go.
func prepareOutput(path string) error {
	if path == "" {
		return nil
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("%s is a directory; name a file to write", path)
	}
	return os.MkdirAll(filepath.Dir(path), 0o777)
}

func conclude(verdict result.Verdict, path string, value any) error {
	if path != "" {
		if err := result.WriteJSON(path, value); err != nil {
			return err
		}
	}
	if verdict != result.Pass {
		return errBlocked
	}
	return nil
}

// setUp opens a compiler and expands --config for it.
func (m *matrix) setUp(ctx context.Context, kind all.Kind) (compiler.Compiler, []config.Config, error) {
	catalog := m.workspace.catalog
	named := slices.DeleteFunc(slices.Clone(m.configs), func(name string) bool { return name == "all" })
	names := named
	if len(named) < len(m.configs) {
		names = slices.Concat(named, catalog.Names)
	}
	configs, err := catalog.Select(names, m.seed)
	if err != nil {
		return nil, nil, err
	}
	c, err := m.openWith(ctx, &m.compilerFlags, kind)
	if err != nil {
		return nil, nil, err
	}
	return c, slices.DeleteFunc(configs, func(cfg config.Config) bool {
		_, err := c.Plan(cfg, nil)
		unsupported := config.AsUnsupported(err)
		if unsupported == nil || slices.Contains(named, cfg.Name) {
			return false
		}
		m.notes = append(m.notes, fmt.Sprintf("left out %s: %s", cfg.Name, unsupported.Reason))
		return true
	}), nil
}

// eachBatch makes tasks from the cases that paths stand for, one compiler at a time.
func (m *matrix) eachBatch(ctx context.Context, paths []string, makeTasks func(compiler.Compiler, []config.Config, []*compiler.Case) ([]runner.Task, error)) ([]runner.Task, error) {
	here, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	m.operands = func(c result.Cell) []string {
		path := m.workspace.path(c.Case)
		if rel, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(rel) && !strings.HasPrefix(rel, "-") {
			path = rel
		}
		if c.Check != "" {
			return []string{"--check", c.Check, path}
		}
		return []string{path}
	}
	batches, err := m.batches(m.workspace, paths)
	if err != nil {
		return nil, err
	}
	var tasks []runner.Task
	for _, b := range batches {
		c, configs, err := m.setUp(ctx, b.kind)
		if err != nil {
			return nil, err
		}
		more, err := makeTasks(c, configs, b.cases)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, more...)
	}
	return tasks, nil
}

func (m *matrix) reproduce(c result.Cell) string {
	args := []string{m.program, m.command, "--config", c.Config}
	if m.name != "" {
		args = append(args, "--compiler", m.name)
	}
	if m.toolchain != "" {
		args = append(args, "--toolchain", m.toolchain)
	}
	for _, tool := range m.tools {
		args = append(args, "--tool", tool)
	}
	if m.seed != config.DefaultSeed {
		args = append(args, "--seed", strconv.Itoa(m.seed))
	}
	if m.timeout != compiler.DefaultTimeout {
		args = append(args, "--timeout", m.timeout.String())
	}
	if m.noShortcuts {
		args = append(args, "--no-shortcuts")
	}
	if m.noPolicy || c.Verdict == result.Known {
		args = append(args, "--no-policy")
	} else {
		for _, dir := range m.dirs {
			args = append(args, "--policy", dir)
		}
		for _, variable := range m.variables {
			args = append(args, "--var", variable)
		}
	}
	return proc.ShellLine(append(args, m.operands(c)...)...)
}

// openWith opens a compiler, which is closed when the run ends.
func (m *matrix) openWith(ctx context.Context, flags *compilerFlags, kind all.Kind) (compiler.Compiler, error) {
	c, err := flags.open(ctx, m.workspace, kind, m.cache)
	if closer, ok := c.(io.Closer); ok && err == nil {
		m.closers = append(m.closers, closer)
	}
	return c, err
}
