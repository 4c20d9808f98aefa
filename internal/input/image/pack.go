package image

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/catalog-audit/catalog-audit/internal/base/scratch"
)

// pack is a catalog's files as ranges of one file on disk. Names from the image
// thus never meet the host's file system, with its links and its rules of case.
//
// In the cache it is the contents end to end, a packIndex in JSON, and the
// offset of that index in eight bytes.
type pack struct {
	files    map[string]*io.SectionReader
	outbound []string // The links that left the catalog's folder.
}

type packIndex struct {
	Files    map[string]extent `json:"files"`
	Outbound []string          `json:"outbound,omitempty"`
}

type extent struct {
	Offset int64 `json:"offset"`
	Size   int64 `json:"size"`
}

const packTrailerSize = 8

func (p *pack) write(w io.Writer) error {
	index := packIndex{Files: map[string]extent{}, Outbound: p.outbound}
	buffer := make([]byte, 256<<10)
	var offset int64
	for _, name := range slices.Sorted(maps.Keys(p.files)) {
		size, err := io.CopyBuffer(w, io.NewSectionReader(p.files[name], 0, p.files[name].Size()), buffer)
		if err != nil {
			return err
		}
		index.Files[name] = extent{offset, size}
		offset += size
	}
	if err := json.NewEncoder(w).Encode(index); err != nil {
		return err
	}
	return binary.Write(w, binary.BigEndian, offset)
}

func readPack(r *io.SectionReader) (*pack, error) {
	var offset int64
	end := r.Size() - packTrailerSize
	if err := binary.Read(io.NewSectionReader(r, end, packTrailerSize), binary.BigEndian, &offset); err != nil {
		return nil, err
	}
	var index packIndex
	if err := json.NewDecoder(io.NewSectionReader(r, offset, end-offset)).Decode(&index); err != nil {
		return nil, err
	}
	p := &pack{files: map[string]*io.SectionReader{}, outbound: index.Outbound}
	for name, at := range index.Files {
		p.files[name] = io.NewSectionReader(r, at.Offset, at.Size)
	}
	return p, nil
}

// spool is the temporary file that a catalog is unpacked into.
type spool struct {
	file     *os.File
	size     int64
	unlinked bool
	buffer   []byte
}

func newSpool() (*spool, error) {
	f, err := scratch.File()
	if err != nil {
		return nil, errNoTempSpace(err)
	}
	// Where an open file can be removed, not even a killed run leaves it behind.
	return &spool{file: f, unlinked: scratch.Remove(f.Name()) == nil, buffer: make([]byte, 256<<10)}, nil
}

func (s *spool) add(content io.Reader, _ int64) (*io.SectionReader, error) {
	size, err := io.CopyBuffer(io.NewOffsetWriter(s.file, s.size), content, s.buffer)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == s.file.Name() {
		return nil, errNoTempSpace(err)
	} else if err != nil {
		return nil, err
	}
	s.size += size
	return io.NewSectionReader(s.file, s.size-size, size), nil
}

func (s *spool) close() error {
	err := s.file.Close()
	if s.unlinked {
		return err
	}
	return errors.Join(err, scratch.Remove(s.file.Name()))
}
