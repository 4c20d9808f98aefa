package lists

// Runs splits a list wherever two neighbours do not belong together.
func Runs[T any](list []T, together func(a, b T) bool) [][]T {
	var runs [][]T
	start := 0
	for i := range list {
		if i+1 == len(list) || !together(list[i], list[i+1]) {
			runs, start = append(runs, list[start:i+1:i+1]), i+1
		}
	}
	return runs
}

// First returns the first limit items and the number of the rest. A limit of zero keeps all.
func First[T any](list []T, limit int) (kept []T, rest int) {
	if limit == 0 || len(list) <= limit {
		return list, 0
	}
	return list[:limit], len(list) - limit
}

// Distinct keeps the first of equal items.
func Distinct[T comparable](list []T) []T {
	return Map(Group(list, func(item T) T { return item }), func(same []T) T { return same[0] })
}
