package promises

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/internal/testing/pagedata"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// said is what one command says of an edge.
type said = pagedata.Edge

func edgesOf(r *result.Report) map[result.Hop]said {
	p, edges := &r.Packages[0], map[result.Hop]said{}
	interpreter := r.Platform(p).Interpreter(p.Findings)
	ids := func(findings []*result.Finding) (ids []string) {
		for _, f := range findings {
			ids = append(ids, f.ID)
		}
		return ids
	}
	for i := range p.Edges {
		e := &p.Edges[i]
		meaning := interpreter.Meaning(e)
		edges[e.Hop()] = said{Verdict: e.Verdict, Harmless: e.Harmless, Reasons: ids(meaning.Reasons), Hazards: ids(meaning.Hazards)}
	}
	return edges
}

func (t *trial) agree(who string, hop result.Hop, want, got said) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Errorf("%s differs from check on %v (-check +other):\n%s", who, hop, diff)
	}
}

func (t *trial) routes(args ...string) []result.Route {
	_, text := t.run(slices.Concat([]string{"path"}, args, []string{"-o", "json"})...)
	var out struct{ Routes []result.Route }
	t.must(json.Unmarshal([]byte(text), &out))
	return out.Routes
}

func TestCommandsAgreeOnEveryEdge(t *testing.T) {
	seen := map[string]int{}
	eachSeed(t, 25, func(t *trial) {
		g := t.generate()
		catalog := t.save(g)
		for _, olm := range []string{"v1", "v0"} {
			report := t.report("check", catalog, "--olm", olm)
			checked := edgesOf(report)
			for hop, want := range checked {
				t.agree("explain", hop, want, edgesOf(t.report("explain", catalog, hop.From, hop.To, "--olm", olm))[hop])
				t.pasteWaiver(catalog, hop, want.Verdict, olm)
				seen[olm+" "+string(want.Verdict)]++
				seen[olm+" hazard"] += len(want.Hazards)
			}
			pages := t.comparePages(catalog, olm, checked)
			for _, index := range g.indexes() {
				for _, route := range t.routes(catalog, name(index), "--olm", olm) {
					t.compareRoute(route, &report.Packages[0], checked)
					t.compareWithPages(route, pages)
					seen[string(route.Status)]++
					seen["advice"] += t.takeSuggestion(g, route)
				}
			}
		}
	})
	for _, needed := range []string{"v1 rejected", "v1 conditional", "v1 accepted", "v1 hazard", "v0 rejected", "v0 conditional", "v0 hazard", "advice", "direct", "pinned", "no-route"} {
		if seen[needed] == 0 {
			t.Errorf("no trial has %s: %v", needed, seen)
		}
	}
}

// comparePages also turns the switch on a page that was made for the other OLM.
func (t *trial) comparePages(catalog, olm string, checked map[result.Hop]said) (pages []*pagedata.Page) {
	for _, madeFor := range []string{"v1", "v0"} {
		_, page := t.run("check", catalog, "--olm", madeFor, "-o", "html")
		shown, err := pagedata.Read([]byte(page))
		t.must(err)
		for hop, want := range checked {
			t.agree("the page for "+madeFor+", set to "+olm+",", hop, want, shown.Edges[pagedata.Key{Package: fixture.PackageName, From: hop.From, To: hop.To, OLM: olm}])
		}
		pages = append(pages, shown)
	}
	return pages
}

func (t *trial) compareWithPages(route result.Route, pages []*pagedata.Page) {
	var want []string
	for _, step := range route.Steps {
		want = append(want, step.To)
	}
	detour := route.Status == result.Pinned && route.BlockedBy != nil && !route.Hypothetical
	for _, page := range pages {
		shown, found := page.Routes[pagedata.Way{Package: route.Package, Channel: route.Channel, From: route.From, OLM: route.OLM}]
		got := shown.Pinned
		if route.Status == result.Direct {
			got = shown.Own[:min(len(want), len(shown.Own))] // OLM v1 may go on past the head.
		}
		if !found || !slices.Equal(got, want) || shown.Stranded != (route.Status == result.NoRoute) || shown.Detour != detour {
			t.Errorf("path finds %s in %s %s under OLM %s, by %v, but a page has %+v", route.From, route.Channel, route.Status, route.OLM, want, shown)
		}
	}
}

