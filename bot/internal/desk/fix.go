package desk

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

func (v *visit) fix(ctx context.Context, c call) (string, error) {
	switch {
	case !v.Settings.AllowFix:
		return "", refusal("This server makes no commits; its operator can allow that with `LEADLINE_ALLOW_FIX`. `leadline review --fix` writes the fixes into a checkout.")
	case v.Request.Fork:
		return "", refusal("leadline never commits to a fork. `leadline review --fix` writes the fixes into a checkout.")
	}
	if err := v.need(ctx, c, vcs.RoleWrite); err != nil {
		return "", err
	}
	findings, err := c.fixable()
	if err != nil {
		return "", err
	}
	text, err := v.commitFixes(ctx, c, findings)
	if _, final := errors.AsType[refusal](err); err == nil || final || ctx.Err() != nil || v.work.Attempts < quietAttempts {
		return text, err
	}
	v.log.Warn("cannot commit fixes", "delivery", v.Delivery, "error", err)
	return "", refusal("The fixes could not be pushed: the branch has moved or is protected, or leadline may not write to it. The server's log has the forge's answer.")
}

func (c call) fixable() ([]report.Finding, error) {
	name, err := c.onlyName()
	if err != nil {
		return nil, err
	}
	findings, err := c.findings(name)
	if err != nil {
		return nil, err
	}
	if name == "" && c.finding == "" {
		findings = c.standing.Judgement().Open
	}
	if findings = slices.DeleteFunc(findings, func(f report.Finding) bool { return f.Fix == nil }); len(findings) == 0 {
		return nil, refusal("There is no verified fix to commit.")
	}
	return findings, nil
}

func (v *visit) commitFixes(ctx context.Context, c call, findings []report.Finding) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, v.Settings.ReviewTime)
	defer cancel()
	mirror, remote, err := v.fetch(ctx, v.Subject.Repository)
	defer closeMirror(mirror)
	if err != nil {
		return "", err
	}
	reviewed := c.standing.Result.Report.Head
	moved := refusal("Nothing was committed, because the branch has moved since " + publish.ShortCommit(reviewed) + " was reviewed. Ask again after the new review.")
	tip, err := mirror.Resolve(ctx, "refs/heads/"+v.Request.SourceBranch)
	if err != nil {
		return "", err
	}
	if _, err := mirror.Resolve(ctx, reviewed); err != nil {
		return "", moved
	}
	tree, err := v.reviewer(v.Subject.Repository, mirror, v.Request.TargetBranch).Tree(ctx, reviewed)
	if err != nil {
		return "", err
	}
	files, applied, err := analysis.ApplyFixes(tree, findings)
	if err != nil {
		return "", err
	}
	// The same command always gives the same commit, so a second attempt knows the first one's push.
	by := git.Signature{Name: "leadline", Email: "leadline@noreply." + v.Forges[v.Subject.Repository.Forge].Site.Hostname(), When: c.at}
	commit, err := mirror.CommitFiles(ctx, reviewed, files, fixMessage(applied, c.comment.Author), by)
	switch {
	case err != nil, tip == commit:
	case tip != reviewed:
		return "", moved
	default:
		err = mirror.Push(ctx, remote, commit, v.Request.SourceBranch, reviewed)
	}
	text := "Committed " + publish.ShortCommit(commit) + ", which fixes " + findingNames(applied) + "."
	if left := len(findings) - len(applied); left > 0 {
		text += " The fixes of " + gate.Count(left, "more finding") + " touch the same lines: ask again after the new review."
	}
	return text, err
}

// fixMessage holds no text from the repository, which could close an issue or skip a pipeline.
func fixMessage(applied []report.Finding, by vcs.User) string {
	var list strings.Builder
	for _, f := range applied {
		fmt.Fprintf(&list, "- %s\n", f.Rule)
	}
	return fmt.Sprintf("Fix %s of leadline\n\n%s\nRequested by %s.\n", gate.Count(len(applied), "finding"), list.String(), by.Login)
}
