package manifest

import (
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/catalog-audit/catalog-audit/internal/base/gzipsize"
	"github.com/catalog-audit/catalog-audit/internal/gate/install"
)

// SizesFile is where Distill notes the sizes that cutting files down would hide.
const SizesFile = ".distilled-sizes"

// Sizes returns what Distill noted, if these files are its result.
func (f *Files) Sizes() install.Sizes {
	var sizes install.Sizes
	data, err := f.Read(f.Lookup(SizesFile))
	if err != nil || json.Unmarshal(data, &sizes) != nil {
		return install.Sizes{}
	}
	return sizes
}

// Scale weighs a bundle as each OLM stores it. The zero value is ready to use.
type Scale struct{ files []weighed }

type weighed struct {
	*File
	length int
	data   func() []byte
}

// fileSizes are worked out once for each distinct file, and only when they may matter.
type fileSizes struct {
	rougher, rough, exact atomic.Int64
	bulkOnce              sync.Once
	bulk                  int
}

// Add puts a file on the scale. Its data is asked for only if the bundle is large.
func (s *Scale) Add(name string, file *File, length int, data func() []byte) {
	if name != AnnotationsFile { // which OLM v0 stores elsewhere
		s.files = append(s.files, weighed{file, length, data})
	}
}

// Sizes weighs the files.
func (s *Scale) Sizes() install.Sizes {
	var sizes install.Sizes
	for _, f := range s.files {
		f.sizes.bulkOnce.Do(func() { f.sizes.bulk = bulkOf(f.Objects) })
		sizes.Bulk += f.sizes.bulk
	}
	if !s.mayExceed() {
		return sizes
	}
	total := 0
	for _, f := range s.files {
		total += encoded(f.measure(&f.sizes.exact, func(data []byte) int { return gzipsize.Exact(gzip.DefaultCompression, data) }))
	}
	if total > install.MaxUnpackedBytes {
		sizes.Unpacked = total
	}
	return sizes
}

// mayExceed compresses the largest files roughly, and no more of them than it takes to rule that out.
func (s *Scale) mayExceed() bool {
	total, most := 0, make([]int, len(s.files))
	slices.SortFunc(s.files, func(a, b weighed) int { return cmp.Compare(b.length, a.length) })
	for i, f := range s.files {
		most[i] = encoded(cmp.Or(int(f.sizes.rough.Load()), int(f.sizes.rougher.Load()), gzipsize.Most(f.length)))
		total += most[i]
	}
	lower := func(estimate func(weighed) int) {
		for i := 0; i < len(s.files) && total > install.MaxUnpackedBytes; i++ {
			size := min(most[i], encoded(estimate(s.files[i])))
			total, most[i] = total+size-most[i], size
		}
	}
	lower(func(f weighed) int { return f.measure(&f.sizes.rougher, gzipsize.Rougher) })
	lower(func(f weighed) int { return f.measure(&f.sizes.rough, gzipsize.Rough) })
	return total > install.MaxUnpackedBytes
}

func (f weighed) measure(known *atomic.Int64, size func([]byte) int) int {
	if known.Load() == 0 {
		known.Store(int64(size(f.data())))
	}
	return int(known.Load())
}

func encoded(length int) int { return base64.StdEncoding.EncodedLen(length) }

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
