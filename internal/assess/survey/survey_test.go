package survey_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/operator-framework/operator-registry/alpha/declcfg"
	v1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/catalog-audit/catalog-audit/internal/assess/survey"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/input/bundle"
	"github.com/catalog-audit/catalog-audit/internal/input/catalog"
	"github.com/catalog-audit/catalog-audit/internal/input/source"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

func sized(kind string) fixture.Release {
	return fixture.Release{Version: fixture.Version{Fields: map[string]v1.JSONSchemaProps{"size": {Type: kind}}}}
}

// storing is a release that stores the first version, and only serves the others.
func storing(names ...string) (release fixture.Release) {
	for i, name := range names {
		release.Versions = append(release.Versions, fixture.Version{Name: name, Storage: i == 0})
	}
	return release
}

func read(t *testing.T, release fixture.Release, index int) *bundle.Bundle {
	t.Helper()
	content, err := bundle.NewReader().Read(release.BundleFiles(t, index))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// chain is a package in which each release replaces the one before.
func chain(t *testing.T, releases ...fixture.Release) survey.Subject {
	subject := survey.Subject{Package: &catalog.Package{Name: "widgets", Channels: []catalog.Channel{{Name: "stable"}}}, Contents: map[string]survey.Content{}}
	replaces := ""
	for i, release := range releases {
		content := read(t, release, i)
		subject.Bundles = append(subject.Bundles, catalog.Bundle{Name: content.Name, Version: content.Version})
		subject.Contents[content.Name] = survey.Content{Found: source.Found{Bundle: content}}
		entry := declcfg.ChannelEntry{Name: content.Name, Replaces: replaces, SkipRange: release.SkipRange}
		subject.Channels[0].Entries, replaces = append(subject.Channels[0].Entries, catalog.Entry{ChannelEntry: entry}), content.Name
	}
	return subject
}

func surveyed(t *testing.T, subject survey.Subject, olm string) (*survey.Survey, *result.Package) {
	t.Helper()
	s := survey.New(subject, survey.Options{Target: gate.Target{Platform: result.Platform{OLM: olm}}})
	pkg, err := s.All(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return s, pkg
}

func hop(from, to int) result.Hop {
	return result.Hop{From: fixture.BundleName(from), To: fixture.BundleName(to)}
}

func wantVerdicts(t *testing.T, pkg *result.Package, want ...result.Verdict) {
	t.Helper()
	var got []result.Verdict
	for _, e := range pkg.Edges {
		got = append(got, e.Verdict)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheTargetDecidesTheVerdictAndWhoIsStranded(t *testing.T) {
	subject := chain(t, sized("string"), sized("string"), sized("integer"))
	_, pkg := surveyed(t, subject, "v1")
	wantVerdicts(t, pkg, result.Accepted, result.Rejected)
	want := []result.Stranded{
		{Channel: "stable", Bundle: fixture.BundleName(0), BlockedBy: hop(1, 2)}, {Channel: "stable", Bundle: fixture.BundleName(1), BlockedBy: hop(1, 2)},
	}
	if diff := cmp.Diff(want, pkg.Stranded); diff != "" {
		t.Error(diff)
	}
	_, pkg = surveyed(t, subject, "v0")
	wantVerdicts(t, pkg, result.Accepted, result.Conditional)
	if len(pkg.Stranded) > 0 {
		t.Errorf("classic OLM strands %v", pkg.Stranded)
	}
}

func TestAnUnreadBundleLeavesOnlyItsOwnEdgesUnknown(t *testing.T) {
	subject := chain(t, sized("string"), sized("string"), sized("integer"))
	subject.Contents[fixture.BundleName(0)] = survey.Content{Found: source.Found{Err: errors.New("the registry is down")}}
	_, pkg := surveyed(t, subject, "v1")
	wantVerdicts(t, pkg, result.Unknown, result.Rejected)
	if !strings.Contains(pkg.Edges[0].Error, "the registry is down") {
		t.Errorf("the cause is %q", pkg.Edges[0].Error)
	}
}

func TestAnEdgeJudgedAloneKeepsItsHistory(t *testing.T) {
	subject := chain(t, storing("v1alpha1"), storing("v1alpha2", "v1alpha1"), storing("v1", "v1alpha2", "v1alpha1"), storing("v1"))
	s, all := surveyed(t, subject, "v1")
	wantVerdicts(t, all, result.Accepted, result.Accepted, result.Conditional)
	some, err := s.Some(t.Context(), func(h result.Hop) bool { return h == hop(2, 3) })
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(all.Edges[2:], some.Edges); diff != "" {
		t.Error(diff)
	}
	for i, version := range []string{"v1alpha1", "v1alpha2"} {
		if !slices.ContainsFunc(some.Findings, func(f result.Finding) bool {
			return f.Version == version && slices.Contains(f.Bundles, fixture.BundleName(i))
		}) {
			t.Errorf("no finding says who stored %s: %+v", version, some.Findings)
		}
	}
}

func TestARivalCopyMattersOnlyIfItChangesTheResult(t *testing.T) {
	widened := sized("string")
	widened.Fields["colour"] = v1.JSONSchemaProps{Type: "string"}
	for want, rival := range map[result.Verdict]fixture.Release{result.Accepted: widened, result.Unknown: sized("integer")} {
		subject := chain(t, sized("string"), sized("string"))
		content := subject.Contents[fixture.BundleName(1)]
		content.Rivals, content.Conflict = []*bundle.Bundle{read(t, rival, 1)}, "here and there differ"
		subject.Contents[fixture.BundleName(1)] = content
		_, pkg := surveyed(t, subject, "v1")
		wantVerdicts(t, pkg, want)
		if len(pkg.Problems) != 1 || pkg.Problems[0].Message != content.Conflict {
			t.Errorf("the problems are %+v", pkg.Problems)
		}
	}
}

func TestARouteGoesAroundOLMsOwnChoice(t *testing.T) {
	wide := storing("v1")
	wide.SkipRange = "<3.0.0"
	s, pkg := surveyed(t, chain(t, storing("v1alpha1"), storing("v1", "v1alpha1"), wide), "v1")
	route := s.Route(pkg, "stable", fixture.BundleName(0))
	if route.Status != result.Pinned || len(route.Steps) != 2 || route.BlockedBy == nil || route.BlockedBy.To != fixture.BundleName(2) {
		t.Errorf("got %+v", route)
	}
	if diff := cmp.Diff([]result.Detour{{Channel: "stable", Bundle: fixture.BundleName(0), BlockedBy: hop(0, 2)}}, pkg.Detours); diff != "" {
		t.Error(diff)
	}
}
