package remote

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/distribution/registry/api/errcode"
	"go.podman.io/image/v5/docker"
	"go.podman.io/image/v5/docker/reference"

	"github.com/catalog-audit/catalog-audit/internal/input/image/verify"
)

// kind sorts failures by what is worth doing about them.
type kind int

const (
	permanent   kind = iota // Configuration, or a refusal with no better name.
	badContent              // The image itself is at fault.
	missing                 // 404.
	denied                  // 401 or 403.
	damaged                 // Digest mismatch.
	throttled               // 429, after the library's own five attempts.
	unavailable             // 5xx, or a cut connection.
	unreachable             // No connection.
	stalled                 // No answer in time.
)

// attempts is how often a request may fail in this way. A registry that has
// answered before gets more attempts than one that never has.
func (k kind) attempts(patient bool) int {
	switch {
	case k == unavailable, k == unreachable && patient:
		return 12
	case k == damaged, k == throttled, k == unreachable:
		return 3
	case k == stalled && patient:
		return 2
	}
	return 1
}

// ErrNotFound is wrapped by the error for a manifest or blob that a registry lacks.
var ErrNotFound = errors.New("not found")

// failure is an error in our own words. The library's text for an exchange is
// never passed on: it varies between runs, and can quote a token or a signed URL.
type failure struct {
	kind    kind
	message string
	cause   error
	onPing  bool // The registry failed before any repository was named.
	onLogin bool // A new source was refused its login.
	gone    bool // The registry, and each of its mirrors, was asked for a manifest and lacks it.
}

// IsGone reports that there is no such image. A 404 from anything but a registry's
// manifests does not show that, and nor does one while a mirror gives no answer.
func IsGone(err error) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.gone
}

// lacksManifest matches the library's error for one registry or mirror.
var lacksManifest = regexp.MustCompile(`(?i)reading manifest \S+ in \S+: .*(manifest unknown|name unknown|not found|StatusCode: 404)`)

func (f *failure) Error() string { return f.message }
func (f *failure) Unwrap() error { return f.cause }

func failf(k kind, format string, args ...any) *failure {
	return &failure{kind: k, message: fmt.Sprintf(format, args...)}
}

func (s *Session) explain(err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if content, ok := errors.AsType[verify.ContentError](err); ok {
		return &failure{kind: badContent, message: content.Error(), cause: content}
	}
	if mismatch, ok := errors.AsType[*verify.MismatchError](err); ok {
		return &failure{kind: damaged, message: mismatch.Error(), cause: mismatch}
	}
	mirrors, origin := splitMirrors(err)
	onPing := strings.Contains(origin, "pinging container registry")
	var f *failure
	if status := statusOf(err, origin); status != 0 {
		f = s.explainStatus(status, onPing)
		f.onLogin = status == http.StatusUnauthorized && s.source == nil
	} else {
		f = s.explainConnection(err, origin)
	}
	if errors.Is(err, docker.ErrTooManyRequests) {
		f.kind = unavailable // From a token service, whose 429 the library does not retry.
	}
	f.onPing = onPing
	f.gone = f.kind == missing && strings.Contains(origin, "reading manifest") &&
		(mirrors == "" || !slices.ContainsFunc(strings.Split(mirrors, "]\n["), func(answer string) bool { return !lacksManifest.MatchString(answer) }))
	if mirrors != "" {
		blameMirrors(f, mirrors)
	}
	return f
}

// splitMirrors separates the mirrors' errors, which the library gives only as
// text, from the origin's.
func splitMirrors(err error) (mirrors, origin string) {
	text := err.Error()
	if end := strings.LastIndex(text, "]): "); end >= 0 && strings.Contains(text, " also failed: [") {
		return text[:end], text[end:]
	}
	return "", text
}

