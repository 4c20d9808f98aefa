package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/render/say"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// UnknownCause is one reason why edges could not be checked.
type UnknownCause struct {
	// example is one error in full, and bundle the bundle that it concerns, if any.
	example, bundle string
	bundles         map[string]bool
	edges           int
}

// UnknownCauses groups the errors that differ only in the bundle and image they name.
func UnknownCauses(views []*Package) []*UnknownCause {
	var causes []*UnknownCause
	byPattern := map[string]*UnknownCause{}
	for _, v := range views {
		for _, e := range lists.Filter(v.Upgrades, (*Edge).Unchecked) {
			unread := lists.Filter([]result.Bundle{v.BundleNamed(e.To), v.BundleNamed(e.From)}, func(b result.Bundle) bool { return b.Error != "" })
			if len(unread) == 0 {
				unread = []result.Bundle{{Error: cmp.Or(e.Error, "no cause was recorded")}}
			}
			for _, same := range lists.Group(unread, errorPattern) {
				cause := byPattern[errorPattern(same[0])]
				if cause == nil {
					cause = &UnknownCause{example: same[0].Error, bundle: same[0].Name, bundles: map[string]bool{}}
					byPattern[errorPattern(same[0])], causes = cause, append(causes, cause)
				}
				cause.edges++
				for _, b := range same {
					cause.bundles[b.Name] = true
				}
			}
		}
	}
	slices.SortStableFunc(causes, func(a, b *UnknownCause) int { return cmp.Compare(b.edges, a.edges) })
	return causes
}

func errorPattern(b result.Bundle) string {
	return strings.ReplaceAll(strings.ReplaceAll(b.Error, b.Image, ""), b.Name, "")
}

// Words counts the upgrades, and gives one error in full.
func (c *UnknownCause) Words() string {
	which := say.Count(len(c.bundles), "bundle") + " could not be read, such as " + c.bundle
	if len(c.bundles) == 1 {
		which = c.bundle + " could not be read"
	}
	return say.Count(c.edges, "upgrade") + ": " + say.If(c.bundle != "", which+": ") + c.example
}
