package promises

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// pullRequest is a change to a repository.
type pullRequest struct {
	kind          string
	before, after kept
	// published is the repository once the pipeline has acted, and all is rendered.
	published kept
	// mended is the repository before the change, but with no broken file.
	mended kept
	// added is the version of the new folder, if there is one.
	added string
}

func (t *trial) pullRequest() pullRequest {
	before := t.repository()
	pr := pullRequest{kind: pick(t, "add", "add", "add", "add", "edit", "rewire", "remove", "remove", "break", "mend", "mend and add", "withdraw"), before: before, mended: before, after: before.clone()}
	after, some := &pr.after, pick(t, before.versions()...)
	switch f := before.folders[some]; pr.kind {
	case "add":
		pr.added, f = t.newFolder(before)
		after.folders[pr.added] = f
	case "edit":
		f.traits = t.vary(t.vary(f.traits))
		after.folders[some] = f
	case "rewire":
		f.entry.Replaces, f.entry.SkipRange = pick(t, "", named(pick(t, before.versions()...)), f.entry.Replaces), pick(t, "", "<"+some)
		f.channels = pick(t, f.channels, []string{"stable", "fast"})
		after.folders[some] = f
		after.list(some)
	case "remove":
		delete(after.folders, some)
		delete(after.listed, some)
	case "withdraw":
		after.folders, after.listed = nil, nil
	case "break", "mend", "mend and add":
		files := []string{home + "/" + some + "/manifests/csv.json", home + "/" + some + "/metadata/annotations.yaml"}
		if before.mode != defaultMode {
			files = append(files, home+"/ci.yaml")
		}
		if before.hasTemplate() {
			files = append(files, home+"/catalog-templates/t.yaml", home+"/catalog-templates/t.yaml")
		}
		if before.hasTemplate() && before.rendered {
			files = append(files, "catalogs/"+before.releases[0]+"/"+fixture.PackageName+"/catalog.json")
		}
		if pr.kind == "break" {
			after.broken = pick(t, files...)
		} else {
			pr.before.broken = pick(t, files...)
		}
		if pr.kind == "mend and add" {
			pr.added, f = t.newFolder(before)
			f.configured = false
			after.folders[pr.added] = f
			after.list(pr.added)
		}
	}
	if pr.kind != "add" && t.oneIn(2) {
		after.catalogued = after.listed
	}
	pr.published = after.clone()
	if pr.added != "" && after.folders[pr.added].configured {
		pr.published.list(pr.added)
	}
	pr.published.catalogued = pr.published.listed
	return pr
}

// outcome is what a run says of a change.
type outcome struct {
	code int
	// failing names each edge, stranded bundle and defect that fails, on each release.
	failing sets.Set[string]
	report  *result.Report
	said    string
}

func (t *trial) outcome(args ...string) outcome {
	code, stdout, stderr := t.exec(slices.Concat([]string{"check"}, args, []string{"--offline", "--no-cache", "--prove=false", "-o", "json"})...)
	o := outcome{code: code, failing: sets.New[string](), report: &result.Report{}, said: stderr}
	if code == 2 {
		return o
	}
	t.must(json.Unmarshal([]byte(stdout), o.report))
	o.failing = failuresOf(o.report, func(fails bool, _ string) bool { return fails })
	for _, p := range o.report.Packages {
		for _, problem := range p.Problems {
			o.said += fmt.Sprintf("%v %s: %s\n", p.OpenShift, problem.Kind, problem.Message)
		}
	}
	return o
}

// failuresOf lists what counts, given whether it fails the run and what kind of thing it is.
func failuresOf(r *result.Report, counts func(fails bool, kind string) bool) sets.Set[string] {
	all := sets.New[string]()
	for _, p := range r.Packages {
		note := func(counted bool, words ...string) {
			for _, release := range p.OpenShift {
				if counted {
					all.Insert(release + " " + strings.Join(words, " "))
				}
			}
		}
		for _, e := range p.Edges {
			note(counts(e.Fails, "edge"), "edge", e.From, e.To)
		}
		for _, s := range p.Stranded {
			note(counts(s.Fails, "stranded"), "stranded", s.Channel, s.Bundle)
		}
		for _, problem := range p.Problems {
			note(counts(problem.Fails, problem.Kind), "defect", problem.Kind, problem.Channel, problem.Bundle)
		}
	}
	return all
}

