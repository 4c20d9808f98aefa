package image_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sirupsen/logrus"

	"github.com/catalog-audit/catalog-audit/internal/input/image"
	"github.com/catalog-audit/catalog-audit/internal/testing/registry"
)

func readFile(t *testing.T, name string) string {
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

func TestLoginFromEachFile(t *testing.T) {
	r, opts := secured(t)
	ref, login := r.PushBundle("widgets:v1", bundleFiles(1)), readFile(t, r.AuthFile)
	opts.AuthFile = ""
	for _, tc := range []struct{ variable, value, file string }{
		{"REGISTRY_AUTH_FILE", "mine.json", "mine.json"},
		{"DOCKER_CONFIG", "elsewhere", "elsewhere/config.json"},
		{"", "", ".docker/config.json"},
		{"", "", ".config/containers/auth.json"},
	} {
		t.Run(tc.file, func(t *testing.T) {
			home := isolate(t)
			if tc.variable != "" {
				t.Setenv(tc.variable, filepath.Join(home, tc.value))
			}
			writeFile(t, filepath.Join(home, tc.file), login)
			wantBundle(t, opts, ref, bundleFiles(1))
		})
	}
}

func TestLoginFromAHelper(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the helper is a shell script")
	}
	r, opts := secured(t)
	refs := pushBundles(r, 12, 1)
	for _, config := range []string{`{"credHelpers":{%q:"test"}}`, `{"auths":{%q:{}},"credsStore":"test"}`} {
		home := isolate(t)
		t.Setenv("PATH", home)
		writeFile(t, filepath.Join(home, "docker-credential-test"), fmt.Sprintf(
			"#!/bin/sh\nread -r host\necho \"$host\" >>\"$HOME/asked\"\necho '{\"Username\":\"auditor\",\"Secret\":%q}'\n", password))
		writeFile(t, filepath.Join(home, ".docker", "config.json"), fmt.Sprintf(config, r.Host))
		opts.AuthFile = ""
		must(t, errors.Join(pullAll(t, newClient(t, opts), refs, 6)...))
		if asked := readFile(t, filepath.Join(home, "asked")); asked != r.Host+"\n" {
			t.Errorf("the helper was asked for %q, want the registry once", asked)
		}
	}
}

func TestMissingCredsStoreOnlyWarns(t *testing.T) {
	home := isolate(t)
	writeFile(t, filepath.Join(home, ".docker", "config.json"), `{"credsStore":"uninstalled"}`)
	opts := image.Options{SkipTLSVerify: true}
	warnings := collectWarnings(&opts)
	wantBundle(t, opts, registry.Start(t, registry.Options{}).PushBundle("public:v1", bundleFiles(1)), bundleFiles(1))
	wantWarning(t, warnings, "docker-credential-uninstalled")
}

func TestLibraryLogsNothing(t *testing.T) {
	home := isolate(t)
	t.Setenv("XDG_RUNTIME_DIR", filepath.Join(home, "absent")) // The library warns of this on Linux.
	var log strings.Builder
	logrus.SetOutput(&log)
	ref := registry.Start(t, registry.Options{}).PushBundle("public:v1", bundleFiles(1))
	wantBundle(t, image.Options{SkipTLSVerify: true}, ref, bundleFiles(1))
	if log.Len() > 0 {
		t.Errorf("logged %s", &log)
	}
}

func TestRefusalListsTheFilesTried(t *testing.T) {
	r, opts := secured(t)
	refs := pushBundles(r, 5, 1)
	home := isolate(t)
	opts.AuthFile = ""
	wantError(t, bundleError(t, opts, refs[0]), "401", "no login was found", "podman login "+r.Host,
		filepath.Join(home, ".docker", "config.json"), filepath.Join(home, ".config", "containers", "auth.json"))

	opts.AuthFile = filepath.Join(home, "auth.json")
	wantError(t, bundleError(t, opts, refs[0]), opts.AuthFile, "cannot be found")
	writeFile(t, opts.AuthFile, `{"auths":`+password)
	wantError(t, bundleError(t, opts, refs[0]), opts.AuthFile, "valid JSON")

	writeFile(t, opts.AuthFile, fmt.Sprintf(`{"auths":{%q:{"auth":"YTpi"}}}`, r.Host))
	r.TakeCounts()
	for _, err := range pullAll(t, newClient(t, opts), refs, 1) {
		wantError(t, err, "401", "is not accepted", opts.AuthFile)
	}
	if tokens := r.TakeCounts().Tokens; tokens != 1 {
		t.Errorf("the wrong password was sent %d times, want once", tokens)
	}
}

func TestTLSIsVerifiedUnlessToldOtherwise(t *testing.T) {
	r, opts := secured(t)
	ref := r.PushBundle("widgets:v1", bundleFiles(1))
	opts.CertDir = ""
	wantError(t, bundleError(t, opts, ref), "TLS certificate", "--cert-dir")
	plain := registry.Start(t, registry.Options{}).PushBundle("widgets:v1", bundleFiles(1))
	wantError(t, bundleError(t, opts, plain), "plain HTTP", "--tls-verify=false")
	opts.SkipTLSVerify = true
	wantBundle(t, opts, ref, bundleFiles(1))
	wantBundle(t, opts, plain, bundleFiles(1))
}

