package layer

import (
	"errors"
	"fmt"
	"io"
)

// ErrLimit is wrapped by the error for an image that is past a limit.
var ErrLimit = errors.New("it is past a safety limit")

// Limits bounds one image. Sizes are in bytes, after decompression.
type Limits struct {
	FileSize     int64 // One wanted file.
	WantedSize   int64 // All wanted files.
	UnpackedSize int64 // All files, wanted or not.
	Entries      int   // Files, folders and links.
}

const (
	maxDepth      = 64
	maxLinkHops   = 40
	maxPathLength = 4096
	maxNameBytes  = 32 << 20
	maxTreeSteps  = 20_000_000
	maxZstdWindow = 128 << 20

	// Text shrinks some tens of times; gzip shrinks zeros a thousand times.
	maxRatio   = 300
	ratioFloor = 256 << 20
)

func limitf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrLimit, fmt.Sprintf(format, args...))
}

func formatSize(n int64) string {
	switch {
	case n >= 1<<30:
		return fmt.Sprintf("%d GiB", n>>30)
	case n >= 1<<20:
		return fmt.Sprintf("%d MiB", n>>20)
	}
	return fmt.Sprintf("%d bytes", n)
}

// budget is what an image has used of its limits.
type budget struct {
	Limits
	wanted, unpacked   int64
	entries, nameBytes int
	stored, inflated   int64 // Bytes into and out of the decompressor.
	copied             int64 // Bytes of wanted files, which a sparse file makes more than inflated.
}

// addEntry checks the size in the header, so most bombs are refused before being read.
func (b *budget) addEntry(name, link string, size int64) error {
	b.entries++
	b.nameBytes += len(name) + len(link)
	switch {
	case len(name) > maxPathLength || len(link) > maxPathLength:
		return limitf("a path is longer than %d bytes", maxPathLength)
	case b.entries > b.Entries:
		return limitf("it holds more than %d files", b.Entries)
	case b.nameBytes > maxNameBytes:
		return limitf("its file names take more than %s", formatSize(maxNameBytes))
	case size > b.UnpackedSize-b.unpacked:
		return limitf("with %q it unpacks to more than %s", name, formatSize(b.UnpackedSize))
	}
	b.unpacked += size
	return nil
}

func (b *budget) addWanted(name string, size int64) error {
	if size > b.FileSize {
		return limitf("%q is larger than %s", name, formatSize(b.FileSize))
	}
	b.wanted += size
	if b.wanted > b.WantedSize {
		return limitf("the files to read take more than %s", formatSize(b.WantedSize))
	}
	return nil
}

// meter counts the bytes read from r in one of the budget's fields, and fails
// once they are out of all proportion to the bytes stored.
type meter struct {
	r      io.Reader
	count  *int64
	budget *budget
}

func (m meter) Read(p []byte) (int, error) {
	switch n := *m.count; {
	case n > ratioFloor && n/maxRatio > m.budget.stored:
		return 0, limitf("it unpacks to more than %d times its size, as a compression bomb does", maxRatio)
	case n > m.budget.UnpackedSize+ratioFloor: // Tar headers have no size of their own to declare.
		return 0, limitf("it unpacks to more than %s", formatSize(m.budget.UnpackedSize))
	}
	n, err := m.r.Read(p)
	*m.count += int64(n)
	return n, err
}

func errTooDeep() error {
	return limitf("folders are nested more than %d deep", maxDepth)
}
