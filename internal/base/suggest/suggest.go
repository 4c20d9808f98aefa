// Package suggest finds the names that a mistyped one was probably meant to be.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Near lists up to three of the known names that resemble name, nearest first.
func Near(name string, known []string) []string {
	type match struct {
		name     string
		distance int
	}
	var matches []match
	typed := strings.ToLower(name)
	for _, candidate := range known {
		lower := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(typed, lower)
		if distance <= max(2, len(typed)/4) || len(typed) > 2 && strings.Contains(lower, typed) {
			matches = append(matches, match{candidate, distance})
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.distance-b.distance, cmp.Compare(a.name, b.name)) })
	var names []string
	for _, m := range slices.Compact(matches) {
		if len(names) < 3 && m.distance <= 2*matches[0].distance {
			names = append(names, m.name)
		}
	}
	return names
}

// Hint is a clause to end an error about an unknown name: the near names, or
// else all of them if they are few.
func Hint(name string, known []string) string {
	if near := Near(name, known); len(near) > 0 {
		return "; did you mean " + strings.Join(near, " or ") + "?"
	}
	known = slices.Compact(slices.Sorted(slices.Values(known)))
	if len(known) > 0 && len(known) <= 12 {
		return "; choose from " + strings.Join(known, ", ")
	}
	return ""
}
