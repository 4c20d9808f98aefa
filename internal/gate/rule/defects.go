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
	PickedAtRandom   = "picked-at-random"
)

// Stranded is the rule by which a waiver covers a stranded bundle, and no upgrade from it.
const Stranded = "stranded"

// The kinds of graph.Problem that policy tells from the others.
const (
	SeveralHeads     = "several-heads"
	DuplicateVersion = "duplicate-version"
)

// The kinds of problem of an operator on a cluster.
const (
	Stuck        = "stuck"
	NoSuccessor  = "no-successor"
	PackageGone  = "package-gone"
	ChannelGone  = "channel-gone"
	BlocksMove   = "blocks-openshift"
	UpgradeFirst = "upgrade-first"
	NotChecked   = "not-checked"
)

// InstalledProblems lists them. Each keeps a run from passing.
func InstalledProblems() []string {
	return []string{Stuck, NoSuccessor, PackageGone, ChannelGone, BlocksMove, UpgradeFirst, NotChecked}
}

// fatal has every other kind of problem, and says whether opm refuses to serve a catalog
// for it, or classic OLM to resolve in the channel.
var fatal = map[string]bool{
	CatalogDefect: true, MissingBundle: true, "cycle": true, "duplicate-channel": true, "duplicate-entry": true, "empty-channel": true,
	"invalid-range": true, "invalid-version": true, "no-channel": true, "no-head": true, SeveralHeads: true,
	"off-chain": true, DuplicateVersion: true,
	WrongBundle: false, DifferingCopies: false, ChannelRemoved: false, NewChannel: false, NoUpgrade: false, AssumedEdge: false, AssumedReplaces: false,
	HoldsClusterBack: false, PickedAtRandom: false,
}

// FatalDefects lists the kinds of problem that fail a run if they are new.
func FatalDefects() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fatal)), func(kind string) bool { return !fatal[kind] })
}

// IsFatal reports whether a kind of problem is one of FatalDefects.
func IsFatal(kind string) bool { return fatal[kind] }
