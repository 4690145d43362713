package scope

import (
	"maps"
	"strings"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// ConfigFacts returns what a configuration says wherever it runs: the host may be any machine.
func ConfigFacts(c config.Config) policy.Facts {
	facts := policy.ConfigFacts(c)
	if c.Platform.Name == "host" {
		delete(facts, "os")
		delete(facts, "arch")
	}
	return facts
}

// CellFacts returns what is known of the conditions that a cell ran under.
func CellFacts(c *result.Cell, catalog *config.Catalog) policy.Facts {
	facts := policy.Facts{}
	if cfg, err := catalog.Expand(c.Config); err == nil {
		facts = ConfigFacts(cfg)
	}
	if c.Compiler != "" {
		facts.WithCompiler(c.Compiler)
	}
	maps.Copy(facts, c.Facts)
	return facts
}

// CellLabels returns a cell's target, and last its nearest suite, or nothing for a run outside Bazel.
func CellLabels(c *result.Cell) []string {
	if c.Target == "" {
		return nil
	}
	if c.Labels != nil {
		return append([]string{c.Target}, c.Labels...)
	}
	if suite, ok := strings.CutSuffix(c.Target, "_"+c.Config); ok && c.Config != "" {
		return []string{c.Target, suite}
	}
	return []string{c.Target}
}

// CellNames returns what an entry may call a cell's case. A JUnit case also goes by its name
// without its class, which may end at any dot.
func CellNames(c *result.Cell) []string {
	names := []string{c.Case}
	for rest, more := c.Case, c.Ordinary(); more; {
		if _, rest, more = strings.Cut(rest, "."); more {
			names = append(names, rest)
		}
	}
	return names
}

// GuessTest describes a test from its label alone: stressgate's own are called SUITE_CONFIG.
func GuessTest(label string, catalog *config.Catalog) *Test {
	t := &Test{Label: label, Adopted: true}
	if i := strings.LastIndex(label, "_"); i > strings.LastIndex(label, ":") {
		if c, err := catalog.Expand(label[i+1:]); err == nil {
			t.Suites, t.Config, t.Facts = []string{label[:i]}, c.Name, ConfigFacts(c)
		}
	}
	return t
}
