// Package recovery keeps a panic in one goroutine from ending the server.
package recovery

import (
	"errors"
	"log/slog"
	"runtime/debug"
)

// ErrPanic stands for a panic. It leaves out the cause, so that it can be shown on a merge request.
var ErrPanic = errors.New("leadline crashed, and the server's log says where")

// Recover stops a panic, logs it with its stack, and sets *err to ErrPanic unless err is nil. It works only when it
// is deferred directly. A loop that must go on defers it in the function that does one turn.
func Recover(log *slog.Logger, task string, err *error) {
	if cause := recover(); cause != nil {
		log.Error(task+" crashed", "cause", cause, "stack", string(debug.Stack()))
		if err != nil {
			*err = ErrPanic
		}
	}
}
