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
	readSize  = 64 << 10
	sniffSize = 4096 // how far opm looks for the brace that means JSON
	markUTF8  = "\xef\xbb\xbf"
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
			if f.err = s.scan(ctx); f.err != nil {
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
	if s.fsys != nil {
		if err := checkRegular(s.fsys, s.name, MaxFileSize); err != nil {
			return err
		}
	}
	head, err := s.head()
	if err != nil {
		return err
	}
	if bytes.HasPrefix(head, []byte("\xff\xfe")) || bytes.HasPrefix(head, []byte("\xfe\xff")) {
		if err := s.decodeUTF16(); err != nil {
			return err
		}
		head = s.data[:min(len(s.data), sniffSize)]
	}
	body, marked := bytes.CutPrefix(head, []byte(markUTF8))
	start := len(head) - len(body)
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		return s.split(ctx, start, splitYAML)
	}
	return s.scanBraces(ctx, start, marked)
}

// scanBraces reads a file that starts with a brace: JSON, or else YAML in flow style.
func (s *scanner) scanBraces(ctx context.Context, start int, marked bool) error {
	jsonErr := s.split(ctx, start, splitJSON)
	if marked && len(s.documents) > 1 {
		s.problem = s.name + " is JSON with a byte order mark, which OLM and opm cannot read in full; save it as plain UTF-8"
	}
	if !errors.Is(jsonErr, errJSON) || len(s.documents) > 1 {
		return jsonErr
	}
	yamlErr := s.split(ctx, start, splitYAML)
	// The format that got further is the one that was meant.
	if yamlErr == nil || lineOf(yamlErr) > lineOf(jsonErr) || !errors.Is(yamlErr, errYAML) && lineOf(yamlErr) > 0 {
		return yamlErr
	}
	return jsonErr
}

// head returns the first bytes of the file.
func (f *file) head() ([]byte, error) {
	r, err := f.open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, sniffSize))
}

func (f *file) decodeUTF16() error {
	r, err := f.open()
	if err != nil {
		return err
	}
	defer r.Close()
	data, err := io.ReadAll(io.LimitReader(r, MaxUTF16Size+1))
	if err != nil {
		return err
	}
	if len(data) > MaxUTF16Size {
		return fmt.Errorf("the file is UTF-16 and larger than %d MiB; save it as UTF-8", MaxUTF16Size>>20)
	}
	sum := sha256.Sum256(data)
	f.sum, f.fsys = sum[:], nil
	f.problem = f.name + " is UTF-16, which OLM and opm cannot read in full; save it as UTF-8"
	f.data, err = textfile.Decode(data)
	return err
}

// A splitter calls yield with each document in r until it returns false. The
// text is valid only during the call.
type splitter func(r *bufio.Reader, yield func(d *document, text []byte) bool) error

// split indexes the documents that follow the first start bytes.
func (s *scanner) split(ctx context.Context, start int, split splitter) error {
	r, err := s.open()
	if err != nil {
		return err
	}
	defer r.Close()
	sum := sha256.New()
	text := bufio.NewReaderSize(io.TeeReader(r, sum), readSize)
	if _, err := text.Discard(start); err != nil {
		return err
	}
	s.documents = nil
	err = split(text, func(d *document, text []byte) bool {
		d.file, d.offset = s.file, d.offset+int64(start)
		s.add(d, bytes.Clone(text))
		return ctx.Err() == nil && !s.failed.Load()
	})
	s.parsing.Wait()
	s.failed.Store(false)
	for _, d := range s.documents {
		if d.err != nil {
			return d.err
		}
	}
	if err = cmp.Or(err, ctx.Err()); err == nil && s.sum == nil {
		s.sum = sum.Sum(nil)
	}
	return err
}

func (s *scanner) add(d *document, text []byte) {
	s.documents = append(s.documents, d)
	s.parsing.Add(1)
	parse := func() {
		defer s.parsing.Done()
		d.size, d.checksum = len(text), crc32.ChecksumIEEE(text)
		if d.blobs, d.err = d.decode(text); d.err != nil {
			s.failed.Store(true)
		}
	}
	if !s.workers.TryGo(func() error { parse(); return nil }) {
		parse()
	}
}
