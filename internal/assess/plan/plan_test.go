package plan_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"github.com/operator-framework/operator-registry/alpha/property"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	"github.com/catalog-audit/catalog-audit/internal/assess/fold"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// scenario is a cluster, and what must be said of widgets there.
type scenario struct {
	Name     string          `json:"name"`
	Packages fixture.Catalog `json:"packages"`
	fixture.Cluster
	// Pruned names bundles that the catalog has lost, and that no folder holds.
	Pruned      []string `json:"pruned"`
	ToOpenShift string   `json:"toOpenShift"`
	// SameToday gives the catalog as that of today's release too.
	SameToday bool `json:"sameToday"`

	Status result.InstalledStatus `json:"status"`
	// Route has each step's version and verdict.
	Route []string `json:"route"`
	// Rules are those of the reasons and hazards on the route, in alphabetical order.
	Rules   []string       `json:"rules"`
	Outcome result.Outcome `json:"outcome"`
	// Says and Hides are phrases that the table has, and that no format has.
	Says  []string `json:"says"`
	Hides []string `json:"hides"`
}

func scenarios(t *testing.T) (all []scenario) {
	t.Helper()
	files, err := filepath.Glob("testdata/*.yaml")
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		var some []scenario
		must(t, yaml.UnmarshalStrict(data, &some))
		all = append(all, some...)
	}
	return all
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// prepare returns a function that audits a dump against the scenario's catalog.
func (s scenario) prepare(t *testing.T) (dump []byte, auditOf func([]byte, audit.ClusterOptions) *result.Report) {
	t.Helper()
	catalog, bundles := s.Packages.Write(t, t.TempDir())
	for _, name := range s.Pruned {
		must(t, os.Remove(filepath.Join(catalog, fixture.PackageName, name+".json")))
		must(t, os.RemoveAll(filepath.Join(bundles, fixture.PackageName, strings.TrimPrefix(name, fixture.PackageName+".v"))))
	}
	if s.Operators == nil {
		s.Operators = []fixture.Operator{{}}
	}
	return s.Packages.Dump(t, s.Cluster), func(dump []byte, o audit.ClusterOptions) *result.Report {
		o.From, o.Stdin, o.ToOpenShift = "-", bytes.NewReader(dump), s.ToOpenShift
		o.BundleDirs, o.Offline, o.NoCache = []string{bundles}, true, true
		if s.SameToday && o.Baseline == "" {
			o.Baseline = catalog
		}
		r, err := audit.Cluster(t.Context(), []string{catalog}, o)
		must(t, err)
		return r
	}
}

func written(t *testing.T, r *result.Report, format string) string {
	t.Helper()
	var text strings.Builder
	must(t, report.Write(&text, r, format, report.Style{}))
	return text.String()
}

func TestScenarios(t *testing.T) {
	for _, s := range scenarios(t) {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			dump, auditOf := s.prepare(t)
			r := auditOf(dump, audit.ClusterOptions{})
			table := written(t, r, "table")
			defer t.Log("\n" + table)
			i := slices.IndexFunc(r.Installed, func(o result.Installed) bool { return o.Package == fixture.PackageName })
			o, p := r.Installed[i], &r.Packages[i]
			var route []string
			for _, step := range o.Route {
				route = append(route, strings.TrimSpace(step.Version+" "+string(step.Verdict)))
			}
			if o.Status != cmp.Or(s.Status, result.Upgradable) || !slices.Equal(route, s.Route) || r.Summary.Outcome != s.Outcome {
				t.Errorf("it is %s, with the route %q and the outcome %s", o.Status, route, r.Summary.Outcome)
			}
			if rules := rulesOn(p); !slices.Equal(rules, s.Rules) {
				t.Errorf("the causes are %q, want %q", rules, s.Rules)
			}
			part, err := fold.Narrow(r, fixture.PackageName)
			must(t, err)
			if len(part.Installed) != 1 || part.Installed[0].Package != fixture.PackageName || len(r.Installed) == 1 && part.Summary.Outcome != s.Outcome {
				t.Errorf("its own part of the report is %s, and has %+v", part.Summary.Outcome, part.Installed)
			}
			for _, phrase := range s.Says {
				if !strings.Contains(strings.Join(strings.Fields(table), " "), phrase) {
					t.Errorf("the table does not say %q", phrase)
				}
			}
			for _, format := range report.Formats() {
				text := written(t, r, format.Name)
				if i := slices.IndexFunc(s.Hides, func(phrase string) bool { return strings.Contains(text, phrase) }); i >= 0 {
					t.Errorf("%s has %q", format.Name, s.Hides[i])
				}
			}
		})
	}
}

