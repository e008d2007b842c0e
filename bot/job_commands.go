package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"

	"github.com/leadline-bot/leadline/bot/internal/command"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/metrics"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/bot/internal/request"
	"github.com/leadline-bot/leadline/bot/internal/review"
	"github.com/leadline-bot/leadline/vcs"
)

// restartHints say how to have a command read, by forge.
var restartHints = map[string]string{
	vcs.GitHub: "A job reads it: unless the workflow runs on comments, press **Re-run jobs** then.",
	vcs.Gitea:  "A job reads it: unless the workflow runs on comments, press **Re-run** on the job's page then.",
	vcs.GitLab: "A job reads it, so retry the job in the pipeline then.",
}

// decide adds to a request's standing what its comments accept and override. It posts nothing, and returns the answers
// that are owed. If the comments cannot all be read, none counts, since a later one can take an earlier one back.
func (r jobRun) decide(
	ctx context.Context, mr vcs.MergeRequest, target string, standing gate.Standing,
) (gate.Standing, []request.Answer) {
	publisher, log := r.publisher(mr), slog.New(slog.NewTextHandler(commandLog{r}, &warningsWithoutTime))
	var state request.State
	runner := command.Runner{
		State: &state,
		LastStanding: func(context.Context) (gate.Standing, error) {
			s := standing
			s.Acceptances, s.Override = state.Acceptances, state.Override
			return s, nil
		},
		Roles: r.forge, History: r.forge, Publisher: publisher, CanRetry: true,
		Job:     &command.Job{Review: r.earlierReviews(mr, target)},
		Metrics: metrics.New(nil, nil, log), Log: log,
	}
	err := retry(ctx, func() error {
		state = request.State{Request: mr}
		if mr.Author.ID == 0 {
			// After an outage only the job's environment has told of the request, and GitLab's names no author.
			now, err := r.forge.MergeRequest(ctx, mr.Ref)
			if err != nil {
				return err
			}
			state.Request.Author, state.Request.Fork = now.Author, now.Fork
		}
		comments, err := publisher.Forge.Conversation.AllComments(ctx, mr.Ref)
		if err != nil {
			return err
		}
		return runner.Replay(ctx, comments)
	})
	if err != nil {
		r.logf("no command on request %d counts, because its comments could not be read: %v", mr.Number, err)
		return standing, nil
	}
	standing.Acceptances, standing.Override = state.Acceptances, state.Override
	return standing, state.Answers
}

// earlierReviews returns what reviews a former head of the request, once.
func (r jobRun) earlierReviews(
	mr vcs.MergeRequest, target string,
) func(context.Context, string) (*review.Result, error) {
	results := map[string]*review.Result{}
	return func(ctx context.Context, commit string) (_ *review.Result, err error) {
		if results[commit] != nil {
			return results[commit], nil
		}
		if _, missing := r.Repo.Resolve(ctx, commit); missing != nil {
			_, err := r.Repo.Run(ctx, "fetch", "--quiet", "--end-of-options", "origin", commit)
			if err != nil {
				return nil, err
			}
		}
		results[commit], err = r.reviewer(mr).Review(ctx, target, commit)
		return results[commit], err
	}
}

// answer posts the answers to commands. Where it may not, the job's log has them, and the next job decides anew.
func (r jobRun) answer(ctx context.Context, mr vcs.MergeRequest, answers []request.Answer) {
	publisher := r.publisher(mr)
	for _, answer := range answers {
		err := retry(ctx, func() error {
			// The job of a former head would refuse a command that is meant for the new one.
			if err := (whileCurrent{Forge: r.forge, request: mr}).check(ctx); err != nil {
				return err
			}
			return publisher.Answer(ctx, answer)
		})
		if errors.Is(err, vcs.ErrStale) {
			return
		}
		if err != nil {
			_, _ = fmt.Fprintf(commandLog{r}, "the answer to comment %s could not be posted (%v): %.300q\n",
				publish.CommentKey(answer.To), err, answer.Text) // it cannot fail
		}
	}
}

var warningsWithoutTime = slog.HandlerOptions{
	Level: slog.LevelWarn,
	ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == slog.LevelKey {
			return slog.Attr{}
		}
		return a
	},
}

// commandLog takes single lines that quote a comment. A runner obeys "##[" anywhere in a line.
type commandLog struct{ run jobRun }

func (l commandLog) Write(line []byte) (int, error) {
	l.run.logf("%s", strings.ReplaceAll(strings.TrimSpace(string(line)), "##[", "## ["))
	return len(line), nil
}
