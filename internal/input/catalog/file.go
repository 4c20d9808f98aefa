package catalog

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
)

// file is one file of the catalog, and what indexing found in it.
type file struct {
	name string
	fsys fs.FS  // nil if the text is in data
	data []byte // a file given as bytes, or the decoded text of a UTF-16 one

	head      []byte // the first bytes, kept only to explain err
	sum       []byte
	documents []*document
	problem   string // why OLM would not read the file as we do
	err       error
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

func (f *file) open() (io.ReadCloser, error) {
	if f.fsys == nil {
		return memoryFile{bytes.NewReader(f.data)}, nil
	}
	if err := checkRegular(f.fsys, f.name, MaxFileSize); err != nil {
		return nil, err
	}
	return f.fsys.Open(f.name)
}

// document is the place of one JSON object or YAML document in a file.
type document struct {
	file     *file
	isJSON   bool
	offset   int64
	line     int // of its first byte
	size     int
	checksum uint32

	// jsonErr says why a document that starts with a brace is read as YAML.
	jsonErr error

	blob *blob // nil for an empty document or an unknown schema
	err  error
}

// reread returns the text that the document had when it was indexed.
func (d *document) reread() ([]byte, error) {
	r, err := d.file.open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if seeker, ok := r.(io.Seeker); ok {
		_, err = seeker.Seek(d.offset, io.SeekStart)
	} else {
		_, err = io.CopyN(io.Discard, r, d.offset)
	}
	text := make([]byte, d.size)
	if err == nil {
		_, err = io.ReadFull(r, text)
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s again: %w", d.file.name, err)
	}
	if crc32.ChecksumIEEE(text) != d.checksum {
		return nil, fmt.Errorf("%s changed while it was being read; run again", d.file.name)
	}
	return text, nil
}
