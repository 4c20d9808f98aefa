package promises

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/gate/rule"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/catalog-audit/catalog-audit/pkg/report"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// The upgrade from plain to retyped is rejected under OLM v1.
var plain, retyped = traits{}, traits{size: 3}

// chain is a channel in which each release replaces the one before.
func chain(releases ...traits) generated {
	g := generated{map[int]listing{}, map[string][]declcfg.ChannelEntry{}}
	for i, release := range releases {
		entry := declcfg.ChannelEntry{Name: name(i)}
		if i > 0 {
			entry.Replaces = name(i - 1)
		}
		g.bundles[i], g.channels["stable"] = listing{traits: release}, append(g.channels["stable"], entry)
	}
	return g
}

func (g generated) unreadable() generated {
	g = g.clone()
	for i, listed := range g.bundles {
		listed.bare = true
		g.bundles[i] = listed
	}
	return g
}

// expect runs a command, and looks for its exit code and for each phrase.
func (t *trial) expect(code int, args []string, phrases ...string) {
	t.Helper()
	got, stdout, stderr := t.exec(slices.Concat(args, []string{"--offline", "--no-cache"})...)
	if got != code {
		t.Errorf("%q exits %d, want %d:\n%s%s", args, got, code, stdout, stderr)
	}
	text := strings.Join(strings.Fields(strings.ReplaceAll(stdout+stderr, "\\\n", "")), " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q does not say %q:\n%s%s", args, phrase, stdout, stderr)
		}
	}
}

func words(args ...string) []string { return args }

func TestAnOutageExcusesOnlyWhatTheChangeLeavesAlone(test *testing.T) {
	t := newTrial(test, 0)
	base := chain(plain, retyped, plain)
	base.channels["stable"][2].Skips = []string{name(0)}
	withoutSkip := chain(plain, retyped, plain)
	t.expect(1, words("check", t.save(withoutSkip), "--baseline", t.save(base)), "newly stranded")
	t.expect(3, words("check", t.save(withoutSkip.unreadable()), "--baseline", t.save(base.unreadable())))

	older, newer := chain(plain, plain), chain(plain, plain, plain)
	older.bundles[0], newer.bundles[0] = listing{bare: true}, listing{bare: true}
	t.expect(0, words("check", t.save(newer), "--baseline", t.save(older)), "1 unknown")
	t.expect(0, words("explain", t.save(newer), name(0), name(1), "--baseline", t.save(older)))

	_, saved := t.run("check", t.save(older), "-o", "json")
	t.expect(3, words("check", t.save(older), "--baseline", t.write([]byte(saved))))
}

func TestAnOldFolderDoesNotHideAChange(test *testing.T) {
	t := newTrial(test, 0)
	base, proposed, root := chain(plain, plain), chain(plain, retyped), t.newPath()
	folder := t.folder(root, 1, plain)
	t.expect(1, words("check", t.save(proposed), "--baseline", t.save(base), "--bundles", root), folder, "what the catalog now has for "+name(1))
	t.expect(3, words("check", t.save(proposed), "--bundles", root), folder, "inline objects of "+name(1))

	proposed.bundles[1] = listing{traits: retyped, build: 1, bare: true}
	t.expect(3, words("check", t.save(proposed), "--baseline", t.save(base), "--bundles", root), folder, "build1:2.0.0")
}

func TestDifferingFoldersAreBothNamed(test *testing.T) {
	for code, other := range map[int]traits{0: {extra: 1}, 3: retyped} {
		t := newTrial(test, 0)
		root := t.newPath()
		t.folder(root, 0, plain)
		tagged, rebuilt := t.folder(root, 1, plain), filepath.Join(root, "rebuilt")
		t.must(os.Rename(t.folder(t.newPath(), 1, other), rebuilt))
		args := words("check", t.save(chain(plain, plain).unreadable()), "--bundles", root)
		t.expect(code, args, tagged, rebuilt)
		t.must(os.WriteFile(filepath.Join(rebuilt, "metadata", "annotations.yaml"), []byte("annotations: ["), 0o644))
		t.expect(3, args, tagged, rebuilt)
	}
}

