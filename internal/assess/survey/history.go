package survey

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/history"
	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/graph"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// losses finds the stored versions that each judged edge drops. The other edges
// matter only as ways to arrive, so they are judged only if a loss may hang on them.
func (s *Survey) losses(ctx context.Context, judged []judgedEdge, others []graph.Edge) ([][]history.Loss, error) {
	edges := historyEdges(judged)
	for _, e := range others {
		edges = append(edges, history.Edge{From: e.From, To: e.To})
	}
	losses := s.carry(edges)[:len(judged)]
	if len(others) == 0 || !slices.ContainsFunc(losses, func(l []history.Loss) bool { return len(l) > 0 }) {
		return losses, nil
	}
	rest, err := s.judge(ctx, others, s.verdictsOnly())
	if err != nil {
		return nil, err
	}
	return s.carry(slices.Concat(historyEdges(judged), historyEdges(rest)))[:len(judged)], nil
}

func historyEdges(judged []judgedEdge) []history.Edge {
	edges := make([]history.Edge, len(judged))
	for i, e := range judged {
		edges[i] = historyEdge(e.From, e.To, e.Gates)
	}
	return edges
}

// historyEdge counts only the API server, as a cluster can get around either OLM's check.
func historyEdge(from, to string, gates result.Gates) history.Edge {
	return history.Edge{From: from, To: to, Refused: gates.APIServer == result.Rejected}
}

func takenEdges(p *result.Package) []history.Edge {
	return lists.Map(p.Edges, func(e result.Edge) history.Edge { return historyEdge(e.From, e.To, e.Gates) })
}

func (s *Survey) carry(edges []history.Edge) [][]history.Loss {
	if s.subject.Past != nil {
		edges = slices.Concat(edges, takenEdges(s.subject.Past))
	}
	outside := Outside(s.graph)
	var bundles []history.Bundle
	for _, b := range s.graph.Bundles() {
		bundles = append(bundles, history.Bundle{
			Name: b.Name, Unread: s.unreadable(b.Name) != nil, Outside: outside[b.Name], CRDs: s.historyCRDs(s.sides[b.Name].crds),
		})
	}
	return history.Losses(bundles, edges)
}

// Outside names, by bundle, one that it replaces and that the catalog lacks.
func Outside(g *graph.Graph) map[string]string {
	outside := map[string]string{}
	for _, d := range slices.Backward(g.Dangling()) {
		if d.Via == graph.Replaces {
			outside[d.Bundle] = d.Name
		}
	}
	return outside
}

func (s *Survey) historyCRDs(crds []*crd.CRD) []history.CRD {
	all := make([]history.CRD, len(crds))
	for i, c := range crds {
		c = s.options.Target.Reading(c)
		all[i] = history.CRD{Name: c.Name(), Storage: c.Storage(), Keep: c.Kept()}
		for _, version := range c.Versions() {
			all[i].Versions = append(all[i].Versions, version.Name)
		}
	}
	return all
}

func (s *Survey) lossGates(target string, loss history.Loss) result.Gates {
	gates := result.Gates{OLMv0: result.Conditional}
	if loss.OnlyV0 {
		return gates
	}
	gates.APIServer = result.Conditional
	// The preflight does not look at v1beta1 manifests.
	if c := s.crdOf(target, loss.CRD); c != nil && !c.Origin().V1beta1 {
		gates.Preflight = result.Conditional
	}
	return gates
}

// addHistory reports the versions that an edge drops, and that clusters may still list as stored.
func (x *extraFindings) addHistory(e *judgedEdge, losses []history.Loss) {
	for _, loss := range losses {
		if loss.Outside != "" {
			x.addPossibleLoss(e, loss, loss.Outside, "that bundle is not in the catalog")
			continue
		}
		finding := x.add(e, rule.Finding(rule.StoredVersionHistory, result.Finding{CRD: loss.CRD, Version: loss.Version, Gates: x.lossGates(e.To, loss)}))
		if x.storedBy[finding] == nil {
			x.storedBy[finding] = map[string]bool{}
		}
		for _, name := range loss.StoredBy {
			x.storedBy[finding][name] = true
		}
	}
	if x.anyUnread || x.subject.NoHistory {
		x.addUnseenHistory(e, losses)
	}
}

// addPossibleLoss reports a version that a bundle which was not seen may have stored.
func (x *extraFindings) addPossibleLoss(e *judgedEdge, loss history.Loss, bundle, unseen string) {
	x.add(e, rule.Finding(rule.StoredVersionHistory, result.Finding{
		CRD: loss.CRD, Version: loss.Version, Old: rule.Fact(bundle), Gates: x.lossGates(e.To, loss), Detail: clearing(loss.CRD, loss.Version),
		Message: fmt.Sprintf("%s is removed, and clusters that came through %s may list it as stored: %s", loss.Version, bundle, unseen),
	}))
}

// addUnseenHistory covers the versions that an edge drops, and that may have been stored
// on the way to its source: by a bundle that could not be read, or by any if there is no history.
func (x *extraFindings) addUnseenHistory(e *judgedEdge, known []history.Loss) {
	for _, was := range x.sides[e.From].installed.CRDs {
		is := x.crdOf(e.To, was.Name())
		for _, version := range was.Versions() {
			loss := history.Loss{CRD: was.Name(), Version: version.Name}
			isKnown := func(l history.Loss) bool {
				return l.CRD == loss.CRD && l.Version == loss.Version && !l.OnlyV0 && l.Outside == ""
			}
			if is == nil || is.Version(version.Name) != nil || slices.Contains(was.Stored, version.Name) || slices.ContainsFunc(known, isKnown) {
				continue
			}
			if unread := x.unreadBefore(e.From, loss); unread != "" {
				x.addPossibleLoss(e, loss, unread, "that bundle could not be read")
			} else if x.subject.NoHistory {
				finding := rule.Finding(rule.StoredVersionHistory, result.Finding{
					CRD: loss.CRD, Version: loss.Version, Detail: clearing(loss.CRD, loss.Version),
					Message: loss.Version + " is removed: if an earlier release stored it, the upgrade fails on every cluster that came through that release",
				})
				finding.Hazard = true
				x.add(e, finding)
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
			seen[source] = true
			if x.unreadable(source) != nil {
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

// wordHistory words the findings on history, now that all their bundles are known.
func (x *extraFindings) wordHistory() {
	for finding, stored := range x.storedBy {
		for _, b := range x.graph.Bundles() {
			if stored[b.Name] {
				finding.Bundles = append(finding.Bundles, b.Name)
			}
		}
		finding.Message = fmt.Sprintf("%s is removed, but clusters that came through %s still list it as stored", finding.Version, nameSome(finding.Bundles))
		finding.Detail = clearing(finding.CRD, finding.Version)
	}
}

// clearing says how to take a version off the list of stored ones.
func clearing(crd, version string) []string {
	return []string{
		fmt.Sprintf("To clear it before the upgrade, store every object of %s in the storage version, and then take %s out of status.storedVersions. "+
			"On such a cluster, catalog-audit cluster prints the command.", crd, version),
		"An operator can do this itself at run time, which a catalog cannot show. If this one does, those clusters pass too.",
	}
}

func nameSome(bundles []string) string {
	if len(bundles) > 3 {
		return fmt.Sprintf("one of %d bundles from %s to %s", len(bundles), bundles[0], bundles[len(bundles)-1])
	}
	return strings.Join(bundles, " or ")
}
