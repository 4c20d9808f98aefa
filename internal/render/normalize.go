package render

import (
	"encoding/json"
	"fmt"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/jsonfmt"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// normalized returns a copy of r that is the same whether r came from an audit
// or from a file: raw JSON has one spelling, and required lists are never null.
func normalized(r *result.Report) (*result.Report, error) {
	out := *r
	out.Packages, out.Edits = copyOf(r.Packages), copyOf(r.Edits)
	for i := range out.Edits {
		out.Edits[i].Mends = lists.OrEmpty(out.Edits[i].Mends)
	}
	for i := range out.Packages {
		p := &out.Packages[i]
		*p = fold.WithoutNulls(*p)
		p.Channels, p.Findings = copyOf(p.Channels), copyOf(p.Findings)
		for j := range p.Channels {
			p.Channels[j].Entries = lists.OrEmpty(p.Channels[j].Entries)
		}
		for j := range p.Findings {
			if err := normalizeFinding(&p.Findings[j]); err != nil {
				return nil, fmt.Errorf("package %q: finding %q: %w", p.Name, p.Findings[j].ID, err)
			}
		}
	}
	return &out, nil
}

func normalizeFinding(f *result.Finding) error {
	values := []*json.RawMessage{&f.Old, &f.New}
	if f.Witness != nil {
		witness := *f.Witness
		if len(witness.Object) == 0 {
			witness.Object = json.RawMessage("null")
		}
		f.Witness = &witness
		values = append(values, &witness.Object, &witness.Update)
	}
	for _, value := range values {
		canonical, err := jsonfmt.Canonical(*value)
		if err != nil {
			return err
		}
		*value = canonical
	}
	return nil
}

func copyOf[T any](list []T) []T { return append([]T{}, list...) }
