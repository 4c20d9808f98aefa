package rule

import "slices"

// The kinds of problem in a template, a folder of bundles or a repository. None is fatal.
const (
	// Unreadable is a file or a folder that may declare edges.
	Unreadable = "unreadable"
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
	// FolderRemoved is a bundle that is still published, though its folder is gone.
	FolderRemoved = "folder-removed"
)

// Gaps lists the kinds of problem that keep upgrades from being checked.
func Gaps() []string { return []string{Unreadable, UnresolvedImage, Unjudged} }

// IsGap reports whether a kind of problem is one of Gaps.
func IsGap(kind string) bool { return slices.Contains(Gaps(), kind) }
