package catalog

import (
	"bytes"
	"slices"
	"strings"
)

// SameImage reports whether two references name the same content, as far as
// they tell: they are equal, or pin one digest in two repositories.
func SameImage(a, b string) bool {
	_, digestA, pinned := strings.Cut(a, "@")
	_, digestB, _ := strings.Cut(b, "@")
	return a == b || pinned && digestA == digestB
}

// SameContent reports whether an entry still names the content that it did. To drop
// the inline objects, as a migration to olm.csv.metadata does, leaves the image's content.
func SameContent(was, is Bundle) bool {
	return SameImage(was.Image, is.Image) && was.Defect == is.Defect && (len(is.Objects) == 0 || slices.EqualFunc(was.Objects, is.Objects, bytes.Equal))
}
