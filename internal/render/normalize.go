package render

import (
	"bytes"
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
		p.Channels = copyOf(p.Channels)
		for j := range p.Channels {
			p.Channels[j].Entries = lists.OrEmpty(p.Channels[j].Entries)
		}
		for j, f := range p.Findings {
			changed, err := normalizeFinding(&f)
			if err != nil {
				return nil, fmt.Errorf("package %q: finding %q: %w", p.Name, f.ID, err)
			}
			if !changed {
				continue
			}
			// Findings are most of a report, so their list is copied only once one of them changes.
			if &p.Findings[0] == &r.Packages[i].Findings[0] {
				p.Findings = copyOf(p.Findings)
			}
			p.Findings[j] = f
		}
	}
	return &out, nil
}

func normalizeFinding(f *result.Finding) (changed bool, _ error) {
	values := []*json.RawMessage{&f.Old, &f.New}
	if f.Witness != nil {
		witness := *f.Witness
		if changed = len(witness.Object) == 0; changed {
			witness.Object = json.RawMessage("null")
		}
		f.Witness = &witness
		values = append(values, &witness.Object, &witness.Update)
	}
	for _, value := range values {
		canonical, err := jsonfmt.Canonical(*value)
		if err != nil {
			return false, err
		}
		*value, changed = canonical, changed || !bytes.Equal(*value, canonical)
	}
	return changed, nil
}

func copyOf[T any](list []T) []T { return append([]T{}, list...) }
