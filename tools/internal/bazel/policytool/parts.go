package main

import (
	"slices"

	"stressgate/tools/internal/label"
	"stressgate/tools/internal/policy"
)

// parts has, for each of strip's smaller outputs, the patterns whose rules it must hold.
type parts map[string][]label.Pattern

// divide returns each part's rules, in the policy's order and with only that part's patterns.
// Starlark found the patterns by scanning text, so one that it missed goes into every part.
func (p parts) divide(rules policy.Rules) map[string]policy.Rules {
	divided, holders := map[string]policy.Rules{}, map[label.Pattern][]string{}
	var all []string
	for path, patterns := range p {
		divided[path], all = policy.Rules{}, append(all, path)
		for _, pattern := range slices.Compact(slices.Sorted(slices.Values(patterns))) {
			holders[pattern] = append(holders[pattern], path)
		}
	}
	for _, r := range rules {
		own := map[string]*policy.Rule{}
		for _, pattern := range r.Tests {
			paths, scanned := holders[pattern]
			if !scanned {
				paths = all
			}
			for _, path := range paths {
				if own[path] == nil {
					narrowed := *r
					narrowed.Tests, own[path] = nil, &narrowed
					divided[path] = append(divided[path], &narrowed)
				}
				own[path].Tests = append(own[path].Tests, pattern)
			}
		}
	}
	return divided
}