var printedWaiver = regexp.MustCompile(`(?s)\nversion: 1\nwaivers:.*`)

func (t *trial) pasteWaiver(catalog string, hop result.Hop, verdict result.Verdict, olm string) {
	flags := []string{"--olm", olm, "--fail-on", pick(t, "rejected", "conditional", "hazard", "breaking")}
	_, text := t.run(slices.Concat([]string{"explain", catalog, hop.From, hop.To}, flags)...)
	waiver := printedWaiver.FindString(text)
	if waiver == "" {
		if verdict.Stops() {
			t.Errorf("explain prints no waiver for %v:\n%s", hop, text)
		}
		return
	}
	flags = append(flags, "--config", t.write([]byte(waiver)))
	for _, e := range t.report(slices.Concat([]string{"check", catalog}, flags)...).Packages[0].Edges {
		if e.Hop() == hop && e.Fails || e.Hop() != hop && e.Waived {
			t.Errorf("%q: the waiver for %v leaves %+v", flags, hop, e)
		}
	}
}

func (t *trial) compareRoute(route result.Route, p *result.Package, checked map[result.Hop]said) {
	steps := route.Steps
	if route.BlockedBy != nil {
		steps = append(steps, *route.BlockedBy)
	}
	counting := result.Platform{OLM: route.OLM}.Counting()
	for _, step := range steps {
		got := said{Verdict: step.Verdict, Harmless: step.Harmless}
		for _, f := range step.Findings {
			if counting.Verdict(f.Gates).Stops() {
				got.Reasons = append(got.Reasons, f.ID)
			}
			if f.Hazard {
				got.Hazards = append(got.Hazards, f.ID)
			}
		}
		hop := result.Hop{From: step.From, To: step.To}
		t.agree("path", hop, checked[hop], got)
	}
	stranded := slices.ContainsFunc(p.Stranded, func(s result.Stranded) bool { return s.Bundle == route.From && s.Channel == route.Channel })
	if stranded != (route.Status == result.NoRoute) {
		t.Errorf("path says %s of %s in %s, but check lists as stranded %v", route.Status, route.From, route.Channel, p.Stranded)
	}
}

// takeSuggestion publishes the next bundle as a route suggests, and counts that.
func (t *trial) takeSuggestion(g generated, route result.Route) (taken int) {
	s := route.Suggestion
	if s == nil {
		return 0
	}
	head := g.indexes()[slices.IndexFunc(g.indexes(), func(index int) bool { return name(index) == s.Replaces })]
	release, folder := g.bundles[head].release(), t.newPath()
	var own struct{ Spec json.RawMessage }
	t.must(json.Unmarshal(slices.MaxFunc([][]byte{release.CSV, []byte("{}")}, func(a, b []byte) int { return len(a) - len(b) }), &own))
	release.CSV = fmt.Appendf(nil, `{"metadata": {"name": %q}, "spec": {"version": %q%s}}`,
		s.Entry, strings.TrimPrefix(s.Entry, named("")), strings.TrimSuffix(strings.Replace(string(own.Spec), "{", ", ", 1), "}"))
	t.must(os.CopyFS(folder, release.BundleFiles(t, head)))
	args := words(t.save(g), "--olm", route.OLM, "--candidate", folder, "--candidate-channel", route.Channel, "--replaces", s.Replaces, "--skip-range", s.SkipRange)
	for hop, edge := range edgesOf(t.report(append(words("check"), args...)...)) {
		if hop.To == s.Entry && edge.Verdict.WorseThan(s.Verdict) {
			t.Errorf("%+v adds %v, which is %s", *s, hop, edge.Verdict)
		}
	}
	if t.routes(append(args, route.From, "--channel", route.Channel)...)[0].Status == result.NoRoute {
		t.Errorf("%+v opens no route from %s", *s, route.From)
	}
	return 1
}

