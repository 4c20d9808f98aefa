package dependencies

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/constraints"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// release is a bundle as OLM's resolver sees it.
type release struct {
	pkg, name, version string
	apis               sets.Set[property.GVK]
	kinds              sets.Set[schema.GroupKind]
	labels             []string
	requirements       []requirement
	// faults are requirements that OLM cannot read.
	faults []string
}

// requirement is a condition that one bundle in the namespace must meet.
type requirement struct {
	// text follows the word "requires". Finding IDs hash it, so it must not change.
	text    string
	matches func(*release) bool
	// opaque marks one with a CEL rule, which is not evaluated and matches nothing.
	opaque bool
}

func releaseOf(pkg string, b catalog.Bundle) *release {
	r := &release{pkg: pkg, name: b.Name, version: b.Version, apis: sets.New[property.GVK](), kinds: sets.New[schema.GroupKind]()}
	for _, p := range b.Relations {
		if err := r.read(p); err != nil {
			r.faults = append(r.faults, fmt.Sprintf("%s %s", p.Type, p.Value))
		}
	}
	return r
}

func (r *release) read(p property.Property) error {
	var value struct {
		property.GVK
		property.PackageRequired
		Label string
	}
	if p.Type == property.TypeConstraint {
		parsed, err := constraints.Parse(p.Value)
		if err != nil {
			return err
		}
		return r.require(parsed)
	}
	if err := json.Unmarshal(p.Value, &value); err != nil {
		return err
	}
	switch p.Type {
	case property.TypeGVK:
		r.apis.Insert(value.GVK)
		r.kinds.Insert(schema.GroupKind{Group: value.Group, Kind: value.Kind})
	case catalog.TypeLabel:
		r.labels = append(r.labels, value.Label)
	case property.TypeGVKRequired:
		return r.require(constraints.Constraint{GVK: &constraints.GVKConstraint{Group: value.Group, Version: value.Version, Kind: value.Kind}})
	case property.TypePackageRequired:
		return r.require(constraints.Constraint{Package: (*constraints.PackageConstraint)(&value.PackageRequired)})
	case catalog.TypeLabelRequired:
		r.requirements = append(r.requirements, requirement{
			text: fmt.Sprintf("the label %q", value.Label), matches: func(other *release) bool { return slices.Contains(other.labels, value.Label) },
		})
	}
	return nil
}

func (r *release) require(c constraints.Constraint) error {
	need, err := requirementOf(c)
	if err == nil {
		r.requirements = append(r.requirements, need)
	}
	return err
}

func requirementOf(c constraints.Constraint) (requirement, error) {
	switch {
	case c.GVK != nil:
		api := property.GVK{Group: c.GVK.Group, Version: c.GVK.Version, Kind: c.GVK.Kind}
		return requirement{
			text: fmt.Sprintf("the API %s of %s/%s", api.Kind, api.Group, api.Version), matches: func(r *release) bool { return r.apis.Has(api) },
		}, nil
	case c.Package != nil:
		within, err := parseRange(c.Package.VersionRange)
		return requirement{text: "the package " + c.Package.PackageName + " at " + c.Package.VersionRange, matches: func(r *release) bool {
			if r.pkg != c.Package.PackageName {
				return false
			}
			version, err := semver.Parse(r.version)
			return err == nil && within(version)
		}}, err
	case c.All != nil:
		return compound("all", c.All, func(met, parts int) bool { return met == parts })
	case c.Any != nil:
		return compound("any", c.Any, func(met, _ int) bool { return met > 0 })
	case c.Not != nil:
		return compound("none", c.Not, func(met, _ int) bool { return met == 0 })
	case c.Cel != nil:
		return requirement{text: "the CEL rule " + c.Cel.Rule, matches: func(*release) bool { return false }, opaque: true}, nil
	}
	return requirement{}, errors.New("the constraint is empty")
}

// parseRange also refuses an empty alternative, on which the library's range would panic.
func parseRange(text string) (semver.Range, error) {
	if slices.ContainsFunc(strings.Split(text, "||"), func(part string) bool { return strings.TrimSpace(part) == "" }) {
		return nil, errors.New("the range has an empty part")
	}
	return semver.ParseRange(text)
}

func compound(word string, c *constraints.CompoundConstraint, holds func(met, parts int) bool) (requirement, error) {
	var whole requirement
	var parts []requirement
	var texts []string
	for _, child := range c.Constraints {
		part, err := requirementOf(child)
		if err != nil {
			return whole, err
		}
		parts, texts, whole.opaque = append(parts, part), append(texts, part.text), whole.opaque || part.opaque
	}
	whole.text = word + " of (" + strings.Join(texts, "; ") + ")"
	whole.matches = func(r *release) bool {
		met := 0
		for _, part := range parts {
			if part.matches(r) {
				met++
			}
		}
		return !whole.opaque && holds(met, len(parts))
	}
	return whole, nil
}

func (r *release) requires(need requirement) bool {
	return slices.ContainsFunc(r.requirements, func(own requirement) bool { return own.text == need.text })
}

func (r *release) sharesAPI(other *release) bool { return r.apis.Intersection(other.apis).Len() > 0 }

// excludes is the resolver's rule that a namespace holds one bundle of a package, and one provider of an API.
func (r *release) excludes(other *release) bool { return r.pkg == other.pkg || r.sharesAPI(other) }