func TestACandidateWhoseEdgesMatchNothingIsAnError(test *testing.T) {
	t := newTrial(test, 0)
	catalog := t.save(chain(plain, plain))
	declaring := func(csv string) string {
		release, path := plain.release(), t.newPath()
		release.CSV = json.RawMessage(csv)
		t.must(os.CopyFS(path, release.BundleFiles(t, 2)))
		return path
	}
	for _, csv := range []string{
		`{"spec": {"replaces": "widgets.2.0.0"}}`, `{"spec": {"skips": ["widgets.2.0.0"]}}`, `{"metadata": {"annotations": {"olm.skipRange": ">7.0.0"}}}`,
	} {
		t.expect(2, words("check", catalog, "--candidate", declaring(csv)), "no upgrade to "+name(2)+" was checked")
	}
	silent := declaring(`{}`)
	for flag, value := range map[string]string{"--replaces": "widgets.2.0.0", "--skips": "widgets.2.0.0", "--skip-range": ">7.0.0"} {
		t.expect(2, words("check", catalog, "--candidate", silent, flag, value), "no upgrade to "+name(2)+" was checked")
	}
	listed := chain(plain, plain, plain)
	listed.channels["stable"][2].Replaces = "widgets.2.0.0"
	t.expect(1, words("check", t.save(listed), "--candidate", silent), "did you mean")

	elsewhere := t.write([]byte(`{"schema": "olm.package", "name": "sprockets"}`))
	t.expect(2, words("check", elsewhere, "--candidate", silent, "--candidate-channel", "stable", "--replaces", name(1)), "no package widgets")
	t.expect(0, words("check", elsewhere, "--candidate", silent, "--candidate-channel", "stable"), "so none was checked")

	t.expect(0, words("check", catalog, "--candidate", silent, "--replaces", name(1), "--skips", "widgets.v1.5.0"), "no bundle widgets.v1.5.0")
	t.expect(2, words("check", catalog, "--candidate", silent, "--candidate-channel", "stabel"), "did you mean stable")
}

func TestEveryFormatSaysThatAnEdgeIsAssumed(test *testing.T) {
	t := newTrial(test, 0)
	catalog, candidate := t.save(chain(plain, plain)), t.folder(t.newPath(), 2, plain)
	const said = "a bundle that declares no edge is never offered"
	for _, format := range report.Formats() {
		// The browser's tests read the page.
		if format.Name != "html" {
			t.expect(0, words("check", catalog, "--candidate", candidate, "-o", format.Name), said)
		}
	}
	t.expect(0, words("explain", catalog, name(1), name(2), "--candidate", candidate), said)
	t.expect(0, words("path", catalog, name(0), "--candidate", candidate), said)
}

func TestACandidateFailsOnWhatItStrands(test *testing.T) {
	t := newTrial(test, 0)
	args := words("check", t.save(chain(plain, plain, plain)), "--candidate", t.folder(t.newPath(), 3, plain), "--replaces", name(2), "--skips", name(1))
	t.expect(1, append(args, "--olm", "v0"), "runs 1.0.0 is newly stranded in channel stable: the channel offers no upgrade")
	t.expect(1, append(args, "--olm", "v1"), "(off-chain). This is new, and fails the run")
}

func TestANewDefectFailsUntilItIsWaived(test *testing.T) {
	for kind, spoil := range map[string]func(*declcfg.ChannelEntry){
		"invalid-range": func(e *declcfg.ChannelEntry) { e.SkipRange = "<v3" },
		"off-chain":     func(e *declcfg.ChannelEntry) { e.Replaces, e.Skips = "", []string{name(1)} },
		"several-heads": func(e *declcfg.ChannelEntry) { e.Replaces, e.SkipRange = name(0), "<3.0.0" },
	} {
		t := newTrial(test, 0)
		proposed := chain(plain, plain, plain)
		spoil(&proposed.channels["stable"][2])
		args := words("check", t.save(proposed), "--baseline", t.save(chain(plain, plain)))
		t.expect(1, args, "1 graph defect fail", "("+kind+"). This is new, and fails the run")
		args = append(args, "--olm", "v1") // under classic OLM, some defects also strand a bundle
		t.expect(1, args, "1 graph defect fails the run", "("+kind+"). This is new, and fails the run")
		t.expect(1, append(args, "-o", "junit"), `failures="1"`)
		t.expect(1, append(args, "-o", "github"), "::error")
		t.expect(0, append(args, "--config", t.write([]byte(`{"version": 1, "waivers": [{"package": "widgets", "rule": "`+kind+`", "reason": "Known."}]}`))), "1 waived")

		later := proposed.clone()
		later.channels["fast"] = []declcfg.ChannelEntry{{Name: name(2)}}
		t.expect(0, words("check", t.save(later), "--baseline", t.save(proposed)))
	}
}

