package main

import (
	"context"
	"os"
	"regexp"

	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/compiler"
	"stressgate/tools/internal/console"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/proc"
	"stressgate/tools/internal/replay"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/runner"
	"stressgate/tools/internal/verify"
)

func (s *spec) test(ctx context.Context, t testenv.Test) (*result.Report, error) {
	o := runner.Options{
		NoPolicy: s.NoPolicy, Target: label.Canonical(s.Label), Filter: t.Filter, Shard: t.Shard, Shards: t.Shards,
		Reproduce: s.reproduce,
	}
	if !s.NoPolicy {
		if err := result.ReadJSON(s.Policy, &o.Rules); err != nil {
			return nil, err
		}
	}
	store := compiler.Store{Offered: s.Offered}
	w, err := s.load(ctx, store)
	if err != nil {
		return nil, err
	}
	defer compiler.Close(w.compiler)
	defer compiler.Close(w.base)
	c, configs, cases := w.compiler, w.configs, w.cases
	var tasks []runner.Task
	switch s.Kind {
	case "stress":
		tasks = runner.Stress(c, configs, cases, store)
	case "verify":
		tasks, err = verify.Tasks(c, configs, cases, s.Checks)
	case "replay":
		with := replay.Options{Compiler: c, Configs: configs, Base: w.base}
		if with.Budget, err = replay.ParseBudget(s.SizeBudget); err != nil {
			break
		}
		if tasks, err = replay.OwnTasks(with, s.Collection, s.Collection); tasks != nil || err != nil {
			break
		}
		var collection *replay.Collection
		if collection, err = replay.Open(s.Collection); err == nil {
			defer collection.Close()
			tasks, err = collection.Tasks(with)
		}
	}
	if err != nil {
		return nil, s.mistake(err)
	}
	report, err := runner.Run(ctx, tasks, o)
	if err == nil {
		console.Changes(os.Stdout, report.Cells)
	}
	return report, err
}

func (s *spec) reproduce(c result.Cell) string {
	args := []string{s.Bazel, "test", c.Target, "--test_output=all", "--test_sharding_strategy=disabled"}
	// An entry for a whole target is judged only by a whole run.
	if len(c.Awaits) == 0 {
		args = append(args, "--test_filter=^"+regexp.QuoteMeta(c.Case)+"$")
	}
	if s.noShortcuts {
		args = append(args, "--test_arg="+noShortcutsFlag)
	}
	if s.NoPolicy || c.Verdict == result.Known {
		args = append(args, s.NoPolicyFlag)
	}
	return proc.ShellLine(args...)
}
