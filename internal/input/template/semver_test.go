package template

import (
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"

	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
)

func bundleOf(version string) catalog.Bundle {
	return catalog.NewBundle(declcfg.Bundle{Name: version, Package: "w", Properties: []property.Property{property.MustBuildPackage("w", version)}})
}

func TestANewBundleLeavesTheSkipsOfAnotherOpm(t *testing.T) {
	// The opm in go.mod would let 1.2.0 skip 1.0.0 too.
	p := &catalog.Package{Name: "w"}
	for _, e := range []declcfg.ChannelEntry{{Name: "1.0.0"}, {Name: "1.1.0", Replaces: "1.0.0"}, {Name: "1.2.0", Replaces: "1.1.0"}, {Name: "1.3.0", Replaces: "1.2.0"}} {
		p.Bundles = append(p.Bundles, bundleOf(e.Name))
		p.Put("stable-v1", catalog.Entry{ChannelEntry: e})
	}
	if err := AddToTier(t.Context(), p, bundleOf("1.3.1"), "Stable", "release-config.yaml", 1); err != nil {
		t.Fatal(err)
	}
	entry := func(name string) catalog.Entry { return p.Entries(name)["stable-v1"] }
	if old := entry("1.2.0"); old.Replaces != "1.1.0" || len(old.Skips) > 0 {
		t.Errorf("1.2.0 has become %+v", old)
	}
	if former, added := entry("1.3.0"), entry("1.3.1"); former.Replaces != "" || added.Replaces != "1.2.0" || !slices.Contains(added.Skips, "1.3.0") {
		t.Errorf("1.3.1 should take over the edges of 1.3.0; got %+v and %+v", added, former)
	}
}
