package command

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// board is a request's comments, as the forge keeps them.
type board struct {
	publish.CommentWriter
	publish.ThreadWriter
	*fixture
	list       []vcs.Comment
	threadsErr error
}

func newBoard(t *testing.T) *board {
	b := &board{fixture: newFixture(t)}
	b.Publisher.Forge.Comments, b.Publisher.Forge.Threads = b, b
	return b
}

func (b *board) write(by vcs.User, body string) int {
	b.comments++
	b.list = append(b.list, vcs.Comment{ID: b.comments, Author: by, Body: body, Created: time.Unix(b.comments, 0)})
	return len(b.list) - 1
}

func (b *board) Comments(context.Context, vcs.Ref) ([]vcs.Comment, error) { return b.list, nil }

func (b *board) Threads(context.Context, vcs.Ref) ([]vcs.Thread, error) { return nil, b.threadsErr }

func (b *board) CreateComment(_ context.Context, _ vcs.Ref, body string) (vcs.Comment, error) {
	i := b.write(vcs.User{}, body)
	b.list[i].Own = true
	return b.list[i], nil
}

// serve reads the comments as the server does, and job as a job does. Both post their answers.
func (b *board) serve(want vcs.State) string {
	b.t.Helper()
	return b.finish(b.RunNew(b.t.Context(), b.list, nil), want)
}

func (b *board) job(want vcs.State) string {
	b.t.Helper()
	*b.State = request.State{Request: b.State.Request}
	runner := b.Runner
	runner.Job = &Job{Review: func(context.Context, string) (*review.Result, error) {
		return &review.Result{Report: &report.Report{}}, nil
	}}
	return b.finish(runner.Replay(b.t.Context(), b.list), want)
}

func (b *board) finish(err error, want vcs.State) string {
	b.t.Helper()
	before := len(b.list)
	for _, answer := range b.State.Answers {
		err = errors.Join(err, b.Publisher.Answer(b.t.Context(), answer))
	}
	if b.State.Answers = nil; err != nil {
		b.t.Fatal(err)
	}
	b.wantStatus(want)
	return fmt.Sprint(b.list[before:])
}

func (b *board) want(answers, text string) {
	b.t.Helper()
	if !strings.Contains(answers, text) {
		b.t.Fatalf("%q is missing from %s", text, answers)
	}
}

// grow has the finding reach one more object.
func (b *board) grow() {
	r := b.result.Report
	r.Findings[0].Members = []string{"shop", "cart"}
	r.Problems = append(r.Problems,
		report.Problem{Rule: r.Findings[0].Rule, Member: "cart", Severity: report.Error, Blocking: true})
}

func TestAnOldCommentIsNeverRunAgain(t *testing.T) {
	b := newBoard(t)
	accept := b.write(writer, "/leadline accept fine")
	b.write(writer, "/leadline unaccept")
	for range 250 {
		b.write(reader, "/leadline explain schema-invalid")
	}
	b.serve(vcs.StateFailure)

	// The released program remembered only the last 200, so its answers must tell.
	handled := b.State.HandledComments
	b.State.HandledComments = handled[len(handled)-200:]
	b.want(b.serve(vcs.StateFailure), "[]")

	// The answers are deleted, and on GitLab a reply makes the comment one of a thread.
	b.State.HandledComments, b.list = handled, b.list[:1]
	b.list[accept].Thread = "discussion"
	b.want(b.serve(vcs.StateFailure), "[]")
}

func TestALostCommandDoesNotUndoALaterOne(t *testing.T) {
	b := newBoard(t)
	b.write(writer, "/leadline accept fine")
	b.write(writer, "/leadline unaccept")
	b.State.HandledComments = []string{"2"}
	b.want(b.serve(vcs.StateFailure), "was run first")

	b = newBoard(t)
	b.write(writer, "/leadline unaccept")
	if err := b.run(t.Context(), b.list[b.write(writer, "/leadline accept fine")]); err != nil {
		t.Fatal(err)
	}
	b.want(b.serve(vcs.StateSuccess), "no such acceptance")
}

func TestAnAcceptanceFromBeforeTheReviewedHeadIsRefused(t *testing.T) {
	b := newBoard(t)
	b.headThen = "older"
	b.write(writer, "/leadline accept fine")
	b.want(b.serve(vcs.StateFailure), "has moved since")
}

func TestAJobAcceptsNoFindingThatWasNotShown(t *testing.T) {
	b := newBoard(t)
	b.result.Report.Findings[0].OfMerge = true
	b.write(writer, "/leadline accept schema-invalid fine")
	b.job(vcs.StateFailure)
	b.write(writer, "/leadline accept f00df00d fine")
	b.job(vcs.StateSuccess)
}

