package worker

import (
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// The pool sends a worker one setup, and then jobs. For each job the worker sends requests, the last of which
// is opDone. The pool responds to all but opDone, opChartStart and opChartEnd.

// The worker's ends of its two pipes. Standard output stays free for libraries that print.
const (
	inputDescriptor  = 3
	outputDescriptor = 4
)

type setup struct{ Memory config.Size }

type job struct {
	Spec   unit.Encoded
	Limits config.Limits
}

type operation uint8

const (
	opDone operation = iota
	opChartStart
	opChartEnd
	opOpen
	opAPIVersions
	opRenderOutside
	opRead
)

type request struct {
	Op     operation
	Read   unit.Read
	Spec   unit.Encoded
	Result *unit.Result
	// Used lists the reads since the last request that the worker answered from its folders.
	Used []unit.Read
}

type response struct {
	Content []byte
	Entries []tree.Entry
	Kind    tree.Kind
	Folder  *folder
	APIs    []string
	Result  *unit.Result
	Fault   *wireError
}

// conn is one end of the pair of pipes.
type conn struct {
	in, out *os.File
	*gob.Encoder
	*gob.Decoder
}

func newConn(in, out *os.File) conn {
	return conn{in: in, out: out, Encoder: gob.NewEncoder(out), Decoder: gob.NewDecoder(in)}
}

func (c conn) setDeadline(deadline time.Time) error {
	return errors.Join(c.in.SetDeadline(deadline), c.out.SetDeadline(deadline))
}

// causes are the errors that errors.Is still finds on the other side.
var causes = []error{fs.ErrNotExist, tree.ErrOutside, tree.ErrUnreadable}

// wireError is an error on the wire.
type wireError struct {
	Message string
	Stop    *unit.Stop
	// Causes holds indexes into causes.
	Causes []int
}

func toWire(err error) *wireError {
	if err == nil {
		return nil
	}
	e := &wireError{Message: err.Error()}
	errors.As(err, &e.Stop)
	for i, cause := range causes {
		if errors.Is(err, cause) {
			e.Causes = append(e.Causes, i)
		}
	}
	return e
}

func (e *wireError) Error() string { return e.Message }

func (e *wireError) Unwrap() []error {
	var wrapped []error
	if e.Stop != nil {
		wrapped = append(wrapped, e.Stop)
	}
	for _, i := range e.Causes {
		wrapped = append(wrapped, causes[i])
	}
	return wrapped
}

func (r response) err() error {
	if r.Fault == nil {
		return nil
	}
	return r.Fault
}
