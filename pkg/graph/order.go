package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/blang/semver/v4"

	"github.com/catalog-audit/catalog-audit/internal/base/sorting"
)

// maxReleaseLength is the longest release that OLM accepts.
const maxReleaseLength = 20

// node is a bundle, or an entry that lacks one.
type node struct {
	Bundle
	missing bool
	version *semver.Version // nil if it cannot be parsed
	// release is what orders bundles of one version, and build is what OLM v1 takes for that.
	release, build []semver.PRVersion
}

// orderNodes returns the nodes in version order, and their positions by name.
func orderNodes(bundles []Bundle, channels []Channel) ([]node, map[string]int) {
	var nodes []node
	index := make(map[string]int, len(bundles))
	add := func(n node) {
		if _, seen := index[n.Name]; !seen {
			index[n.Name] = len(nodes)
			nodes = append(nodes, n)
		}
	}
	for _, b := range bundles {
		add(newNode(b))
	}
	for _, c := range channels {
		for _, e := range c.Entries {
			add(node{Bundle: Bundle{Name: e.Name}, missing: true})
		}
	}
	slices.SortFunc(nodes, func(a, b node) int {
		return cmp.Or(a.compareVersion(b), strings.Compare(a.Name, b.Name))
	})
	for i, n := range nodes {
		index[n.Name] = i
	}
	return nodes, index
}

func newNode(b Bundle) node {
	version, err := semver.Parse(b.Version)
	if err != nil {
		return node{Bundle: b}
	}
	build := strings.Join(version.Build, ".")
	return node{Bundle: b, version: &version, release: parseRelease(cmp.Or(b.Release, build)), build: parseRelease(build)}
}

// parseRelease returns nil for text that OLM does not take as a release.
func parseRelease(text string) []semver.PRVersion {
	if text == "" || len(text) > maxReleaseLength {
		return nil
	}
	var release []semver.PRVersion
	for part := range strings.SplitSeq(text, ".") {
		id, err := semver.NewPRVersion(part)
		if err != nil {
			return nil
		}
		release = append(release, id)
	}
	return release
}

// compareVersion orders by version and then release. Lacking either sorts lowest.
func (n node) compareVersion(other node) int {
	if n.version == nil || other.version == nil {
		return sorting.TrueFirst(n.version == nil, other.version == nil)
	}
	return cmp.Or(
		n.version.Compare(*other.version),
		slices.CompareFunc(n.release, other.release, semver.PRVersion.Compare),
	)
}

// withoutRelease is the node as OLM v1 sees it, unless its BundleReleaseSupport is switched on.
func (n node) withoutRelease() node {
	n.release = n.build
	return n
}
