package olm

import (
	"testing"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// lastWithTemplates is the last release of OLM v1 that hands Helm each manifest as a template.
const lastWithTemplates = "v1.2"

// compareHelm requires of Helm the program's verdict for a release of OLM v1 that does not run here, and returns Helm's.
// Helm gets only the new bundle's plain objects, so this is for upgrades that hang on their size or their text.
func (u upgrade) compareHelm(t *testing.T, on *cluster.Cluster, release string) result.Verdict {
	t.Helper()
	seen := u.observe(t, on, []setting{{name: "under Helm"}}, func(setting) error {
		return on.Helm(t.Context(), u.manifests(u.to), release == lastWithTemplates)
	})
	a := u.audit(t, on, release)
	meaning := a.Meaning(a.edge(t, u.from, u.to))
	seen.require(t, result.V1, meaning.Verdict, meaning.Reasons)
	return seen.verdict
}
