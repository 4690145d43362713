// The policytool is behind the Bazel actions that read the policy, and behind policy_test.
//
//	policytool strip SPEC OUTPUT     keeps what can affect a result
//	policytool slice SPEC OUTPUT     keeps, of that, what can affect one target
//	policytool wrap SPEC OUTPUT      is slice for an ordinary test
//	STRESSGATE_SPEC=SPEC policytool  is policy_test
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"stressgate/tools/internal/bazel/testenv"
	"stressgate/tools/internal/config"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
	"stressgate/tools/internal/yamlfile"
)

type spec struct {
	Definitions string `json:"definitions"`
	// Files is the policy, for strip and the test.
	Files []policy.File `json:"files"`
	// Settings lists the declared config_settings.
	Settings []string `json:"settings"`
	build
	Parts parts `json:"parts"`
	// Stripped is one of strip's outputs, for slice and wrap.
	Stripped string `json:"stripped"`
	// Labels is the target and then its suite.
	Labels []string `json:"labels"`
	// Cases is null if the target's cases are not known until it runs, and empty for an ordinary
	// test under stress.
	Cases  []string `json:"cases"`
	Config string   `json:"config"`
}

func main() {
	var s spec
	if path := os.Getenv("STRESSGATE_SPEC"); path != "" {
		os.Exit(testenv.Main(os.Getenv("TEST_TARGET"), func(context.Context, testenv.Test) (*result.Report, error) {
			if err := result.ReadJSON(path, &s); err != nil {
				return nil, err
			}
			return s.test()
		}))
	}
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: policytool strip|slice|wrap SPEC OUTPUT")
		os.Exit(2)
	}
	if err := s.action(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (s *spec) action(name, path, output string) error {
	if err := result.ReadJSON(path, s); err != nil {
		return err
	}
	catalog, err := config.Load(s.Definitions)
	if err != nil {
		return err
	}
	if name == "strip" {
		p, err := s.load(catalog)
		if err != nil {
			return err
		}
		facts, err := s.facts(p)
		if err != nil {
			return err
		}
		outputs := s.Parts.divide(p.Rules())
		outputs[output] = p.Rules()
		for path, rules := range outputs {
			// Bazel discards an action's outputs if it is cut short, so these need no atomic write.
			data, err := json.Marshal(testenv.Policy{Rules: rules, Facts: facts})
			if err := errors.Join(err, os.WriteFile(path, data, 0o666)); err != nil {
				return err
			}
		}
		return nil
	}
	var whole testenv.Policy
	if err := result.ReadJSON(s.Stripped, &whole); err != nil {
		return err
	}
	s.Labels = canonical(s.Labels)
	if name == "wrap" {
		return result.WriteJSON(output, forOrdinary(whole, s.Labels))
	}
	facts := policy.Facts{}
	// An unknown configuration is reported by the action that builds its library.
	if c, err := catalog.Expand(s.Config); err == nil {
		facts = policy.ConfigFacts(c)
		if c.Platform.Machine == config.Host() { // The test may run on another kind of machine.
			delete(facts, "os")
			delete(facts, "arch")
		}
	}
	return result.WriteJSON(output, forStress(whole, s.Labels, s.Cases, facts))
}

// load reads the policy, and checks that the settings which it names are declared.
func (s *spec) load(catalog *config.Catalog) (*policy.Policy, error) {
	p, err := policy.Load(s.Files, catalog)
	if err != nil {
		return nil, err
	}
	declared := canonical(s.Settings)
	var errs yamlfile.Errors
	for _, e := range p.Entries {
		for _, setting := range e.When.Values("setting") {
			if !slices.Contains(declared, setting) {
				errs.Add(e.Pos, "setting %s is not declared; add stressgate.policy(settings = [%q]) to MODULE.bazel, or policy_settings to WORKSPACE", setting, setting)
			}
		}
	}
	return p, errs.Err()
}

func (s *spec) test() (*result.Report, error) {
	catalog, err := config.Load(s.Definitions)
	if err != nil {
		return nil, err
	}
	if len(s.Files) == 0 {
		return nil, fmt.Errorf("there is no policy file to check; put one in %s/, or list your directories in stressgate.policy", policy.DefaultDir)
	}
	p, err := s.load(catalog)
	if err != nil {
		return nil, err
	}
	today := policy.Day(time.Now())
	if pinned := os.Getenv(policy.AsOfVariable); pinned != "" {
		if today, err = policy.ParseDate(pinned); err != nil {
			return nil, fmt.Errorf("%s: %w", policy.AsOfVariable, err)
		}
	}
	report := &result.Report{Notes: []string{fmt.Sprintf("checked %d entries as of %s", len(p.Entries), today.Format(time.DateOnly))}}
	// This test cannot know what else is in the run, so block-affected is left to the gate.
	for _, f := range p.Audit(today, func(*policy.Entry) bool { return false }) {
		if f.Blocks {
			report.Problems = append(report.Problems, f.String())
		} else {
			report.Notes = append(report.Notes, f.String())
		}
	}
	return report, nil
}
