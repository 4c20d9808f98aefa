package catalog

import "strings"

// SameImage reports whether two references name the same content, as far as
// they tell: they are equal, or pin one digest in two repositories.
func SameImage(a, b string) bool {
	_, digestA, pinned := strings.Cut(a, "@")
	_, digestB, _ := strings.Cut(b, "@")
	return a == b || pinned && digestA == digestB
}
