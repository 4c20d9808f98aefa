package install

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/gzipsize"
	"github.com/catalog-audit/catalog-audit/internal/crd"
	"github.com/catalog-audit/catalog-audit/internal/gate"
	"github.com/catalog-audit/catalog-audit/internal/gate/rule"
	"github.com/catalog-audit/catalog-audit/pkg/result"
)

const (
	// MaxUnpackedBytes is what the ConfigMap holds into which classic OLM unpacks a bundle.
	MaxUnpackedBytes = 1 << 20
	// maxHelmReleaseBytes is what the eleven Secrets hold over which OLM v1 spreads a Helm release.
	maxHelmReleaseBytes = 11 * 1016 << 10
)

// Sizes are measured when a bundle is read, since they need text that is not kept.
type Sizes struct {
	// Unpacked is the size of the files as classic OLM stores them, if that is over MaxUnpackedBytes.
	Unpacked int `json:"unpacked"`
	// Bulk is the ReleaseBytes of large objects other than CRDs.
	Bulk int `json:"bulk"`
}

func (c *Checker) sizes(found *findings, b *Bundle) {
	if slices.Contains(b.Obstacles, rule.ObstacleSubfolder) {
		found.add(rule.BundleNotUnpacked, stopsV0("subfolder", "classic OLM cannot unpack a subfolder of manifests", "BundleUnpackFailed ... is a directory"))
	}
	// The size is not hashed into the IDs of these findings, so that a waiver also covers the next bundle.
	if b.Sizes.Unpacked > MaxUnpackedBytes {
		message := fmt.Sprintf("compressed and encoded, the bundle's files are over the %d KiB that classic OLM can unpack", MaxUnpackedBytes>>10)
		found.add(rule.BundleNotUnpacked, stopsV0("size", message, fmt.Sprintf("BundleUnpackFailed ... bundle files exceeded %d bytes limit", MaxUnpackedBytes)))
	}
	limit, reported := cmp.Or(c.target.V1.MaxReleaseBytes, maxHelmReleaseBytes), "release too large"
	if limit <= 1<<20 {
		reported = "Secret ... is invalid: data: Too long, or: " + reported
	}
	if c.exceeds(b.CRDs, limit-b.Sizes.Bulk) {
		found.add(rule.ReleaseTooLarge, result.Finding{
			Gates: under(gate.V1, result.Rejected), Detail: reports(gate.V1, "", reported),
			Message: fmt.Sprintf("compressed, the Helm release is over the %d KiB that OLM v1 can store", limit>>10),
		})
	}
}

// exceeds tries high estimates first, as compressing a whole Helm release takes long. The estimates
// go piece by piece, and most pieces are the same as in the bundle before.
func (c *Checker) exceeds(crds []*crd.CRD, limit int) bool {
	const mostPerByte = 3 // once in base64, and once with its quotes escaped
	size := 0
	for _, def := range crds {
		size += def.Origin().Size
	}
	if size*mostPerByte <= limit {
		return false
	}
	var parts []gzipsize.Part
	for _, def := range crds {
		for _, piece := range def.Text().Pieces() {
			parts = append(parts, c.parts.Get(piece, func() gzipsize.Part {
				return gzipsize.Part{
					Estimates: &gzipsize.Estimates{}, Most: gzipsize.Most(piece.Size() * mostPerByte),
					Data: func() []byte { return roughHelmRelease(piece.JSON()) },
				}
			}))
		}
	}
	if !gzipsize.MayExceed(limit, parts) {
		return false
	}
	var key []byte
	for _, def := range crds {
		key = fmt.Appendf(key, "%x", def.Digest())
	}
	return limit < c.exactBytes.Get(string(key), func() int {
		manifests := make([][]byte, len(crds))
		for i, def := range crds {
			manifests[i] = def.Text().JSON()
		}
		return ReleaseBytes(manifests...)
	})
}

// ReleaseBytes is what objects, given as JSON, take up in a stored Helm release.
func ReleaseBytes(objects ...[]byte) int {
	return gzipsize.Exact(gzip.BestCompression, helmRelease(objects...))
}

// helmRelease imitates a stored Helm release, which holds each object as a file of the chart, and again in the manifest.
func helmRelease(objects ...[]byte) []byte {
	text, _ := json.Marshal(struct { // bytes and text always encode
		Files    [][]byte
		Manifest string
	}{objects, string(slices.Concat(objects...))})
	return text
}

// roughHelmRelease compresses like helmRelease, and is quicker to make.
func roughHelmRelease(object []byte) []byte {
	text := make([]byte, 0, len(object)+bytes.Count(object, []byte(`"`))+base64.StdEncoding.EncodedLen(len(object)))
	for _, char := range object {
		if char == '"' {
			text = append(text, '\\')
		}
		text = append(text, char)
	}
	return base64.StdEncoding.AppendEncode(text, object)
}
