package dependencies

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/constraints"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/api"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/base/memo"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// bundle is a bundle as OLM's resolver sees it.
type bundle struct {
	pkg, name, version string
	semver             *semver.Version // nil if the version is invalid
	apis               sets.Set[property.GVK]
	kinds              sets.Set[schema.GroupKind]
	labels             []string
	requirements       []requirement
	// provided holds the properties that are not requirements.
	provided []property.Property
	// faults are requirements that OLM cannot read.
	faults []string
}

// requirement is a condition that one bundle in the namespace must meet.
type requirement struct {
	// text follows the word "requires". Finding IDs hash it, so it must not change.
	text string
	// matches picks the bundles that the resolver needs to see. Which of them OLM takes, only the resolver decides.
	matches func(*bundle) bool
	// pkg is set if only bundles of that package can match.
	pkg      string
	property property.Property
}

// lost reports whether an upgrade stops meeting the requirement.
func (need requirement) lost(from, to *bundle) bool { return need.matches(from) && !need.matches(to) }

func bundleOf(pkg string, b catalog.Bundle) *bundle {
	r := &bundle{pkg: pkg, name: b.Name, version: b.Version, apis: sets.New[property.GVK](), kinds: sets.New[schema.GroupKind]()}
	r.provided = slices.Clip(b.Traits)
	if version, err := semver.Parse(b.Version); err == nil {
		r.semver = &version
	}
	for _, p := range b.Relations {
		known := len(r.apis)
		switch err := r.read(p); {
		case err != nil:
			r.faults = append(r.faults, fmt.Sprintf("%s %s", p.Type, p.Value))
		case len(r.apis) > known, p.Type == catalog.TypeLabel: // the resolver would take an API that is listed twice for a clash
			r.provided = append(r.provided, p)
		}
	}
	return r
}

// entry is the bundle in the resolver's own type, with some of its requirements.
func (r *bundle) entry(needs []requirement) *cache.Entry {
	entry := &cache.Entry{Name: r.name, Version: r.semver}
	for _, p := range slices.Concat(r.provided, lists.Map(needs, func(need requirement) property.Property { return need.property })) {
		entry.Properties = append(entry.Properties, &api.Property{Type: p.Type, Value: string(p.Value)})
	}
	resolver.EnsurePackageProperty(entry, r.pkg, r.version)
	return entry
}

func (r *bundle) read(p property.Property) error {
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
		return r.require(p, parsed)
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
		return r.require(p, constraints.Constraint{GVK: &constraints.GVKConstraint{Group: value.Group, Version: value.Version, Kind: value.Kind}})
	case property.TypePackageRequired:
		return r.require(p, constraints.Constraint{Package: (*constraints.PackageConstraint)(&value.PackageRequired)})
	case catalog.TypeLabelRequired:
		r.requirements = append(r.requirements, requirement{
			property: p, text: fmt.Sprintf("the label %q", value.Label), matches: func(other *bundle) bool { return slices.Contains(other.labels, value.Label) },
		})
	}
	return nil
}

func (r *bundle) require(p property.Property, c constraints.Constraint) error {
	need, err := requirementOf(c)
	if err == nil {
		need.property = p
		r.requirements = append(r.requirements, need)
	}
	return err
}

var celEnvironment = sync.OnceValue(constraints.NewCelEnvironment)

func requirementOf(c constraints.Constraint) (requirement, error) {
	switch {
	case c.GVK != nil:
		api := property.GVK{Group: c.GVK.Group, Version: c.GVK.Version, Kind: c.GVK.Kind}
		return requirement{
			text: fmt.Sprintf("the API %s of %s/%s", api.Kind, api.Group, api.Version), matches: func(r *bundle) bool { return r.apis.Has(api) },
		}, nil
	case c.Package != nil:
		within, err := parseRange(c.Package.VersionRange)
		return requirement{
			text: "the package " + c.Package.PackageName + " at " + c.Package.VersionRange, pkg: c.Package.PackageName,
			matches: func(r *bundle) bool { return r.pkg == c.Package.PackageName && r.semver != nil && within(*r.semver) },
		}, err
	case c.All != nil:
		return compound("all", c.All, func(met, parts int) bool { return met == parts })
	case c.Any != nil:
		return compound("any", c.Any, func(met, _ int) bool { return met > 0 })
	case c.Not != nil:
		return compound("none", c.Not, func(met, _ int) bool { return met == 0 })
	case c.Cel != nil:
		rule, err := cache.CreateCelPredicate(celEnvironment(), c.Cel.Rule, c.FailureMessage)
		var met memo.Table[*bundle, bool]
		return requirement{text: "the CEL rule " + c.Cel.Rule, matches: func(r *bundle) bool {
			return met.Get(r, func() bool { return rule.Test(r.entry(r.requirements)) })
		}}, err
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
		parts, texts = append(parts, part), append(texts, part.text)
	}
	whole.text = word + " of (" + strings.Join(texts, "; ") + ")"
	whole.matches = func(r *bundle) bool {
		met := 0
		for _, part := range parts {
			if part.matches(r) {
				met++
			}
		}
		return holds(met, len(parts))
	}
	return whole, nil
}

func (r *bundle) requires(need requirement) bool {
	return slices.ContainsFunc(r.requirements, func(own requirement) bool { return own.text == need.text })
}

func (r *bundle) sharesAPI(other *bundle) bool {
	for api := range r.apis {
		if other.apis.Has(api) {
			return true
		}
	}
	return false
}

// takes reports whether an upgrade to this bundle adds a kind that another provides.
func (r *bundle) takes(from, owner *bundle) bool {
	for kind := range r.kinds {
		if !from.kinds.Has(kind) && owner.kinds.Has(kind) {
			return true
		}
	}
	return false
}

// needs reports whether another bundle meets a requirement of this one.
func (r *bundle) needs(other *bundle) bool {
	return slices.ContainsFunc(r.requirements, func(need requirement) bool { return need.matches(other) && !need.matches(r) })
}
