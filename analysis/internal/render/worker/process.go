package worker

import (
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"

	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// process is a worker as the pool sees it.
type process struct {
	conn
	cmd    *exec.Cmd
	memory config.Size
	exited chan struct{}
	// stderr can be read only once the process has exited.
	stderr crashLog
}

func start(command []string, memory config.Size) (*process, error) {
	workerIn, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	in, workerOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, workerIn.Close(), out.Close())
	}
	p := &process{
		conn:   newConn(in, out),
		cmd:    exec.Command(command[0], command[1:]...),
		memory: memory,
		exited: make(chan struct{}),
	}
	p.cmd.Env, p.cmd.Stderr, p.cmd.ExtraFiles = []string{}, &p.stderr, []*os.File{workerIn, workerOut}
	// In a group of its own, a worker outlives the signal that tells the server to finish its reviews.
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err = errors.Join(p.Encode(setup{Memory: memory}), p.cmd.Start(), workerIn.Close(), workerOut.Close())
	if err != nil {
		return nil, errors.Join(err, in.Close(), out.Close())
	}
	go func() {
		// exitStop reads the outcome from the process's state.
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// kill can only fail for a process that has ended.
func (p *process) kill() { _ = p.cmd.Process.Kill() }

// end kills the process, waits for it and closes its pipes.
func (p *process) end() {
	p.kill()
	<-p.exited
	_, _ = p.in.Close(), p.out.Close()
}

// outOfMemory matches the ways in which the Go runtime reports a refused allocation. It uses the last under -race.
var outOfMemory = regexp.MustCompile(`out of memory|cannot allocate memory|too many address space collisions`)

func (p *process) exitStop() *unit.Stop {
	cause := p.stderr.cause
	switch {
	case strings.Contains(cause, "stack overflow"):
		return runaway("the render nests or calls itself past the stack limit of %s, "+
			"an eighth of workerMemory", stackLimit(p.memory))
	case outOfMemory.MatchString(cause):
		return runaway("the render needs more than the workerMemory limit of %s", p.memory)
	case cause != "":
		return unit.Errored("the worker crashed: %s", cause)
	}
	return unit.Errored("the worker ended unexpectedly (%s)", p.cmd.ProcessState)
}

func runaway(format string, args ...any) *unit.Stop {
	stop := unit.Errored(format, args...)
	stop.Runaway = true
	return stop
}

var crashLine = regexp.MustCompile(`(?m)^(fatal error|panic): (.{1,200}).*\n`)

// crashLog picks out of a worker's standard error the line that says why it died.
// The rest is dropped: libraries log values there, which can be secret.
type crashLog struct {
	recent []byte
	cause  string
}

func (l *crashLog) Write(p []byte) (int, error) {
	const overlap = 1024
	if l.cause == "" {
		l.recent = append(l.recent[max(0, len(l.recent)-overlap):], p...)
		if match := crashLine.FindSubmatch(l.recent); match != nil {
			l.cause = string(match[2])
		}
	}
	return len(p), nil
}