// blameMirrors reclassifies a failure by the mirrors' errors. Behind
// an air gap the origin always fails, and only the mirror's answer has meaning.
func blameMirrors(f *failure, mirrors string) {
	f.message = "no mirror in registries.conf could serve it, and " + f.message
	switch {
	case regexp.MustCompile(`HTTP status: 5|EOF|reset by peer`).MatchString(mirrors):
		f.kind, f.onPing = unavailable, false
	case (f.onPing || f.kind == denied) && regexp.MustCompile(`reading manifest|fetching blob`).MatchString(mirrors):
		f.kind = missing
	}
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error, text string) int {
	if status, ok := errors.AsType[docker.UnexpectedHTTPStatusError](err); ok {
		return status.StatusCode
	}
	if _, ok := errors.AsType[docker.ErrUnauthorizedForCredentials](err); ok {
		return http.StatusUnauthorized
	}
	if errors.Is(err, docker.ErrTooManyRequests) {
		return http.StatusTooManyRequests
	}
	var coder errcode.ErrorCoder
	if errors.As(err, &coder) {
		switch {
		case coder.ErrorCode() != errcode.ErrorCodeUnknown:
			return coder.ErrorCode().Descriptor().HTTPStatusCode
		case strings.Contains(strings.ToLower(text), "not found"): // Harbor's own code.
			return http.StatusNotFound
		}
		return http.StatusBadRequest
	}
	// The type of a 4xx without a JSON body is not exported.
	if match := regexp.MustCompile(`StatusCode: (4\d\d), `).FindStringSubmatch(text); match != nil {
		status, _ := strconv.Atoi(match[1])
		return status
	}
	return 0
}

func (s *Session) explainStatus(status int, onPing bool) *failure {
	host := reference.Domain(s.ref)
	switch {
	case status == http.StatusTooManyRequests:
		return failf(throttled, "%s keeps answering 429 Too Many Requests; log in, lower --jobs, or run again later", host)
	// After any fault over HTTPS, an insecure ping is repeated in plain HTTP and earns a 400.
	case status >= 500, status == http.StatusRequestTimeout, status == http.StatusBadRequest && onPing:
		return errUnavailable(host)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return failf(denied, "%s denied access (%d %s), or has no such repository; %s",
			host, status, http.StatusText(status), s.client.keychain.advice(s.ref))
	case status == http.StatusNotFound && onPing:
		return failf(unreachable, "%s does not answer as a container registry; check the host name and port", host)
	case status == http.StatusNotFound:
		return &failure{kind: missing, cause: ErrNotFound,
			message: "the registry does not have it (404 Not Found); if it has moved, use --remap"}
	}
	return failf(permanent, "%s refused the request (%d %s)", host, status, http.StatusText(status))
}

// errUnavailable does not say which fault came last, as that varies between runs.
func errUnavailable(host string) *failure {
	return failf(unavailable, "%s keeps failing with server errors or cut connections; run again later", host)
}

func (s *Session) explainConnection(err error, text string) *failure {
	host := reference.Domain(s.ref)
	urlErr, isRequest := errors.AsType[*url.Error](err)
	netErr, isNetwork := errors.AsType[net.Error](err)
	opErr, isOp := errors.AsType[*net.OpError](err)
	_, isDNS := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	if isRequest { // A token service, mirror or download host may be the one at fault.
		if u, err := url.Parse(urlErr.URL); err == nil && u.Host != "" {
			host = u.Host
		}
	}
	switch {
	case isOp && opErr.Op == "proxyconnect":
		return failf(unreachable, "the proxy for %s cannot be reached; check HTTPS_PROXY and NO_PROXY", host)
	case isDNS:
		return failf(unreachable, "the host name %s cannot be resolved; check the name, the network and HTTPS_PROXY", host)
	case errors.Is(err, errStalled), isNetwork && netErr.Timeout():
		return failf(stalled, "%s does not answer in time; check the network and HTTPS_PROXY, or run again later", host)
	case isCertificate:
		return failf(unreachable, "the TLS certificate of %s is from an unknown authority, out of date or for another name; "+
			"give its CA with --cert-dir, or pass --tls-verify=false", host)
	case errors.Is(err, http.ErrSchemeMismatch):
		return failf(unreachable, "%s speaks plain HTTP; pass --tls-verify=false to allow that", host)
	case isOp && opErr.Op == "remote error":
		return failf(unreachable, "%s refused the TLS handshake; if it wants a client certificate, give one with --cert-dir", host)
	case isOp && opErr.Op == "dial":
		return failf(unreachable, "%s does not accept connections; check the host name, the port and the network", host)
	case isRequest && regexp.MustCompile(`^(Forbidden|Proxy Authentication Required)$`).MatchString(urlErr.Err.Error()):
		return failf(unreachable, "the proxy refused to connect to %s (%v); check HTTPS_PROXY", host, urlErr.Err)
	case isRequest, isOp, errors.Is(err, io.ErrUnexpectedEOF), strings.Contains(text, "decoding bearer token"):
		return errUnavailable(host)
	}
	return failf(permanent, "%s", strings.TrimPrefix(text, "]): ")) // Not from an exchange: a configuration file, say.
}
