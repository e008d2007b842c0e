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
	pool link
	// reads saves round trips: Kustomize asks about the same path many times.
	reads   map[unit.Read]answer
	folders folders
	used    []unit.Read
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
	return e.ask(call{Op: opRenderOutside, Spec: encoded}).Result
}

// TimeChart implements unit.ChartTimer.
func (e *remoteEnv) TimeChart() func() {
	e.tell(call{Op: opChartStart})
	return func() { e.tell(call{Op: opChartEnd}) }
}

func (e *remoteEnv) tell(c call) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.send(c)
}

// send and ask are called with mu held.
func (e *remoteEnv) send(c call) {
	c.Used, e.used = e.used, nil
	if err := e.pool.Encode(c); err != nil {
		die(err.Error())
	}
}

func (e *remoteEnv) ask(c call) (a answer) {
	e.send(c)
	if err := e.pool.Decode(&a); err != nil {
		die(err.Error())
	}
	return a
}

func (e *remoteEnv) read(op operation, read unit.Read) answer {
	e.mu.Lock()
	defer e.mu.Unlock()
	a, known := e.reads[read]
	if known {
		return a
	}
	if a, known = e.folders.answer(read); known {
		e.used = append(e.used, read)
	} else {
		a = e.ask(call{Op: op, Read: read})
	}
	if a.Folder != nil {
		e.folders[folderKey{read.Source, read.Path}] = a.Folder
	}
	e.reads[read] = a
	return a
}

type remoteFiles struct {
	env    *remoteEnv
	source unit.Source
}

func (f remoteFiles) ReadFile(name string) ([]byte, error) {
	a := f.env.read(opRead, unit.Read{Op: unit.ReadFile, Source: f.source, Path: name})
	if a.Fault == nil && a.Content == nil {
		// gob does not tell an empty file from none.
		return []byte{}, nil
	}
	return a.Content, a.err()
}

func (f remoteFiles) ReadDir(name string) ([]tree.Entry, error) {
	a := f.env.read(opRead, unit.Read{Op: unit.ReadDir, Source: f.source, Path: name})
	return append([]tree.Entry(nil), a.Entries...), a.err()
}

func (f remoteFiles) Stat(name string) tree.Kind {
	return f.env.read(opRead, unit.Read{Op: unit.ReadStat, Source: f.source, Path: name}).Kind
}