func TestAnInvalidRangeIsNotCalledIgnored(test *testing.T) {
	t, g := newTrial(test, 0), chain(plain, plain)
	g.channels["stable"][1].SkipRange = "<v2"
	t.expect(0, words("check", t.save(g)), "opm serve refuses the whole catalog")
}

func TestABundleFromOutsideAChannelCanBeStranded(test *testing.T) {
	t, g := newTrial(test, 0), chain(plain, retyped)
	g.channels = map[string][]declcfg.ChannelEntry{"stable": g.channels["stable"][:1], "fast": g.channels["stable"][1:]}
	catalog := t.save(g)
	checked := t.report("check", catalog, "--olm", "v1")
	want := result.Stranded{Channel: "fast", Bundle: name(0), BlockedBy: result.Hop{From: name(0), To: name(1)}}
	if got := checked.Packages[0].Stranded; !slices.Equal(got, []result.Stranded{want}) {
		t.Errorf("got %+v, want %+v", got, want)
	}

	// The first release saved no such bundle, and no revision of its checks.
	checked.Packages[0].Stranded, checked.Tool.Checks = []result.Stranded{}, 0
	saved, err := json.Marshal(checked)
	t.must(err)
	t.expect(0, words("check", catalog, "--olm", "v1", "--baseline", t.write(saved)), "Newly detected", "1.0.0 stranded")
}

func TestToTakeAwayTheWayIntoAChannelStrands(test *testing.T) {
	t, base := newTrial(test, 0), chain(plain, plain)
	base.channels = map[string][]declcfg.ChannelEntry{"stable": base.channels["stable"][:1], "fast": base.channels["stable"][1:]}
	proposed := base.clone()
	proposed.channels["fast"][0].Replaces = ""
	t.expect(1, words("check", t.save(proposed), "--baseline", t.save(base)), "is newly stranded in channel fast")
}

func TestAnEntryThatLosesItsBundleFails(test *testing.T) {
	t, base := newTrial(test, 0), chain(plain, plain, plain)
	proposed := base.clone()
	delete(proposed.bundles, 2)
	t.expect(1, words("check", t.save(proposed), "--baseline", t.save(base)), "(missing-bundle). This is new, and fails the run")
}

func TestANewBundleThatNothingLeadsToIsNamed(test *testing.T) {
	t, base := newTrial(test, 0), chain(plain, plain)
	proposed := base.clone()
	proposed.bundles[2], proposed.channels["fast"] = listing{}, []declcfg.ChannelEntry{{Name: name(2), Replaces: "widgets.2.0.0"}}
	t.expect(3, words("check", t.save(proposed), "--baseline", t.save(base)), "no upgrade to "+name(2)+" was checked")
	proposed.channels["fast"][0].Replaces = ""
	t.expect(0, words("check", t.save(proposed), "--baseline", t.save(base)), "no upgrade leads to the new bundle "+name(2))
}

func TestAListedCandidateAnswersForItsOwnDefect(test *testing.T) {
	t, g := newTrial(test, 0), chain(plain, plain, plain)
	g.channels["stable"][1].SkipRange = "<v2"
	t.expect(1, words("check", t.save(g), "--candidate", t.folder(t.newPath(), 1, plain)), "(invalid-range). This is new, and fails the run")
}

func TestAFilterDoesNotUndoAWaiver(test *testing.T) {
	t := newTrial(test, 0)
	waiver := t.write([]byte(`{"version": 1, "waivers": [{"to": "` + name(2) + `", "reason": "Meant."}]}`))
	args := words("check", t.save(chain(plain, plain, retyped)), "--baseline", t.save(chain(plain, plain)), "--edges", "skips")
	t.expect(1, args, "newly stranded")
	t.expect(0, append(args, "--config", waiver))
}

func TestAFilterThatHidesANewFailureGetsAWarning(test *testing.T) {
	t := newTrial(test, 0)
	t.expect(0, words("check", t.save(chain(plain, plain, retyped)), "--baseline", t.save(chain(plain, plain)), "--edges", "skips", "--fail-on", "never"),
		"leaves out new upgrades that are not accepted: "+name(1)+" -> "+name(2))
}

