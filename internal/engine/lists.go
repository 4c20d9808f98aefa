package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"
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

// nameSome keeps a list in a message short.
func nameSome(names []string) string {
	if len(names) > 5 {
		return fmt.Sprintf("%s, %d more", strings.Join(names[:4], ", "), len(names)-4)
	}
	return strings.Join(names, ", ")
}
