package survey

import (
	"slices"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// extraFindings are those that need more than two sets of CRDs: the path that
// led to an edge, or the rest of a bundle.
type extraFindings struct {
	*Survey
	byID      map[string]*result.Finding
	byTarget  map[string][]*result.Finding
	storedBy  map[*result.Finding]map[string]bool
	sources   func() map[string][]string // of the edges into each bundle
	anyUnread bool
}

// addExtraFindings completes edges whose CRDs have been judged.
func (s *Survey) addExtraFindings(judged []judgedEdge, losses [][]history.Loss) {
	x := &extraFindings{
		Survey: s, sources: sync.OnceValue(s.sourcesByTarget),
		anyUnread: slices.ContainsFunc(s.edges, func(e graph.Edge) bool { return s.unreadable(e.From) != nil }),
		byID:      map[string]*result.Finding{}, byTarget: map[string][]*result.Finding{}, storedBy: map[*result.Finding]map[string]bool{},
	}
	for i := range judged {
		e := &judged[i]
		if s.unreadable(e.From, e.To) == nil {
			x.addHistory(e, losses[i])
			x.addBundleFindings(e)
		}
		if s.subject.Relations != nil {
			for _, f := range s.subject.Relations.Findings(result.Hop{From: e.From, To: e.To}) {
				x.add(e, f)
			}
		}
	}
	x.wordHistory()
}

// shared returns the one copy of a finding.
func (x *extraFindings) shared(f result.Finding) *result.Finding {
	f.ID = rule.HashOf(&f).ID()
	if x.byID[f.ID] == nil {
		x.byID[f.ID] = &f
	}
	x.byID[f.ID].Gates = x.byID[f.ID].Gates.Merge(f.Gates)
	return x.byID[f.ID]
}

// add puts a finding on an edge, and lets it count at the gates that it names.
func (x *extraFindings) add(e *judgedEdge, f result.Finding) *result.Finding {
	finding := x.shared(f)
	e.Gates, e.Findings = e.Gates.Merge(f.Gates), append(e.Findings, finding)
	if f.Gates != (result.Gates{}) {
		e.Overrides = append(e.Overrides, result.Override{Finding: finding.ID, Gates: f.Gates})
	}
	return finding
}

func (x *extraFindings) addBundleFindings(e *judgedEdge) {
	x.addInstallFindings(e)
	if _, done := x.byTarget[e.To]; !done {
		x.byTarget[e.To] = nil
		for _, f := range hazardsOf(x.subject.Contents[e.To], x.sides[e.To].crds) {
			x.byTarget[e.To] = append(x.byTarget[e.To], x.shared(f))
		}
	}
	e.Findings = append(e.Findings, x.byTarget[e.To]...)
}

// hazardsOf lists those of a bundle alone.
func hazardsOf(content Content, crds []*crd.CRD) []result.Finding {
	var findings []result.Finding
	add := func(id rule.OfBundle, f result.Finding) { findings = append(findings, rule.Finding(id, f)) }
	for _, c := range crds {
		// Bare CRD files have no CSV to wire a webhook up.
		if content.Name != "" && c.ManifestWebhook() && !c.CSVWebhook() {
			add(rule.WebhookNotWired, result.Finding{CRD: c.Name(), Message: "the CRD asks for webhook conversion, but the CSV defines no ConversionWebhook for it"})
		}
	}
	for _, quirk := range content.Quirks {
		add(rule.ReadDifferently, result.Finding{
			New: rule.Fact(quirk.File + ": " + quirk.Message), Message: quirk.File + ": " + rule.Cause(quirk.Message).Message(),
		})
	}
	return findings
}
