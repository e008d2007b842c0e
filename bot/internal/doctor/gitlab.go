package doctor

import (
	"context"
	"strings"

	"github.com/leadline-bot/leadline/vcs"
)

// GitLabSettings reads what GitLab shows in full only to a Maintainer.
type GitLabSettings interface {
	Hooks(ctx context.Context, repo vcs.Repo) ([]vcs.Hook, error)
	Gate(ctx context.Context, repo vcs.Repo, branch string) (vcs.GateReport, error)
}

func (d Doctor) gitLabChecks(ctx context.Context, repo vcs.Repo, branch string, setup vcs.Setup) []Check {
	if setup.HooksErr != nil {
		setup.Hooks, setup.HooksErr = d.GitLab.Hooks(ctx, repo)
	}
	return append([]Check{d.webhook(setup)}, d.gitLabGate(ctx, repo, branch)...)
}

func (d Doctor) gitLabGate(ctx context.Context, repo vcs.Repo, branch string) (checks []Check) {
	const subject = "gate"
	report, err := d.GitLab.Gate(ctx, repo, branch)
	switch {
	case err != nil:
		return []Check{{Broken, subject, "cannot read it: " + err.Error(),
			"Check the branch's name, and GITLAB_TOKEN if it is set."}}
	case d.Settings.Shadow && len(report.Waiting) > 0:
		return []Check{{Broken, subject,
			"a merge waits for " + strings.Join(report.Waiting, " and ") + ", which shadow mode never passes",
			"Unset LEADLINE_SHADOW, or take the gate away for now."}}
	case d.Settings.Shadow && len(report.Unread) == 0:
		return []Check{{OK, subject, "nothing waits for the bot, as shadow mode needs", ""}}
	case d.Settings.Shadow:
		report = vcs.GateReport{Unread: report.Unread}
	}
	add := func(outcome Outcome, prefix string, found []string, remedy string) {
		for _, text := range found {
			checks = append(checks, Check{outcome, subject, prefix + text, ""})
		}
		if len(found) > 0 {
			checks[len(checks)-1].Remedy = remedy
		}
	}
	if report.InForce != "" && len(report.Jams) == 0 {
		add(OK, "a merge into "+report.Branch+" waits for ", []string{report.InForce}, "")
	}
	if report.Limit != "" {
		checks = append(checks, Check{OK, "limit", report.Limit, ""})
	}
	setup := "Run `leadline setup gitlab " + repo.Path
	if branch != "" {
		setup += " --branch " + branch
	}
	setup += "`."
	add(Broken, "it can never open: ", report.Jams, setup)
	add(Broken, "", report.Leaks, setup)
	add(Warning, "", report.Doubts, "See Settings > Merge requests, and the CI file.")
	add(Unknown, "", report.Unread, "Run this with a Maintainer's token in GITLAB_TOKEN.")
	return checks
}
