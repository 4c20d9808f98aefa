package image_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/opencontainers/go-digest"

	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

// always faults every request whose path holds part.
func always(fault registry.Fault, part string) registry.Faults { return first(-1, fault, part) }

// first faults the first n requests whose path holds part.
func first(n int, fault registry.Fault, part string) registry.Faults {
	return registry.Faults{RetryAfter: "0", Choose: func(r *http.Request) registry.Fault {
		if n == 0 || !strings.Contains(r.URL.Path, part) {
			return registry.None
		}
		n--
		return fault
	}}
}

func TestConnectionsAndTokensAreReused(t *testing.T) {
	r, opts := secured(t)
	const bundles, workers, repositories = 300, 8, 2
	must(t, errors.Join(pullAll(t, newClient(t, opts), pushBundles(r, bundles, repositories), workers)...))
	counts := r.TakeCounts()
	if counts.Requests > 3*bundles+workers*repositories || counts.Tokens > workers*repositories || counts.Connections > 3*workers*repositories {
		t.Errorf("%d bundles took %+v", bundles, counts)
	}
}

func TestLayerThatBundlesShareIsFetchedOnce(t *testing.T) {
	r, opts := secured(t)
	c := newClient(t, opts)
	for _, tag := range []string{"v1", "v2", "v3"} {
		files := registry.Files{"manifests/csv.yaml": tag, "metadata/annotations.yaml": "same"}
		img, err := c.Bundle(t.Context(), r.PushBundle("widgets:"+tag, files), nil)
		must(t, err)
		wantFiles(t, img.FS, files)
	}
	if blobs := r.TakeCounts().Blobs; blobs != 4 {
		t.Errorf("fetched %d blobs, want 4", blobs)
	}
}

func TestFlakyRegistryLosesNothing(t *testing.T) {
	r, opts := secured(t)
	refs := pushBundles(r, 100, 5)
	catalog := r.PushCatalog("catalog:v1", catalogFiles())
	r.SetFaults(registry.Faults{Rate: 0.2, Seed: 1, RetryAfter: "0"})
	wantCatalog(t, opts, catalog, catalogFiles())
	must(t, errors.Join(pullAll(t, newClient(t, opts), refs, 16)...))
	if faults := r.TakeCounts().Faults; faults < 40 {
		t.Errorf("only %d faults were injected", faults)
	}
}

func TestEachFaultIsRetriedAtEachStep(t *testing.T) {
	r, opts := secured(t)
	opts.SkipTLSVerify = true // The library then follows a failed ping with one in plain HTTP.
	ref := r.PushBundle("widgets:v1", bundleFiles(1))
	for _, step := range []string{"/v2/", "/token", "/manifests/", "/blobs/"} {
		for fault, times := range map[registry.Fault]int{registry.Throttle: 7, registry.Unavailable: 4, registry.Cut: 2, registry.Corrupt: 1} {
			if fault == registry.Corrupt && step == "/token" {
				continue // That is a wrong token, and rightly a 401.
			}
			r.SetFaults(first(times, fault, step))
			wantBundle(t, opts, ref, bundleFiles(1))
			if faults := r.TakeCounts().Faults; faults != times {
				t.Errorf("fault %d at %s struck %d times, want %d", fault, step, faults, times)
			}
		}
	}
}

func TestRestartedLayerLeavesNoTrace(t *testing.T) {
	r, opts := secured(t)
	big := strings.Repeat("0123456789", 10_000)
	layer := registry.Tar(registry.Entry{Name: "a", Text: "first"}, registry.Entry{Name: "b", Text: big})
	ref := r.Push("catalog:v1", map[string]string{registry.CatalogLabel: "/"}, layer)
	for _, fault := range []registry.Fault{registry.Corrupt, registry.Cut} {
		r.SetFaults(first(2, fault, digest.FromBytes(layer).String()))
		wantCatalog(t, opts, ref, registry.Files{"a": "first", "b": big})
	}
}

func TestAlteredContentIsNeverAccepted(t *testing.T) {
	r, opts := secured(t)
	// Uncompressed, so that only the digest can tell.
	ref := r.Push("widgets:v1", nil, registry.Tar(registry.Entry{Name: "manifests/a", Text: strings.Repeat("a", 4000)}))
	for _, step := range []string{"/manifests/", "/blobs/"} {
		r.SetFaults(always(registry.Corrupt, step))
		wantError(t, bundleError(t, opts, ref), "does not match")
	}
}

func TestDeletedBundlesCostOnlyThemselves(t *testing.T) {
	r, opts := secured(t)
	refs := pushBundles(r, 30, 2)
	var deleted []string
	for _, ref := range refs[:10] {
		deleted = append(deleted, digestOf(ref))
	}
	r.SetFaults(registry.Faults{Missing: deleted})
	for i, err := range pullAll(t, newClient(t, opts), refs, 8) {
		if i < len(deleted) {
			wantError(t, err, refs[i], "404")
		} else {
			must(t, err)
		}
	}
}

func TestBrokenRepositoryDoesNotCondemnItsRegistry(t *testing.T) {
	r, opts := secured(t)
	opts.Backoff = time.Microsecond
	refs := pushBundles(r, 20, 2)
	r.SetFaults(always(registry.Unavailable, "/repo0/"))
	for i, err := range pullAll(t, newClient(t, opts), refs, 1) {
		if i < 10 {
			wantError(t, err, "server errors")
		} else {
			must(t, err)
		}
	}
	if faults := r.TakeCounts().Faults; faults != 3*12 {
		t.Errorf("the broken repository was asked %d times, want 12 for each of 3 images", faults)
	}
}

func TestDeadRegistryIsGivenUpOnce(t *testing.T) {
	const workers = 4
	for name, tc := range map[string]struct {
		faults      registry.Faults
		want        string
		maxRequests int
	}{
		"silent":      {always(registry.Stall, ""), "does not answer in time", workers},
		"silent body": {always(registry.StallBody, "/blobs/"), "does not answer in time", 3 * 2 * workers},
		"failing":     {always(registry.Unavailable, ""), "server errors", 12 * workers},
		"throttling":  {always(registry.Throttle, "/manifests/"), "429", 15 * 4 * workers},
		"stopped":     {want: "does not accept connections"},
	} {
		t.Run(name, func(t *testing.T) {
			r, opts := secured(t)
			opts.Timeout, opts.Backoff = 500*time.Millisecond, time.Microsecond
			refs := pushBundles(r, 100, 1)
			r.SetFaults(tc.faults)
			if name == "stopped" {
				r.Stop()
			}
			messages := map[string]bool{}
			for i, err := range pullAll(t, newClient(t, opts), refs, workers) {
				wantError(t, err, tc.want)
				messages[strings.Replace(err.Error(), refs[i], "", 1)] = true
			}
			if faults := r.TakeCounts().Faults; faults > tc.maxRequests || len(messages) != 1 {
				t.Errorf("%d failed requests, with the errors %v", faults, messages)
			}
		})
	}
}

func TestCancellingStopsAPullAndBlamesNobody(t *testing.T) {
	r, opts := secured(t)
	r.PushBundle("widgets:v1", bundleFiles(1))
	ctx, cancel := context.WithCancel(t.Context())
	r.SetFaults(registry.Faults{Choose: func(*http.Request) registry.Fault {
		cancel()
		return registry.Stall
	}})
	c := newClient(t, opts)
	if _, err := c.Bundle(ctx, r.Host+"/widgets:v1", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("error is %v", err)
	}
	r.SetFaults(registry.Faults{})
	_, err := c.Bundle(t.Context(), r.Host+"/widgets:v1", nil)
	must(t, err)
}
