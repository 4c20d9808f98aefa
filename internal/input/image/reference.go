package image

import (
	"errors"
	"fmt"
	"net"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.podman.io/image/v5/docker/reference"
)

const dockerPrefix = "docker://"

// Remap rewrites the references that start with From to start with To. From
// matches whole parts of a name, and the longest From that matches wins.
type Remap struct{ From, To string }

// IsReference reports whether a command-line argument that is not an existing
// path names an image, rather than being a mistyped path.
func IsReference(source string) bool {
	if _, _, local := cutLocalTransport(source); local || strings.HasPrefix(source, dockerPrefix) {
		return true
	}
	host, name, ok := strings.Cut(source, "/")
	if !ok || !looksLikeHost(host) {
		return false
	}
	// A port, tag or digest settles it, even a malformed one: pulling explains those.
	if strings.ContainsAny(source, ":@") {
		return true
	}
	_, err := reference.ParseNormalizedNamed(source)
	return err == nil && !slices.Contains([]string{".json", ".yaml", ".yml", ".tar", ".gz", ".tgz", ".db"}, path.Ext(name))
}

// looksLikeHost is false for dotted folder names such as v4.16 and conf.d.
func looksLikeHost(host string) bool {
	if name, port, err := net.SplitHostPort(host); err == nil {
		return name != "" && port != "" && strings.Trim(port, "0123456789") == ""
	}
	return host == "localhost" || net.ParseIP(host) != nil ||
		regexp.MustCompile(`^([a-zA-Z0-9][a-zA-Z0-9-]*\.)+[a-zA-Z]{2,}$`).MatchString(host)
}

// parseReference returns a remapped reference with either a digest or a tag.
func parseReference(source string, remaps []Remap) (reference.Named, error) {
	written := strings.TrimPrefix(source, dockerPrefix)
	if hasLogin(written) {
		return nil, errors.New("a reference cannot hold a login; use --authfile")
	}
	text, remapped := remap(written, remaps)
	ref, err := reference.ParseDockerRef(text) // Drops the tag of name:tag@digest.
	switch {
	case err != nil && remapped:
		return nil, fmt.Errorf("--remap turns it into %q, which is not a valid reference: %w", text, err)
	case err != nil:
		return nil, fmt.Errorf("expected HOST/NAME:TAG or HOST/NAME@DIGEST: %w", err)
	case remapped:
		return ref, nil
	}
	// A remap of docker.io also covers the short names that mean it.
	text, remapped = remap(ref.String(), remaps)
	if remapped {
		return parseReference(text, nil)
	}
	return ref, nil
}

func remap(ref string, remaps []Remap) (string, bool) {
	result, longest := ref, 0
	for _, r := range remaps {
		from, to := trimPrefixSyntax(r.From), trimPrefixSyntax(r.To)
		rest, ok := strings.CutPrefix(ref, from)
		// After a bare host, a colon starts a port, and that is another registry.
		whole := rest == "" || rest[0] == '/' || rest[0] == '@' || (rest[0] == ':' && strings.Contains(from, "/"))
		if ok && whole && len(from) > longest {
			result, longest = to+rest, len(from)
		}
	}
	return result, longest > 0
}

func trimPrefixSyntax(prefix string) string {
	return strings.TrimSuffix(strings.TrimPrefix(prefix, dockerPrefix), "/")
}

// hasLogin recognises user:password@host/name. A digest has no slash after it.
func hasLogin(ref string) bool {
	at := strings.Index(ref, "@")
	return at >= 0 && strings.Contains(ref[at:], "/")
}

// displayName is how errors name an image.
func displayName(source string) string {
	if _, _, local := cutLocalTransport(source); local {
		return source
	}
	source = strings.TrimPrefix(source, dockerPrefix)
	for hasLogin(source) {
		_, source, _ = strings.Cut(source, "@")
	}
	return source
}
