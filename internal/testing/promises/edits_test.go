package promises

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/catalog-audit/catalog-audit/internal/base/lists"
	"github.com/catalog-audit/catalog-audit/internal/gate/release"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// faulty is a git work tree with a change that is not committed.
type faulty struct {
	*trial
	root string
	// args name the source and the change, and gate holds the flags that only some commands take.
	args, gate []string
	// published lists the versions from before the change.
	published []string
	about     string
	// built is the program, which checks each change before and after an edit.
	built string
}

func TestEveryEditDoesWhatItPromises(t *testing.T) {
	seen, built := map[string]int{}, filepath.Join(t.TempDir(), "catalog-audit.exe")
	if said, err := exec.CommandContext(t.Context(), "go", "build", "-o", built, "../../../cmd/catalog-audit").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	// The kinds of change take turns, so that few seeds reach every kind of edit.
	kinds := []string{"no replaces", "mistyped", "skips", "too new", "new selector", "wide", "any", "any in a catalog", "prunes"}
	all := exploreSeeds(t, 3*len(kinds), func(t *trial) {
		turn, err := strconv.Atoi(filepath.Base(t.Name())) // the seed
		t.must(err)
		f := t.faulty(kinds[turn%len(kinds)], turn/len(kinds))
		f.built = built
		t.Chdir(f.root) // where fix makes the config file
		start, before := f.files(), f.check()
		for _, edit := range f.editsShown(before) {
			routes := f.routes()
			f.apply(edit.Root, edit.Patch)
			f.renderAgain(edit.Render)
			f.mustHaveMended(edit, before, f.check())
			if lost := routes.Difference(f.routes()); lost.Len() > 0 {
				f.Errorf("the routes %q are lost in %s\n%s", sets.List(lost), f.about, edit.Patch)
			}
			f.restore(start)
			for _, kind := range kindsOfEdit() {
				if regexp.MustCompile(kind).MatchString(edit.Summary + " " + edit.File + " " + strings.Join(edit.Render, " ")) {
					seen[kind]++
				}
			}
		}
		code := f.fixTwice(start, before)
		if seen[fmt.Sprint(before.code, " to ", code)]++; code != 0 {
			seen[fmt.Sprint("waived to ", f.fixTwice(start, before, "--waive", "It's known: see #1"))]++
		}
	})
	if !all {
		return
	}
	t.Log(seen)
	for _, want := range append(kindsOfEdit(), "1 to 0", "1 to 1", "waived to 0") {
		if seen[want] == 0 && !t.Failed() {
			t.Errorf("no seed gives %q", want)
		}
	}
}

// kindsOfEdit are patterns for an edit's summary, followed by its file and what it has rendered again.
func kindsOfEdit() []string {
	return []string{
		`Let \S+ replace [^\s,]+\. `, `Let \S+ replace \S+, and not`, `out of the skips`, `Give \S+ the skipRange`, `Change the skipRange`,
		`Set com.redhat.openshift.versions`, `a template of its own`, `out of the template`, `Rename the Deployment`,
		`csv\.json`, `release-config\.yaml`, `t\.yaml .*catalog\.json`, `kept\.json`,
	}
}

// faulty makes a change of some kind. The round decides where a new bundle's edges are written: in its CSV, its release-config.yaml or the template.
func (t *trial) faulty(kind string, round int) (f *faulty) {
	mode, inTemplate := []string{replacesMode, basic, basic}[round%3], round%3 == 2
	switch kind {
	case "any in a catalog", "prunes":
		f = t.faultyCatalog(kind == "prunes", round%3 == 1)
	case "any":
		f = t.faultyRepository(t.pullRequest(), inTemplate)
	case "wide":
		f = t.faultyRepository(t.wideRelease(), false)
	default:
		f = t.faultyRepository(t.slip(kind, mode), inTemplate)
	}
	if kind == "wide" || t.oneIn(2) {
		f.gate = []string{"--warn", "none"}
	}
	return f
}

