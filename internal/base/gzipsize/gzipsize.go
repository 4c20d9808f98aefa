// Package gzipsize says how large data is once compressed.
package gzipsize

import (
	"compress/gzip"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/s2"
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
	size, room := 0, make([]byte, s2.MaxEncodedLen(window))
	for chunk := range slices.Chunk(data, window) {
		size += len(s2.EncodeSnappy(room, chunk))
	}
	return Most(size + size/20)
}
