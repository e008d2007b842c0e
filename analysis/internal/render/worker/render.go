package worker

import (
	"bytes"
	"errors"
	"os"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// patience is how long a worker is kept waiting for a fetch, a command or the cluster's other renders.
// After that the attempt is given up, and made again when the answer is in. So waiting
// counts against no time limit, and holds no worker that the answer itself may need.
const patience = 50 * time.Millisecond

// render is the pool's side of one job, over all attempts at it.
type render struct {
	job      job
	env      unit.Env
	sources  map[unit.Source]tree.FS
	answered map[question]answer
	// offered is what the folders that were sent can tell.
	offered []unit.Read
	// pending is closed when the answer is in that this attempt gave up on.
	// Until then, the goroutine that gets it owns env, the maps and crash.
	pending chan struct{}
	// crash is a panic of such a goroutine. It ends the job, whatever the worker makes of the failed request.
	crash *unit.Stop
}

// question is a call whose answer can take long.
type question struct {
	op     operation
	source unit.Source
	spec   string
}

func newRender(job job, env unit.Env) *render {
	return &render{job: job, env: env, sources: map[unit.Source]tree.FS{}, answered: map[question]answer{}}
}

// runIn makes one attempt. After an error, the worker is of no more use.
func (r *render) runIn(worker link) (result *unit.Result, err error) {
	defer unit.OnPanic("rendering", func(crash *unit.Stop) { err = crash })
	limits := r.job.Limits
	end, inChart := time.Now().Add(limits.KustomizeTime), false
	err = errors.Join(worker.setDeadline(end), worker.Encode(r.job))
	for err == nil {
		var c call
		if err = worker.Decode(&c); err != nil {
			break
		}
		r.record(c.Used)
		switch c.Op {
		case opDone:
			if c.Result == nil {
				return nil, unit.Errored("the worker sent no result")
			}
			return c.Result, nil
		case opChartStart:
			inChart, err = true, worker.setDeadline(time.Now().Add(limits.ChartTime))
		case opChartEnd:
			inChart, err = false, worker.setDeadline(end)
		default:
			err = worker.Encode(r.answer(c))
		}
	}
	// The worker can no longer say what it used, and its end may be due to any of it.
	r.record(r.offered)
	switch {
	case !errors.Is(err, os.ErrDeadlineExceeded):
		return nil, err
	case inChart:
		return nil, runaway("the chart's templates ran past the chartTime limit of %s", limits.ChartTime)
	}
	return nil, runaway("the render ran past the kustomizeTime limit of %s", limits.KustomizeTime)
}

func (l link) setDeadline(deadline time.Time) error {
	return errors.Join(l.in.SetDeadline(deadline), l.out.SetDeadline(deadline))
}

// awaitAnswer reports whether the last attempt was given up, after waiting for what it lacked.
func (r *render) awaitAnswer() bool {
	if r.pending == nil {
		return false
	}
	<-r.pending
	r.pending = nil
	return true
}

func refusal(reason string) answer {
	stop := unit.Errored("%s", reason)
	return answer{Fault: faultOf(stop), Result: unit.Stopped(stop)}
}

func (r *render) answer(c call) answer {
	switch {
	case r.pending != nil:
		return refusal("the attempt was given up")
	case c.Op != opRead:
		return r.answerSoon(c)
	}
	a := r.read(c.Read)
	if a.Kind == tree.Dir || a.Entries != nil {
		if a.Folder = packFolder(r.sources[c.Read.Source], c.Read.Path); a.Folder != nil {
			r.offered = append(r.offered, a.Folder.reads(folderKey{c.Read.Source, c.Read.Path})...)
		}
	}
	return a
}

// record repeats reads through env, which notes them. An attempt that was given up is made again, reads and all.
func (r *render) record(reads []unit.Read) {
	if r.pending == nil {
		for _, read := range reads {
			r.read(read)
		}
	}
}

func (r *render) answerSoon(c call) answer {
	asked := question{op: c.Op, source: c.Read.Source, spec: string(c.Spec.JSON)}
	if known, found := r.answered[asked]; found {
		return known
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer unit.OnPanic("rendering", func(crash *unit.Stop) {
			r.crash = crash
			r.answered[asked] = refusal(crash.Reason)
		})
		r.answered[asked] = r.look(c)
	}()
	select {
	case <-done:
		return r.answered[asked]
	case <-time.After(patience):
		r.pending = done
		return r.answer(c)
	}
}

func (r *render) look(c call) answer {
	switch c.Op {
	case opAPIVersions:
		return answer{APIs: r.env.APIVersions()}
	case opRenderOutside:
		// A worker can ask only for a command that it was sent.
		spec, err := c.Spec.Decode()
		if _, runs := spec.(unit.CommandSpec); err != nil || !runs || !bytes.Contains(r.job.Spec.JSON, c.Spec.JSON) {
			return refusal("the worker asked for a command that is no part of its unit")
		}
		return answer{Result: spec.Render(r.env)}
	}
	return answer{Fault: faultOf(r.open(c.Read.Source))}
}

func (r *render) open(source unit.Source) error {
	files, err := r.env.Open(source)
	if err == nil {
		r.sources[source] = files
	}
	return err
}

func (r *render) read(read unit.Read) answer {
	// The tree under review opens at once, so a worker does not ask first.
	if r.sources[read.Source] == nil && (!read.Source.Local() || r.open(read.Source) != nil) {
		return refusal("the worker read a source that it had not opened")
	}
	files := r.sources[read.Source]
	switch read.Op {
	case unit.ReadFile:
		content, err := files.ReadFile(read.Path)
		return answer{Content: content, Fault: faultOf(err)}
	case unit.ReadDir:
		entries, err := files.ReadDir(read.Path)
		return answer{Entries: entries, Fault: faultOf(err)}
	}
	return answer{Kind: files.Stat(read.Path)}
}
