package render

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// recorder is the Env of one render. It records each read, with a digest of what it returned.
type recorder struct {
	ctx      context.Context
	renderer *Renderer
	job      Job

	mu      sync.Mutex
	seen    map[unit.Read]bool
	reads   []unit.Read
	digests []string
	// failure is the first read that failed. A library can take that for an absent file, and go on.
	failure error
	// unfetched is likewise the first read in a submodule that is out of reach.
	unfetched error
}

func (r *recorder) Context() context.Context { return r.ctx }
func (r *recorder) Limits() config.Limits    { return r.renderer.options.Limits }

func (r *recorder) APIVersions() []string {
	r.record(unit.Read{Op: unit.ReadAPIs})
	return r.job.APIs
}

func (r *recorder) Open(source unit.Source) (tree.FS, error) {
	if !source.Local() {
		r.record(unit.Read{Op: unit.ReadOpen, Source: source})
	}
	files, err := r.renderer.Open(r.ctx, r.job.Tree, source)
	if err != nil {
		return nil, err
	}
	return recordedFS{r, source, files}, nil
}

func (r *recorder) record(read unit.Read) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.seen[read] {
		return
	}
	r.seen[read] = true
	r.reads, r.digests = append(r.reads, read), append(r.digests, r.digest(read))
}

func (r *recorder) recordFailure(err error) {
	if err == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if errors.Is(err, tree.ErrUnreadable) {
		r.failure = cmp.Or(r.failure, err)
	} else if tree.IsOutOfReach(err) {
		r.unfetched = cmp.Or(r.unfetched, err)
	}
}

// digest identifies what a read returns in this job.
func (r *recorder) digest(read unit.Read) string {
	if read.Op == unit.ReadAPIs {
		return hashed(strings.Join(r.job.APIs, " "))
	}
	files, err := r.renderer.Open(r.ctx, r.job.Tree, read.Source)
	if err != nil {
		return digestOfStop(err)
	}
	if _, err := files.Resolve(read.Path); tree.IsOutOfReach(err) {
		return digestOfStop(err)
	}
	switch read.Op {
	case unit.ReadFile:
		return files.BlobID(read.Path)
	case unit.ReadStat:
		return strconv.Itoa(int(files.Stat(read.Path)))
	case unit.ReadDir:
		entries, err := files.ReadDir(read.Path)
		if tree.IsOutOfReach(err) {
			return digestOfStop(err)
		}
		var listing strings.Builder
		for _, entry := range entries {
			listing.WriteString(entry.Name + "\x00" + strconv.Itoa(int(entry.Kind)) + strconv.FormatBool(entry.Link))
			if entry.Submodule {
				listing.WriteString("/")
			}
		}
		return hashed(listing.String() + strconv.FormatBool(err == nil))
	}
	return ""
}

func digestOfStop(err error) string {
	stop := unit.StopFor(err)
	return hashed(fmt.Sprint(stop.Status, stop.Reason, stop.Remedy, stop.PrivateBase))
}

func hashed(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:40] }

// readsMatch reports whether the reads of an earlier render return the same in this job.
// It stops at the first difference, so it fetches only what the render itself would.
func (r *recorder) readsMatch(known *cachedRender) bool {
	for i, read := range known.Reads {
		if r.digest(read) != known.Digests[i] {
			return false
		}
	}
	return true
}

// finish returns the result with its reads. A read that failed turns the result into its stop.
func (r *recorder) finish(result *unit.Result) *cachedRender {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unfetched != nil && !skippedFor(result, r.unfetched) {
		result = &unit.Result{Stop: unit.StopFor(r.unfetched), Releases: result.Releases}
	}
	if r.failure != nil && result.Status() != unit.StatusError {
		result = &unit.Result{Stop: unit.StopFor(r.failure), Releases: result.Releases}
	}
	result.Reads = r.reads
	return &cachedRender{Reads: r.reads, Digests: r.digests, result: result}
}

// skippedFor reports whether a render saw an error for what it is, so that the rest of its result holds.
func skippedFor(result *unit.Result, err error) bool {
	return result.Status() == unit.StatusSkipped && unit.StopFor(err).Status == unit.StatusSkipped &&
		strings.Contains(result.Stop.Reason, err.Error())
}

type recordedFS struct {
	recorder *recorder
	source   unit.Source
	files    *tree.Tree
}

func (f recordedFS) ReadFile(name string) ([]byte, error) {
	f.recorder.record(unit.Read{Op: unit.ReadFile, Source: f.source, Path: name})
	content, err := f.files.ReadFile(name)
	f.recorder.recordFailure(err)
	return content, err
}

func (f recordedFS) ReadDir(name string) ([]tree.Entry, error) {
	f.recorder.record(unit.Read{Op: unit.ReadDir, Source: f.source, Path: name})
	entries, err := f.files.ReadDir(name)
	f.recorder.recordFailure(err)
	for _, entry := range entries {
		if entry.Link {
			f.checkLinks(path.Join(name, entry.Name))
		}
	}
	return entries, err
}

// checkLinks notices a link that cannot be read, which looks like one that leads nowhere.
func (f recordedFS) checkLinks(name string) {
	_, err := f.files.Resolve(name)
	f.recorder.recordFailure(err)
}

func (f recordedFS) Stat(name string) tree.Kind {
	f.recorder.record(unit.Read{Op: unit.ReadStat, Source: f.source, Path: name})
	f.checkLinks(name)
	return f.files.Stat(name)
}

var _ unit.RecordedFS = recordedFS{}

// Unrecorded implements unit.RecordedFS.
func (f recordedFS) Unrecorded() tree.FS { return f.files }
