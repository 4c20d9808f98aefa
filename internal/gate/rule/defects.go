package rule

import "slices"

// AssumedEdge is the kind of problem that says, in words, that an edge is assumed.
const AssumedEdge = "assumed-edge"

// FatalDefects lists the kinds of graph problem for which opm refuses to serve
// a catalog, or classic OLM to resolve in a channel. An entry that is off the
// head's chain is not among them: published catalogs hold such entries.
func FatalDefects() []string {
	return []string{
		"catalog", "cycle", "duplicate-channel", "duplicate-entry", "empty-channel", "invalid-range", "invalid-version",
		"missing-bundle", "no-channel", "no-head", "several-heads",
	}
}

// IsFatal reports whether a kind of problem is one of FatalDefects.
func IsFatal(kind string) bool { return slices.Contains(FatalDefects(), kind) }
