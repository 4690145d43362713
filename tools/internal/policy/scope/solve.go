package scope

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/lazy"
	"stressgate/tools/internal/policy"
)

// maxSteps ends the search in conditions that nobody would write by hand.
const maxSteps = 20_000

// Solver compares conditions, by looking for facts that tell them apart.
type Solver struct {
	catalog *config.Catalog
	answers map[string]bool
}

// NewSolver returns a solver that knows what each configuration implies.
func NewSolver(catalog *config.Catalog) *Solver { return &Solver{catalog, map[string]bool{}} }

// Meet reports whether two conditions can hold at once. A variable is taken to have one value,
// or any two entries that ask about it would meet.
func (s *Solver) Meet(a, b policy.Condition) bool {
	return s.solve(nil, []policy.Condition{a, b}, nil, false)
}

// Within reports whether outer holds wherever inner does.
func (s *Solver) Within(inner, outer policy.Condition) bool {
	return !s.Possible(nil, []policy.Condition{inner}, []policy.Condition{outer})
}

// Possible reports whether, given some facts, every condition in hold can hold while none in fail
// does. If the search is too long, the answer is yes.
func (s *Solver) Possible(given policy.Facts, hold, fail []policy.Condition) bool {
	return s.solve(given, hold, fail, true)
}

func (s *Solver) solve(given policy.Facts, hold, fail []policy.Condition, manyValues bool) bool {
	question := fmt.Sprintf("%q %q %q %t", given, hold, fail, manyValues)
	answer, asked := s.answers[question]
	if !asked {
		all := slices.Concat(slices.Concat(hold...), slices.Concat(fail...))
		// The configuration goes first, since it decides other keys.
		keys := all.Keys()
		if i := slices.Index(keys, "config"); i > 0 {
			keys[0], keys[i] = keys[i], keys[0]
		}
		answer = (&search{s.catalog, hold, fail, all, maxSteps, manyValues}).extend(given, keys)
		s.answers[question] = answer
	}
	return answer
}

type search struct {
	catalog    *config.Catalog
	hold, fail []policy.Condition
	all        policy.Condition
	steps      int
	manyValues bool
}

func (s *search) extend(facts policy.Facts, keys []string) bool {
	if slices.ContainsFunc(s.hold, func(c policy.Condition) bool { return !c.MayHold(facts) }) ||
		slices.ContainsFunc(s.fail, func(c policy.Condition) bool { return c.Holds(facts) }) {
		return false
	}
	if s.steps--; len(keys) == 0 || s.steps < 0 {
		return true
	}
	if _, known := facts[keys[0]]; known {
		return s.extend(facts, keys[1:])
	}
	for _, values := range s.choices(keys[0]) {
		next := policy.Facts{keys[0]: values}
		if keys[0] == "config" && values != nil {
			if c, err := s.catalog.Expand(values[0]); err == nil {
				next = ConfigFacts(c)
			}
		}
		maps.Copy(next, facts)
		if s.extend(next, keys[1:]) {
			return true
		}
	}
	return false
}

// choices lists the values of a key that the conditions can tell apart.
func (s *search) choices(key string) [][]string {
	const maxCombined = 8
	mentioned := s.all.Values(key)
	several := key == "mode" || key == "setting" || s.manyValues && !slices.Contains([]string{"config", "os", "arch", "compiler"}, key)
	if key == "compiler" {
		mentioned = compilers(mentioned)
	}
	mentioned = slices.Compact(slices.Sorted(slices.Values(mentioned)))
	sets := [][]string{nil}
	for _, value := range mentioned {
		if several && len(mentioned) <= maxCombined {
			for _, set := range sets {
				sets = append(sets, append(slices.Clone(set), value))
			}
		} else {
			sets = append(sets, []string{value})
		}
	}
	return sets
}

var (
	compilerName = lazy.Regexp(`^[^ <>=!~^]*`)
	versionText  = lazy.Regexp(`\d+(\.\d+){0,2}`)
)

// compilers lists a release on each side of every bound in some version ranges.
func compilers(ranges []string) []string {
	var releases []string
	for _, text := range ranges {
		name := compilerName().FindString(text)
		releases = append(releases, name+" 0.0.0")
		for _, bound := range versionText().FindAllString(strings.TrimPrefix(text, name), -1) {
			if v, err := semver.NewVersion(bound); err == nil {
				for _, near := range []semver.Version{*v, v.IncPatch(), v.IncMinor(), v.IncMajor()} {
					releases = append(releases, name+" "+near.String())
				}
			}
		}
	}
	return releases
}