func TestASavedReportDoesNotSpeakForWhatItNeverSawPublished(test *testing.T) {
	t := newTrial(test, 0)
	published := t.save(chain(plain, plain))
	_, trial := t.run("check", published, "--candidate", t.folder(t.newPath(), 2, retyped), "-o", "json")
	t.expect(1, words("check", t.save(chain(plain, plain, retyped)), "--baseline", t.write([]byte(trial))), "1 upgrade")

	_, whole := t.run("check", t.save(chain(plain, plain, plain)), "-o", "json")
	t.expect(1, words("check", published, "--baseline", t.write([]byte(whole))), "3.0.0 is newly stranded", "the channel offers no upgrade")
}

func TestACandidateThatOnlySkipsFollowsAGeneratedChain(test *testing.T) {
	t, root := newTrial(test, 0), test.TempDir()
	skipping := func(root string, index int, skipRange string) string {
		release, path := plain.release(), filepath.Join(root, version(index))
		release.CSV = json.RawMessage(`{"metadata": {"annotations": {"olm.skipRange": "` + skipRange + `"}}}`)
		t.must(os.CopyFS(path, release.BundleFiles(t, index)))
		return path
	}
	t.folder(root, 0, plain)
	skipping(root, 1, "<2.0.0")
	wide, narrow := skipping(t.newPath(), 2, "<3.0.0"), skipping(t.newPath(), 2, "<2.0.0")
	generated := words("check", t.save(chain(plain, plain).unreadable()), "--bundles", root, "--candidate")
	t.expect(0, append(generated, wide), "declares no replaces, so it is assumed to replace "+name(1))
	t.expect(0, append(generated, narrow), "declares no edge from "+name(1))
	t.expect(1, words("check", t.save(chain(plain, plain)), "--candidate", wide), "2 heads")
}

func TestWhatOnlyANewerRuleFindsFailsNothing(test *testing.T) {
	t, narrowed := newTrial(test, 0), traits{modes: 1}
	g := chain(plain, plain, narrowed)
	// This is the report that the first release would have saved.
	old := t.report("check", t.save(chain(plain, plain, plain)))
	old.Tool.Checks = 0
	for i := range old.Packages[0].Edges {
		old.Packages[0].Edges[i].Gates.InstallV0, old.Packages[0].Edges[i].Gates.InstallV1 = "", ""
	}
	save := func() string {
		saved, err := json.Marshal(old)
		t.must(err)
		return t.write(saved)
	}
	t.expect(0, words("check", t.save(g), "--baseline", save()), "Newly detected", "olmv1-cannot-install on the upgrade from 2.0.0 to 3.0.0", "1.0.0 and 2.0.0 stranded")

	rebuilt := g.clone()
	rebuilt.bundles[2] = listing{traits: narrowed, build: 1}
	t.expect(1, words("check", t.save(rebuilt), "--baseline", save()))
	t.expect(1, words("check", t.save(chain(plain, plain, traits{modes: 1, size: 3})), "--baseline", save()))
	old.Tool.Checks = rule.Revision
	t.expect(1, words("check", t.save(g), "--baseline", save()))
}

func TestAChangeIsToldOnlyOfTheBundlesThatItLeavesOut(test *testing.T) {
	t := newTrial(test, 0)
	k, root := kept{mode: replacesMode, releases: []string{"v4.18"}, folders: map[string]folder{}}, t.newPath()
	add := func(version, replaces string) {
		k.folders[version] = folder{channels: []string{"stable"}, entry: declcfg.ChannelEntry{Name: named(version), Replaces: named(replaces)}}
	}
	add("1.0.0", "0.9.0")
	add("1.1.0", "1.0.0")
	add("1.2.0", "1.0.0")
	t.commitFirst(root, k)
	const leftOut = " is not offered in the channel stable"
	t.expect(0, words("check", root), named("1.1.0")+leftOut)
	for replaces, want := range map[string]int{"1.2.0": 0, "1.0.0": 1} {
		add("1.3.0", replaces)
		said := t.outcome(t.lay(root, k), "--since", "main").said
		if strings.Count(said, leftOut) != want || strings.Count(said, named("1.2.0")+leftOut) != want {
			t.Errorf("a bundle that replaces %s leaves out %d bundles, but the run says:\n%s", replaces, want, said)
		}
	}
}
