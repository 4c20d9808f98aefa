// Package registry runs a real container registry on loopback for tests, behind
// a proxy that can add TLS, token auth and faults, and builds images for it.
package registry

import (
	"crypto/rand"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ggcr "github.com/google/go-containerregistry/pkg/registry"
)

const tokenPath = "/token"

// Options says what a Registry demands of its clients.
type Options struct {
	TLS            bool
	User, Password string // If set, pulling takes a token, and a token takes this login.
}

// Registry is a running registry. It stops when the test ends.
type Registry struct {
	*Proxy
	Host     string // 127.0.0.1:PORT
	CertDir  string // With TLS: a folder that holds the CA.
	AuthFile string // With a login: an auth file that holds it.

	tb      testing.TB
	opts    Options
	secret  string
	backend http.Handler
	server  *httptest.Server
}

// Start starts an empty registry.
func Start(tb testing.TB, opts Options) *Registry {
	tb.Helper()
	quiet := log.New(io.Discard, "", 0)
	r := &Registry{tb: tb, opts: opts, secret: rand.Text(), backend: ggcr.New(ggcr.Logger(quiet))}
	r.Proxy = NewProxy(http.HandlerFunc(r.authorize))
	r.server = httptest.NewUnstartedServer(r.Proxy)
	r.server.Config.ErrorLog, r.server.Config.ConnState = quiet, r.ConnState
	r.Host = r.server.Listener.Addr().String()
	if opts.TLS {
		r.server.StartTLS()
		ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.server.Certificate().Raw})
		r.CertDir = filepath.Dir(r.writeFile("ca.crt", ca))
	} else {
		r.server.Start()
	}
	tb.Cleanup(r.Stop)
	if opts.User != "" {
		login := base64.StdEncoding.EncodeToString([]byte(opts.User + ":" + opts.Password))
		r.AuthFile = r.writeFile("auth.json", fmt.Appendf(nil, `{"auths":{%q:{"auth":%q}}}`, r.Host, login))
	}
	return r
}

// Stop stops the registry, so that connections to it are refused.
func (r *Registry) Stop() {
	r.server.CloseClientConnections()
	r.server.Close()
}

func (r *Registry) writeFile(name string, data []byte) string {
	file := filepath.Join(r.tb.TempDir(), name)
	r.check(os.WriteFile(file, data, 0o600))
	return file
}

func (r *Registry) check(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

// authorize hands out tokens that are each good for one repository.
func (r *Registry) authorize(w http.ResponseWriter, req *http.Request) {
	repository, _, _ := strings.Cut(strings.TrimPrefix(req.URL.Path, "/v2/"), "/manifests/")
	repository, _, _ = strings.Cut(repository, "/blobs/")
	user, password, _ := req.BasicAuth()
	switch {
	case r.opts.User == "", req.Header.Get("Authorization") == "Bearer "+r.secret+"repository:"+repository+":pull":
		r.serve(w, req)
	case req.URL.Path == tokenPath && user == r.opts.User && password == r.opts.Password:
		fmt.Fprintf(w, `{"token":%q,"expires_in":3600}`, r.secret+req.URL.Query().Get("scope"))
	default:
		w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm=%q,service="test"`, r.server.URL+tokenPath))
		writeError(w, http.StatusUnauthorized, "UNAUTHORIZED")
	}
}

// serve adds the open-ended ranges that resume a download, which the backend lacks.
func (r *Registry) serve(w http.ResponseWriter, req *http.Request) {
	if req.Header.Get("Range") == "" {
		r.backend.ServeHTTP(w, req)
		return
	}
	whole := httptest.NewRecorder()
	r.backend.ServeHTTP(whole, httptest.NewRequest(http.MethodGet, req.URL.Path, nil))
	http.ServeContent(w, req, "", time.Time{}, strings.NewReader(whole.Body.String()))
}
