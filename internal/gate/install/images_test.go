package install_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ociv1 "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/catalog-audit/catalog-audit/internal/testing/fixture"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
	"github.com/catalog-audit/catalog-audit/pkg/audit"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

// pushFor pushes a manifest list, and returns its tag's reference.
func pushFor(t *testing.T, r *registry.Registry, name string, architectures ...string) string {
	t.Helper()
	instance := r.Manifest(nil)
	data, err := json.Marshal(instance)
	must(t, err)
	r.PushManifest(name+"-instance", instance.MediaType, instance)
	list := ociv1.Index{Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ociv1.MediaTypeImageIndex}
	for _, architecture := range architectures {
		list.Manifests = append(list.Manifests, ociv1.Descriptor{
			MediaType: instance.MediaType, Digest: digest.FromBytes(data), Size: int64(len(data)), Platform: &ociv1.Platform{OS: "linux", Architecture: architecture},
		})
	}
	r.PushManifest(name, list.MediaType, list)
	return r.Host + "/" + name
}

// imageAudit audits one catalog, again and again with one cache.
type imageAudit struct {
	catalog string
	audit.Options
}

func newImageAudit(t *testing.T, r *registry.Registry, c fixture.Catalog) *imageAudit {
	t.Helper()
	catalog, bundles := c.Write(t, t.TempDir())
	return &imageAudit{catalog, audit.Options{
		Enable: []string{"image-unavailable"}, FailOn: result.FailOnHazard,
		Access: audit.Access{BundleDirs: []string{bundles}, CacheDir: t.TempDir(), CertDir: r.CertDir, AuthFile: r.AuthFile},
	}}
}

// want compares the outcome, and the messages of all findings and problems with the registry's host left out.
func (a *imageAudit) want(t *testing.T, r *registry.Registry, outcome result.Outcome, parts ...string) *result.Report {
	t.Helper()
	report, err := audit.Check(t.Context(), a.catalog, a.Options)
	must(t, err)
	var got []string
	for _, p := range report.Packages {
		for _, f := range p.Findings {
			got = append(got, f.Message)
		}
		for _, problem := range p.Problems {
			got = append(got, problem.Message)
		}
	}
	holds := cmp.Comparer(func(a, b string) bool {
		a, b = strings.ReplaceAll(a, r.Host+"/", ""), strings.ReplaceAll(b, r.Host+"/", "")
		return strings.Contains(a, b) || strings.Contains(b, a)
	})
	if diff := cmp.Diff(parts, got, holds); diff != "" || report.Summary.Outcome != outcome {
		t.Errorf("got %s, want %s; messages (-want +got):\n%s", report.Summary.Outcome, outcome, diff)
	}
	return report
}

func TestAnImageIsAskedForOnceInEachRun(t *testing.T) {
	r := registry.Start(t, registry.Options{TLS: true, User: "user", Password: "password"})
	old, next := pushFor(t, r, "manager:1", "amd64"), pushFor(t, r, "manager:2", "amd64", "arm64")
	a := newImageAudit(t, r, fixture.Catalog{"widgets": {{Image: old}, {Image: next}, {Image: next}}, "gadgets": {{Image: next}}})
	a.want(t, r, result.Pass)
	if asked := r.TakeCounts(); asked.Manifests != 2 || asked.Blobs != 0 {
		t.Errorf("got %+v, want a request for each of the two manifests", asked)
	}

	r.SetFaults(registry.Faults{Missing: []string{"2"}})
	gone := []string{`in gadgets.v1.0.0, the image "manager:2" is not in its registry`, `the image "manager:2" is not in its registry`}
	saved := a.want(t, r, result.Fail, gone...)
	if !saved.Packages[0].Problems[0].Fails {
		t.Error("the head with no upgrade into it does not fail the run")
	}
	a.FailOn = result.FailOnLikely
	a.want(t, r, result.Pass, gone...)

	text, err := json.Marshal(saved)
	must(t, err)
	a.FailOn, a.Baseline = result.FailOnHazard, filepath.Join(t.TempDir(), "saved.json")
	must(t, os.WriteFile(a.Baseline, text, 0o600))
	a.want(t, r, result.Pass, gone...)
}

func TestAMissingImageIsNewsThoughTheOldBundleHadItToo(t *testing.T) {
	r := registry.Start(t, registry.Options{TLS: true})
	proxy := fixture.Release{Image: r.Host + "/proxy:1"}
	report := newImageAudit(t, r, fixture.Catalog{"widgets": {proxy, proxy}}).want(t, r, result.Fail, "is not in its registry")
	if standing := report.Packages[0].Edges[0].Standing; len(standing) > 0 {
		t.Errorf("the findings %q are set aside as standing", standing)
	}
}

func TestAnArchitectureIsLost(t *testing.T) {
	r := registry.Start(t, registry.Options{TLS: true})
	labelled := json.RawMessage(`{"metadata": {"labels": {"operatorframework.io/arch.s390x": "supported", "operatorframework.io/arch.ppc64le": "unsupported"}}}`)
	r.Push("manager:2", nil)
	a := newImageAudit(t, r, fixture.Catalog{
		"gadgets": {{Image: r.Host + "/manager:2", CSV: labelled}},
		"widgets": {{Image: pushFor(t, r, "manager:1", "amd64", "arm64")}, {Image: r.Host + "/manager:2"}},
	})
	a.want(t, r, result.Fail, "is not built for s390x, which the CSV's labels name", "is not built for arm64, which the old bundle's images have")
	pushFor(t, r, "manager:2", "amd64", "arm64", "s390x")
	a.want(t, r, result.Pass)
}

func TestAnImageWithNoAnswerIsNotChecked(t *testing.T) {
	r := registry.Start(t, registry.Options{TLS: true, User: "user", Password: "password"})
	image := fixture.Release{Image: pushFor(t, r, "manager:1", "amd64")}
	a := newImageAudit(t, r, fixture.Catalog{"gadgets": {image}, "widgets": {image, image}})
	unchecked := func(outcome result.Outcome, why string) {
		t.Helper()
		message := fmt.Sprintf(`the image "manager:1" was not checked: %s`, why)
		a.want(t, r, outcome, "in gadgets.v1.0.0, "+message, message, "in widgets.v2.0.0, "+message)
	}
	a.want(t, r, result.Pass)
	r.TakeCounts()

	a.Offline = true
	unchecked(result.Incomplete, "--offline")
	if asked := r.TakeCounts(); asked.Connections > 0 {
		t.Errorf("offline, got %+v", asked)
	}
	a.Offline, a.AuthFile = false, filepath.Join(t.TempDir(), "auth.json")
	must(t, os.WriteFile(a.AuthFile, []byte("{}"), 0o600))
	unchecked(result.Incomplete, r.Host+" denied access")
	a.CertDir = ""
	unchecked(result.Incomplete, "the TLS certificate")
	a.Waivers = []result.Waiver{{Rule: "image-not-checked", Reason: "the registry is private"}}
	unchecked(result.Pass, "the TLS certificate")
}
