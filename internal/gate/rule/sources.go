package rule

import "slices"

// The kinds of problem in a template, a folder of bundles or a repository. None is fatal.
const (
	// Unreadable is a file or a folder that may declare edges.
	Unreadable = "unreadable"
	// UnknownKey is a misspelt key, which opm or the pipeline passes over together with the edges that it was meant to declare.
	UnknownKey = "unknown-key"
	// BaselineUnreadable is a file that a change mends. What it declared before is not known.
	BaselineUnreadable = "baseline-unreadable"
	// UnresolvedImage is an image of a template whose bundle is not known.
	UnresolvedImage = "unresolved-image"
	// Unjudged is a change that has no place in the graph that was judged.
	Unjudged = "change-not-judged"
	// LeftOut is a bundle folder that the index builder puts in no channel.
	LeftOut = "left-out"
	// NotRendered is a template or a bundle folder that is ahead of the rendered catalog.
	NotRendered = "not-rendered"
	// BadReleaseRange is a com.redhat.openshift.versions that cannot be read.
	BadReleaseRange = "invalid-openshift-versions"
	// ConfigNotRead is a file that is named as a config is, or nearly so, and that the run does not use.
	ConfigNotRead = "config-not-read"
	// FolderRemoved is a bundle that is still published, though its folder is gone.
	FolderRemoved = "folder-removed"
)

// The kinds of problem that say what a change removes or adds, beside ChannelRemoved. None is fatal.
const (
	PackageRemoved = "package-removed"
	ReleaseRemoved = "release-removed"
	ReleaseAdded   = "release-added"
	// NotCompared is a part of the baseline or of the change that the run was not asked about.
	NotCompared = "not-compared"
)

// Gaps lists the kinds of problem that keep upgrades from being checked.
func Gaps() []string { return []string{Unreadable, UnknownKey, UnresolvedImage, Unjudged} }

// IsGap reports whether a kind of problem is one of Gaps.
func IsGap(kind string) bool { return slices.Contains(Gaps(), kind) }