func TestANarrowerRangeLeavesOutOnlyWhatFails(t *testing.T) {
	byHop := func(r *result.Report) map[result.Hop]result.Edge {
		edges := map[result.Hop]result.Edge{}
		for _, e := range r.Packages[0].Edges {
			edges[e.Hop()] = e
		}
		return edges
	}
	taken := 0
	eachSeed(t, 40, func(t *trial) {
		g := t.generate()
		args := slices.Concat([]string{"check", t.save(g), "--warn", "none", "--olm", pick(t, "v1", "v0"), "--fail-on", pick(t, "rejected", "conditional")}, t.candidate(g))
		wide := t.report(append(args, "--skip-range", "<"+version(len(g.bundles)))...)
		for _, advice := range wide.Packages[0].Advice {
			taken++
			narrow := t.report(append(args, "--skip-range", advice.Widest)...)
			before, after := byHop(wide), byHop(narrow)
			for hop, e := range before {
				if _, kept := after[hop]; !kept && !e.Fails && !e.Likely {
					t.Errorf("%q leaves out %+v", advice.Widest, e)
				}
			}
			for hop, e := range after {
				if e.Fails && !before[hop].Fails {
					t.Errorf("%q makes %+v fail", advice.Widest, e)
				}
			}
			if len(after) >= len(before) {
				t.Errorf("%q leaves out nothing", advice.Widest)
			}
		}
	})
	if taken == 0 {
		t.Error("no trial got advice")
	}
}

// printedCommands finds the commands in a report, as its reader would see them.
func printedCommands(format, text string) []string {
	switch format {
	case "junit":
		text = html.UnescapeString(text)
	case "sarif":
		text = strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\u003c`, "<", `\u003e`, ">", `"`, "\n").Replace(text)
	}
	return regexp.MustCompile("catalog-audit (check|explain|path) [-/'][^\n`]*?( --offline[^\n`<]*)").FindAllString(text, -1)
}

func TestPrintedCommandsRunAsPrinted(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("there is no shell to read the commands")
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	ran := map[string]int{}
	eachSeed(t, 20, func(t *trial) {
		base := t.generate()
		proposed, root := t.change(t.change(base)), t.newPath()
		for index, listed := range proposed.bundles {
			t.folder(root, index, listed.traits)
			listed.bare = listed.build == 0
			proposed.bundles[index] = listed
		}
		args := slices.Concat([]string{"check", t.save(proposed), "--bundles", root, "--olm", pick(t, "v1", "v0")},
			pick(t, nil, []string{"--baseline", t.save(base)}, t.candidate(proposed)))
		if code, _, _ := t.exec(append(args, "--offline")...); code == 2 {
			t.Skip("the candidate follows a bundle that was pruned")
		}
		checked := edgesOf(t.report(args...))
		for _, format := range []string{"table", "markdown", "github", "junit", "sarif"} {
			_, text := t.run(append(args, "-o", format)...)
			for _, command := range printedCommands(format, text) {
				ran[format]++
				split, err := exec.CommandContext(t.Context(), shell, "-c", `printf '%s\n' `+command).Output()
				t.must(err)
				words := strings.Split(strings.TrimSpace(string(split)), "\n")[1:]
				code, out, errs := t.exec(words...)
				if code == 2 {
					t.Fatalf("%s: %s", command, errs)
				}
				if words[0] != "explain" {
					continue
				}
				if want := words[3] + ": " + string(checked[result.Hop{From: words[2], To: words[3]}].Verdict); !strings.Contains(out, want) {
					t.Errorf("%s does not say %q:\n%s", command, want, out)
				}
			}
		}
	})
	if len(ran) < 5 {
		t.Errorf("some format printed no command: %v", ran)
	}
}
