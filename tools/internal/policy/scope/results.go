package scope

import (
	"slices"

	"stressgate/tools/internal/config"
	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
	"stressgate/tools/internal/result"
)

// Seen is a cell of an earlier run.
type Seen struct {
	*result.Cell
	Facts policy.Facts
	// Filtered says that its run left some cases out.
	Filtered bool
}

// Results finds the cells of earlier runs that an entry names.
type Results struct {
	All      []*Seen
	names    *Names
	byName   map[string][]*Seen
	byTarget map[label.Pattern][]*Seen
}

// NewResults indexes some reports.
func NewResults(reports []*result.Report, catalog *config.Catalog) *Results {
	r := &Results{byName: map[string][]*Seen{}, byTarget: map[label.Pattern][]*Seen{}}
	var names []string
	var noTests Inventory
	for _, report := range reports {
		for i := range report.Cells {
			c := &Seen{&report.Cells[i], CellFacts(&report.Cells[i], catalog), report.Filtered}
			r.All = append(r.All, c)
			for _, name := range CellNames(c.Cell) {
				r.byName[name], names = append(r.byName[name], c), append(names, name)
			}
			if labels := CellLabels(c.Cell); labels != nil {
				for _, p := range noTests.above(label.Pattern(c.Target)) {
					r.byTarget[p] = append(r.byTarget[p], c)
				}
				for _, suite := range labels[1:] {
					r.byTarget[label.Pattern(suite)] = append(r.byTarget[label.Pattern(suite)], c)
				}
			}
		}
	}
	r.names = NewNames(names)
	return r
}

// At lists the cells at a place, whatever they ran under.
func (r *Results) At(p Place) []*Seen {
	if p.Case == "" {
		return r.byTarget[p.Test]
	}
	rule := policy.Rule{Cases: []policy.Glob{p.Case}}
	if p.Test != "" {
		rule.Tests = []label.Pattern{p.Test}
	}
	var cells []*Seen
	for _, name := range r.names.Matching(p.Case) {
		cells = append(cells, r.byName[name]...)
	}
	return slices.DeleteFunc(cells, func(c *Seen) bool {
		return !rule.NamesTarget(CellLabels(c.Cell)) || c.Ordinary() && p.Test == ""
	})
}
