package plan

import (
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/assess/kubectl"
	"github.com/catalog-audit/catalog-audit/internal/input/cluster"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func (p *planner) extension() kubectl.Extension { return kubectl.Extension(p.Operator.Name) }

func (p *planner) subscription() kubectl.Subscription {
	return kubectl.Subscription{Namespace: p.Operator.Namespace, Name: p.Operator.Name}
}

func (p *planner) csv(name string) kubectl.CSV {
	return kubectl.CSV{Namespace: p.Operator.Namespace, Name: name}
}

// hold is a command that keeps OLM from going on by itself.
type hold struct {
	command string
	// last is the version past which an extension must not go. versions lists those that the command
	// allows. They end before last if a version range has no room for them all.
	last     string
	versions []string
}

// hold keeps OLM from going on by itself: under OLM v1 past a version, and otherwise at all.
func (p *planner) hold(version string) (commands []string) {
	h := hold{last: version}
	switch o := p.Operator; {
	case o.OLM == result.V1 && (version != p.running.Version || !o.HalfApplied):
		if h.versions = p.versionsBetween(p.running.Version, version); len(h.versions) == 0 {
			return nil
		}
		h.command = p.Kubectl.Pin(p.extension(), anyOf(h.versions), h.versions...)
	case o.OLM == result.V0 && !p.isManual():
		h.command = p.Kubectl.ApproveManually(p.subscription(), "")
	default:
		return nil
	}
	p.holds = append(p.holds, h)
	return []string{h.command}
}

// longestRange is the most characters that a ClusterExtension takes as its version.
const longestRange = 64

// versionsBetween is versionsAlong for OLM's route.
func (p *planner) versionsBetween(first, last string) []string {
	route := []string{p.running.Version}
	hops := p.hops
	if !slices.ContainsFunc(hops, func(h hop) bool { return h.to.Version == last }) {
		hops = p.leftAlone(0)
	}
	for _, h := range hops {
		route = append(route, h.to.Version)
	}
	return versionsAlong(route, first, last)
}

// versionsAlong lists the versions of a route from first to last, as many as fit into one version range. A pin must
// allow them all, since OLM takes one step at a time and would find no upgrade to the last alone. A version is left out
// if a range cannot tell it from the next one on the route, so the list may be empty.
func versionsAlong(route []string, first, last string) []string {
	versions := []string{first}
	for i := slices.Index(route, first) + 1; i <= slices.Index(route, last) && len(anyOf(append(versions, route[i]))) <= longestRange; i++ {
		versions = append(versions, route[i])
	}
	if next := slices.Index(route, versions[len(versions)-1]) + 1; next > 0 && next < len(route) {
		return slices.DeleteFunc(versions, func(version string) bool { return sameToARange(version, route[next]) })
	}
	return versions
}

func anyOf(versions []string) string { return strings.Join(versions, " || ") }

// versionFrom is that of the bundle from which a step starts.
func (p *planner) versionFrom(s *step) string {
	if i := slices.IndexFunc(p.hops, func(h hop) bool { return h.To == s.From }); i >= 0 {
		return p.hops[i].to.Version
	}
	return p.running.Version
}

// isManual reports whether upgrades wait for approval. Classic OLM asks for it if any Subscription of the namespace does.
func (p *planner) isManual() bool {
	return slices.ContainsFunc(p.Cluster.Operators, func(o *cluster.Operator) bool { return o.Manual && o.SharesPlans(p.Operator) })
}
