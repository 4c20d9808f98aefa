package plan_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestNoPinAdmitsTheBuildThatItMustKeepOut(t *testing.T) {
	fine, refused := fixture.Release{Inline: true}, fixture.Release{Inline: true, Modes: []v1alpha1.InstallModeType{v1alpha1.InstallModeTypeOwnNamespace}}
	for name, c := range map[string]struct {
		releases []fixture.Release
		// rebuilt is the release that gets the version of the one before it, with build metadata.
		rebuilt int
		pins    []string
	}{
		"the next build is rejected":        {[]fixture.Release{fine, refused}, 1, nil},
		"a later version's build is":        {[]fixture.Release{fine, fine, refused}, 2, []string{"1.0.0"}},
		"a version after two builds is":     {[]fixture.Release{fine, fine, refused}, 1, []string{"1.0.0 || 1.0.0+2"}},
		"a version after a later two is":    {[]fixture.Release{fine, fine, fine, refused}, 2, []string{"1.0.0 || 2.0.0 || 2.0.0+2"}},
		"no build is rejected, and no step": {[]fixture.Release{fine, fine}, 1, nil},
	} {
		t.Run(name, func(t *testing.T) {
			packages := fixture.Catalog{fixture.PackageName: c.releases}
			catalog, _ := packages.Write(t, t.TempDir())
			path := filepath.Join(catalog, fixture.PackageName, fixture.BundleName(c.rebuilt)+".json")
			data, err := os.ReadFile(path)
			must(t, err)
			version := strings.TrimPrefix(fixture.BundleName(c.rebuilt-1), fixture.PackageName+".v") + "+2"
			must(t, os.WriteFile(path, regexp.MustCompile(`"version": ?"\d\.0\.0"`).ReplaceAll(data, []byte(`"version":"`+version+`"`)), 0o600))
			o := audit.ClusterOptions{From: "-"}
			o.Stdin = bytes.NewReader(packages.Dump(t, fixture.Cluster{Operators: []fixture.Operator{{OLM: result.V1}}}))
			o.Offline, o.NoCache = true, true
			r, err := audit.Cluster(t.Context(), []string{catalog}, o)
			must(t, err)
			var pins []string
			for _, remedy := range r.Installed[0].Remedies {
				for _, pin := range regexp.MustCompile(`"version":"([^"]*)"`).FindAllStringSubmatch(strings.Join(remedy.Commands, "\n"), -1) {
					pins = append(pins, pin[1])
				}
			}
			if !slices.Equal(pins, c.pins) || len(r.Installed[0].Route) != len(c.releases)-1 {
				t.Errorf("the pins are %q, want %q:\n%s", pins, c.pins, written(t, r, "table"))
			}
		})
	}
}