func TestRemapRedirectsThePull(t *testing.T) {
	r, opts := secured(t)
	r.PushBundle("staging/widgets:v1", bundleFiles(1))
	original := registry.Start(t, registry.Options{}).Host
	opts.Remaps = []image.Remap{{From: original, To: r.Host + "/staging"}}
	wantBundle(t, opts, original+"/widgets:v1", bundleFiles(1))
}

func TestProxyFromTheEnvironment(t *testing.T) {
	isolate(t)
	r := registry.Start(t, registry.Options{TLS: true})
	r.PushBundle("widgets:v1", bundleFiles(1))
	// The name exists only for this proxy, which connects everything to the registry.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		upstream, err := net.Dial("tcp", r.Host)
		if err != nil {
			t.Error(err)
			return
		}
		defer upstream.Close()
		client, _, _ := http.NewResponseController(w).Hijack()
		defer client.Close()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
	}))
	t.Setenv("HTTPS_PROXY", proxy.URL)
	t.Setenv("HTTP_PROXY", proxy.URL)
	opts := image.Options{SkipTLSVerify: true, Backoff: time.Millisecond}
	wantBundle(t, opts, "registry.test/widgets:v1", bundleFiles(1))
	proxy.Close()
	wantError(t, bundleError(t, opts, "registry.test/widgets:v1"), "proxy", "HTTPS_PROXY")
}

// mirrored returns two registries with the same bundles, the references on the
// origin, and options under which the other is its mirror.
func mirrored(t *testing.T) (origin, mirror *registry.Registry, refs []string, opts image.Options) {
	home := isolate(t)
	origin, mirror = registry.Start(t, registry.Options{TLS: true}), registry.Start(t, registry.Options{TLS: true})
	pushBundles(mirror, 8, 4)
	conf := fmt.Sprintf("[[registry]]\nlocation = %q\n[[registry.mirror]]\nlocation = %q\n", origin.Host, mirror.Host)
	return origin, mirror, pushBundles(origin, 8, 4), image.Options{
		CertDir: origin.CertDir, Backoff: time.Millisecond,
		RegistriesConf: writeFile(t, filepath.Join(home, "mirrors.conf"), conf),
	}
}

func TestOriginServesWhatTheMirrorLacks(t *testing.T) {
	origin, mirror, refs, opts := mirrored(t)
	mirror.SetFaults(registry.Faults{Missing: []string{digestOf(refs[1])}})
	must(t, errors.Join(pullAll(t, newClient(t, opts), refs, 1)...))
	if manifests := origin.TakeCounts().Manifests; manifests != 1 {
		t.Errorf("the origin served %d manifests, want only the one that the mirror lacks", manifests)
	}
}

func TestAirGapLosesOnlyWhatTheMirrorLacks(t *testing.T) {
	origin, mirror, refs, opts := mirrored(t)
	origin.Stop()
	mirror.SetFaults(registry.Faults{Missing: []string{digestOf(refs[0]), digestOf(refs[3])}})
	for i, err := range pullAll(t, newClient(t, opts), refs, 1) {
		if i == 0 || i == 3 {
			wantError(t, err, "no mirror in registries.conf could serve it")
		} else {
			must(t, err)
		}
	}
}

func TestStalledMirrorIsWaitedForOnce(t *testing.T) {
	_, mirror, refs, opts := mirrored(t)
	mirror.SetFaults(always(registry.Stall, ""))
	opts.Timeout = 5 * time.Second // which the origin must meet too, on a busy machine
	must(t, errors.Join(pullAll(t, newClient(t, opts), refs, 1)...))
	if requests := mirror.TakeCounts().Requests; requests != 1 {
		t.Errorf("the mirror was asked %d times", requests)
	}
}

func TestBlockedRegistryIsNotDialled(t *testing.T) {
	r, opts := secured(t)
	opts.RegistriesConf = writeFile(t, filepath.Join(t.TempDir(), "r.conf"), fmt.Sprintf("[[registry]]\nlocation = %q\nblocked = true\n", r.Host))
	err := bundleError(t, opts, r.PushBundle("widgets:v1", bundleFiles(1)))
	if counts := r.TakeCounts(); counts.Connections > 0 || !strings.Contains(fmt.Sprint(err), "is blocked") {
		t.Errorf("error is %v, after %+v", err, counts)
	}
}

func TestAnImageIsGoneOnlyIfEveryMirrorSaysSo(t *testing.T) {
	origin, mirror, refs, opts := mirrored(t)
	lacking := registry.Faults{Missing: []string{digestOf(refs[0])}}
	probe := func(state string, gone, unanswered bool) {
		t.Helper()
		if got := newClient(t, opts).Probe(t.Context(), refs[0]); got.Gone != gone || (got.Err != nil) != unanswered {
			t.Errorf("%s: got %+v", state, got)
		}
	}
	origin.SetFaults(lacking)
	probe("only the mirror has it", false, false)
	mirror.SetFaults(lacking)
	probe("neither has it", true, false)
	mirror.Stop()
	probe("the mirror is down", false, true)
	origin.Stop()
	probe("both are down", false, true)
}