func TestAJobKeepsTheScopeAndAsksForRightsEachTime(t *testing.T) {
	for _, fork := range []bool{false, true} {
		b := newBoard(t)
		b.State.Request.Fork = fork
		b.write(writer, "/leadline accept fine")
		b.want(b.job(vcs.StateSuccess), "Accepted by")
		b.want(b.job(vcs.StateSuccess), "[]")
		b.result.Accept.RequireMaintainer = true
		b.job(vcs.StateFailure)
		b.result.Accept.RequireMaintainer = false
		b.job(vcs.StateSuccess)
		b.grow()
		b.job(vcs.StateFailure)
	}
}

func TestAJobTrustsARecordOnlyBesideItsComment(t *testing.T) {
	for name, tamper := range map[string]func(b *board){
		"the comment is deleted":   func(b *board) { b.list = b.list[1:] },
		"the comment is rewritten": func(b *board) { b.list[0].Body, b.list[0].Touched = "/leadline override x", true },
		"a reader wrote it":        func(b *board) { b.list[0].Author = reader },
		"the record is pasted":     func(b *board) { b.list[1].Own, b.headThen = false, "" },
		"the record is edited":     func(b *board) { b.list[1].Touched, b.headThen = true, "" },
		"the commit is another":    func(b *board) { b.State.Request.Head = "newer" },
		"the target is another":    func(b *board) { b.State.Request.TargetBranch = "production" },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBoard(t)
			b.write(maintainer, "/leadline override urgent")
			b.job(vcs.StateSuccess)
			tamper(b)
			b.job(vcs.StateFailure)
		})
	}
}

func TestDeletingAnUnacceptBringsNothingBackInAJob(t *testing.T) {
	b := newBoard(t)
	b.write(writer, "/leadline accept fine")
	unaccept := b.write(writer, "/leadline unaccept")
	b.job(vcs.StateFailure)
	b.list[unaccept].Body = "Never mind."
	b.job(vcs.StateFailure)
}

// Another workflow comments under the job's account, and can repeat what a fork's author wrote.
func TestAMadeUpRecordPassesNoFork(t *testing.T) {
	for _, body := range []string{"/leadline accept fine", "/leadline override urgent"} {
		b := newBoard(t)
		b.State.Request.Fork = true
		b.write(maintainer, body)
		b.job(vcs.StateSuccess)
		b.job(vcs.StateSuccess)
		// The record is for this commit, and the comment turns out to be for another.
		b.headThen = "older"
		b.job(vcs.StateFailure)
		*b.State = request.State{Request: b.State.Request}
		b.serve(vcs.StateFailure)
	}

	b := newBoard(t)
	b.write(writer, "/leadline accept fine")
	b.job(vcs.StateSuccess)
	unaccept := b.list[b.write(writer, "/leadline unaccept")]
	madeUp, err := record{Commands: "others"}.encode()
	b.State.Answers = []request.Answer{{To: unaccept, Record: madeUp}}
	b.finish(err, vcs.StateSuccess)
	b.job(vcs.StateFailure)
}

func TestAForksAcceptanceNeedsNeitherASummaryNorARecordOfPushes(t *testing.T) {
	b := newBoard(t)
	first := strings.Repeat("a", 40)
	b.State.Request.Fork, b.State.Request.Head, b.result.Report.Head, b.headThen = true, first, first, ""
	// The job of a push to a fork cannot update the summary.
	b.list[b.write(vcs.User{}, "<!-- leadline:summary -->\n\nOf an earlier commit.")].Own = true
	b.write(writer, "/leadline accept fine for "+first)
	b.job(vcs.StateSuccess)
	b.State.Request.Head = strings.Repeat("b", 40)
	b.job(vcs.StateSuccess)
}

func TestAJobRevivesNothingThatTheServerRefused(t *testing.T) {
	for _, body := range []string{"/leadline accept fine", "/leadline override urgent"} {
		b := newBoard(t)
		b.roleErr = &vcs.Error{}
		b.write(maintainer, body)
		b.want(b.serve(vcs.StateFailure), "Nothing was changed")
		b.roleErr = nil
		b.job(vcs.StateFailure)
		b.write(maintainer, body)
		b.State.Read.Since = time.Now()
		b.serve(vcs.StateSuccess)
		b.job(vcs.StateSuccess)
	}
}

func TestNothingHoldsUpAnOverride(t *testing.T) {
	for name, prepare := range map[string]func(b *board){
		"a comment that cannot be run": func(b *board) {
			b.CanRetry, b.threadsErr = true, &vcs.Error{Status: http.StatusForbidden}
			b.list[b.write(reader, "/leadline diff")].Thread = "1"
		},
		"no word on edits": func(b *board) { b.editErr = &vcs.Error{Status: http.StatusBadGateway} },
		"a job's acceptance that waits for the first review": func(b *board) {
			b.write(writer, "/leadline accept fine")
			b.job(vcs.StateSuccess)
			*b.State = request.State{Request: b.State.Request, AwaitedReview: "first"}
		},
	} {
		b := newBoard(t)
		prepare(b)
		b.list[b.write(maintainer, "/leadline override urgent")].Created = time.Now()
		if err := b.run(t.Context(), b.list...); b.State.Override == nil {
			t.Errorf("%s holds it up: %v", name, err)
		}
	}
}
