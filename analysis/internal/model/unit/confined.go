package unit

import "github.com/leadline-bot/leadline/analysis/internal/model/tree"

// RecordedFS is a source's files as an Env gives them that notes each read.
type RecordedFS interface {
	// Unrecorded is for reading ahead on a render's behalf.
	Unrecorded() tree.FS
}

// Host is what an Env also offers in a worker process, which can run no command.
type Host interface {
	// RenderOutside renders a spec that runs a command. The spec must be part of the one that the worker was sent.
	RenderOutside(Spec) *Result
}

// ChartTimer is what an Env also offers when it holds a chart to the chartTime limit.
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