func (t *trial) faultyRepository(pr pullRequest, inTemplate bool) *faulty {
	f := &faulty{trial: t, root: t.newPath(), published: pr.before.versions()}
	f.args = []string{f.root, "--since", "main"}
	t.commitFirst(f.root, pr.before)
	if pr.added != "" && pr.after.mode == basic && inTemplate {
		added := pr.after.folders[pr.added]
		added.configured = false
		pr.after.folders[pr.added] = added
		pr.after.list(pr.added)
		pr.after.catalogued = pr.after.listed
	}
	t.lay(f.root, pr.after)
	f.about = pr.String()
	switch csv := filepath.Join(home, pr.added, "manifests/csv.json"); pr.kind {
	case "too new":
		t.put(f.root, csv, []byte(strings.Replace(f.files()[csv], `"spec":{`, `"spec":{"minKubeVersion":"1.30.0",`, 1)))
	case "new selector":
		t.put(f.root, csv, []byte(strings.ReplaceAll(f.files()[csv], `"app":`, `"name":`)))
	}
	return f
}

// slip adds a bundle that ships what the head does, with one of the mistakes that authors make.
func (t *trial) slip(kind, mode string) pullRequest {
	before := t.repository()
	for kind == "skips" && len(before.folders) < 3 {
		before = t.repository()
	}
	before.mode = mode
	versions := before.versions()
	added := before.folders[versions[len(versions)-1]]
	added.entry.Name, added.entry.Replaces, added.entry.SkipRange, added.configured = named("1.9.0"), added.entry.Name, "", mode == basic
	switch kind {
	case "no replaces":
		added.entry.Replaces = ""
	case "mistyped":
		added.entry.Replaces = strings.Replace(added.entry.Replaces, ".v", ".", 1)
	case "skips":
		added.entry.Skips = lists.Map(versions[t.IntN(2):len(versions)-t.IntN(2)], named)
	case "too new":
		before.releases = []string{"v4.16", "v4.18"}
	}
	pr := pullRequest{kind: kind, before: before, after: before.clone(), added: "1.9.0"}
	pr.after.folders[pr.added] = added
	return pr
}

// faultyCatalog changes a catalog that is kept by hand. To prune it is to keep only a new bundle.
func (t *trial) faultyCatalog(prunes, withRange bool) *faulty {
	before := t.generate()
	after := t.change(t.change(before))
	for i, listed := range before.bundles {
		if prunes && i > 0 { // so that an upgrade from far back may pass
			listed.traits = before.bundles[1].traits
			before.bundles[i] = listed
		}
	}
	if last := slices.Max(before.indexes()); prunes {
		after.bundles, after.channels = map[int]listing{last + 1: before.bundles[last]}, map[string][]declcfg.ChannelEntry{}
		entry := declcfg.ChannelEntry{Name: name(last + 1), Replaces: name(last)}
		if withRange {
			entry.SkipRange = "=" + version(last)
		}
		for channel := range before.channels {
			after.channels[channel] = []declcfg.ChannelEntry{entry}
		}
	}
	f := &faulty{trial: t, root: t.newPath(), published: lists.Map(before.indexes(), version), about: fmt.Sprintf("the change from %v to %v", before, after)}
	f.args = []string{filepath.Join(f.root, "kept.json"), "--since", "main", "--config", filepath.Join(f.root, "config.yaml")}
	t.put(f.root, "config.yaml", []byte("version: 1 # the format\n"))
	t.must(os.Rename(t.save(before), f.args[0]))
	fixture.Git(t, f.root, "init", "--quiet", "--initial-branch", "main")
	fixture.Commit(t, f.root)
	t.must(os.Rename(t.save(after), f.args[0]))
	return f
}

func (f *faulty) check() outcome {
	outside := *f.trial
	outside.binary = f.built
	return outside.outcome(slices.Concat(f.args, f.gate)...)
}

// editsShown has each distinct patch of check, and of explain for the first upgrade that fails.
func (f *faulty) editsShown(checked outcome) []result.Edit {
	edits := checked.report.Edits
	for _, p := range checked.report.Packages {
		if i := slices.IndexFunc(p.Edges, func(e result.Edge) bool { return e.Fails }); i >= 0 {
			args := slices.Concat([]string{"explain"}, f.args, f.gate, []string{p.Edges[i].From, p.Edges[i].To, "--prove=false"})
			edits = slices.Concat(edits, f.report(args...).Edits)
			break
		}
	}
	byPatch := lists.Group(lists.Filter(edits, func(e result.Edit) bool { return e.Patch != "" }), func(e result.Edit) string { return e.Patch })
	return lists.Map(byPatch, func(same []result.Edit) result.Edit { return same[0] })
}

// files has the text of each, by its path in the work tree.
func (f *faulty) files() map[string]string {
	texts := map[string]string{}
	f.must(fs.WalkDir(os.DirFS(f.root), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == ".git" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(f.root, path))
			texts[path] = string(text)
		}
		return err
	}))
	return texts
}

