package dependencies_test

import (
	"errors"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/internal/assess/dependencies"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// pair has two bundles of a package. The second replaces the first if linked, and has the relations.
func pair(name string, linked bool, relations ...property.Property) *catalog.Package {
	var first, second catalog.Entry
	first.Name, second.Name = name+".v1", name+".v2"
	if linked {
		second.Replaces = first.Name
	}
	return &catalog.Package{
		Name: name, DefaultChannel: "stable", Channels: []catalog.Channel{{Name: "stable", Entries: []catalog.Entry{first, second}}},
		Bundles: []catalog.Bundle{{Name: first.Name, Version: "1.0.0"}, {Name: second.Name, Version: "2.0.0", Relations: relations}},
	}
}

func TestWhatAFaultyProviderDoesToANamespace(t *testing.T) {
	dependent, bystander := pair("widgets", true, property.MustBuildPackageRequired("gadgets", ">=1.0.0")), pair("levers", true)
	for name, c := range map[string]struct {
		provider *catalog.Package
		want     [2]result.Verdict // of the dependent and the bystander
	}{
		"sound":             {pair("gadgets", true), [2]result.Verdict{result.Accepted, result.Accepted}},
		"with two heads":    {pair("gadgets", false), [2]result.Verdict{result.Rejected, result.Rejected}},
		"could not be read": {catalog.Unreadable("gadgets", "gadgets.yaml", errors.New("bad syntax")), [2]result.Verdict{result.Conditional, result.Accepted}},
	} {
		namespace := dependencies.Namespace{Visible: func() dependencies.Visible {
			return dependencies.Visible{All: true, Sources: []dependencies.Source{{Index: dependencies.NewIndex([]*catalog.Package{c.provider})}}}
		}}
		for _, p := range []*catalog.Package{dependent, bystander} {
			namespace.Operators = append(namespace.Operators, dependencies.Operator{Package: p.Name, Runs: p.Bundles[0], Offered: p})
		}
		for i, moves := range namespace.Run(t.Context()).Moves {
			gates := result.Gates{InstallV0: result.Accepted}
			for _, f := range moves[0].Findings {
				gates = gates.Merge(f.Gates)
			}
			if gates.InstallV0 != c.want[i] {
				t.Errorf("%s: %+v is not %s", name, moves[0], c.want[i])
			}
		}
	}
}
