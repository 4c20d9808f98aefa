package survey

import (
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/ruleid"
	"github.com/catalog-audit/catalog-audit/pkg/crdcheck"
)

// addUnreadHistory covers the versions that an edge drops, and that a bundle
// which could not be read may have stored on the way to its source.
func (x *extraFindings) addUnreadHistory(e *judgedEdge, known []history.Loss) {
	for _, c := range x.subject.Contents[e.From].CRDs {
		was, is := (*crd.CRD)(c), x.crdOf(e.To, c.Name())
		for _, version := range was.Versions() {
			loss := history.Loss{CRD: was.Name(), Version: version.Name}
			isKnown := func(l history.Loss) bool { return l.CRD == loss.CRD && l.Version == loss.Version && !l.OnlyV0 }
			if is == nil || is.Version(version.Name) != nil || version.Storage || slices.ContainsFunc(known, isKnown) {
				continue
			}
			if unread := x.unreadBefore(e.From, loss); unread != "" {
				gates := x.lossGates(e.To, loss)
				e.gates, e.findings = e.gates.Merge(gates), append(e.findings, x.shared(crdcheck.Finding{
					Rule: ruleid.StoredVersionHistory, CRD: loss.CRD, Version: loss.Version, Old: jsonText(unread), Gates: gates,
					Message: fmt.Sprintf("%s is removed, and clusters that came through %s may list it as stored: that bundle could not be read", loss.Version, unread),
				}))
			}
		}
	}
}

// unreadBefore goes back from a bundle through those that have the version, and
// names the first that it meets which could not be read.
func (x *extraFindings) unreadBefore(name string, loss history.Loss) string {
	seen := map[string]bool{name: true}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, source := range x.sources()[queue[0]] {
			if seen[source] {
				continue
			}
			if seen[source] = true; x.unreadable(source) != nil {
				return source
			}
			if c := x.crdOf(source, loss.CRD); c != nil && c.Version(loss.Version) != nil {
				queue = append(queue, source)
			}
		}
	}
	return ""
}

func (s *Survey) sourcesByTarget() map[string][]string {
	sources := map[string][]string{}
	for _, e := range s.edges {
		sources[e.To] = append(sources[e.To], e.From)
	}
	return sources
}

func (s *Survey) crdOf(bundle, name string) *crd.CRD {
	for _, c := range s.subject.Contents[bundle].CRDs {
		if c.Name() == name {
			return (*crd.CRD)(c)
		}
	}
	return nil
}
