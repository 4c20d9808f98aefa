package witness_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/disk"
	"github.com/catalog-audit/catalog-audit/internal/input/manifest"
	"github.com/catalog-audit/catalog-audit/internal/proof/impact"
	"github.com/catalog-audit/catalog-audit/internal/proof/witness"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/internal/testing/plainserver"
	"github.com/catalog-audit/catalog-audit/internal/testing/proofgen"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestCorpusProofs(t *testing.T) {
	audited, bundles := fixture.AuditCorpus(t, result.V1)
	t.Run("share", func(t *testing.T) { checkShare(t, audited) })
	t.Run("replay", func(t *testing.T) {
		folders, err := manifest.Find(t.Context(), disk.Now, bundles)
		if err != nil {
			t.Fatal(err)
		}
		confirmed, unharmed := 0, 0
		for i := range audited.Packages {
			p := &audited.Packages[i]
			byName, r := bundlesOf(p.Name, folders), &referee{}
			confirmed, unharmed = confirmed+r.replay(t, p, byName), unharmed+r.tryHarmlessEdges(t, p, byName)
		}
		t.Logf("%d witnesses hold with the whole schema, and %d objects pass harmless edges", confirmed, unharmed)
		if confirmed == 0 || unharmed == 0 {
			t.Error("nothing was replayed")
		}
	})
}

func checkShare(t *testing.T, audited *result.Report) {
	impacts, unproven := map[result.Impact]int{}, map[string]int{}
	for _, p := range audited.Packages {
		onRejected := map[string]bool{}
		for _, edge := range p.Edges {
			for _, id := range edge.Findings {
				onRejected[id] = onRejected[id] || edge.Gates.Preflight == result.Rejected
			}
		}
		for _, f := range p.Findings {
			if f.Keyword != "" && onRejected[f.ID] {
				impacts[f.Impact]++
				if f.Impact == result.Unproven {
					unproven[f.Rule]++
				}
			}
		}
	}
	proven := impacts[result.Breaking] + impacts[result.Harmless]
	all := proven + impacts[result.Unproven] + impacts[""]
	t.Logf("%d of %d findings are proven (%.1f%%): %v; unproven by rule: %v", proven, all, 100*float64(proven)/float64(all), impacts, unproven)
	if all == 0 || proven*10 < all*9 {
		t.Error("fewer than 90% are proven")
	}
}

func bundlesOf(name string, folders []manifest.Folder) map[string]*bundle.Bundle {
	reader, byName := bundle.NewReader(), map[string]*bundle.Bundle{}
	for _, folder := range folders {
		if folder.Package != name {
			continue
		}
		if b, err := reader.Read(os.DirFS(folder.Path)); err == nil && byName[b.Name] == nil {
			byName[b.Name] = b
		}
	}
	return byName
}

// tryHarmlessEdges looks for an object that such an edge refuses or takes something from.
func (r *referee) tryHarmlessEdges(t *testing.T, p *result.Package, byName map[string]*bundle.Bundle) (unharmed int) {
	tried := map[[2]*plainserver.Server]bool{}
	for _, edge := range p.Edges {
		if !edge.Harmless {
			continue
		}
		for _, c := range byName[edge.From].CRDs {
			old, next := (*crd.CRD)(c), named(byName[edge.To], c.Name())
			version := old.Version(old.Storage())
			if version.Schema == nil || next.Version(version.Name).Schema.Shape == version.Schema.Shape {
				continue
			}
			servers := [2]*plainserver.Server{r.server(old, version.Name), r.server(next, version.Name)}
			if tried[servers] {
				continue
			}
			tried[servers] = true
			for _, sent := range proofgen.Objects(old, version.Name, 1, 30) {
				stored, refusals := servers[0].Write(sent, nil)
				if len(refusals) > 0 {
					continue
				}
				if after, refusals := servers[1].Write(stored, nil); len(refusals) > 0 || !contains(after, stored) {
					t.Errorf("%s to %s: %v becomes %v, with refusals %q", edge.From, edge.To, stored, after, refusals)
				}
				unharmed++
			}
		}
	}
	return unharmed
}

// replay confirms a package's witnesses. It proves the unproven findings again,
// as the audit would hide a panic.
func (r *referee) replay(t *testing.T, p *result.Package, byName map[string]*bundle.Bundle) (confirmed int) {
	firstEdge := map[string]result.Edge{}
	for _, edge := range slices.Backward(p.Edges) {
		for _, id := range edge.Findings {
			firstEdge[id] = edge
		}
	}
	prover := witness.NewProver()
	for _, f := range p.Findings {
		if f.Impact != result.Breaking && f.Impact != result.Unproven {
			continue
		}
		from, to := byName[firstEdge[f.ID].From], byName[firstEdge[f.ID].To]
		c := impact.Case{Old: named(from, f.CRD), New: named(to, f.CRD), OldVersion: f.Version, NewVersion: f.Version}
		if f.FromVersion != "" {
			c.Old, c.OldVersion = c.New, f.FromVersion
		}
		if f.Impact == result.Unproven {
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
