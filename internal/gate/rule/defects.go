package rule

import (
	"maps"
	"slices"
)

// The kinds of problem that an audit adds to those of graph.Problem.
const (
	CatalogDefect    = "catalog"
	MissingBundle    = "missing-bundle"
	WrongBundle      = "wrong-bundle"
	DifferingCopies  = "differing-copies"
	ChannelRemoved   = "channel-removed"
	NewChannel       = "new-channel"
	NoUpgrade        = "no-upgrade"
	AssumedEdge      = "assumed-edge"
	AssumedReplaces  = "assumed-replaces"
	HoldsClusterBack = "holds-cluster-back"
)

// fatal has every kind of problem, and says whether opm refuses to serve a catalog
// for it, or classic OLM to resolve in the channel.
var fatal = map[string]bool{
	CatalogDefect: true, MissingBundle: true, "cycle": true, "duplicate-channel": true, "duplicate-entry": true, "empty-channel": true,
	"invalid-range": true, "invalid-version": true, "no-channel": true, "no-head": true, "several-heads": true,
	"off-chain": false, // opm validate refuses it, but published catalogs hold such entries
	WrongBundle: false, DifferingCopies: false, ChannelRemoved: false, NewChannel: false, NoUpgrade: false, AssumedEdge: false, AssumedReplaces: false,
	HoldsClusterBack: false,
}

// FatalDefects lists the kinds of problem that fail a run if they are new.
func FatalDefects() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fatal)), func(kind string) bool { return !fatal[kind] })
}

// IsFatal reports whether a kind of problem is one of FatalDefects.
func IsFatal(kind string) bool { return fatal[kind] }
