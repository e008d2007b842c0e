// Package plugin renders a folder with a command that the operator names.
package plugin

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/config"
)

// Spec runs Command in Dir of a scratch copy of Source, and reads objects from its output.
type Spec struct {
	Source  unit.Source
	Dir     string
	Command []string
	// Env holds "NAME=value". Only the names that Argo CD gives a plugin are passed on.
	Env []string `json:",omitempty"`
}

func init() { unit.Register[Spec]() }

var _ unit.CommandSpec = Spec{}

// RunsCommand implements unit.CommandSpec.
func (Spec) RunsCommand() {}

// Inputs implements unit.Spec.
func (s Spec) Inputs() []unit.Input {
	return []unit.Input{{Source: s.Source, Path: s.Dir, Anywhere: true}}
}

// Render implements unit.Spec.
func (s Spec) Render(env unit.Env) *unit.Result {
	if host, confined := env.(unit.Host); confined {
		return host.RenderOutside(s)
	}
	files, err := env.Open(s.Source)
	if err != nil {
		return unit.Stopped(err)
	}
	scratch, err := os.MkdirTemp("", "leadline-plugin-")
	if err != nil {
		return unit.Stopped(unit.Errored("make a scratch folder: %v", err))
	}
	defer os.RemoveAll(scratch)
	notes, err := s.copyTo(filepath.Join(scratch, "source"), files, env.Limits().SourceSize)
	if err != nil {
		return unit.Stopped(err)
	}
	output, err := s.run(env.Context(), scratch, env.Limits())
	if err != nil {
		return unit.Stopped(err)
	}
	objects, err := object.Decode(output, object.Origin{Remote: !s.Source.Local()})
	if err != nil {
		return unit.Stopped(unit.Failed("the output of %s: %v", s.name(), err))
	}
	for _, o := range objects {
		o.Origin.Line = 0
	}
	return &unit.Result{Objects: objects, Notes: notes}
}

func (s Spec) name() string { return "the plugin command " + path.Base(s.Command[0]) }

// maxStderr is how much of a failed command's standard error is shown.
const maxStderr = 2000

func (s Spec) run(ctx context.Context, scratch string, limits config.Limits) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, limits.PluginTime)
	defer cancel()
	output := &cappedBuffer{room: int(limits.FileSize), onFull: cancel}
	stderr := &cappedBuffer{room: maxStderr, onFull: func() {}}
	cmd := exec.CommandContext(limited, s.Command[0], s.Command[1:]...)
	cmd.Dir, cmd.Env = filepath.Join(scratch, "source", s.Dir), s.environment(scratch)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = output, stderr, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, unit.Errored("%s does not start: %v", s.name(), err)
	}
	err := cmd.Wait()
	// Whatever the command started ends with it.
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)

	var stop *unit.Stop
	switch {
	case err == nil && !output.full, errors.Is(err, exec.ErrWaitDelay) && !output.full:
		return output.kept.Bytes(), nil
	case ctx.Err() != nil:
		return nil, unit.Errored("%s was stopped: %v", s.name(), ctx.Err())
	case output.full:
		stop = unit.Errored("the output of %s is over the fileSize limit of %s", s.name(), limits.FileSize)
	case limited.Err() != nil:
		stop = unit.Errored("%s ran past the pluginTime limit of %s", s.name(), limits.PluginTime)
	default:
		message := strings.ReplaceAll(stderr.kept.String(), filepath.Join(scratch, "source")+"/", "")
		return nil, unit.Failed("%s failed (%v): %s", s.name(), err, strings.TrimSpace(message))
	}
	stop.Runaway = true
	return nil, stop
}

// allowedVariable keeps a repository from setting a variable, such as LD_PRELOAD, that makes a program run its code.
var allowedVariable = regexp.MustCompile(`^(ARGOCD_(APP|ENV)_[^=]+|PARAM_[^=]+|KUBE_VERSION|KUBE_API_VERSIONS)=`)

func (s Spec) environment(scratch string) []string {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "TMPDIR=" + scratch}
	for _, variable := range s.Env {
		if allowedVariable.MatchString(variable) {
			env = append(env, variable)
		}
	}
	return env
}

// cappedBuffer keeps the start of what is written to it.
type cappedBuffer struct {
	kept   bytes.Buffer
	room   int
	full   bool
	onFull func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	fits := min(len(p), b.room-b.kept.Len())
	b.kept.Write(p[:fits])
	if fits < len(p) {
		b.full = true
		b.onFull()
	}
	return len(p), nil
}
