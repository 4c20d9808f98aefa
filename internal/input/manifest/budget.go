package manifest

import "fmt"

// Limits on one bundle, or one folder of CRDs. Package tree has those on one file.
const (
	MaxFiles        = 10_000    // folders count too
	MaxBundleSize   = 128 << 20 // bytes, as stored and again with aliases expanded
	MaxBundleValues = 2_000_000
)

// The errors for a bundle that is past a limit.
var (
	ErrTooManyFiles   = fmt.Errorf("more files than the limit of %d", MaxFiles)
	ErrBundleTooLarge = fmt.Errorf("the files together are larger than the limit of %d MiB", MaxBundleSize>>20)
	ErrTooManyValues  = fmt.Errorf("the files together hold more values than the limit of %d", MaxBundleValues)
)

// Budget adds up what the files of one bundle parse to, since many files that are
// each within the limits could still exhaust memory. The zero value is ready to use.
type Budget struct{ size, values int }

// Parse is parser.Parse until the bundle is past a limit, and then parses no more.
func (b *Budget) Parse(parser *Parser, data []byte) *File {
	if b.err() == nil {
		file := parser.Parse(data)
		for _, object := range file.Objects {
			b.size, b.values = b.size+object.Value.Size, b.values+object.Value.Count
		}
		if b.err() == nil {
			return file
		}
	}
	return &File{Err: b.err()}
}

func (b *Budget) err() error {
	switch {
	case b.size > MaxBundleSize:
		return ErrBundleTooLarge
	case b.values > MaxBundleValues:
		return ErrTooManyValues
	}
	return nil
}
