package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/leadline-bot/leadline/analysis"
)

func isTerminal(w io.Writer) bool {
	file, isFile := w.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColour(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// progress says what a long run is doing. On a terminal it rewrites one line, and in a log it adds one now and then.
type progress struct {
	out      io.Writer
	terminal bool
	next     time.Time
	shown    bool
}

const (
	terminalDelay   = time.Second
	terminalRefresh = 100 * time.Millisecond
	logInterval     = 10 * time.Second
	eraseLine       = "\r\x1b[K"
)

func newProgress(out io.Writer) *progress {
	if isTerminal(out) {
		return &progress{out: out, terminal: true, next: time.Now().Add(terminalDelay)}
	}
	return &progress{out: out, next: time.Now().Add(logInterval)}
}

func (p *progress) show(state analysis.Progress) {
	if time.Now().Before(p.next) {
		return
	}
	line := fmt.Sprintf("leadline: %s (%d rendered, %d from the cache)", state.Stage, state.Rendered, state.Cached)
	wait := logInterval
	if p.terminal {
		line, wait = eraseLine+line, terminalRefresh
	} else {
		line += "\n"
	}
	p.next, p.shown = time.Now().Add(wait), true
	_, _ = io.WriteString(p.out, line)
}

func (p *progress) clear() {
	if p.terminal && p.shown {
		_, _ = io.WriteString(p.out, eraseLine)
	}
}
