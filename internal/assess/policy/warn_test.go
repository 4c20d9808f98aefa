package policy

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func TestClassesAreTakenInOrder(t *testing.T) {
	for given, want := range map[string]string{"": "inherited", "v1 harmless v1": "inherited v1 harmless", "v1 none": "", "none v1": "v1", "none inherited": "inherited"} {
		if got := Classes(classesOf(given)); !slices.Equal(got, classesOf(want)) {
			t.Errorf("%q gives %q, want %q", given, got, want)
		}
	}
}

func classesOf(words string) (classes []result.WarnClass) {
	for word := range strings.FieldsSeq(words) {
		classes = append(classes, result.WarnClass(word))
	}
	return classes
}

// chain is a package with one channel, whose bundles are named by one digit. Each edge is written as
// "1>2" or "1>2:finding". An edge between neighbours is a replaces, and any other comes from a skipRange.
func chain(edges string) *result.Package {
	preflight := result.Gates{Preflight: result.Rejected}
	pkg := &result.Package{Name: "w", Channels: []result.Channel{{Name: "stable"}}, Findings: []result.Finding{
		{ID: "mild", Gates: preflight, Impact: result.Harmless, IntroducedBy: []string{"2"}},
		{ID: "strict", Gates: preflight, IntroducedBy: []string{"2"}},
		{ID: "old", Gates: result.Gates{APIServer: result.Rejected}, IntroducedBy: []string{"2"}},
		{ID: "own", Gates: result.Gates{APIServer: result.Rejected}, IntroducedBy: []string{"3"}},
	}}
	names, listings, channel := sets.New[string](), map[string]result.Listing{}, &pkg.Channels[0]
	for word := range strings.FieldsSeq(edges) {
		e := result.Edge{From: word[:1], To: word[2:3], Channels: []string{"stable"}}
		e.Gates = result.Gates{Preflight: result.Accepted, APIServer: result.Accepted, OLMv0: result.Accepted}
		for _, f := range pkg.Findings {
			if strings.HasSuffix(word, ":"+f.ID) {
				e.Findings, e.Gates, e.Harmless = []string{f.ID}, e.Gates.Merge(f.Gates), f.Impact == result.Harmless
			}
		}
		e.Verdict = verdictOf(e.Gates)
		target := listings[e.To]
		if e.From[0]+1 == e.To[0] {
			target.Replaces = e.From
		} else {
			target.SkipRange = "=" + e.From + ".0.0"
		}
		listings[e.To], pkg.Edges = target, append(pkg.Edges, e)
		names.Insert(e.From, e.To)
	}
	for _, name := range sets.List(names) {
		listing := listings[name]
		listing.Bundle = name
		pkg.Bundles = append(pkg.Bundles, result.Bundle{Name: name, Version: name + ".0.0"})
		channel.Entries, channel.Listed = append(channel.Entries, result.Entry{Bundle: name}), append(channel.Listed, listing)
	}
	saved := survey.Reopen(pkg)
	for _, line := range (result.Platform{OLM: result.Both}).Lines() {
		under := saved.Under(line)
		for i, e := range under.Edges {
			pkg.Edges[i].ChosenIn = append(pkg.Edges[i].ChosenIn, e.ChosenIn...)
		}
		for _, s := range under.Stranded {
			s.OLM = line.Line()
			pkg.Stranded = append(pkg.Stranded, s)
		}
	}
	return pkg
}

func TestWhatIsOnlyAWarning(t *testing.T) {
	for name, c := range map[string]struct{ before, after, warn, edited, want string }{
		"stuck before":             {"1>2:old", "1>2:old 1>3:old 2>3", "", "", "1>3 inherited"},
		"the strict gate":          {"1>2:old", "1>2:old 1>3:old 2>3", "none", "", "1>3 fails"},
		"its own reason":           {"1>2:old", "1>2:old 1>3:own 2>3", "", "", "1>3 fails"},
		"the origin is edited":     {"1>2:old", "1>2:old 1>3:old 2>3", "", "2", "1>3 fails"},
		"the source is edited":     {"1>2:old", "1>2:old 1>3:old 2>3", "", "1", "1>3 fails"},
		"a step that worked":       {"1>2", "1>2 1>3:old 2>3", "", "", "1>3 fails"},
		"worked under classic OLM": {"1>2:strict", "1>2:strict 1>3:old 2>3", "", "", "1>3 fails"},
		"stuck under OLM v1":       {"1>2:strict", "1>2:strict 1>3:strict 2>3", "", "", "1>3 inherited"},
		"no OLM takes it":          {"1>2 2>3 3>4 1>4", "1>2 2>3 3>4 1>4 1>3:old", "", "", "1>3 inherited"},
		"an old edge is now taken": {"1>2 2>3 3>4 1>3:old 1>4", "1>2 2>3 3>4 1>3:old", "", "", "1>3 fails"},
		"an old edge was taken":    {"1>2 2>3 3>4 1>3:old 2>4", "1>2 2>3 3>4 1>3:old", "", "", ""},
		"a lost route":             {"1>2", "1>2:mild", "", "", "1>2 fails, 1 fails"},
		"harmless":                 {"1>2", "1>2:mild", "harmless", "", "1>2 harmless, 1 harmless"},
		"not harmless":             {"1>2", "1>2:strict", "harmless", "", "1>2 fails, 1 fails"},
		"stranded further on":      {"1>2 2>3", "1>2:mild 2>3:strict", "harmless", "", "1>2 harmless, 2>3 fails, 1 fails, 2 fails"},
		"OLM v1 alone":             {"1>2", "1>2:strict", "v1", "", "1>2 v1, 1 v1"},
		"classic OLM too":          {"1>2", "1>2:old", "v1", "", "1>2 fails, 1 fails, 1 v1"},
	} {
		waivers, err := NewWaivers(nil, time.Time{})
		if err != nil {
			t.Fatal(err)
		}
		decided, _ := Policy{
			FailOn: result.FailOnLikely, Waivers: waivers, Platform: result.Platform{OLM: result.Both}, Warn: Classes(classesOf(c.warn)),
			Baseline: Judged{Package: chain(c.before), Scope: &Scope{changed: sets.New(c.edited)}},
		}.Apply(*chain(c.after))
		var got []string
		note := func(what string, fails bool, class result.WarnClass) {
			if fails {
				class += "fails"
			}
			if class != "" && !slices.Contains(got, what+" "+string(class)) {
				got = append(got, what+" "+string(class))
			}
		}
		for _, e := range decided.Edges {
			note(e.From+">"+e.To, e.Fails, e.Warned)
		}
		for _, s := range decided.Stranded {
			note(s.Bundle, s.Fails, s.Warned)
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
