package engine

import (
	"maps"
	"slices"
)

func firstNonEmpty(choices ...[]string) []string {
	for _, list := range choices {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func sortedSet[T ~string](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
