package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"sync"
)

// ErrTooLarge is returned for a blob over the limit that the caller gave.
var ErrTooLarge = errors.New("file too large")

// ReadBlob returns a blob's content, or ErrTooLarge if it has more than limit bytes.
func (r *Repo) ReadBlob(id string, limit int64) ([]byte, error) {
	r.blobs.mu.Lock()
	defer r.blobs.mu.Unlock()
	if r.blobs.cmd == nil {
		if err := r.blobs.start(r.command(context.Background(), "cat-file", "--batch")); err != nil {
			return nil, err
		}
	}
	content, err := r.blobs.read(id, limit)
	if err != nil {
		// The stream is out of step, so the next read gets a new one.
		r.blobs.stop()
	}
	return content, err
}

// blobReader is one running `git cat-file --batch`.
type blobReader struct {
	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
}

func (b *blobReader) start(cmd *exec.Cmd) error {
	requests, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	answers, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	b.cmd, b.requests, b.answers = cmd, requests, bufio.NewReaderSize(answers, 64<<10)
	return nil
}

func (b *blobReader) read(id string, limit int64) ([]byte, error) {
	if _, err := io.WriteString(b.requests, id+"\n"); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	header, err := b.answers.ReadString('\n')
	// In a partial clone, git ends at an object that it cannot fetch.
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	columns := strings.Fields(header)
	if len(columns) != 3 {
		return nil, fmt.Errorf("the clone lacks object %s: fetch it again", id)
	}
	size, err := strconv.ParseInt(columns[2], 10, 64)
	if err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	if size > limit {
		return nil, ErrTooLarge
	}
	withNewline := make([]byte, size+1)
	if _, err := io.ReadFull(b.answers, withNewline); err != nil {
		return nil, fmt.Errorf("git cat-file: %w", err)
	}
	return withNewline[:size:size], nil
}

func (b *blobReader) stop() {
	// The process only reads, so how it ends does not matter.
	_ = b.cmd.Process.Kill()
	_ = b.cmd.Wait()
	b.cmd = nil
}

func (b *blobReader) close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd != nil {
		b.stop()
	}
}
