package olm

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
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
	meaning := withAllRights(a.Meaning(a.edge(t, u.from, u.to)))
	seen.require(t, result.V1, meaning.Verdict, meaning.Reasons)
	return seen.verdict
}

func TestManifestsAsTemplates(t *testing.T) {
	t.Parallel()
	on := lease(t)
	for text, want := range map[string]result.Verdict{
		"{{ $labels.pod }}": result.Rejected, "{{instance}}": result.Rejected, "{{ .Spec.Size }}": result.Rejected, "{{ .Values.image.tag }}": result.Rejected,
		"{{ if .Spec.Size }}large{{ end }}": result.Rejected, "an open {{": result.Rejected, "{{ index . \"size\" }}": result.Rejected,
		"{{.Node}}": result.Accepted, "{{ .Values.image }}": result.Accepted, "{{ .Release.Name }}": result.Accepted, "{{ if .Size }}large{{ end }}": result.Accepted,
	} {
		settings := fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"text": %q}}`, text)
		u := upgradeOf(t, fixture.Case{New: fixture.Release{Objects: []json.RawMessage{settings}}})
		if seen := u.compareHelm(t, on, lastWithTemplates); seen != want {
			t.Errorf("%s is %s under Helm, want %s", text, seen, want)
		}
	}
}
