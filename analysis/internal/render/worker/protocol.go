package worker

import (
	"encoding/gob"
	"errors"
	"io/fs"
	"os"

	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// The pool sends a worker one setup, and then jobs. For each job the worker sends
// calls, the last of which is opDone, and the pool answers those that ask something.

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

type call struct {
	Op     operation
	Read   unit.Read
	Spec   unit.Encoded
	Result *unit.Result
	// Used lists the reads since the last call that the worker answered from its folders.
	Used []unit.Read
}

type answer struct {
	Content []byte
	Entries []tree.Entry
	Kind    tree.Kind
	Folder  *folder
	APIs    []string
	Result  *unit.Result
	Fault   *fault
}

// link is one end of the pair of pipes.
type link struct {
	in, out *os.File
	*gob.Encoder
	*gob.Decoder
}

func newLink(in, out *os.File) link {
	return link{in: in, out: out, Encoder: gob.NewEncoder(out), Decoder: gob.NewDecoder(in)}
}

// causes are the errors that errors.Is still finds on the other side.
var causes = []error{fs.ErrNotExist, tree.ErrOutside, tree.ErrUnreadable}

// fault is an error on the wire.
type fault struct {
	Message string
	Stop    *unit.Stop
	// Causes holds indexes into causes.
	Causes []int
}

func faultOf(err error) *fault {
	if err == nil {
		return nil
	}
	f := &fault{Message: err.Error()}
	errors.As(err, &f.Stop)
	for i, cause := range causes {
		if errors.Is(err, cause) {
			f.Causes = append(f.Causes, i)
		}
	}
	return f
}

func (f *fault) Error() string { return f.Message }

func (f *fault) Unwrap() []error {
	var wrapped []error
	if f.Stop != nil {
		wrapped = append(wrapped, f.Stop)
	}
	for _, i := range f.Causes {
		wrapped = append(wrapped, causes[i])
	}
	return wrapped
}

func (a answer) err() error {
	if a.Fault == nil {
		return nil
	}
	return a.Fault
}