func (f *faulty) restore(texts map[string]string) {
	for path, text := range f.files() {
		if was, existed := texts[path]; !existed {
			f.must(os.Remove(filepath.Join(f.root, path)))
		} else if was != text {
			f.put(f.root, path, []byte(was))
		}
	}
}

// apply also requires that a patch leaves alone the generated catalogs, the CRDs and the folders of published bundles.
func (f *faulty) apply(root, patch string) {
	before := f.files()
	fixture.Git(f, root, "apply", f.write([]byte(patch)))
	for path, text := range f.files() {
		isPublished := slices.ContainsFunc(f.published, func(version string) bool { return strings.HasPrefix(path, home+"/"+version+"/") })
		if text != before[path] && (isPublished || strings.HasPrefix(path, "catalogs/") || strings.HasSuffix(path, "/crd.json")) {
			f.Errorf("the patch touches %s in %s\n%s", path, f.about, patch)
		}
	}
}

func (f *faulty) renderAgain(catalogs []string) {
	for _, catalog := range catalogs {
		files, release := f.files(), filepath.Base(filepath.Dir(filepath.Dir(catalog)))
		template := cmp.Or(files[home+"/catalog-templates/t-"+release+".yaml"], files[home+"/catalog-templates/t.yaml"])
		f.must(os.WriteFile(catalog, f.render([]byte(template)), 0o644))
	}
}

// routes names each release, OLM and channel in which path finds a way from a published bundle to the head.
func (f *faulty) routes() sets.Set[string] {
	all := sets.New[string]()
	for _, version := range f.published {
		code, text, _ := f.exec(slices.Concat([]string{"path"}, f.args, []string{named(version), "--offline", "--no-cache", "-o", "json"})...)
		if code == 2 { // the change has removed that bundle
			continue
		}
		var out struct{ Routes []result.Route }
		f.must(json.Unmarshal([]byte(text), &out))
		for _, r := range lists.Filter(out.Routes, func(r result.Route) bool { return r.Status != result.NoRoute }) {
			for _, name := range onReleases(r.OpenShift) {
				all.Insert(strings.Join([]string{name, r.OLM, r.Channel, r.From}, " "))
			}
		}
	}
	return all
}

// troublesOf words what counts against a run as an edit's Mends does, each with its releases.
func troublesOf(r *result.Report) map[string]sets.Set[string] {
	all := map[string]sets.Set[string]{}
	for _, p := range r.Packages {
		note := func(counts bool, format string, args ...any) {
			if text := fmt.Sprintf(format, args...); counts {
				all[text] = sets.New(onReleases(p.OpenShift)...).Union(all[text])
			}
		}
		for _, e := range p.Edges {
			note(e.Fails || e.Change == result.New && e.Unchecked(), "the upgrade from %s to %s", e.From, e.To)
		}
		for _, s := range p.Stranded {
			note(s.Fails, "the route from %s to the head of channel %s", s.Bundle, s.Channel)
		}
		for _, problem := range p.Problems {
			subject := cmp.Or(strings.TrimSuffix("bundle "+problem.Bundle, "bundle "), strings.TrimSuffix("channel "+problem.Channel, "channel "), "package")
			note(problem.Fails || problem.Unchecked, "the %s (problem: %s)", subject, problem.Kind)
		}
	}
	return all
}

// offeredOn names the releases on which a report has an upgrade, which is worded as in troublesOf.
func offeredOn(r *result.Report, upgrade string) sets.Set[string] {
	releases := sets.New[string]()
	for _, p := range r.Packages {
		if slices.ContainsFunc(p.Edges, func(e result.Edge) bool { return upgrade == "the upgrade from "+e.From+" to "+e.To }) {
			releases.Insert(onReleases(p.OpenShift)...)
		}
	}
	return releases
}

// unfold gives a phrase for each of the bundles that a phrase names together.
func unfold(phrase string) []string {
	parts := regexp.MustCompile(`^(the \w+)s( from | )((?:\S+, )*\S+ and \S+)( .*)$`).FindStringSubmatch(phrase)
	if parts == nil {
		return []string{phrase}
	}
	return lists.Map(regexp.MustCompile(`, | and `).Split(parts[3], -1), func(bundle string) string { return parts[1] + parts[2] + bundle + parts[4] })
}

