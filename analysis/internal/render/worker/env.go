package worker

import (
	"context"
	"sync"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// remoteEnv is a job's unit.Env in the worker: it asks the pool for everything.
type remoteEnv struct {
	limits config.Limits

	mu   sync.Mutex
	pool conn
	// reads saves round trips: Kustomize asks about the same path many times.
	reads   map[unit.Read]response
	folders folders
	// used lists the reads that folders answered, of which the pool has not been told yet.
	used []unit.Read
}

var (
	_ unit.Host       = (*remoteEnv)(nil)
	_ unit.ChartTimer = (*remoteEnv)(nil)
)

func (e *remoteEnv) Context() context.Context { return context.Background() }
func (e *remoteEnv) Limits() config.Limits    { return e.limits }

func (e *remoteEnv) APIVersions() []string {
	return e.read(opAPIVersions, unit.Read{Op: unit.ReadAPIs}).APIs
}

func (e *remoteEnv) Open(source unit.Source) (tree.FS, error) {
	if !source.Local() {
		if err := e.read(opOpen, unit.Read{Op: unit.ReadOpen, Source: source}).err(); err != nil {
			return nil, err
		}
	}
	return remoteFiles{e, source}, nil
}

// RenderOutside implements unit.Host.
func (e *remoteEnv) RenderOutside(spec unit.Spec) *unit.Result {
	encoded, err := unit.Encode(spec)
	if err != nil {
		return unit.Stopped(unit.Errored("encode the render: %v", err))
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.roundTrip(request{Op: opRenderOutside, Spec: encoded}).Result
}

// TimeChart implements unit.ChartTimer.
func (e *remoteEnv) TimeChart() func() {
	e.notify(request{Op: opChartStart})
	return func() { e.notify(request{Op: opChartEnd}) }
}

// notify sends a request that has no response.
func (e *remoteEnv) notify(req request) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.send(req)
}

// send and roundTrip are called with mu held.
func (e *remoteEnv) send(req request) {
	req.Used, e.used = e.used, nil
	if err := e.pool.Encode(req); err != nil {
		fatal(err.Error())
	}
}

func (e *remoteEnv) roundTrip(req request) (resp response) {
	e.send(req)
	if err := e.pool.Decode(&resp); err != nil {
		fatal(err.Error())
	}
	return resp
}

func (e *remoteEnv) read(op operation, read unit.Read) response {
	e.mu.Lock()
	defer e.mu.Unlock()
	resp, known := e.reads[read]
	if known {
		return resp
	}
	if resp, known = e.folders.respond(read); known {
		e.used = append(e.used, read)
	} else {
		resp = e.roundTrip(request{Op: op, Read: read})
	}
	if resp.Folder != nil {
		e.folders[folderKey{read.Source, read.Path}] = resp.Folder
	}
	e.reads[read] = resp
	return resp
}

type remoteFiles struct {
	env    *remoteEnv
	source unit.Source
}

func (f remoteFiles) ReadFile(name string) ([]byte, error) {
	resp := f.env.read(opRead, unit.Read{Op: unit.ReadFile, Source: f.source, Path: name})
	if resp.Fault == nil && resp.Content == nil {
		// gob does not tell an empty file from none.
		return []byte{}, nil
	}
	return resp.Content, resp.err()
}

func (f remoteFiles) ReadDir(name string) ([]tree.Entry, error) {
	resp := f.env.read(opRead, unit.Read{Op: unit.ReadDir, Source: f.source, Path: name})
	return append([]tree.Entry(nil), resp.Entries...), resp.err()
}

func (f remoteFiles) Stat(name string) tree.Kind {
	return f.env.read(opRead, unit.Read{Op: unit.ReadStat, Source: f.source, Path: name}).Kind
}