func rulesOn(p *result.Package) []string {
	rules := sets.New[string]()
	interpreter := result.Platform{OLM: p.OLM, PreflightOff: p.PreflightOff}.Interpreter(p.Findings)
	for i := range p.Edges {
		meaning := interpreter.Meaning(&p.Edges[i])
		for _, f := range slices.Concat(meaning.Reasons, meaning.Hazards) {
			rules.Insert(f.Rule)
		}
	}
	return sets.List(rules)
}

func TestEveryClusterRuleHasAScenario(t *testing.T) {
	for _, id := range rule.IDs() {
		if rule.TakesCluster(id) && !slices.ContainsFunc(scenarios(t), func(s scenario) bool { return slices.Contains(s.Rules, id) }) {
			t.Errorf("no scenario shows %s", id)
		}
	}
}

func TestASavedDumpAndASavedReportChangeNothing(t *testing.T) {
	for _, s := range scenarios(t) {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			dump, auditOf := s.prepare(t)
			var saved bytes.Buffer
			first := auditOf(dump, audit.ClusterOptions{Save: &saved})
			text := written(t, first, "json")
			if again := written(t, auditOf(saved.Bytes(), audit.ClusterOptions{}), "json"); again != text {
				t.Errorf("the saved dump gives\n%s\nand the first\n%s", again, text)
			}
			var read result.Report
			must(t, json.Unmarshal([]byte(text), &read))
			if got, want := written(t, &read, "table"), written(t, first, "table"); got != want {
				t.Errorf("the saved report shows\n%s\nand the first\n%s", got, want)
			}
			var o audit.ClusterOptions
			o.Baseline = filepath.Join(t.TempDir(), "report.json")
			must(t, os.WriteFile(o.Baseline, []byte(text), 0o600))
			unchecked := s.Outcome == result.Incomplete || slices.Contains(s.Rules, string(rule.NotSeen))
			if r := auditOf(dump, o); (r.Summary.Outcome == result.Incomplete) != unchecked || r.Summary.Outcome == result.Fail {
				t.Errorf("against its own report:\n%s", written(t, r, "table"))
			}
		})
	}
}

func TestABaselineCatalogExcusesNothing(t *testing.T) {
	for _, s := range scenarios(t) {
		if s.Outcome != result.Fail || s.ToOpenShift != "" || s.Pruned != nil {
			continue
		}
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			s.SameToday = true
			dump, auditOf := s.prepare(t)
			if r := auditOf(dump, audit.ClusterOptions{}); r.Summary.Outcome != result.Fail || r.Baseline != nil {
				t.Errorf("against its own catalog:\n%s", written(t, r, "table"))
			}
		})
	}
}

