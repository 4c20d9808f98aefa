package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// mapped never returns nil.
func mapped[T, U any](list []T, change func(T) U) []U {
	changed := make([]U, len(list))
	for i := range list {
		changed[i] = change(list[i])
	}
	return changed
}

// kept leaves the list as it is.
func kept[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

func firstNonEmpty(lists ...[]string) []string {
	for _, list := range lists {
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
