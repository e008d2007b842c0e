package worker

import (
	"bytes"
	"errors"
	"os"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// maxWait is how long a worker is kept waiting for a fetch, a command or the cluster's other renders.
// After that the attempt is given up, and made again once the response is ready. So waiting counts
// against no time limit, and holds no worker that the response itself may need.
const maxWait = 50 * time.Millisecond

// jobRunner is the pool's side of one job, over all attempts at it.
type jobRunner struct {
	job           job
	env           unit.Env
	sources       map[unit.Source]tree.FS
	slowResponses map[slowRequest]response
	// prefetched lists the reads that the worker can answer from the folders that it was sent.
	prefetched []unit.Read
	// pending is set when an attempt gives up on a slow response, and closed when that is ready.
	// Until then, the goroutine that computes it owns env, the maps and crash.
	pending chan struct{}
	// crash is a panic of such a goroutine. It ends the job, whatever the worker makes of the failed request.
	crash *unit.Stop
}

// slowRequest identifies a request whose response can take long.
type slowRequest struct {
	op     operation
	source unit.Source
	spec   string
	// path is set for a read that fetches a submodule.
	path string
}

// runIn makes one attempt. After an error, the worker is of no more use.
func (r *jobRunner) runIn(worker conn) (result *unit.Result, err error) {
	defer unit.OnPanic("rendering", func(crash *unit.Stop) { err = crash })
	limits := r.job.Limits
	end, inChart := time.Now().Add(limits.KustomizeTime), false
	err = errors.Join(worker.setDeadline(end), worker.Encode(r.job))
	for err == nil {
		var req request
		if err = worker.Decode(&req); err != nil {
			break
		}
		r.record(req.Used)
		switch req.Op {
		case opDone:
			if req.Result == nil {
				return nil, unit.Errored("the worker sent no result")
			}
			return req.Result, nil
		case opChartStart:
			inChart, err = true, worker.setDeadline(time.Now().Add(limits.ChartTime))
		case opChartEnd:
			inChart, err = false, worker.setDeadline(end)
		default:
			err = worker.Encode(r.respond(req))
		}
	}
	// The worker can no longer say what it used, and its end may be due to any of it.
	r.record(r.prefetched)
	switch {
	case !errors.Is(err, os.ErrDeadlineExceeded):
		return nil, err
	case inChart:
		return nil, runaway("the chart's templates ran past the chartTime limit of %s", limits.ChartTime)
	}
	return nil, runaway("the render ran past the kustomizeTime limit of %s", limits.KustomizeTime)
}

// awaitPending waits for the response that the last attempt gave up on, and reports whether there was one.
func (r *jobRunner) awaitPending() bool {
	if r.pending == nil {
		return false
	}
	<-r.pending
	r.pending = nil
	return true
}

// errorResponse is a response that fails a request of any kind.
func errorResponse(reason string) response {
	stop := unit.Errored("%s", reason)
	return response{Fault: toWire(stop), Result: unit.Stopped(stop)}
}

func (r *jobRunner) respond(req request) response {
	switch {
	case r.pending != nil:
		return errorResponse("the attempt was given up")
	case req.Op != opRead:
		return r.respondSlowly(req)
	case r.awaitsSubmodule(req.Read):
		if resp := r.respondSlowly(req); resp.Fault != nil {
			return resp
		}
	}
	resp := r.read(req.Read)
	if resp.Kind == tree.Dir || resp.Entries != nil {
		if resp.Folder = packFolder(r.sources[req.Read.Source], req.Read.Path); resp.Folder != nil {
			r.prefetched = append(r.prefetched, resp.Folder.reads(folderKey{req.Read.Source, req.Read.Path})...)
		}
	}
	return resp
}

// record repeats reads through env, so that it records them.
// That is not needed for an attempt that was given up, since the next one reads the same.
func (r *jobRunner) record(reads []unit.Read) {
	if r.pending == nil {
		for _, read := range reads {
			r.read(read)
		}
	}
}

// respondSlowly computes a slow response in the background, and gives up the attempt after maxWait.
func (r *jobRunner) respondSlowly(req request) response {
	key := slowRequest{op: req.Op, source: req.Read.Source, spec: string(req.Spec.JSON), path: req.Read.Path}
	if known, found := r.slowResponses[key]; found {
		return known
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer unit.OnPanic("rendering", func(crash *unit.Stop) {
			r.crash = crash
			r.slowResponses[key] = errorResponse(crash.Reason)
		})
		r.slowResponses[key] = r.compute(req)
	}()
	select {
	case <-done:
		return r.slowResponses[key]
	case <-time.After(maxWait):
		r.pending = done
		return r.respond(req)
	}
}

// compute does the work of a slow request.
func (r *jobRunner) compute(req request) response {
	switch req.Op {
	case opRead:
		// This only fetches. The read that follows has the outcome.
		_, _ = r.unrecorded(req.Read.Source).ReadDir(req.Read.Path)
		return response{}
	case opAPIVersions:
		return response{APIs: r.env.APIVersions()}
	case opRenderOutside:
		// A worker can ask only for a command that it was sent.
		spec, err := req.Spec.Decode()
		_, runs := spec.(unit.CommandSpec)
		if err != nil || !runs || !bytes.Contains(r.job.Spec.JSON, req.Spec.JSON) {
			return errorResponse("the worker asked for a command that is no part of its unit")
		}
		return response{Result: spec.Render(r.env)}
	}
	return response{Fault: toWire(r.open(req.Read.Source))}
}

// awaitsSubmodule reports whether a read, or the prefetch of its folder, would fetch a submodule.
func (r *jobRunner) awaitsSubmodule(read unit.Read) bool {
	files, is := r.unrecorded(read.Source).(*tree.Tree)
	return is && files.Awaits(read.Path)
}

// unrecorded returns a source's files for reading ahead of the render, or nil if it is not open.
func (r *jobRunner) unrecorded(source unit.Source) tree.FS {
	// The tree under review opens at once, so a worker does not ask first.
	if r.sources[source] == nil && (!source.Local() || r.open(source) != nil) {
		return nil
	}
	return unit.Unrecorded(r.sources[source])
}

func (r *jobRunner) open(source unit.Source) error {
	files, err := r.env.Open(source)
	if err == nil {
		r.sources[source] = files
	}
	return err
}

func (r *jobRunner) read(read unit.Read) response {
	if r.unrecorded(read.Source) == nil {
		return errorResponse("the worker read a source that it had not opened")
	}
	files := r.sources[read.Source]
	switch read.Op {
	case unit.ReadFile:
		content, err := files.ReadFile(read.Path)
		return response{Content: content, Fault: toWire(err)}
	case unit.ReadDir:
		entries, err := files.ReadDir(read.Path)
		return response{Entries: entries, Fault: toWire(err)}
	}
	return response{Kind: files.Stat(read.Path)}
}