func TestOtherOperatorsAcrossAMove(t *testing.T) {
	needs := func(versions string) fixture.Release {
		return fixture.Release{Properties: []property.Property{property.MustBuildPackageRequired("gadgets", versions)}}
	}
	pinsWidgets := fixture.Release{Properties: []property.Property{property.MustBuildPackageRequired(fixture.PackageName, "1.0.0")}}
	both, accepted := []fixture.Operator{{}, {Package: "gadgets"}}, []result.Verdict{result.Accepted}
	for name, c := range map[string]struct {
		today, next fixture.Catalog
		operators   []fixture.Operator
		// pruned holds the packages whose first bundle the next catalog lacks, and whether the second still replaces it.
		pruned map[string]bool
		route  []result.Verdict
	}{
		"a provider upgrades before the move": {
			today: fixture.Catalog{"widgets": {{}}, "gadgets": {{}, {}}}, next: fixture.Catalog{"widgets": {{}, needs(">=2.0.0")}, "gadgets": {{}, {}, {}}},
			operators: both, pruned: map[string]bool{"gadgets": false}, route: accepted,
		},
		"a dependent has an upgrade only today, and need not take it": {
			today: fixture.Catalog{"widgets": {{}}, "gadgets": {pinsWidgets, {}}}, next: fixture.Catalog{"widgets": {{}, {}}, "gadgets": {pinsWidgets}},
			operators: both, route: []result.Verdict{result.Rejected},
		},
		"a neighbour's rejected upgrade is offered only after the move": {
			today: fixture.Catalog{"widgets": {{}, {}}, "gadgets": {{}}}, next: fixture.Catalog{"widgets": {{}, {}}, "gadgets": {{}, {Selector: map[string]string{"app": "other"}}}},
			operators: both, pruned: map[string]bool{"widgets": false}, route: accepted,
		},
		"the next catalog lacks the dependency that today's installs": {
			today:  fixture.Catalog{"widgets": {{}, needs("1.0.0")}, "gadgets": {{}}},
			next:   fixture.Catalog{"widgets": {{}, needs("1.0.0"), needs("2.0.0")}, "gadgets": {{}, {}}},
			pruned: map[string]bool{"widgets": false, "gadgets": true}, route: slices.Repeat(accepted, 2),
		},
	} {
		t.Run(name, func(t *testing.T) {
			today, oldBundles := c.today.Write(t, t.TempDir())
			next, bundles := c.next.Write(t, t.TempDir())
			for pkg, keepEdges := range c.pruned {
				prune(t, filepath.Join(next, pkg), fixture.BundleNameIn(pkg, 0), keepEdges)
			}
			if c.operators == nil {
				c.operators = []fixture.Operator{{}}
			}
			o := audit.ClusterOptions{From: "-", ToOpenShift: "4.19"}
			o.Stdin = bytes.NewReader(c.today.Dump(t, fixture.Cluster{Operators: c.operators}))
			o.OpenShift, o.Baseline, o.BundleDirs, o.Offline, o.NoCache = []string{"4.18"}, today, []string{oldBundles, bundles}, true, true
			r, err := audit.Cluster(t.Context(), []string{next}, o)
			must(t, err)
			route := r.Installed[slices.IndexFunc(r.Installed, func(o result.Installed) bool { return o.Package == fixture.PackageName })].Route
			if !slices.EqualFunc(route, c.route, func(s result.Step, want result.Verdict) bool { return s.Verdict == want }) {
				t.Errorf("want the route %s:\n%s", c.route, written(t, r, "table"))
			}
		})
	}
}

// prune takes a bundle and its entry out of a package's folder.
func prune(t *testing.T, dir, bundle string, keepEdges bool) {
	t.Helper()
	must(t, os.Remove(filepath.Join(dir, bundle+".json")))
	path := filepath.Join(dir, "channel.json")
	data, err := os.ReadFile(path)
	must(t, err)
	var channel declcfg.Channel
	must(t, json.Unmarshal(data, &channel))
	channel.Entries = slices.DeleteFunc(channel.Entries, func(e declcfg.ChannelEntry) bool { return e.Name == bundle })
	if !keepEdges {
		channel.Entries[0].Replaces = ""
	}
	data, err = json.Marshal(channel)
	must(t, err)
	must(t, os.WriteFile(path, data, 0o600))
}
