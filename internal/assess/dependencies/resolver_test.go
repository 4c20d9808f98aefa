package dependencies_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/blang/semver/v4"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver"
	"github.com/operator-framework/operator-lifecycle-manager/pkg/controller/registry/resolver/cache"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"github.com/operator-framework/operator-registry/pkg/api"
	"github.com/sirupsen/logrus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

var namespaces = flag.Int("namespaces", 60, "how many random namespaces to compare with OLM's resolver")

// randomNamespace has three operators at their first releases, and two packages that are not installed.
func randomNamespace(random *rand.Rand) (fixture.Catalog, []fixture.Operator) {
	names, c := []string{"widgets", "gadgets", "levers", "pulleys", "sprockets"}, fixture.Catalog{}
	for n, name := range names {
		c[name] = make([]fixture.Release, 2+random.IntN(3))
		for i := range c[name] {
			r, other := &c[name][i], names[(n+1+random.IntN(len(names)-1))%len(names)]
			if n < 3 && random.IntN(3) > 0 {
				other = names[(n+1+random.IntN(2))%3]
			}
			version, cel := fmt.Sprintf("%d.0.0", 1+random.IntN(3)), `{"cel": {"rule": "properties.exists(p, p.type == 'olm.package' && p.value.packageName == '%s' && semver_compare(p.value.version, '%s') <= 0)"}}`
			switch r.NoCRD = true; random.IntN(12) {
			case 0, 1:
				r.Properties = append(r.Properties, property.MustBuildPackageRequired(other, ">="+version))
			case 2:
				r.Properties = append(r.Properties, property.MustBuildPackageRequired(other, "<="+version))
			case 3:
				r.Properties = append(r.Properties, property.Property{Type: property.TypeConstraint, Value: fmt.Appendf(nil, cel, other, version)})
			case 4:
				r.Properties = append(r.Properties, property.MustBuildGVKRequired("example.com", "v1", "Shared"))
			case 5:
				r.Properties = append(r.Properties, property.MustBuildGVK("example.com", "v1", "Shared"))
			}
			switch edges := random.IntN(10); {
			case i > 1 && edges == 0:
				r.SkipRange = fmt.Sprintf("<%d.0.0", i+1)
			case i > 1 && edges == 1:
				r.Skips = []int{i - 2}
			case i == len(c[name])-1 && edges < 4:
				r.Channel = "fast"
			}
		}
	}
	operators := []fixture.Operator{{Package: names[0]}, {Package: names[1]}, {Package: names[2]}}
	if random.IntN(2) == 0 {
		operators[0].Spec = []byte(`{"channel": ""}`)
	}
	return c, operators
}

