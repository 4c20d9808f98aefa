// Package changelog writes the migration notes between two releases' CRDs, in Markdown.
package changelog

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/impact"
	"github.com/catalog-audit/catalog-audit/internal/plaintext"
	"github.com/catalog-audit/catalog-audit/internal/schemadiff"
)

// Release is one side of the comparison.
type Release struct {
	Name string
	CRDs []*crd.CRD
}

// Options says how much to write.
type Options struct {
	// All adds new fields and relaxed validation.
	All bool
}

// Write writes the notes for users who go from old to next.
func Write(w io.Writer, old, next Release, options Options) error {
	var b strings.Builder
	fmt.Fprintf(&b, "# API changes from %s to %s\n", plaintext.Code(old.Name), plaintext.Code(next.Name))
	for _, was := range old.CRDs {
		i := slices.IndexFunc(next.CRDs, func(c *crd.CRD) bool { return c.Name() == was.Name() })
		if i < 0 {
			fmt.Fprintf(&b, "\n%s is removed.\n", plaintext.Code(was.Name()))
			continue
		}
		for _, version := range next.CRDs[i].Versions() {
			before := was.Version(version.Name)
			if before == nil {
				continue
			}
			for _, change := range schemadiff.Diff(before.Schema, version.Schema) {
				_, harmless := impact.Harmless(impact.Case{Old: was, New: next.CRDs[i], OldVersion: version.Name, NewVersion: version.Name, Change: change})
				if options.All || !harmless {
					fmt.Fprintf(&b, "- %s: %s\n", plaintext.Code(was.Name()+" "+version.Name+" "+change.Path.String()), change.Kind)
				}
			}
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}
