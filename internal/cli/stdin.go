package cli

import (
	"context"
	"io"
)

// interruptible lets Ctrl-C end a read that waits on a terminal or a pipe.
type interruptible struct {
	ctx context.Context
	in  io.Reader
}

func (r interruptible) Read(p []byte) (int, error) {
	type result struct {
		data []byte
		err  error
	}
	done := make(chan result, 1)
	go func() {
		// A read that is given up must not write to p later.
		data := make([]byte, min(len(p), 64<<10))
		n, err := r.in.Read(data)
		done <- result{data[:n], err}
	}()
	select {
	case read := <-done:
		return copy(p, read.data), read.err
	case <-r.ctx.Done():
		return 0, r.ctx.Err()
	}
}