// entriesOf gives a whole catalog to the resolver, as a CatalogSource does.
func entriesOf(t *testing.T, dir string, key cache.SourceKey) (entries []*cache.Entry) {
	t.Helper()
	config, err := declcfg.LoadFS(t.Context(), os.DirFS(dir))
	must(t, err)
	for _, channel := range config.Channels {
		for _, e := range channel.Entries {
			b := config.Bundles[slices.IndexFunc(config.Bundles, func(b declcfg.Bundle) bool { return b.Name == e.Name })]
			entry := &cache.Entry{
				Name: e.Name, Replaces: e.Replaces, Skips: e.Skips, Version: new(semver.MustParse(e.Name[len(b.Package)+2:])),
				SourceInfo: &cache.OperatorSourceInfo{Package: b.Package, Channel: channel.Name, DefaultChannel: channel.Name == fixture.Channel, Catalog: key},
			}
			if e.SkipRange != "" {
				entry.SkipRange = semver.MustParseRange(e.SkipRange)
			}
			for _, p := range b.Properties {
				entry.Properties = append(entry.Properties, &api.Property{Type: p.Type, Value: string(p.Value)})
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

// untilNothingMoves runs the resolver on real Subscriptions, and gives the bundles that each package takes.
// It gives nil for a namespace that OLM would never have left as it is.
// The resolver sometimes leaves out an upgrade until it is asked again, so each round takes the fullest of some tries.
func untilNothingMoves(entries []*cache.Entry, operators []fixture.Operator, tries int) map[string][]string {
	key, existing := entries[0].SourceInfo.Catalog, cache.NewVirtualSourceKey(fixture.Namespace)
	running, channels, taken := map[string]*cache.Entry{}, map[string]string{}, map[string][]string{}
	for _, o := range operators {
		running[o.Package] = entries[slices.IndexFunc(entries, func(e *cache.Entry) bool { return e.Name == fixture.BundleNameIn(o.Package, 0) })]
		if o.Spec == nil {
			channels[o.Package] = fixture.Channel
		}
	}
	resolve := func(offered []*cache.Entry, subscribed bool) ([]*cache.Entry, error) {
		var installed cache.Snapshot
		var subs []*v1alpha1.Subscription
		for pkg, e := range running {
			info := &cache.OperatorSourceInfo{Package: pkg, Catalog: existing}
			if subscribed {
				info.Subscription = &v1alpha1.Subscription{
					ObjectMeta: metav1.ObjectMeta{Name: pkg, Namespace: fixture.Namespace}, Status: v1alpha1.SubscriptionStatus{InstalledCSV: e.Name},
					Spec: &v1alpha1.SubscriptionSpec{Package: pkg, Channel: channels[pkg], CatalogSource: key.Name, CatalogSourceNamespace: key.Namespace},
				}
				subs = append(subs, info.Subscription)
			}
			installed.Entries = append(installed.Entries, &cache.Entry{Name: e.Name, Version: e.Version, Properties: e.Properties, SourceInfo: info})
		}
		quiet := logrus.New()
		quiet.SetOutput(io.Discard)
		sources := cache.StaticSourceProvider{key: &cache.Snapshot{Entries: offered}, existing: &installed}
		return resolver.NewDefaultResolver(cache.New(sources), quiet).Resolve([]string{fixture.Namespace, key.Namespace}, subs)
	}
	if _, err := resolve(nil, false); err != nil {
		return nil
	}
	for {
		var chosen []*cache.Entry
		for range tries {
			other, _ := resolve(entries, true) // staying put is always an answer
			if !slices.ContainsFunc(chosen, func(e *cache.Entry) bool { return running[e.Package()] != nil && !reaches(other, e) }) {
				chosen = other
			}
		}
		if len(chosen) == 0 {
			return taken
		}
		for _, e := range chosen {
			if running[e.Package()] == nil {
				channels[e.Package()] = e.Channel()
			}
			running[e.Package()], taken[e.Package()] = e, append(taken[e.Package()], e.Name)
		}
	}
}

func reaches(chosen []*cache.Entry, e *cache.Entry) bool {
	return slices.ContainsFunc(chosen, func(other *cache.Entry) bool { return other.Package() == e.Package() && other.Version.GTE(*e.Version) })
}

// TestAClusterDoesWhatTheResolverDoes holds the shortcuts to OLM's resolver, which here gets whole catalogs and picks the successors itself.
func TestAClusterDoesWhatTheResolverDoes(t *testing.T) {
	seen, askedAgain := map[result.Verdict]int{}, 0
	for seed, compared := uint64(0), 0; compared < *namespaces; seed++ {
		c, operators := randomNamespace(rand.New(rand.NewPCG(seed, 0)))
		dir, bundles := c.Write(t, t.TempDir())
		entries := entriesOf(t, dir, cache.SourceKey{Name: "catalog", Namespace: "olm"})
		if untilNothingMoves(entries, operators, 0) == nil {
			continue
		}
		compared++
		r := auditOf(t, dir, bundles, c.Dump(t, fixture.Cluster{Operators: operators}))
		// The resolver picks by chance between upgrades that exclude each other, and the report must hold for every pick.
		mismatch := func(runs, tries int) map[string][]string {
			for range runs {
				taken := untilNothingMoves(entries, operators, tries)
				if slices.ContainsFunc(r.Installed, func(o result.Installed) bool { return !foretells(o.Route, taken[o.Package]) }) {
					return taken
				}
			}
			return nil
		}
		if mismatch(4, 1) != nil {
			if taken := mismatch(8, 30); taken != nil {
				t.Errorf("seed %d: OLM takes %v, which the report does not foretell:\n%s", seed, taken, describe(entries, r))
			}
			askedAgain++
		}
		for _, o := range r.Installed {
			for _, step := range o.Route {
				seen[step.Verdict]++
			}
		}
	}
	t.Logf("steps by verdict: %v; namespaces that took more tries: %d", seen, askedAgain)
	if len(seen) != 3 || seen[result.Conditional]*3 > seen[result.Accepted] {
		t.Errorf("the steps should be accepted, rejected, and seldom conditional: %v", seen)
	}
}

// foretells compares a route with what OLM took, up to the first step that is in doubt.
func foretells(route []result.Step, taken []string) bool {
	for i, step := range route {
		if step.Verdict != result.Accepted {
			return step.Verdict == result.Conditional || step.Verdict == result.Rejected && len(taken) == i
		}
		if i >= len(taken) || taken[i] != step.To {
			return false
		}
	}
	return len(taken) == len(route)
}

func describe(entries []*cache.Entry, r *result.Report) (text string) {
	for _, e := range entries {
		text += fmt.Sprintln(e.Name, e.Channel(), e.Skips, e.SkipRange != nil, lists.Map(e.Properties[1:], func(p *api.Property) string { return p.Type + p.Value }))
	}
	for _, step := range r.Plan {
		text += fmt.Sprintln(step.Number, step.Action)
	}
	return text
}

func TestTheSameNamespaceAlwaysGetsTheSameReport(t *testing.T) {
	for seed := range uint64(*namespaces / 3) {
		c, operators := randomNamespace(rand.New(rand.NewPCG(seed, 1)))
		dir, bundles := c.Write(t, t.TempDir())
		dump, reports := c.Dump(t, fixture.Cluster{Operators: operators}), map[string]bool{}
		for range 3 {
			text, err := json.Marshal(auditOf(t, dir, bundles, dump))
			must(t, err)
			reports[string(text)] = true
		}
		if len(reports) > 1 {
			t.Errorf("seed %d gives several reports:\n%s", seed, strings.Join(slices.Collect(maps.Keys(reports)), "\n"))
		}
	}
}

func auditOf(t *testing.T, dir, bundles string, dump []byte) *result.Report {
	t.Helper()
	o := audit.ClusterOptions{From: "-"}
	o.Stdin, o.BundleDirs, o.Offline, o.NoCache = bytes.NewReader(dump), []string{bundles}, true, true
	r, err := audit.Cluster(t.Context(), []string{dir}, o)
	must(t, err)
	return r
}