func (o outcome) String() string {
	return fmt.Sprintf("exit %d, failing %q\n%s", o.code, sets.List(o.failing), o.said)
}

func (t *trial) mustAgree(pr pullRequest, who string, want, got outcome) {
	t.Helper()
	// A candidate that could not be checked is an error, where the same folder in a pull request leaves the run incomplete.
	if got.code == 2 && strings.Contains(who, "--candidate") && strings.Contains(got.said, "candidate: ") {
		got.code = 3
	}
	if got.code != want.code || !got.failing.Equal(want.failing) {
		t.Errorf("%s disagrees with --since on %+v\n--since: %v\n%s: %v", who, pr, want, who, got)
	}
}

// commitFirst makes a git repository, whose branch main holds k.
func (t *trial) commitFirst(root string, k kept) {
	t.lay(root, k)
	fixture.Git(t, root, "init", "--quiet", "--initial-branch", "main")
	fixture.Commit(t, root)
}

func TestEveryWayToNameAChangeAgrees(t *testing.T) {
	seen := map[string]int{}
	all := exploreSeeds(t, 100, func(t *trial) {
		pr, root := t.pullRequest(), t.newPath()
		t.commitFirst(root, pr.before)
		whole := t.outcome(root)
		saved, err := json.Marshal(whole.report)
		t.must(err)

		t.lay(root, pr.after)
		since := t.outcome(root, "--since", "main")
		before := t.lay(t.newPath(), pr.before)
		t.mustAgree(pr, "--baseline", since, t.outcome(root, "--baseline", before))
		if pr.kind == "add" {
			folder := filepath.Join(root, home, pr.added)
			t.mustAgree(pr, "--candidate in its place", since, t.outcome(root, "--candidate", folder))
			t.mustAgree(pr, "--candidate from elsewhere", since, t.outcome(before, "--candidate", folder))
		}
		// A report holds no bundles, so it cannot doubt an edge from one that was edited after it was published.
		mayPass := since.code == 0 || since.code == 3 && pr.kind == "edit"
		if got := t.outcome(root, "--baseline", t.write(saved)); got.code == 0 && !mayPass || got.code == 2 {
			t.Errorf("a saved report passes %+v\n--since: %v\nsaved: %v", pr, since, got)
		}
		strict := since
		// The summary counts an upgrade at its worst, so it may lack one that is a warning on some releases only.
		if since.report.Summary.Warned > 0 || slices.ContainsFunc(since.report.Packages, func(p result.Package) bool {
			return slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return e.Warned != "" })
		}) {
			strict = t.outcome(root, "--since", "main", "--warn", "none")
		}
		if pr.kind != "mend and add" {
			t.compareWithWholeAudits(pr, strict, whole)
		} else if alone := t.outcome(root, "--baseline", t.lay(t.newPath(), pr.mended)); alone.code != 0 && since.code == 0 {
			t.Errorf("to mend a file excuses the rest of %+v\nwithout the mend: %v", pr, alone)
		}
		seen[fmt.Sprint(pr.kind, " ", since.code)]++
	})
	if !all {
		return
	}
	for _, want := range []string{"add 0", "add 1", "add 3", "edit 0", "edit 3", "rewire 1", "remove 1", "break 3", "mend 0", "withdraw 1"} {
		if seen[want] == 0 && !t.Failed() {
			t.Errorf("no seed gives %q, of %v", want, slices.Sorted(maps.Keys(seen)))
		}
	}
}

