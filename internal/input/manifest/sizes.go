package manifest

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"sync"

	"github.com/catalog-audit/catalog-audit/internal/base/gzipsize"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
)

// measuresFile is where Distill notes what cutting files down would hide.
const measuresFile = ".distilled-measures"

// Measures take the whole text of a bundle.
type Measures struct {
	Sizes     install.Sizes     `json:"sizes"`
	Rendering install.Rendering `json:"rendering"`
}

// Measures returns what Distill noted, if these files are its result.
func (f *Files) Measures() Measures {
	var measures Measures
	data, err := f.Read(f.Lookup(measuresFile))
	if err != nil || json.Unmarshal(data, &measures) != nil {
		return Measures{}
	}
	return measures
}

// Scale weighs a bundle as each OLM stores it. The zero value is ready to use.
type Scale struct{ files []weighed }

type weighed struct {
	*File
	name   string
	length int
	data   func() []byte
}

// fileSizes are worked out once for each distinct file, and only when they may matter.
type fileSizes struct {
	estimates           gzipsize.Estimates
	exactOnce, bulkOnce sync.Once
	exact, bulk         int
}

// Add puts a file on the scale. Its data is asked for only if the bundle is large.
func (s *Scale) Add(name string, file *File, length int, data func() []byte) {
	if name != AnnotationsFile { // which OLM v0 stores elsewhere
		s.files = append(s.files, weighed{file, name, length, data})
	}
}

// Sizes weighs the files.
func (s *Scale) Sizes() install.Sizes {
	var sizes install.Sizes
	parts := make([]gzipsize.Part, len(s.files))
	for i, f := range s.files {
		f.sizes.bulkOnce.Do(func() { f.sizes.bulk = bulkOf(f.Objects) })
		sizes.Bulk += f.sizes.bulk
		parts[i] = gzipsize.Part{Estimates: &f.sizes.estimates, Most: gzipsize.Most(f.length), Data: f.data}
	}
	const padding = 2 // that base64 may add to each file
	if !gzipsize.MayExceed(base64.StdEncoding.DecodedLen(install.MaxUnpackedBytes)-padding*len(parts), parts) {
		return sizes
	}
	total := 0
	for _, f := range s.files {
		f.sizes.exactOnce.Do(func() { f.sizes.exact = gzipsize.Exact(gzip.DefaultCompression, f.data()) })
		total += base64.StdEncoding.EncodedLen(f.sizes.exact)
	}
	if total > install.MaxUnpackedBytes {
		sizes.Unpacked = total
	}
	return sizes
}

// largeObject is the size from which an object adds noticeably to a release.
const largeObject = 128 << 10

func bulkOf(objects []Object) int {
	bulk := 0
	for _, object := range objects {
		if object.Other != nil && object.Value.Size >= largeObject {
			bulk += install.ReleaseBytes(object.Value.JSON())
		}
	}
	return bulk
}
