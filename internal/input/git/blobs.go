package git

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"
)

// maxBlobSize bounds a file that has changed, since its old content is held in memory.
const maxBlobSize = 1 << 30

// maxKnownSize bounds the content that is remembered, since a sparse checkout reads much from git.
const maxKnownSize = 32 << 20

// blobReader asks one "git cat-file --batch" for objects, and remembers them.
type blobReader struct {
	start func() *exec.Cmd
	// absent holds the objects that a partial clone lacks, and that git is not to fetch.
	absent map[string]bool

	mu        sync.Mutex
	cmd       *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
	known     map[string][]byte
	knownSize int
}

func (b *blobReader) read(object string) ([]byte, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if data, found := b.known[object]; found {
		return data, nil
	}
	if b.absent[object] {
		return nil, errors.New("this sparse checkout of a partial clone lacks its content; run `git sparse-checkout disable`")
	}
	data, err := b.ask(object)
	if err != nil {
		b.stop() // what it says next would be out of step
		return nil, err
	}
	if b.known == nil || b.knownSize > maxKnownSize {
		b.known, b.knownSize = map[string][]byte{}, 0
	}
	b.known[object], b.knownSize = data, b.knownSize+len(data)
	return data, nil
}

func (b *blobReader) ask(object string) ([]byte, error) {
	if b.cmd == nil {
		cmd := b.start()
		questions, errIn := cmd.StdinPipe()
		answers, errOut := cmd.StdoutPipe()
		if err := cmp.Or(errIn, errOut, cmd.Start()); err != nil {
			return nil, err
		}
		b.cmd, b.questions, b.answers = cmd, questions, bufio.NewReader(answers)
	}
	if _, err := fmt.Fprintln(b.questions, object); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	var size int64
	header, _ := b.answers.ReadString('\n')
	if _, err := fmt.Sscanf(header, object+" blob %d", &size); err != nil {
		return nil, errors.New("the clone lacks its old content; run `git fetch --refetch --no-filter origin`")
	}
	if size > maxBlobSize {
		return nil, fmt.Errorf("its old content is larger than %d MiB; use --baseline", maxBlobSize>>20)
	}
	data := make([]byte, size+int64(len("\n")))
	_, err := io.ReadFull(b.answers, data)
	return data[:size], err
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stop()
}

func (b *blobReader) stop() {
	if b.cmd != nil {
		_ = b.cmd.Process.Kill() // it only reads
		_ = b.cmd.Wait()
		b.cmd = nil
	}
}
