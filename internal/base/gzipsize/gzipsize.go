// Package gzipsize says how large data is once compressed.
package gzipsize

import (
	"bytes"
	"compress/gzip"
	"hash/crc32"
	"hash/maphash"
	"math"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"

	"github.com/catalog-audit/catalog-audit/internal/base/memo"
)

type counter int

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}

// Exact is the size that compress/gzip gives at a level.
func Exact(level int, data []byte) int {
	var size counter
	w, err := gzip.NewWriterLevel(&size, level)
	if err != nil {
		panic(err) // a level is a constant
	}
	_, _ = w.Write(data) // a counter never fails
	_ = w.Close()
	return int(size)
}

// Most is a size that no data of that length exceeds.
func Most(length int) int { return length + length/1000 + 64 }

// roughLevel is several times as quick as the standard library's default, and compresses a little less.
const roughLevel = 5

var writers = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, roughLevel) // the level is valid
	return w
}}

// Rough is a high estimate of Exact at the default level or above, and is found far sooner.
func Rough(data []byte) int {
	var size counter
	w := writers.Get().(*flate.Writer)
	defer writers.Put(w)
	w.Reset(&size)
	_, _ = w.Write(data) // a counter never fails
	_ = w.Close()
	return Most(int(size + size/20))
}

// window is how far back gzip looks for a repeat.
const window = 32 << 10

// Rougher is higher than Rough, and several times as quick. Within a window, gzip
// finds the repeats that Snappy does, and spells them and the rest more briefly.
func Rougher(data []byte) int {
	size := 0
	for len(data) > 0 {
		chunk := data[:chunkLength(data)]
		size += snappySizes.Get(maphash.Bytes(seed, chunk), func() int {
			room := rooms.Get().(*[2 * window]byte)
			defer rooms.Put(room)
			return len(s2.EncodeSnappy(room[:], chunk))
		})
		data = data[len(chunk):]
	}
	return Most(size + size/20)
}

var (
	// snappySizes is by the hash of a chunk, since the versions of a large file share most of their chunks.
	snappySizes memo.Recent[uint64, int]
	seed        = maphash.MakeSeed()
	rooms       = sync.Pool{New: func() any { return new([2 * window]byte) }}
)

// chunkLength cuts in the second half of a window, at a place that the text there decides. So after
// an insertion the cuts soon fall as they did before. The place is the "q" with the lowest checksum
// of what follows: that letter is rare, but every schema has it, in "required".
func chunkLength(data []byte) int {
	const context = 256
	if len(data) <= window {
		return len(data)
	}
	length, lowest := window, uint32(math.MaxUint32)
	for at := window / 2; at < window-context; at += context {
		next := bytes.IndexByte(data[at:window-context], 'q')
		if next < 0 {
			break
		}
		at += next
		if sum := crc32.ChecksumIEEE(data[at : at+context]); sum <= lowest {
			length, lowest = at, sum
		}
	}
	return length
}
