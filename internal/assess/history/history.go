// Package history works out which versions a CRD's status.storedVersions may
// hold after a series of upgrades, and so which upgrades fail only on clusters
// that came a certain way.
//
// Any bundle may be a fresh install. Each CRD is followed on its own, because a
// migration clears the list of one CRD only.
package history

import (
	"maps"
	"slices"
)

// CRD is a CRD as one bundle ships it.
type CRD struct {
	Name     string
	Storage  string
	Versions []string // served or not
	Keep     bool     // OLM v1 leaves it in place when the next bundle lacks it
}

// Bundle is a node of the upgrade graph.
type Bundle struct {
	Name string
	CRDs []CRD
	// Unread says that the CRDs are not known. Stored versions pass through such
	// a bundle unchanged, and it adds none.
	Unread bool
	// Outside names a bundle that this one replaces, and that the graph lacks.
	Outside string
}

// Edge is an upgrade. A name that is not among the bundles counts as an unread bundle.
type Edge struct {
	From, To string
	Refused  bool // by the API server on a fresh install, so nothing is carried over it
}

// Loss is a version that an edge's target drops, and that clusters at its source
// may still list as stored although the source does not store it.
type Loss struct {
	CRD, Version string
	// StoredBy names the bundles that store the version and have an allowed
	// path to the source, in the order given. Losses share it: do not modify it.
	StoredBy []string
	// Outside stands in for StoredBy when the version can only have been stored before
	// the graph begins. It is that of a [Bundle] which lists the version.
	Outside string
	// OnlyV0 says that every such path has a bundle without the CRD, where
	// OLM v1 deletes the CRD and classic OLM leaves it.
	OnlyV0 bool
}

// Losses returns the losses of each edge, by CRD. Where the
// histories of a CRD are too many to tell apart, it may return a loss that no
// path leads to, but it never leaves one out.
func Losses(bundles []Bundle, edges []Edge) [][]Loss {
	g := newGraph(bundles, edges)
	shipped := map[string][]shipment{}
	for n, b := range bundles {
		for i := range b.CRDs {
			if crd := &b.CRDs[i]; !b.Unread {
				shipped[crd.Name] = append(shipped[crd.Name], shipment{n, crd})
			}
		}
	}
	losses := make([][]Loss, len(edges))
	for _, name := range slices.Sorted(maps.Keys(shipped)) {
		if versions := versionsAtRisk(shipped[name]); len(versions) > 0 {
			newLineage(g, shipped[name]).addLosses(losses, versions)
		}
		if slices.ContainsFunc(shipped[name], func(s shipment) bool { return bundles[s.node].Outside != "" && len(s.Versions) > 1 }) {
			newLineage(g, shipped[name]).addOutsideLosses(losses)
		}
	}
	return losses
}

// shipment is a CRD and the node that ships it.
type shipment struct {
	node int
	*CRD
}

// versionsAtRisk returns the versions that one bundle stores and another lacks.
func versionsAtRisk(shipments []shipment) []string {
	stored := map[string]bool{}
	for _, s := range shipments {
		if s.Storage != "" {
			stored[s.Storage] = true
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(stored)), func(version string) bool {
		return !slices.ContainsFunc(shipments, func(s shipment) bool { return s.drops(version) })
	})
}

// drops reports whether the CRD lacks a version. No CRD at all drops nothing.
func (c *CRD) drops(version string) bool {
	return c != nil && c.Storage != version && !slices.Contains(c.Versions, version)
}

func (c *CRD) stores(version string) bool { return c != nil && c.Storage == version }
