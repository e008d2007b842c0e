// Package publish makes a merge request show a review. It compares what is there with what
// should be, so running it twice changes nothing, and any failure can be met by running it again.
package publish

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/vcs"
)

// framing is the room kept in a comment for its marker and for what is added around a text.
const framing = 8 << 10

// Publisher writes to one merge request.
type Publisher struct {
	Forge   Forge
	Request vcs.MergeRequest
	// Commands is set when something listens for slash commands.
	Commands bool
	// CanFix is set when the fix command may commit to this request.
	CanFix bool
	// siblingStatus, if set, is the graver status of another request with this head. It is set in place of ours.
	siblingStatus *vcs.Status
}

// Publish brings the threads, the summary and the status up to date. It returns why the status
// gates nothing, if that is so; pass that in the next time, so that the summary is written once.
func (p Publisher) Publish(ctx context.Context, s gate.Standing, ungated string) (string, error) {
	if state, _ := s.StateAndReason(); state == vcs.StatePending {
		return ungated, ignoreUngated(p.setStatus(ctx, s, ""))
	}
	threaded, err := p.reconcileThreads(ctx, s)
	// After a transient failure the summary waits, or it would show findings in full that soon get a thread too.
	_, transient := vcs.Retryable(err)
	if !transient && !errors.Is(err, vcs.ErrStale) {
		err = errors.Join(err, p.reconcileSummary(ctx, s, threaded, ungated))
	}

	// The status comes last, so that whoever sees it finds the comments. It is set even without them.
	refusal := p.setStatus(ctx, s, p.Summary(s, nil, ""))
	if failure := ignoreUngated(refusal); failure != nil || err != nil {
		return ungated, errors.Join(err, failure)
	}
	now := ""
	if refusal != nil {
		now = refusal.Error()
	}
	if now == ungated {
		return now, nil
	}
	return now, p.reconcileSummary(ctx, s, threaded, now)
}

func ignoreUngated(err error) error {
	if errors.Is(err, vcs.ErrNoGate) {
		return nil
	}
	return err
}

// setStatus sets the check on the request's head. summary is for the forges that show one with it.
func (p Publisher) setStatus(ctx context.Context, s gate.Standing, summary string) error {
	status := s.Status()
	if p.siblingStatus != nil {
		status = *p.siblingStatus
	}
	status.Commit, status.Number, status.Summary, status.URL = p.Request.Head, p.Request.Number, summary, s.ReportURL
	return p.Forge.Statuses.SetStatus(ctx, p.Request.Repo, status)
}

// Markdown returns the writer for texts about this standing.
func (p Publisher) Markdown(s gate.Standing) report.Markdown {
	return report.Markdown{
		Limit:      p.Forge.Capabilities.MaxBody - framing,
		ReportURL:  s.ReportURL,
		Commands:   p.Commands,
		FixCommand: p.Commands && p.CanFix,
		Link: func(l report.Location) string {
			if l.Side == report.Base {
				return p.link(s.Result.Report.Base, l)
			}
			return p.link(s.Result.Report.Head, l)
		},
	}
}

func (p Publisher) link(commit string, l report.Location) string {
	if p.Request.FilesURL == "" || l.Path == "" {
		return ""
	}
	// QueryEscape leaves nothing that could end a Markdown link or read as a mention.
	path := strings.NewReplacer("%2F", "/", "+", "%20").Replace(url.QueryEscape(l.Path))
	link := p.Request.FilesURL + "/" + commit + "/" + path
	if l.StartLine > 0 {
		link += fmt.Sprintf("#L%d", l.StartLine)
	}
	return link
}

// update edits a comment unless it reads so already. Forges store it without carriage returns and final space.
func (p Publisher) update(ctx context.Context, comment vcs.Comment, body string) error {
	stored := func(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\r", "")) }
	if stored(comment.Body) == stored(body) {
		return nil
	}
	return p.Forge.Comments.EditComment(ctx, p.Request.Ref, comment, body)
}
