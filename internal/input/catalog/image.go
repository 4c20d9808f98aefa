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
	return !Edited(was, is) && SameImage(was.Image, is.Image) && was.Defect == is.Defect && (len(is.Objects) == 0 || slices.EqualFunc(was.Objects, is.Objects, bytes.Equal))
}

// Edited reports whether a bundle has folders on both sides, and they differ.
func Edited(was, is Bundle) bool {
	return was.Stamp() != "" && is.Stamp() != "" && was.Stamp() != is.Stamp()
}

// OutrunsFolders reports whether an entry names other content, and so may no longer be what
// local folders hold. The catalog's own are trusted if they changed too, or are all that it has.
func OutrunsFolders(was, is Bundle) bool {
	return !SameContent(was, is) && (is.Stamp() == "" || is.Image != "" && was.Image != "" && !Edited(was, is))
}