// onReleases has one empty name for a target that is not OpenShift.
func onReleases(names []string) []string {
	if len(names) == 0 {
		return []string{""}
	}
	return names
}

func (f *faulty) mustHaveMended(edit result.Edit, before, after outcome) {
	f.Helper()
	complain := func(format string, args ...any) {
		f.Helper()
		f.Errorf("%s, in %s\n%s%s\nbefore: %v\nafter: %v", fmt.Sprintf(format, args...), f.about, edit.Patch, edit.Summary, before, after)
	}
	was, is := troublesOf(before.report), troublesOf(after.report)
	if len(edit.Mends) == 0 || after.code == 2 || (edit.Remaining == 0) != (len(is) == 0) {
		complain("the edit mends %q and leaves %d", edit.Mends, edit.Remaining)
	}
	for _, line := range slices.Concat(lists.Map(edit.Mends, unfold)...) {
		text, words, isLimited := strings.Cut(line, ", on OpenShift ")
		text, isWithdrawn := strings.CutSuffix(text, " (no longer offered)")
		releases := sets.List(was[text])
		if isLimited {
			var err error
			releases, err = release.ParseOpenShift(words)
			f.must(err)
		}
		if len(releases) == 0 || is[text].HasAny(releases...) {
			complain("it has not mended %s", line)
		}
		if strings.HasPrefix(text, "the upgrade from ") && isWithdrawn == offeredOn(after.report, text).HasAny(releases...) {
			complain("it is wrong about whether the catalog still offers %s", line)
		}
	}
	if added := newTroubles(before, after); len(added) > 0 {
		complain("it is new that %q", added)
	}
}

func newTroubles(before, after outcome) []string {
	was, is := troublesOf(before.report), troublesOf(after.report)
	return lists.Filter(slices.Sorted(maps.Keys(is)), func(text string) bool { return !was[text].IsSuperset(is[text]) })
}

// fixTwice holds fix to its patch and its exit code, which it returns.
func (f *faulty) fixTwice(start map[string]string, before outcome, flags ...string) int {
	defer f.restore(start)
	args := slices.Concat([]string{"fix"}, f.args, f.gate, flags, []string{"--offline", "--no-cache", "--prove=false"})
	code, patch, said := f.exec(args...)
	if !maps.Equal(f.files(), start) {
		f.Fatalf("fix writes without --write in %s", f.about)
	}
	after := before
	if patch != "" {
		f.apply(f.root, patch)
		patched := f.files()
		f.restore(start)
		if written, printed, _ := f.exec(append(args, "--write")...); written != code || printed != patch || !maps.Equal(f.files(), patched) {
			f.Errorf("--write differs from the patch in %s\n%s", f.about, patch)
		}
		mustBeDone := func(when string) {
			if _, again, why := f.exec(args...); again != "" {
				f.Errorf("%s, a second fix has more to do in %s\n%s%s\nand then:\n%s%s", when, f.about, patch, said, again, why)
			}
		}
		render := regexp.MustCompile(`Render again from its template: (.*)`).FindAllStringSubmatch(said, -1)
		if len(render) > 0 {
			mustBeDone("before the catalogs are rendered")
		}
		f.renderAgain(lists.Map(render, func(match []string) string { return match[1] }))
		mustBeDone("after the patch")
		after = f.check()
	}
	if after.code != code || len(newTroubles(before, after)) > 0 {
		f.Errorf("fix exits with %d in %s\n%s%s\nbefore: %v\nafter: %v", code, f.about, patch, said, before, after)
	}
	for _, edit := range before.report.Edits {
		if edit.Patch != "" && !strings.Contains(said, edit.Summary) {
			f.Errorf("fix lacks the edit that check shows in %s\n%s\n%s", f.about, edit.Summary, said)
		}
	}
	hasDefect := slices.ContainsFunc(after.report.Packages, func(p result.Package) bool {
		return slices.ContainsFunc(p.Problems, func(problem result.Problem) bool { return problem.Fails })
	})
	if hasDefect && len(after.report.Waivers) > 0 {
		f.Errorf("fix waives in a catalog that opm refuses, in %s\n%s", f.about, patch)
	}
	if slices.ContainsFunc(after.report.Waivers, func(w result.Waiver) bool { return w.Status != result.WaiverUsed }) {
		f.Errorf("fix adds a waiver that is not used, in %s\n%s", f.about, patch)
	}
	return code
}
