package triage

import (
	"fmt"
	"slices"
)

// minimise returns items that still satisfy holds, and of which no single one can be left out. All
// of them together must satisfy it. After an error it returns the fewest so far.
func minimise[T any](items []T, holds func([]T) (bool, error)) ([]T, error) {
	kept, refused := make([]int, len(items)), map[string]bool{}
	for i := range kept {
		kept[i] = i
	}
	pick := func(indexes []int) (picked []T) {
		for _, i := range indexes {
			picked = append(picked, items[i])
		}
		return picked
	}
	for size := len(kept); size > 0; {
		before := len(kept)
		for at := 0; at < len(kept); {
			fewer := slices.Concat(kept[:at], kept[min(at+size, len(kept)):])
			if refused[fmt.Sprint(fewer)] {
				at += size
			} else if ok, err := holds(pick(fewer)); err != nil {
				return pick(kept), err
			} else if ok {
				kept = fewer
			} else {
				refused[fmt.Sprint(fewer)] = true
			}
		}
		// Without one item, another that was needed may not be.
		if size > 1 || len(kept) == before {
			size = min(size/2, len(kept))
		}
	}
	return pick(kept), nil
}
