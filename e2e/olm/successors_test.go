package olm

import (
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
)

// graph is a catalog in which classic OLM has a choice.
type graph struct {
	Name     string          `json:"name"`
	Packages fixture.Catalog `json:"packages"`
	// Entries stands in for the channel of widgets, and Deprecated names a deprecated bundle of it.
	Entries    []declcfg.ChannelEntry `json:"entries"`
	Deprecated string                 `json:"deprecated"`
	// Route starts with the installed bundle, and goes on with each that OLM installs by itself.
	Route []string `json:"route"`
}

func TestSuccessors(t *testing.T) {
	t.Parallel()
	for _, g := range readCases[graph](t, "testdata/successors.yaml") {
		t.Run(g.Name, func(t *testing.T) {
			t.Parallel()
			on, c := lease(t), g.catalog(t)
			u := upgrade{catalog: c, from: g.Route[0]}
			o, err := u.prepare(t, on, setting{mode: "AllNamespaces"}, longGrace)
			must(t, err)
			must(t, o.Serve(t.Context(), sourceName, c.served()))
			taken := []string{u.from}
			for len(taken) <= len(g.Route) {
				plan, err := o.Next(t.Context())
				must(t, err)
				if plan == nil {
					break
				}
				must(t, plan.Approve(t.Context(), longGrace))
				taken = append(taken, filter(plan.Bundles, func(name string) bool { return c.bundle(name).Package == fixture.PackageName })...)
			}
			if !slices.Equal(taken, g.Route) {
				t.Errorf("classic OLM takes %v, and the case says %v", taken, g.Route)
			}
			if told := choices(t, c.audit(t, on, "v0"), u.from); !slices.Equal(taken, told) {
				t.Errorf("classic OLM takes %v, and the audit says %v", taken, told)
			}
		})
	}
}

func (g graph) catalog(t *testing.T) catalog {
	t.Helper()
	c := writeCatalog(t, g.Packages)
	if g.Entries != nil {
		c.Channels[slices.IndexFunc(c.Channels, func(ch declcfg.Channel) bool { return ch.Package == fixture.PackageName })].Entries = g.Entries
	}
	if g.Deprecated != "" {
		c.Deprecations = []declcfg.Deprecation{{Schema: declcfg.SchemaDeprecation, Package: fixture.PackageName, Entries: []declcfg.DeprecationEntry{
			{Reference: declcfg.PackageScopedReference{Schema: declcfg.SchemaBundle, Name: g.Deprecated}, Message: "Use another release."},
		}}}
	}
	return c.saved(t)
}

// choices follows what the report says that OLM takes next, up to an upgrade that stalls.
func choices(t *testing.T, a *audited, from string) []string {
	t.Helper()
	next := map[string]string{}
	for _, entry := range a.Channels[0].Entries {
		if entry.Next != "" && !a.edge(t, entry.Bundle, entry.Next).Stalls {
			next[entry.Bundle] = entry.Next
		}
	}
	var route []string
	for at := from; at != "" && !slices.Contains(route, at); at = next[at] {
		route = append(route, at)
	}
	return route
}
