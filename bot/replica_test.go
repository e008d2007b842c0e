package bot

import (
	"bytes"
	"context"
	"encoding/gob"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/bot/internal/queue"
	"github.com/leadline-bot/leadline/config"
)

// replicaSetup is what a server in a process of its own reads from its standard input.
type replicaSetup struct {
	Settings config.Server
	Timing   queue.Timing
}

// serveReplica serves the listener that it inherits, until its standard input ends.
func serveReplica() error {
	var setup replicaSetup
	if err := gob.NewDecoder(os.Stdin).Decode(&setup); err != nil {
		return err
	}
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		return err
	}
	workers, err := analysis.NewWorkers(analysis.WorkerOptions{})
	if err != nil {
		return err
	}
	defer workers.Close()
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))
	return Server{Settings: setup.Settings, Workers: workers, Logger: logger, timing: setup.Timing}.Serve(ctx, listener)
}

// replicas are servers that can be killed. They share one listener, as behind a load balancer.
type replicas struct {
	*bot
	timing   queue.Timing
	listener *os.File
	dataDirs []string
	kills    []func()
}

func (b *bot) startReplicas(count int, timing queue.Timing) *replicas {
	listener := b.listen()
	file, err := listener.File()
	must(b.t, err)
	must(b.t, listener.Close())
	b.t.Cleanup(func() { must(b.t, file.Close()) })
	r := &replicas{bot: b, timing: timing, listener: file, kills: make([]func(), count)}
	for i := range count {
		r.dataDirs = append(r.dataDirs, b.t.TempDir())
		r.launch(i)
	}
	return r
}

func (r *replicas) launch(i int) {
	setup := replicaSetup{Settings: r.settings, Timing: r.timing}
	setup.Settings.DataDir = r.dataDirs[i]
	var encoded bytes.Buffer
	must(r.t, gob.NewEncoder(&encoded).Encode(setup))

	cmd := exec.Command(os.Args[0], "replica")
	cmd.ExtraFiles, cmd.Stderr = []*os.File{r.listener}, &r.log
	kill := ownGroup(cmd)
	input, err := cmd.StdinPipe()
	must(r.t, err)
	must(r.t, cmd.Start())
	r.kills[i] = sync.OnceFunc(func() {
		kill()
		_ = cmd.Wait() // it was killed
	})
	r.t.Cleanup(r.kills[i])
	_, err = encoded.WriteTo(input)
	must(r.t, err)
}

// crash is kill -9 and a restart.
func (r *replicas) crash(i int) {
	r.kills[i]()
	r.launch(i)
}

// ownGroup returns what kills the command together with its children, as the end of a container does.
func ownGroup(cmd *exec.Cmd) (kill func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
