package preflight

import (
	"maps"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/crd/schema"
)

// The names of crdify's checks that need care of their own.
const (
	fieldRemoval = "existingFieldRemoval"
	required     = "required"
	unhandled    = "unhandled"
)

// Failures holds the failed checks at a schema path and beneath it. Nil holds none.
type Failures struct {
	old, next *schema.Node
	here      []failure
	children  map[string]*Failures
	// flat means that children holds all descendants, each by its whole path from here.
	flat bool
	// branch means that the failures in here are about a branch of an allOf, anyOf, oneOf or not, which crdify
	// compares in place of a node. ownBranch means that the branch belongs to that very node.
	branch, ownBranch bool
}

type failure struct{ check, text string }

// add keeps a failure that was found on from.
func (f *Failures) add(from *Failures, failed failure) *Failures {
	if f == nil {
		f = &Failures{branch: from.branch, ownBranch: from.ownBranch}
	}
	f.here = append(f.here, failed)
	return f
}

func (f *Failures) with(segment string, child *Failures) *Failures {
	if child == nil {
		return f
	}
	if f == nil {
		f = &Failures{}
	}
	if f.children == nil {
		f.children = map[string]*Failures{}
	}
	f.children[segment] = child
	return f
}

// flattened marks the children as listed by their whole paths.
func (f *Failures) flattened(flat bool) *Failures {
	if f != nil {
		f.flat = flat
	}
	return f
}

// place is a schema path within Failures, whether or not anything fails there.
type place struct {
	under *Failures
	rest  string // the path from under, if that is flat
}

// step goes down by one segment or several.
func (p place) step(path string) place {
	switch {
	case p.under == nil || path == "":
		return p
	case p.under.flat:
		return place{p.under, p.rest + path}
	}
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if child := p.under.children[path[:end]]; child != nil {
			return place{under: child}.step(path[end:])
		}
	}
	return place{}
}

func (p place) failures() *Failures {
	if p.rest == "" {
		return p.under
	}
	return p.under.children[p.rest]
}

func (f *Failures) has(check string) bool {
	return f != nil && slices.ContainsFunc(f.here, func(failed failure) bool { return failed.check == check })
}

// First names the first failure by crdify's path and check.
func (f *Failures) First() (path, check string) {
	path = "^"
	for len(f.here) == 0 {
		segment := slices.Min(slices.Collect(maps.Keys(f.children)))
		path, f = path+segment, f.children[segment]
	}
	return path, f.here[0].check
}
