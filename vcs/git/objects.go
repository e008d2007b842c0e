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

// File is one file of a commit or of the working tree.
type File struct {
	Path string
	// Blob is empty for a file of the working tree that differs from the index.
	Blob    string
	Symlink bool
	// Submodule is set for what is no file but a submodule. Blob is then its commit.
	Submodule bool
}

const (
	modeSymlink   = "120000"
	modeSubmodule = "160000"
)

// ListTree lists every file of a commit.
func (r *Repo) ListTree(ctx context.Context, commit string) ([]File, error) {
	out, err := r.Run(ctx, "ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit)
	if err != nil {
		return nil, err
	}
	return parseListing(string(out), 2), nil
}

// ListWorkingTree lists the files that are tracked, and those that are new and not ignored.
// A file that was deleted is listed with no blob.
func (r *Repo) ListWorkingTree(ctx context.Context) ([]File, error) {
	staged, err := r.Run(ctx, "ls-files", "-z", "--stage")
	if err != nil {
		return nil, err
	}
	touched, err := r.Run(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard", "--deduplicate")
	if err != nil {
		return nil, err
	}
	var files []File
	onDisk := map[string]bool{}
	for path := range strings.SplitSeq(string(touched), "\x00") {
		if path != "" {
			onDisk[path] = true
			files = append(files, File{Path: path})
		}
	}
	for _, file := range parseListing(string(staged), 1) {
		if !onDisk[file.Path] || file.Submodule {
			files = append(files, file)
		}
	}
	return files, nil
}

func parseListing(listing string, blobColumn int) []File {
	files := make([]File, 0, strings.Count(listing, "\x00"))
	for record := range strings.SplitSeq(listing, "\x00") {
		header, path, _ := strings.Cut(record, "\t")
		columns := strings.Fields(header)
		if len(columns) == 3 {
			files = append(files, File{
				Path: path, Blob: columns[blobColumn],
				Symlink: columns[0] == modeSymlink, Submodule: columns[0] == modeSubmodule,
			})
		}
	}
	return files
}

// ReadBlob returns a blob's content, or ErrTooLarge if it has more than limit bytes.
func (r *Repo) ReadBlob(id string, limit int64) ([]byte, error) {
	r.blobs.mu.Lock()
	defer r.blobs.mu.Unlock()
	if r.blobs.cmd == nil {
		if err := r.blobs.start(r.Command(context.Background(), "cat-file", "--batch")); err != nil {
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

func (b *blobReader) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cmd != nil {
		b.stop()
	}
	return nil
}
