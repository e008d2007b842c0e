package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/git"
)

func fix(ctx context.Context, c invocation) (string, error) {
	findings, err := c.fixable()
	if err != nil {
		return "", err
	}
	text, err := commitFixes(ctx, c, findings)
	if _, refused := errors.AsType[refusal](err); err == nil || refused || ctx.Err() != nil || c.CanRetry {
		return text, err
	}
	c.Log.Warn("cannot commit fixes", "error", err)
	return "", refusal("The fixes could not be pushed: the branch has moved or is protected, " +
		"or leadline may not write to it. The server's log has the forge's answer.")
}

func (c invocation) fixable() ([]report.Finding, error) {
	name, err := c.onlyName()
	if err != nil {
		return nil, err
	}
	findings, err := c.findings(name)
	if err != nil {
		return nil, err
	}
	if name == "" && c.threadFinding == "" {
		findings = c.standing.Judgement().Open
	}
	findings = slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Fix == nil })
	if len(findings) == 0 {
		return nil, refusal("There is no verified fix to commit.")
	}
	return findings, nil
}

func commitFixes(ctx context.Context, c invocation, findings []report.Finding) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Reviews.Settings.ReviewTime)
	defer cancel()
	repository := c.State.Subject.Repository
	mirror, remote, err := c.Reviews.Fetch(ctx, repository)
	if err != nil {
		return "", err
	}
	defer mirror.Close()
	reviewed := c.standing.Result.Report.Head
	moved := refusal("Nothing was committed, because the branch has moved since " +
		publish.ShortCommit(reviewed) + " was reviewed. Ask again after the new review.")
	tip, err := mirror.Resolve(ctx, "refs/heads/"+c.State.Request.SourceBranch)
	if err != nil {
		return "", err
	}
	if _, err := mirror.Resolve(ctx, reviewed); err != nil {
		return "", moved
	}
	tree, err := c.Reviews.Reviewer(repository, mirror, c.State.Request.TargetBranch).Tree(ctx, reviewed)
	if err != nil {
		return "", err
	}
	files, applied, err := analysis.ApplyFixes(tree, findings)
	if err != nil {
		return "", err
	}
	// The same command always gives the same commit, so a second attempt recognises the first one's push.
	by := git.Signature{
		Name:  "leadline",
		Email: "leadline@noreply." + c.Reviews.Forges[repository.Forge].Site.Hostname(),
		When:  c.at,
	}
	commit, err := mirror.CommitFiles(ctx, reviewed, files, fixMessage(applied, c.comment.Author), by)
	switch {
	case err != nil, tip == commit:
	case tip != reviewed:
		return "", moved
	default:
		err = mirror.Push(ctx, remote, commit, c.State.Request.SourceBranch, reviewed)
	}
	text := "Committed " + publish.ShortCommit(commit) + ", which fixes " + findingNames(applied) + "."
	if left := len(findings) - len(applied); left > 0 {
		text += " The fixes of " + gate.Count(left, "more finding") +
			" touch the same lines: ask again after the new review."
	}
	return text, err
}

// fixMessage holds no text from the repository, which could close an issue or skip a pipeline.
func fixMessage(applied []report.Finding, by vcs.User) string {
	var list strings.Builder
	for _, f := range applied {
		fmt.Fprintf(&list, "- %s\n", f.Rule)
	}
	return fmt.Sprintf("Fix %s of leadline\n\n%s\nRequested by %s.\n",
		gate.Count(len(applied), "finding"), list.String(), by.Login)
}
