package survey

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/findingid"
	"github.com/catalog-audit/catalog-audit/internal/gate/kubeversion"
	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
)

// extraFindings are those that need more than two sets of CRDs: the path that
// led to an edge, or the rest of a bundle.
type extraFindings struct {
	*Survey
	byID      map[string]*crdcheck.Finding
	byTarget  map[string][]*crdcheck.Finding
	storedBy  map[*crdcheck.Finding]map[string]bool
	sources   func() map[string][]string // of the edges into each bundle
	anyUnread bool
}

func newExtraFindings(s *Survey) *extraFindings {
	return &extraFindings{
		Survey: s, sources: sync.OnceValue(s.sourcesByTarget),
		anyUnread: slices.ContainsFunc(s.edges, func(e graph.Edge) bool { return s.unreadable(e.From) != nil }),
		byID:      map[string]*crdcheck.Finding{}, byTarget: map[string][]*crdcheck.Finding{}, storedBy: map[*crdcheck.Finding]map[string]bool{},
	}
}

// shared returns the one copy of a finding.
func (x *extraFindings) shared(f crdcheck.Finding) *crdcheck.Finding {
	f.ID = findingid.Facts{Rule: f.Rule, CRD: f.CRD, Version: f.Version, Old: f.Old, New: f.New}.ID()
	if x.byID[f.ID] == nil {
		x.byID[f.ID] = &f
	}
	x.byID[f.ID].Gates = x.byID[f.ID].Gates.Merge(f.Gates)
	return x.byID[f.ID]
}

func (x *extraFindings) addTo(e *judgedEdge, losses []history.Loss) {
	if x.unreadable(e.From, e.To) != nil {
		return
	}
	for _, loss := range losses {
		gates := x.lossGates(e.To, loss)
		finding := x.shared(crdcheck.Finding{Rule: ruleid.StoredVersionHistory, CRD: loss.CRD, Version: loss.Version, Gates: gates})
		if x.storedBy[finding] == nil {
			x.storedBy[finding] = map[string]bool{}
		}
		for _, name := range loss.StoredBy {
			x.storedBy[finding][name] = true
		}
		e.gates, e.findings = e.gates.Merge(gates), append(e.findings, finding)
	}
	if x.anyUnread {
		x.addUnreadHistory(e, losses)
	}
	was, is := x.subject.Contents[e.From].MinKubeVersion, x.subject.Contents[e.To].MinKubeVersion
	if was != is && kubeversion.Raised(was, is) {
		e.findings = append(e.findings, x.shared(crdcheck.Finding{
			Rule: ruleid.MinKubeRaised, Old: jsonText(was), New: jsonText(is), Hazard: true,
			Message: fmt.Sprintf("minKubeVersion raised from %s to %s", cmp.Or(was, "none"), is),
		}))
	}
	if _, done := x.byTarget[e.To]; !done {
		x.byTarget[e.To] = x.ofBundle(e.To)
	}
	e.findings = append(e.findings, x.byTarget[e.To]...)
}

func (s *Survey) lossGates(target string, loss history.Loss) crdcheck.Gates {
	gates := crdcheck.Gates{OLMv0: crdcheck.Conditional}
	if loss.OnlyV0 {
		return gates
	}
	gates.APIServer = crdcheck.Conditional
	// The preflight does not look at v1beta1 manifests.
	if c := s.crdOf(target, loss.CRD); c != nil && !c.Origin().V1beta1 {
		gates.Preflight = crdcheck.Conditional
	}
	return gates
}

// ofBundle lists the findings about a bundle alone.
func (x *extraFindings) ofBundle(name string) []*crdcheck.Finding {
	content := x.subject.Contents[name]
	var findings []*crdcheck.Finding
	add := func(f crdcheck.Finding) { findings = append(findings, x.shared(f)) }

	// crdcheck has refused a version that does not parse.
	if kube, _ := kubeversion.Parse(x.options.KubeVersion); kube.Below(content.MinKubeVersion) {
		add(crdcheck.Finding{
			Rule: ruleid.MinKubeUnmet, New: jsonText(content.MinKubeVersion), Hazard: true,
			Message: fmt.Sprintf("the bundle needs Kubernetes %s, above the %s of this audit", content.MinKubeVersion, x.options.KubeVersion),
		})
	}
	for _, c := range content.CRDs {
		// Bare CRD files have no CSV to wire a webhook up.
		if c := (*crd.CRD)(c); content.Name != "" && c.ManifestWebhook() && !c.CSVWebhook() {
			add(crdcheck.Finding{
				Rule: ruleid.WebhookNotWired, CRD: c.Name(), Hazard: true,
				Message: "the CRD asks for webhook conversion, but the CSV defines no ConversionWebhook for it",
			})
		}
	}
	for _, quirk := range content.Quirks {
		message := quirk.File + ": " + quirk.Message
		add(crdcheck.Finding{Rule: ruleid.ReadDifferently, New: jsonText(message), Hazard: true, Message: message})
	}
	obstacles := slices.Clone(content.Obstacles)
	if len(x.listed[name].Requires) > 0 {
		obstacles = append(obstacles, "it declares dependencies")
	}
	for _, obstacle := range obstacles {
		add(crdcheck.Finding{Rule: ruleid.CannotInstall, New: jsonText(obstacle), Message: "OLM v1 cannot install the bundle: " + content.Explain(obstacle)})
	}
	return findings
}

// finish words the findings on history, now that all their bundles are known.
func (x *extraFindings) finish() {
	for finding, stored := range x.storedBy {
		for _, b := range x.graph.Bundles() {
			if stored[b.Name] {
				finding.Bundles = append(finding.Bundles, b.Name)
			}
		}
		finding.Message = fmt.Sprintf("%s is removed, but clusters that came through %s still list it as stored", finding.Version, nameSome(finding.Bundles))
		finding.Detail = []string{
			fmt.Sprintf("To clear it before the upgrade, rewrite every object (kubectl get %[1]s -A -o json | kubectl replace -f -), "+
				"then take %[2]s out of status.storedVersions (kubectl edit crd %[1]s --subresource=status).", finding.CRD, finding.Version),
			"An operator can do this itself at run time, which a catalog cannot show. If this one does, those clusters pass too.",
		}
	}
}

func nameSome(bundles []string) string {
	if len(bundles) > 3 {
		return fmt.Sprintf("one of %d bundles from %s to %s", len(bundles), bundles[0], bundles[len(bundles)-1])
	}
	return strings.Join(bundles, " or ")
}

func jsonText(s string) json.RawMessage {
	if s == "" {
		return nil
	}
	data, _ := json.Marshal(s) // a string always encodes
	return data
}
