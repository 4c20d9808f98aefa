package render

func mapped[T, U any](list []T, convert func(T) U) []U {
	out := make([]U, len(list))
	for i, item := range list {
		out[i] = convert(item)
	}
	return out
}

func filtered[T any](list []T, keep func(T) bool) []T {
	var out []T
	for _, item := range list {
		if keep(item) {
			out = append(out, item)
		}
	}
	return out
}

// grouped gathers the items that share a key, in order of first appearance.
func grouped[T any, K comparable](list []T, key func(T) K) [][]T {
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

// runsOf splits a list wherever two neighbours do not belong together.
func runsOf[T any](list []T, together func(a, b T) bool) [][]T {
	var runs [][]T
	start := 0
	for i := range list {
		if i+1 == len(list) || !together(list[i], list[i+1]) {
			runs, start = append(runs, list[start:i+1:i+1]), i+1
		}
	}
	return runs
}

// firstOf returns the first limit items and the number of the rest. A limit of zero keeps all.
func firstOf[T any](list []T, limit int) (kept []T, rest int) {
	if limit == 0 || len(list) <= limit {
		return list, 0
	}
	return list[:limit], len(list) - limit
}

// limit returns n, or zero for no limit when everything is to be shown.
func (s Style) limit(n int) int {
	if s.All {
		return 0
	}
	return n
}
