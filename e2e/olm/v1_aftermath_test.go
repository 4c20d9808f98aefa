package olm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/property"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/catalog-audit/catalog-audit/e2e/olm/cluster"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// These tests hold to OLM v1 what the rules say beyond a verdict.

// caseOf gives a rule's first fixture.
func caseOf[T rule.ID](t *testing.T, id T) fixture.Case {
	t.Helper()
	all := fixture.Cases(t)
	return all[slices.IndexFunc(all, func(c fixture.Case) bool { return c.File == string(id) })]
}

// extensionAtFirst has OLM v1 install version 1.0.0 from the catalog.
func extensionAtFirst(t *testing.T, on *cluster.Cluster, c catalog) *cluster.Extension {
	t.Helper()
	extension := newExtension(t, installV1(t, on, runningV1, c), fixture.PackageName, nil)
	_, err := extension.Ask(t.Context(), cluster.Wish{Version: "1.0.0"})
	must(t, err)
	return extension
}

func runningImage(t *testing.T, on *cluster.Cluster, e *cluster.Extension) string {
	t.Helper()
	deployment, err := on.Kube.AppsV1().Deployments(e.Namespace).Get(t.Context(), "operator", metav1.GetOptions{})
	must(t, err)
	return deployment.Spec.Template.Spec.Containers[0].Image
}

func requireRefusal(t *testing.T, err error, quote string) {
	t.Helper()
	if !isRefusal(err) || !(outcome{refusal: err.Error()}).holds(quote) {
		t.Fatalf("got %v, want a refusal with %q", err, quote)
	}
}

func TestAFailedUpgradeIsAppliedInPartAndCannotBePinnedBack(t *testing.T) {
	t.Parallel()
	on, c := lease(t), writeCatalog(t, fixture.Catalog{fixture.PackageName: readCases[fixture.Release](t, "testdata/partial.yaml")})
	extension := extensionAtFirst(t, on, c)
	named, err := extension.Ask(t.Context(), cluster.Wish{})
	requireRefusal(t, err, "cannot change roleRef")
	if image := runningImage(t, on, extension); named != fixture.BundleName(0) || !strings.HasSuffix(image, ":2.0.0") {
		t.Errorf("the status names %s, and %s runs", named, image)
	}
	_, err = extension.Ask(t.Context(), cluster.Wish{Version: "1.0.0"})
	requireRefusal(t, err, "validating upgrade for CRD ... removed field")
}

func TestADroppedCRDIsDeletedUnlessItIsKept(t *testing.T) {
	t.Parallel()
	on := lease(t)
	for _, c := range filter(fixture.Cases(t), func(c fixture.Case) bool { return c.File == string(rule.CRDRemoved) }) {
		must(t, on.Reset(t.Context()))
		_, err := extensionAtFirst(t, on, writeCatalog(t, c.Catalog())).Ask(t.Context(), cluster.Wish{})
		must(t, err)
		live, err := on.CRDs.Get(t.Context(), fixture.CRDName, metav1.GetOptions{})
		if deleted := apierrors.IsNotFound(err) || err == nil && live.DeletionTimestamp != nil; deleted != c.Findings[0].Hazard {
			t.Errorf("%s: deleted is %t, %v", c.Name, deleted, err)
		}
	}
}

func TestNoSuccessorComesAfterUnchangedManifests(t *testing.T) {
	t.Parallel()
	on, same := lease(t), caseOf(t, rule.ManifestsUnchanged)
	for _, try := range []struct {
		releases []fixture.Release
		last     int
	}{
		{[]fixture.Release{same.Old, same.New, {}}, 1},
		// The rule's two fixes.
		{[]fixture.Release{same.Old, *same.Twin, {}}, 2},
		{[]fixture.Release{same.Old, same.New, {Skips: []int{0}}}, 2},
	} {
		must(t, on.Reset(t.Context()))
		extension := extensionAtFirst(t, on, writeCatalog(t, fixture.Catalog{fixture.PackageName: try.releases}))
		must(t, extension.Set(t.Context(), cluster.Wish{}))
		if last, err := extension.Settle(t.Context()); err != nil || last != fixture.BundleName(try.last) {
			t.Errorf("OLM v1 ends at %s, want %s: %v", last, fixture.BundleName(try.last), err)
		}
	}
}

func TestTheStatusCannotNameEveryBundle(t *testing.T) {
	t.Parallel()
	on, u := lease(t), upgradeOf(t, caseOf(t, rule.StatusUnwritable))
	a := u.audit(t, on, runningV1)
	hazard := a.Meaning(a.edge(t, u.from, u.to)).Hazards[0]
	// A fixture's catalog does not take its names from the CSVs, as opm does.
	name := u.manifests(u.to).CSV.Name
	u.Bundles[1].Name, u.Channels[0].Entries[1].Name = name, name
	extension := extensionAtFirst(t, on, u.catalog)
	named, err := extension.Ask(t.Context(), cluster.Wish{})
	requireRefusal(t, err, strings.TrimPrefix(hazard.Detail[0], "OLM v1 reports: "))
	if image := runningImage(t, on, extension); named != u.from || !strings.HasSuffix(image, ":2.0.0") {
		t.Errorf("the status names %s, and %s runs", named, image)
	}
}

func TestAnOwnedCRDMustBeInTheBundle(t *testing.T) {
	t.Parallel()
	on, u := lease(t), upgradeOf(t, fixture.Case{})
	must(t, os.Remove(filepath.Join(u.folder(u.bundle(u.to)), "manifests", "crd.json")))
	_, err := extensionAtFirst(t, on, u.catalog).Ask(t.Context(), cluster.Wish{})
	requireRefusal(t, err, "references owned custom resource definition")
	if edge := u.audit(t, on, runningV1).edge(t, u.from, u.to); !edge.Unchecked() {
		t.Errorf("the edge is %s, though its bundle is incomplete", edge.Verdict)
	}
}

func TestBuildMetadataBreaksNoTie(t *testing.T) {
	t.Parallel()
	on, c := lease(t), writeCatalog(t, fixture.Catalog{fixture.PackageName: {{}, {}, {Skips: []int{0}}, {Skips: []int{0}}, {Skips: []int{0}}}})
	for i, version := range []string{"2.0.0+1", "2.0.0+2", "2.0.0+3", "2.0.0+4"} {
		c.bundle(fixture.BundleName(i + 1)).Properties[0] = property.MustBuildPackage(fixture.PackageName, version)
	}
	problems := c.saved(t).audit(t, on, runningV1).Problems
	if !slices.ContainsFunc(problems, func(p result.Problem) bool { return p.Kind == rule.PickedAtRandom }) {
		t.Errorf("the audit finds only %+v", problems)
	}
	extension := extensionAtFirst(t, on, c)
	must(t, extension.Set(t.Context(), cluster.Wish{}))
	// The pick goes by the order in which the controller happens to load the bundles, so any one may be the highest.
	for range 50 {
		must(t, extension.Retry(t.Context()))
		bundle, err := extension.Answer(t.Context())
		must(t, err)
		if bundle != fixture.BundleName(4) {
			return
		}
	}
	t.Error("OLM v1 always picks the highest build")
}
