package gzipsize_test

import (
	"bytes"
	"compress/gzip"
	"testing"

	"github.com/catalog-audit/catalog-audit/internal/base/gzipsize"
)

func FuzzEstimatesAreHigh(f *testing.F) {
	for _, seed := range []string{"", "a", "description: A widget.\ntype: object\n", "required: [a]\n", "\x00\xff\x10\x80"} {
		f.Add([]byte(seed), uint16(1))
		f.Add([]byte(seed), uint16(5000))
	}
	f.Fuzz(func(t *testing.T, piece []byte, times uint16) {
		data := bytes.Repeat(piece, min(int(times), 1<<20/(len(piece)+1)))
		exact := gzipsize.Exact(gzip.DefaultCompression, data)
		if rough, most := min(gzipsize.Rough(data), gzipsize.Rougher(data)), gzipsize.Most(len(data)); rough < exact || most < exact {
			t.Errorf("%d bytes compress to %d, but the estimates are %d and %d", len(data), exact, rough, most)
		}
	})
}
