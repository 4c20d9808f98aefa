package catalog

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/catalog-audit/catalog-audit/internal/base/textfile"
)

const (
	readSize = 64 << 10
	headSize = 4096
	markUTF8 = "\xef\xbb\xbf"
)

// scanFiles indexes the files in parallel, and returns the error that reading
// them in order would meet first.
func scanFiles(ctx context.Context, files []*file) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var failed atomic.Bool
	for _, f := range files {
		if failed.Load() {
			break
		}
		workers.Go(func() error {
			s := scanner{file: f, workers: &workers}
			f.err = s.scan(ctx)
			if f.err != nil {
				failed.Store(true)
			}
			return f.err
		})
	}
	if workers.Wait() != nil {
		for _, f := range files {
			if f.err != nil {
				return explainFile(f)
			}
		}
	}
	return nil
}

// scanner indexes one file. It shares out documents to any idle workers, so
// that a catalog in a single file uses every core too.
type scanner struct {
	*file
	workers *errgroup.Group
	parsing sync.WaitGroup
	failed  atomic.Bool
}

func (s *scanner) scan(ctx context.Context) error {
	opened, err := s.open()
	if err != nil {
		return err
	}
	defer opened.Close()
	sum := sha256.New()
	text, start, err := s.asUTF8(bufio.NewReader(io.TeeReader(opened, sum)))
	if err != nil {
		return err
	}
	split := splitter{offset: int64(start), line: 1}
	documents := bufio.NewScanner(text)
	// Twice the limit leaves room for the separator that ends a document.
	documents.Buffer(make([]byte, readSize), 2*MaxDocumentSize)
	documents.Split(split.next)
	for ctx.Err() == nil && !s.failed.Load() && documents.Scan() {
		s.add(split.last, bytes.Clone(documents.Bytes()))
	}
	s.parsing.Wait()
	for _, d := range s.documents {
		if d.err != nil {
			return d.err
		}
	}
	if err := cmp.Or(documents.Err(), ctx.Err()); err != nil {
		return err
	}
	if start > 0 && split.objects > 1 {
		s.problem = s.name + " is JSON with a byte order mark, which OLM and opm cannot read in full; save it as plain UTF-8"
	}
	s.sum, s.head = sum.Sum(nil), nil
	return nil
}

// asUTF8 returns the file's text, and the length of the UTF-8 byte order mark that it skipped.
// UTF-16 is converted and kept in memory, so that offsets into it stay valid.
func (f *file) asUTF8(r *bufio.Reader) (text io.Reader, skipped int, err error) {
	head, err := r.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	f.head = bytes.Clone(head)
	if bytes.HasPrefix(head, []byte(markUTF8)) {
		skipped, err = r.Discard(len(markUTF8))
		return r, skipped, err
	}
	if !textfile.IsUTF16(head) {
		return r, 0, nil
	}
	data, err := io.ReadAll(io.LimitReader(r, maxUTF16Size+1))
	if err != nil {
		return nil, 0, err
	}
	if len(data) > maxUTF16Size {
		return nil, 0, fmt.Errorf("the file is UTF-16 and larger than %d MiB; save it as UTF-8", maxUTF16Size>>20)
	}
	f.problem = f.name + " is UTF-16, which OLM and opm cannot read in full; save it as UTF-8"
	f.data, err = textfile.Decode(data)
	f.fsys, f.head = nil, f.data[:min(len(f.data), headSize)]
	return bytes.NewReader(f.data), 0, err
}

func (s *scanner) add(d *document, text []byte) {
	d.file = s.file
	s.documents = append(s.documents, d)
	s.parsing.Add(1)
	parse := func() {
		defer s.parsing.Done()
		d.size, d.checksum = len(text), crc32.ChecksumIEEE(text)
		d.blob, d.err = d.decode(text)
		if d.err != nil {
			s.failed.Store(true)
		}
	}
	if !s.workers.TryGo(func() error { parse(); return nil }) {
		parse()
	}
}