func TestAWarningTakesNoWorkingStepAway(t *testing.T) {
	seen := map[string]int{}
	all := exploreSeeds(t, 60, func(t *trial) {
		pr, root := t.wideRelease(), t.newPath()
		t.commitFirst(root, pr.before)
		before := t.outcome(root)
		t.lay(root, pr.after)
		since := t.outcome(root, "--since", "main")
		t.mustAgree(pr, "--baseline", since, t.outcome(root, "--baseline", t.lay(t.newPath(), pr.before)))
		t.mustAgree(pr, "--candidate", since, t.outcome(root, "--candidate", filepath.Join(root, home, pr.added)))
		seen[fmt.Sprint("exit ", since.code, ", warned ", since.report.Summary.Warned > 0)]++
		if since.code != 0 {
			return
		}
		if strict := t.outcome(root, "--since", "main", "--warn", "none"); strict.report.Summary.Failing != since.report.Summary.Warned {
			t.Errorf("%d warnings are not the failures of --warn none in %+v\n%v", since.report.Summary.Warned, pr, strict)
		}
		was, is := ownSteps(before.report), ownSteps(t.outcome(root).report)
		for step, verdict := range is {
			if verdict == result.Rejected && was[step] != "" && was[step] != result.Rejected {
				t.Errorf("the run passes, but the step of %q was %s and is rejected in %+v", step, was[step], pr)
			}
		}
	})
	if !all {
		return
	}
	for _, want := range []string{"exit 0, warned true", "exit 0, warned false", "exit 1, warned false"} {
		if seen[want] == 0 && !t.Failed() {
			t.Errorf("no seed gives %q, of %v", want, seen)
		}
	}
}

// wideRelease adds a bundle that offers upgrades from far back, to bundles that often differ.
func (t *trial) wideRelease() pullRequest {
	before := t.repository()
	before.mode = pick(t, replacesMode, semverMode)
	var head folder
	for _, version := range before.versions() {
		f := before.folders[version]
		f.traits = pick(t, head.traits, t.vary(head.traits), t.vary(t.vary(head.traits)))
		before.folders[version], head = f, f
	}
	pr := pullRequest{kind: "add", before: before, after: before.clone(), added: "1.9.0"}
	head.entry.Name, head.entry.Replaces, head.entry.SkipRange = named(pr.added), head.entry.Name, pick(t, "<1.9.0", ">=1.2.0 <1.9.0")
	head.traits = pick(t, head.traits, head.traits, head.traits, t.vary(head.traits))
	pr.after.folders[pr.added] = head
	return pr
}

// ownSteps gives the verdict of the step that each OLM takes by itself, from each bundle, in each channel and on each release.
func ownSteps(r *result.Report) map[string]result.Verdict {
	steps := map[string]result.Verdict{}
	for i := range r.Packages {
		p := &r.Packages[i]
		for _, line := range r.Platform(p).Lines() {
			for _, e := range survey.Reopen(p).Under(line).Edges {
				for _, channel := range e.ChosenIn {
					for _, release := range p.OpenShift {
						steps[strings.Join([]string{release, line.Line(), channel, e.From}, " ")] = e.Verdict
					}
				}
			}
		}
	}
	return steps
}

