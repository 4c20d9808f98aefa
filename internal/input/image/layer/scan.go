package layer

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// entry is one member of a layer.
type entry struct {
	kind byte   // A tar type flag; tar.TypeReg for every kind of regular file.
	name string // Clean, and relative to the image's root.
	link string
	size int64
	id   fileID
}

// fileID locates a file's content in the image.
type fileID struct{ layer, position int }

// scan calls visit for each member of a tar stream, which may be compressed.
func scan(r io.Reader, b *budget, visit func(entry, io.Reader) error) error {
	plain, err := decompress(meter{r, &b.stored, b})
	if err != nil {
		return err
	}
	defer plain.Close()
	archive := tar.NewReader(meter{plain, &b.inflated, b})
	for position := 0; ; position++ {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, ErrLimit):
			return err
		case err != nil && !errors.Is(err, tar.ErrInsecurePath):
			return fmt.Errorf("it is not a readable tar archive: %w", err)
		}
		e := newEntry(header)
		e.id.position = position
		if err := b.addEntry(header.Name, header.Linkname, max(header.Size, 0)); err != nil {
			return err
		}
		if strings.Count(e.name, "/") >= maxDepth {
			return errTooDeep()
		}
		if err := visit(e, meter{archive, &b.copied, b}); err != nil {
			return err
		}
	}
}

func newEntry(h *tar.Header) entry {
	// Cloned, as a name may be a slice of a far larger extended header.
	e := entry{kind: h.Typeflag, name: Clean(h.Name), link: strings.Clone(printable(h.Linkname)), size: h.Size}
	if e.kind == tar.TypeGNUSparse || e.kind == tar.TypeCont {
		e.kind = tar.TypeReg
	}
	return e
}

// Clean returns a path inside an image as a valid fs.FS name. As at the root of
// any file system, ".." there leads nowhere.
func Clean(name string) string {
	name = path.Clean("/" + printable(name))
	if name == "/" {
		return "."
	}
	return name[1:]
}

// printable escapes the bytes that are not UTF-8, which an fs.FS cannot name.
func printable(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var escaped strings.Builder
	for len(name) > 0 {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			escaped.WriteString("%" + strconv.FormatUint(uint64(name[0]), 16))
		} else {
			escaped.WriteRune(r)
		}
		name = name[size:]
	}
	return escaped.String()
}

// decompress goes by content, as opm and OLM do: media types are often wrong.
func decompress(r io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReaderSize(r, 32<<10)
	magic, _ := buffered.Peek(10) // A short or failing stream is the tar reader's to report.
	switch {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b\x08")):
		plain, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, fmt.Errorf("it is not readable as gzip: %w", err)
		}
		return plain, nil
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		plain, err := zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, fmt.Errorf("it is not readable as zstd: %w", err)
		}
		return plain.IOReadCloser(), nil
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ\x00")),
		bytes.HasPrefix(magic, []byte("BZh")) && bytes.HasSuffix(magic, []byte("1AY&SY")):
		return nil, errors.New("it is compressed with xz or bzip2; only gzip, zstd and plain tar are read")
	}
	return io.NopCloser(buffered), nil
}
