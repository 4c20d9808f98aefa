// Package lists has the functions that package slices lacks. None changes its argument.
package lists

import (
	"fmt"
	"strings"
)

// Map converts each item. It never returns nil.
func Map[T, U any](list []T, convert func(T) U) []U {
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

// Filter copies the items to keep. It returns nil only for nil, as JSON tells that from empty.
func Filter[T any](list []T, keep func(T) bool) []T {
	if list == nil {
		return nil
	}
	out := []T{}
	for _, item := range list {
		if keep(item) {
			out = append(out, item)
		}
	}
	return out
}

// Group gathers the items that share a key, in order of first appearance.
func Group[T any, K comparable](list []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range list {
		k := key(item)
		i, seen := index[k]
		if !seen {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// OrEmpty replaces nil, which JSON would write as null.
func OrEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// Some keeps a list of names in a message short.
func Some(names []string) string {
	if len(names) > 5 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:4], ", "), len(names)-4)
	}
	return strings.Join(names, ", ")
}
