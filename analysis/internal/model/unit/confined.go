package unit

import (
	"github.com/leadline-bot/leadline/analysis/internal/model/tree"
)

// This file holds what confines a render. The optional interfaces are found by type assertion, so each
// implementer also asserts its own at compile time: var _ unit.CommandSpec = Spec{}.

// ParseOnlySpec is a spec that only parses YAML. That work is bounded already, so it needs no worker.
type ParseOnlySpec interface {
	ParsesOnly()
}

// CommandSpec is a spec that runs a command of the operator. It cannot run in a worker,
// and its result is not cached on disk, since the program can change.
type CommandSpec interface {
	RunsCommand()
}

// CommandHolder is a spec that can have a CommandSpec inside it. If it does, its result is not cached on disk.
type CommandHolder interface {
	HoldsCommand() bool
}

// RecordedFS is a tree.FS that records each read, for the cache of renders.
type RecordedFS interface {
	// Unrecorded returns the same files without the recording, for reading ahead of a render.
	Unrecorded() tree.FS
}

// Unrecorded returns the files without their recording, if they have one.
func Unrecorded(files tree.FS) tree.FS {
	if recorded, is := files.(RecordedFS); is {
		return recorded.Unrecorded()
	}
	return files
}

// Host is an Env in a worker process, which cannot run a command itself.
type Host interface {
	// RenderOutside has the parent process render a CommandSpec,
	// which must be part of the spec that the worker was sent.
	RenderOutside(Spec) *Result
}

// ChartTimer is an Env that enforces the chartTime limit.
type ChartTimer interface {
	// TimeChart is called before a chart's templates run, and done after them.
	TimeChart() (done func())
}

// TimeChart starts the clock of the chartTime limit, if env has one: defer unit.TimeChart(env)().
func TimeChart(env Env) (done func()) {
	if timer, ok := env.(ChartTimer); ok {
		return timer.TimeChart()
	}
	return func() {}
}
