package browser

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/cli"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/render/view"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var (
	//go:embed testdata/routes.js
	routesScript string

	routesSource   = flag.String("source", "", "a repository whose routes to compare with the path command, in place of the built-in one")
	routesPackages = flag.String("packages", "", "with -source, the packages to compare, separated by spaces")
)

// writeRepository has a catalog for each of three OpenShift releases, of which the first has no OLM v1.
func writeRepository(t *testing.T) string {
	t.Helper()
	with := func(r fixture.Release, fields ...string) fixture.Release {
		r.Inline, r.Fields = true, map[string]v1.JSONSchemaProps{}
		for _, name := range fields {
			r.Fields[name] = v1.JSONSchemaProps{Type: "string"}
		}
		return r
	}
	plain, root := fixture.Release{}, t.TempDir()
	for i, name := range []string{"v4.17", "v4.18", "v4.19"} {
		catalog := fixture.Catalog{
			// Under OLM v1, the removal of a field strands the first bundle. The last release adds a way past the next removal.
			"widgets": []fixture.Release{with(plain, "a", "b"), with(plain, "a"), with(plain), with(fixture.Release{Skips: []int{1}}, "a")}[:3+i/2],
			// The default channel offers an upgrade from 2.0.0, and does not list it.
			"gadgets": {with(plain, "a"), with(fixture.Release{Channel: "old"}, "a", "b"), with(fixture.Release{SkipRange: "<3.0.0"}, "a")},
		}
		if i == 1 {
			// OLM picks the last bundle, which lacks the first one's storage version. A user can pin the one between.
			old, next := fixture.Version{Name: "v1alpha1", Storage: true}, fixture.Version{Name: "v1", Storage: true}
			catalog["cogs"] = []fixture.Release{
				{Inline: true, Versions: []fixture.Version{old}},
				{Inline: true, Versions: []fixture.Version{{Name: old.Name}, next}},
				{Inline: true, Versions: []fixture.Version{next}, SkipRange: "<3.0.0"},
			}
		}
		folder, _ := catalog.Write(t, t.TempDir())
		if err := os.CopyFS(filepath.Join(root, "catalogs", name), os.DirFS(folder)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func runJSON[T any](t *testing.T, args ...string) (value T) {
	t.Helper()
	var output, errors bytes.Buffer
	cli.Run(t.Context(), append(args, "--offline", "--no-cache", "-o", "json"), nil, &output, &errors)
	if err := json.Unmarshal(output.Bytes(), &value); err != nil {
		t.Fatalf("%v: %v\n%s", args, err, &errors)
	}
	return value
}

// outline is what the page and the path command must agree on.
type outline struct {
	Status result.RouteStatus
	Steps  []string
}

// place is where a route holds.
type place struct{ Channel, OLM, OpenShift string }

func routesByPath(t *testing.T, source, pkg, bundle string) map[place]outline {
	routes := map[place]outline{}
	for _, olm := range []string{result.V0, result.V1} {
		for _, route := range runJSON[struct{ Routes []result.Route }](t, "path", source, bundle, "--package", pkg, "--olm", olm).Routes {
			one := outline{Status: route.Status}
			for _, step := range route.Steps {
				one.Steps = append(one.Steps, step.To)
			}
			for _, name := range route.OpenShift {
				routes[place{route.Channel, route.OLM, name}] = one
			}
		}
	}
	return routes
}

// routesOnPage reads the route screen, and returns the channel that it shows.
func (b *tab) routesOnPage(address string, into map[place]outline) string {
	b.t.Helper()
	screen := evaluate[struct {
		Channel string
		Cards   []struct {
			Title, Words string
			Lists        map[string][]string
		}
	}](b, "(%s)(%q)", routesScript, address)
	for _, card := range screen.Cards {
		name, words, _ := strings.Cut(strings.TrimPrefix(card.Title, "Under "), " on OpenShift ")
		releases, err := release.ParseOpenShift(strings.ReplaceAll(words, " ", ""))
		b.must(err)
		one := outline{result.Direct, card.Lists["OLM’s own choices"]}
		switch {
		case strings.Contains(card.Words, "does not list"):
			continue // The path command answers for the channels that list the bundle.
		case strings.Contains(card.Words, "is the head already"):
			one.Status = result.AtHead
		case strings.Contains(card.Words, "route to the head"):
			one = outline{Status: result.NoRoute}
		case strings.Contains(card.Words, "a way round"):
			one = outline{result.Pinned, card.Lists[view.HowToPin(olmNamed[name])]}
		}
		for _, on := range releases {
			into[place{screen.Channel, olmNamed[name], on}] = one
		}
	}
	return screen.Channel
}

var olmNamed = map[string]string{"classic OLM": result.V0, "OLM v1": result.V1}

// testRoutesAgreeWithPath opens every package under each position of both switches, and there the route from every bundle.
func testRoutesAgreeWithPath(browser engine, t *testing.T) {
	source, args := *routesSource, []string{"check"}
	if source == "" {
		source = writeRepository(t)
	}
	for name := range strings.FieldsSeq(*routesPackages) {
		args = append(args, "--package", name)
	}
	r := runJSON[*result.Report](t, append(args, source)...)
	b, seen := openTab(browser, t, r, ""), map[result.RouteStatus]int{}
	for _, entries := range fold.ByName(r.Packages) {
		p, byPath := fold.Worst(entries), map[string]map[place]outline{}
		for _, bundle := range p.Bundles {
			byPath[bundle.Name] = routesByPath(t, source, p.Name, bundle.Name)
		}
		for _, olm := range []string{result.Both, result.V0, result.V1} {
			for _, on := range append([]string{""}, r.Settings.OpenShift...) {
				address := "#" + url.Values{"package": {p.Name}, "olm": {olm}, "openshift": {on}}.Encode()
				b.goTo(address)
				b.wantText("h1", p.Name)
				for bundle, all := range byPath {
					want := map[place]outline{}
					for at, route := range all {
						if (olm == result.Both || at.OLM == olm) && (on == "" || at.OpenShift == on) {
							want[at] = route
							seen[route.Status]++
						}
					}
					b.wantRoutes(address+"&view=route&runs="+url.QueryEscape(bundle), want)
				}
			}
		}
	}
	t.Logf("routes compared: %v", seen)
	if *routesSource == "" && len(seen) < 4 {
		t.Errorf("some kind of route was never compared: %v", seen)
	}
}

func (b *tab) wantRoutes(address string, want map[place]outline) {
	b.t.Helper()
	var channels []string
	for at := range want {
		channels = append(channels, at.Channel)
	}
	got := map[place]outline{}
	first := b.routesOnPage(address, got)
	if len(want) > 0 && !slices.Contains(channels, first) {
		b.t.Errorf("%s opens on channel %q, and path answers for %q", address, first, channels)
	}
	for _, channel := range slices.Compact(slices.Sorted(slices.Values(channels))) {
		if channel != first {
			b.routesOnPage(fmt.Sprint(address, "&channel=", url.QueryEscape(channel)), got)
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		b.t.Errorf("at %s (-path +page):\n%s", address, diff)
	}
}
