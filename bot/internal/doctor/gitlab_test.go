package doctor_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

type project = forgetest.GitLabProject

const ownJob = "test:\n  script: [make]\n"

func gitLabFixture(t *testing.T) *fixture {
	t.Parallel()
	p := newFixture(t, forgetest.Start(t, forgetest.GitLab), http.StatusAccepted)
	p.repo.Commit("main", forgetest.Files{".gitlab-ci.yml": ownJob})
	return p
}

// breaks sees that each fault, put into a sound project, is named.
func (p *fixture) breaks(t *testing.T, sound func() project, faults map[string]func(*project)) {
	t.Helper()
	for says, spoil := range faults {
		p.repo.SetGitLab(func(settings *project) {
			*settings = sound()
			spoil(settings)
		})
		p.shows(t, false, "broken gate", says, "leadline setup gitlab "+p.repo.Path)
	}
	p.repo.SetGitLab(func(settings *project) { *settings = sound() })
	p.Settings.Shadow = true
	p.shows(t, false, "which shadow mode never passes")
	p.Settings.Shadow = false
}

func TestAGateByThePipeline(t *testing.T) {
	p := gitLabFixture(t)
	p.shows(t, false, "broken gate: CI can pass a pipeline without the bot, since main lacks the job")
	p.Settings.Shadow = true
	p.shows(t, true, "ok gate: nothing waits")
	p.Settings.Shadow = false

	withJob := func(project int64, more string) {
		p.repo.Commit("main", forgetest.Files{".gitlab-ci.yml": fmt.Sprintf("%s%s:\n  script: [curl %s%s%d/]\n%s",
			ownJob, vcs.GateJob, p.Settings.PublicURL, vcs.VerdictPath, project, more)})
	}
	withJob(p.repo.ID, "  allow_failure: true\n")
	p.shows(t, false, "is allowed to fail")
	withJob(p.repo.ID*10, "")
	p.shows(t, false, "does not ask for this project's verdicts")
	withJob(p.repo.ID, "")
	p.shows(t, true, "ok gate: a merge into main waits for the job", "ok limit: while the server is down",
		"warning gate: the job leadline-gate has rules of your own")

	p.repo.Open(forgetest.Change{Files: forgetest.Files{"a": "b"}, Fork: true})
	p.breaks(t, func() project { return project{ThreadsMustResolve: true} }, map[string]func(*project){
		"[skip ci]":             func(s *project) { s.SkippedPipelinesPass = true },
		"a fork's own pipeline": func(s *project) { s.ThreadsMustResolve = false },
	})
	p.repo.RequireStatus(false)
	p.shows(t, false, `blocks nothing, since "Pipelines must succeed" is off`)
	p.repo.RequireStatus(true)
	p.repo.SetGitLab(func(s *project) { s.CIFile = "ci.yml@acme/hidden" })
	p.shows(t, true, "unknown gate: the whole CI configuration cannot be read: Project not found")
	p.Branch = "misspelt"
	p.shows(t, false, "broken gate: cannot read it")
}

func TestAGateByAStatusCheck(t *testing.T) {
	p := gitLabFixture(t)
	p.breaks(t, func() project {
		sound := project{Plan: forgetest.Ultimate, StatusChecksMustPass: true}
		sound.StatusChecks = []forgetest.StatusCheck{{ID: 1, Name: "other"}, {ID: 2, Name: vcs.CheckName}}
		sound.CheckBranches = []string{"ma*"}
		return sound
	}, map[string]func(*project){
		`"Status checks must succeed" is off`: func(s *project) { s.StatusChecksMustPass = false },
		"is not for main":                     func(s *project) { s.CheckBranches = []string{"ma"} },
		"lacks the job":                       func(s *project) { s.StatusChecks = s.StatusChecks[:1] },
		"a merge train waits only":            func(s *project) { s.Trains = true },
	})
	const inForce = "ok gate: a merge into main waits for the status check"
	p.shows(t, true, inForce)

	p.repo.SetGitLab(func(s *project) { s.BotIsDeveloper = true })
	p.shows(t, true, "unknown webhook", "unknown gate: the token cannot list", "GITLAB_TOKEN")
	p.repo.Open(forgetest.Change{Files: forgetest.Files{"a": "b"}, Fork: true})
	p.repo.Commit("main", forgetest.Files{".gitlab-ci.yml": ownJob + vcs.GateJob + ": {script: [curl elsewhere]}\n"})
	p.shows(t, true, inForce, "warning gate: the job leadline-gate asks another address")
}

func TestAGateByAnApprovalRule(t *testing.T) {
	p := gitLabFixture(t)
	users := func(users ...forgetest.User) func(*project) {
		return func(s *project) { s.ApprovalRules[0].Users = users }
	}
	p.breaks(t, func() project {
		sound := project{Plan: forgetest.Premium, ResetApprovalsOnPush: true, RulesAreLocked: true}
		sound.ApprovalRules = []forgetest.ApprovalRule{
			{ID: 1, Name: vcs.CheckName, Required: 1, Users: []forgetest.User{forgetest.Bot}},
		}
		return sound
	}, map[string]func(*project){
		"can be satisfied without":  users(forgetest.Bot, forgetest.Writer),
		"satisfied without the bot": users(),
		"never open: the approval":  users(forgetest.Writer),
		"needs no approval":         func(s *project) { s.ApprovalRules[0].Required = 0 },
		"takes it for approved":     func(s *project) { s.ApprovalRules[0].Required = 2 },
		"is not for main":           func(s *project) { s.RuleBranches = []string{"production"} },
		"not reset on a push":       func(s *project) { s.ResetApprovalsOnPush = false },
		"an author can edit":        func(s *project) { s.RulesAreLocked = false },
		"never open: an approver":   func(s *project) { s.ApprovalNeedsPassword = true },
		"since main lacks the job":  func(s *project) { s.Plan = forgetest.Free },
	})
	p.repo.SetGitLab(func(s *project) { s.BotIsDeveloper = true })
	p.shows(t, true, "unknown gate: the token cannot read whether")
	p.GitLabToken = forgetest.MaintainerToken
	p.shows(t, true, "ok webhook", "ok gate: a merge into main waits for the approval rule")
	p.repo.Open(forgetest.Change{Files: forgetest.Files{"a": "b"}, Author: forgetest.Bot})
	p.shows(t, false, "does not hold what the bot's own account opens, such as !1")
}

func TestATokenThatExpires(t *testing.T) {
	const day = 24 * time.Hour
	for kind, remedy := range map[forgetest.Kind]string{
		forgetest.GitLab: "press Rotate", forgetest.GitHubToken: "press Regenerate",
	} {
		f := forgetest.Start(t, kind)
		p := newFixture(t, f, http.StatusAccepted)
		p.Repositories = nil
		for outcome, left := range map[string]time.Duration{"ok": 32 * day, "warning": 29 * day} {
			at := time.Now().Add(left).UTC()
			f.ExpireToken(at)
			p.shows(t, true, outcome+" token: it expires on "+at.Format(time.DateOnly))
		}
		f.ExpireToken(time.Now().Add(day))
		p.shows(t, true, remedy)
		if kind == forgetest.GitHubToken {
			f.ExpireToken(time.Now())
			if expiry, err := f.Client().TokenExpiry(t.Context()); !expiry.IsZero() || err != nil {
				t.Errorf("took the time of the answer for the expiry: %v, %v", expiry, err)
			}
		}
	}
}
