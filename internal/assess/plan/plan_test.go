package plan_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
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
	// FailOn is the level at which the run fails, if that is not the default.
	FailOn result.FailOn `json:"failOn"`
	// SameToday gives the catalog as that of today's release too.
	SameToday bool `json:"sameToday"`

	Status result.InstalledStatus `json:"status"`
	// Route has each step's version and verdict.
	Route []string `json:"route"`
	// Rules are those of the reasons and hazards on the route, in alphabetical order.
	Rules   []string       `json:"rules"`
	Outcome result.Outcome `json:"outcome"`
	// Plan has, for each entry of the plan, the bundle that it upgrades to or else a part of its action. Its time around a move comes first.
	Plan []string `json:"plan"`
	// Commands has a part of each command of the plan.
	Commands []string `json:"commands"`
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
		o.BundleDirs, o.Offline, o.NoCache, o.FailOn = []string{bundles}, true, true, s.FailOn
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
			s.checkPlan(t, r.Plan)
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

func (s scenario) checkPlan(t *testing.T, plan []result.PlanStep) {
	t.Helper()
	matches := func(step result.PlanStep, want string) bool {
		want, timed := strings.CutPrefix(want, string(step.When))
		want = strings.TrimSpace(want)
		return timed && (step.Bundle == want || step.Bundle == "" && strings.Contains(step.Action, want))
	}
	if s.Plan != nil && !slices.EqualFunc(plan, s.Plan, matches) {
		t.Errorf("the plan is not %q", s.Plan)
	}
	var commands []string
	for _, step := range plan {
		commands = append(commands, step.Commands...)
	}
	if s.Commands != nil && !slices.EqualFunc(commands, s.Commands, strings.Contains) {
		t.Errorf("the commands are not %q", s.Commands)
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

func TestAMoveBySeveralReleasesHasAStageForEach(t *testing.T) {
	upTo := func(release string) fixture.Release {
		return fixture.Release{Properties: []property.Property{{Type: "olm.maxOpenShiftVersion", Value: []byte(`"` + release + `"`)}}}
	}
	all, dir := []fixture.Release{upTo("4.18"), upTo("4.19"), upTo("4.20"), {}}, t.TempDir()
	o := audit.ClusterOptions{From: "-", ToOpenShift: "4.20"}
	for i, release := range []string{"v4.18", "v4.19", "v4.20"} {
		catalog, bundles := fixture.Catalog{"widgets": all[:i+2]}.Write(t, t.TempDir())
		must(t, os.Rename(catalog, filepath.Join(dir, release)))
		o.BundleDirs = []string{bundles}
	}
	o.Stdin = bytes.NewReader(fixture.Catalog{"widgets": all}.Dump(t, fixture.Cluster{Operators: []fixture.Operator{{}}}))
	o.OpenShift, o.Offline, o.NoCache = []string{"4.18"}, true, true
	r, err := audit.Cluster(t.Context(), []string{dir}, o)
	must(t, err)
	var got []string
	for _, s := range r.Plan {
		got = append(got, strings.TrimSpace(string(s.When)+" "+s.OpenShift+" "+s.Bundle))
	}
	want := []string{"before-move 4.18 widgets.v2.0.0", "move 4.19", "before-move 4.19 widgets.v3.0.0", "move 4.20", "after-move 4.20 widgets.v4.0.0"}
	table := written(t, r, "table")
	if !slices.Equal(got, want) || len(r.Cluster.Unseen) > 0 || !strings.Contains(table, "on OpenShift 4.19\n  registry.invalid/widgets:3.0.0\n\n") {
		t.Errorf("the plan is %q:\n%s", got, table)
	}
}

func TestOLMSeesOnlySomeCatalogs(t *testing.T) {
	own := fixture.Catalog{"widgets": {{}, {Properties: []property.Property{property.MustBuildPackageRequired("gadgets", ">=1.0.0")}}}}
	source := func(namespace, name string, priority int) json.RawMessage {
		return fmt.Appendf(nil, `{"apiVersion": "operators.coreos.com/v1alpha1", "kind": "CatalogSource", "metadata": {"namespace": %q, "name": %q}, "spec": {"priority": %d}}`, namespace, name, priority)
	}
	// The catalog old has the first release of gadgets, and new has the second too.
	o, dir := audit.ClusterOptions{From: "-"}, t.TempDir()
	var sources []string
	for name, c := range map[string]fixture.Catalog{"own": own, "old": {"gadgets": {{}}}, "new": {"gadgets": {{}, {}}}} {
		catalog, bundles := c.Write(t, t.TempDir())
		must(t, os.Rename(catalog, filepath.Join(dir, name)))
		sources, o.BundleDirs = append(sources, filepath.Join(dir, name)), append(o.BundleDirs, bundles)
	}
	for name, c := range map[string]struct {
		// in has the namespaces of the catalogs own, old and new.
		in          [3]string
		oldPriority int
		excluding   bool
		installs    string
	}{
		"of equals, the first by name":        {in: [3]string{"olm", "olm", "olm"}, installs: "gadgets.v2.0.0"},
		"the higher priority":                 {in: [3]string{"olm", "olm", "olm"}, oldPriority: 1, installs: "gadgets.v1.0.0"},
		"that of its own namespace":           {in: [3]string{"olm", fixture.Namespace, "olm"}, installs: "gadgets.v1.0.0"},
		"none of a second global namespace":   {in: [3]string{"olm", "openshift-marketplace", "openshift-marketplace"}},
		"a global one beside its own":         {in: [3]string{fixture.Namespace, "olm", "elsewhere"}, installs: "gadgets.v1.0.0"},
		"none that its OperatorGroup forbids": {in: [3]string{fixture.Namespace, "olm", "olm"}, excluding: true},
	} {
		objects := []json.RawMessage{source(c.in[0], "own", 0), source(c.in[1], "old", c.oldPriority), source(c.in[2], "new", 0)}
		dump := own.Dump(t, fixture.Cluster{
			Without: []string{"CatalogSource", "OperatorGroup"}, Operators: []fixture.Operator{{Spec: fmt.Appendf(nil, `{"source": "own", "sourceNamespace": %q}`, c.in[0])}},
		})
		for _, object := range append(objects, fmt.Appendf(nil, `{"apiVersion": "operators.coreos.com/v1", "kind": "OperatorGroup", "status": {"namespaces": [""]}, "metadata":
			{"namespace": %q, "name": "group", "annotations": {"olm.operatorframework.io/exclude-global-namespace-resolution": "%t"}}}`, fixture.Namespace, c.excluding)) {
			dump = append(append(dump, '\n'), object...)
		}
		o.Stdin, o.Offline, o.NoCache = bytes.NewReader(dump), true, true
		r, err := audit.Cluster(t.Context(), sources, o)
		must(t, err)
		step, installs := r.Installed[0].Route[0], ""
		for _, b := range step.Dependencies {
			installs += b.Name
		}
		if installs != c.installs || (step.Verdict == result.Rejected) != (installs == "") {
			t.Errorf("%s: want it to install %q:\n%s", name, c.installs, written(t, r, "table"))
		}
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
