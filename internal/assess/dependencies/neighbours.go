package dependencies

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

// Neighbours finds the other packages that an Index needs to give the findings on one package. versions holds
// that package as each catalog has it. mentioning must return at least the other packages that are named,
// provide or require any of some package names and API groups. bounded is false if a constraint or a label is
// involved: any bundle may meet those, so the whole catalog is needed.
func (m *Memory) Neighbours(versions []*catalog.Package, mentioning func(names []string) []*catalog.Package) (neighbours []*catalog.Package, bounded bool) {
	found, asked := map[string]*catalog.Package{}, sets.New[string]()
	required, bounded := requiredNames(versions)
	if !bounded {
		return nil, false
	}
	for _, p := range mentioning(m.FirstSought(versions)) {
		found[p.Name] = p
	}
	for required.Len() > 0 {
		providers := mentioning(sets.List(required))
		for _, p := range providers {
			found[p.Name] = p
		}
		asked = asked.Union(required)
		providers = slices.DeleteFunc(providers, func(p *catalog.Package) bool { return !provides(p, required) })
		required, bounded = requiredNames(providers)
		if !bounded {
			return nil, false
		}
		required = required.Difference(asked)
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		neighbours = append(neighbours, found[name])
	}
	_, bounded = requiredNames(neighbours)
	return neighbours, bounded
}

// FirstSought lists the names that Neighbours asks for first, if any. Each search reads every package's
// files, so the first looks for both the packages that depend on this one and those that it depends on.
func (m *Memory) FirstSought(versions []*catalog.Package) []string {
	required, bounded := requiredNames(versions)
	if !bounded {
		return nil
	}
	return sets.List(m.unsteadyGroups(versions).Insert(versions[0].Name).Union(required))
}

// unsteadyGroups are those of the APIs that an upgrade may add or drop.
func (m *Memory) unsteadyGroups(versions []*catalog.Package) sets.Set[string] {
	providers, all := map[property.GVK]int{}, 0
	for _, p := range versions {
		all += max(len(p.Bundles), 1) // a package that comes or goes takes all its APIs along
		for _, b := range p.Bundles {
			for api := range m.bundleOf(p.Name, b).apis {
				providers[api]++
			}
		}
	}
	groups := sets.New[string]()
	for api, n := range providers {
		if n < all {
			groups.Insert(api.Group)
		}
	}
	return groups
}

type named struct{ Group, PackageName string }

func nameIn(p property.Property) string {
	var value named
	_ = json.Unmarshal(p.Value, &value) // a faulty one names nothing
	return value.Group + value.PackageName
}

func requiredNames(packages []*catalog.Package) (names sets.Set[string], bounded bool) {
	names = sets.New[string]()
	for _, p := range packages {
		for _, b := range p.Bundles {
			for _, relation := range b.Relations {
				switch relation.Type {
				case property.TypeConstraint, catalog.TypeLabelRequired, catalog.TypeLabel:
					return nil, false
				case property.TypeGVKRequired, property.TypePackageRequired:
					names.Insert(nameIn(relation))
				}
			}
		}
	}
	return names, true
}

func provides(p *catalog.Package, names sets.Set[string]) bool {
	return names.Has(p.Name) || slices.ContainsFunc(p.Bundles, func(b catalog.Bundle) bool {
		return slices.ContainsFunc(b.Relations, func(r property.Property) bool { return r.Type == property.TypeGVK && names.Has(nameIn(r)) })
	})
}
