package engine

import (
	"context"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// Rewrite is a file with an edit. Old is nil for a new file.
type Rewrite struct {
	Path     string
	Old, New []byte
}

// Fix checks a source, and returns the files that the edits of its report change. It writes nothing.
func Fix(ctx context.Context, source string, options Request) (*result.Report, []Rewrite, error) {
	options.MendPublished = true
	report, packages, err := check(ctx, source, options)
	var rewrites []Rewrite
	for _, p := range lists.Filter(packages, func(p *folded) bool { return p.mend.Draft != nil }) {
		for _, path := range p.mend.Draft.Sources() {
			rewrites = append(rewrites, Rewrite{path, p.mend.Draft.Original(path), p.mend.Draft.Texts[path]})
		}
	}
	return report, rewrites, err
}
