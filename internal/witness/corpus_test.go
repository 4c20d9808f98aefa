package witness_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/impact"
	"github.com/catalog-audit/catalog-audit/internal/manifest"
	"github.com/catalog-audit/catalog-audit/internal/witness"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/bundle"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/report"
)

func TestCorpusProofs(t *testing.T) {
	root := os.Getenv("CORPUS")
	if root == "" {
		t.Skip("CORPUS is not set")
	}
	bundles := filepath.Join(root, "bundles")
	audited, err := audit.Check(t.Context(), filepath.Join(root, "catalog"), audit.Options{
		Access: audit.Access{BundleDirs: []string{bundles}, Offline: true, NoCache: true},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Run("share", func(t *testing.T) { checkShare(t, audited) })
	t.Run("replay", func(t *testing.T) {
		folders, err := manifest.Find(t.Context(), bundles)
		if err != nil {
			t.Fatal(err)
		}
		confirmed := 0
		for i := range audited.Packages {
			confirmed += replay(t, &audited.Packages[i], folders)
		}
		if t.Logf("%d witnesses hold with the whole schema", confirmed); confirmed == 0 {
			t.Error("the report has no witness")
		}
	})
}

func checkShare(t *testing.T, audited *report.Report) {
	impacts, unproven := map[crdcheck.Impact]int{}, map[string]int{}
	for _, p := range audited.Packages {
		onRejected := map[string]bool{}
		for _, edge := range p.Edges {
			for _, id := range edge.Findings {
				onRejected[id] = onRejected[id] || edge.Gates.Preflight == crdcheck.Rejected
			}
		}
		for _, f := range p.Findings {
			if f.Keyword != "" && onRejected[f.ID] {
				if impacts[f.Impact]++; f.Impact == crdcheck.Unproven {
					unproven[f.Rule]++
				}
			}
		}
	}
	proven := impacts[crdcheck.Breaking] + impacts[crdcheck.Harmless]
	all := proven + impacts[crdcheck.Unproven] + impacts[""]
	t.Logf("%d of %d findings are proven (%.1f%%): %v; unproven by rule: %v", proven, all, 100*float64(proven)/float64(all), impacts, unproven)
	if all == 0 || proven*10 < all*9 {
		t.Error("fewer than 90% are proven")
	}
}

// replay confirms a package's witnesses. It proves the unproven findings again,
// as the audit would hide a panic.
func replay(t *testing.T, p *report.Package, folders []manifest.Folder) (confirmed int) {
	reader, byName := bundle.NewReader(), map[string]*bundle.Bundle{}
	for _, folder := range folders {
		if folder.Package != p.Name {
			continue
		}
		if b, err := reader.Read(os.DirFS(folder.Path)); err == nil && byName[b.Name] == nil {
			byName[b.Name] = b
		}
	}
	firstEdge := map[string]report.Edge{}
	for _, edge := range slices.Backward(p.Edges) {
		for _, id := range edge.Findings {
			firstEdge[id] = edge
		}
	}
	var r referee
	prover := witness.NewProver()
	for _, f := range p.Findings {
		if f.Impact != crdcheck.Breaking && f.Impact != crdcheck.Unproven {
			continue
		}
		from, to := byName[firstEdge[f.ID].From], byName[firstEdge[f.ID].To]
		c := impact.Case{Old: named(from, f.CRD), New: named(to, f.CRD), OldVersion: f.Version, NewVersion: f.Version}
		if f.FromVersion != "" {
			c.Old, c.OldVersion = c.New, f.FromVersion
		}
		if f.Impact == crdcheck.Unproven {
			for _, c := range cases(c.Old, c.OldVersion, c.New, c.NewVersion) {
				if c.Change.Path.String() == f.Path && c.Change.Keyword == f.Keyword && bytes.Equal(c.Change.New, f.New) {
					if _, harmless := impact.Harmless(c); !harmless && prover.Find(c, from.Examples) != nil {
						t.Errorf("%s: finding %s has a witness only now", p.Name, f.ID)
					}
				}
			}
			continue
		}
		w := f.Witness
		if err := r.confirm(c, &witness.Witness{Outcome: impact.Effect(w.Outcome), Object: w.Object, Update: w.Update, Error: w.Error}); err != nil {
			t.Errorf("%s, finding %s: %v", p.Name, f.ID, err)
			continue
		}
		confirmed++
	}
	return confirmed
}

func named(b *bundle.Bundle, name string) *crd.CRD {
	for _, c := range b.CRDs {
		if c.Name() == name {
			return (*crd.CRD)(c)
		}
	}
	return nil
}