// compareWithWholeAudits takes the plain difference between audits of the repository before the change, and once it is published.
func (t *trial) compareWithWholeAudits(pr pullRequest, since, before outcome) {
	t.Helper()
	switch isWaiting := pr.added != "" && pr.after.hasTemplate() && !pr.after.folders[pr.added].configured; {
	case pr.kind == "break" && (since.code != 3 || since.failing.Len() > 0):
		t.Errorf("a file that does not parse must leave the run incomplete, and fail nothing: %+v\n%v", pr, since)
		return
	case pr.kind == "mend" && since.code != 0:
		t.Errorf("the change that mends a file must pass: %+v\n%v", pr, since)
		return
	case isWaiting && slices.ContainsFunc(sets.List(since.failing), func(what string) bool { return !strings.Contains(what, " edge ") }):
		t.Errorf("a folder that nothing publishes breaks the graph: %+v\n%v", pr, since)
		return
	case pr.kind == "break", pr.kind == "mend", isWaiting:
		return
	}
	after := t.outcome(t.lay(t.newPath(), pr.published))
	isBad := func(fails bool, kind string) bool { return fails || kind == "stranded" || rule.IsFatal(kind) }
	was, is := failuresOf(before.report, isBad), failuresOf(after.report, isBad)
	added := is.Difference(was)
	for what := range added {
		// A bundle that had no way into a channel has lost none, if its first is rejected.
		if words := strings.Fields(what); words[1] == "stranded" && !channelsOf(before.report, words[0], words[3], true).Has(words[2]) &&
			!channelsOf(after.report, words[0], words[3], false).Has(words[2]) {
			added.Delete(what)
		}
	}
	// The pipeline would refuse such a bundle, so there is nothing to take the difference with.
	if pr.added != "" && pr.isRefused(after.report) {
		if since.code == 0 && added.Len() > 0 {
			t.Errorf("--since passes a bundle that has no place: %+v\n%v", pr, since)
		}
		return
	}
	if since.code == 3 && pr.kind != "edit" && pr.kind != "rewire" {
		t.Errorf("--since leaves unchecked what a whole audit can check, in %+v\n%v", pr, since)
	}
	if missed := added.Difference(since.failing); missed.Len() > 0 && pr.kind != "edit" || added.Len() > 0 && since.code == 0 {
		t.Errorf("--since misses %q in %+v\n%v", sets.List(missed), pr, since)
	}
	// A whole audit knows nothing of the bundles that clusters still run, nor tells a known failure from one that has got worse.
	for _, what := range sets.List(since.failing.Difference(added)) {
		words := strings.Fields(what)
		gone := words[1] != "defect" && slices.ContainsFunc(words[2:], func(name string) bool {
			return !channelsOf(after.report, words[0], name, true).IsSuperset(channelsOf(before.report, words[0], name, true))
		})
		if !gone && !is.Has(what) {
			t.Errorf("--since fails for %q, which a whole audit does not find, in %+v\n%v", what, pr, since)
		}
		if !gone && pr.kind == "add" && words[1] == "edge" && len(pr.after.folders[pr.added].channels) == 1 && pr.after.folders[pr.added].channels[0] == "stable" {
			t.Errorf("--since fails for the old %q in %+v\n%v", what, pr, since)
		}
	}
}

// channelsOf names the channels of a release that list a bundle, or with orSource, that offer an upgrade from it.
func channelsOf(r *result.Report, release, bundle string, orSource bool) sets.Set[string] {
	channels := sets.New[string]()
	for _, p := range r.Packages {
		for _, c := range p.Channels {
			isEntry := slices.ContainsFunc(c.Entries, func(e result.Entry) bool { return e.Bundle == bundle })
			isSource := slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return e.From == bundle && slices.Contains(e.Channels, c.Name) })
			if slices.Contains(p.OpenShift, release) && (isEntry || orSource && isSource) {
				channels.Insert(c.Name)
			}
		}
	}
	return channels
}

// String leaves out what the change does not touch.
func (pr pullRequest) String() string {
	text := fmt.Sprintf("%s in %q on %v, rendered %t, with %v", pr.kind, pr.before.mode, pr.before.releases, pr.before.rendered, pr.before.folders)
	for version, f := range pr.after.folders {
		if fmt.Sprint(f) != fmt.Sprint(pr.before.folders[version]) {
			text += fmt.Sprintf("\nnow %+v", f)
		}
	}
	return text + fmt.Sprintf("\nleaving %v, broken %q", pr.after.versions(), pr.before.broken+pr.after.broken)
}

// isRefused reports whether, once published, the new bundle is in no catalog, or on some release has no upgrade into it though it asks for one.
func (pr pullRequest) isRefused(published *result.Report) bool {
	name, held := named(pr.added), false
	for _, p := range published.Packages {
		if !slices.ContainsFunc(p.Bundles, func(b result.Bundle) bool { return b.Name == name }) {
			continue
		}
		held = true
		leftOut := slices.ContainsFunc(p.Problems, func(problem result.Problem) bool { return problem.Kind == rule.LeftOut && problem.Bundle == name })
		entry := pr.after.folders[pr.added].entry
		if asks := entry.Replaces+entry.SkipRange != "" || len(entry.Skips) > 0; leftOut || asks && !slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return e.To == name }) {
			return true
		}
	}
	return !held
}
