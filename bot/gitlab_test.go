package bot

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

// gitLabGate is a project as `leadline setup gitlab` leaves it. It has CI of its own, which must succeed.
type gitLabGate struct {
	name    string
	project forgetest.GitLabProject
	job     bool
}

var (
	approvalRules = []forgetest.ApprovalRule{
		{Name: vcs.CheckName, Required: 1, Users: []forgetest.User{forgetest.Bot}}, {Name: "All Members", Required: 1},
	}
	statusChecks = []forgetest.StatusCheck{{ID: 1, Name: vcs.CheckName}}

	jobGate   = gitLabGate{"job", forgetest.GitLabProject{ThreadsMustResolve: true}, true}
	trainGate = gitLabGate{"status check and train", forgetest.GitLabProject{
		Plan: forgetest.Ultimate, StatusChecks: statusChecks, StatusChecksMustPass: true, Trains: true,
	}, true}
	gitLabGates = []gitLabGate{
		jobGate,
		{"approval", forgetest.GitLabProject{
			Plan: forgetest.Premium, ApprovalRules: approvalRules, ResetApprovalsOnPush: true,
		}, false},
		{"status check", forgetest.GitLabProject{
			Plan: forgetest.Ultimate, StatusChecks: statusChecks, StatusChecksMustPass: true,
		}, false},
		{"approval and train", forgetest.GitLabProject{
			Plan: forgetest.Premium, ApprovalRules: approvalRules, ResetApprovalsOnPush: true, Trains: true,
		}, true},
		trainGate,
	}
)

func (g gitLabGate) newRepo(b *bot, more ...files) *forgetest.Repo {
	ci := "test:\n  script: [make]\n"
	if g.job {
		ci += vcs.GateJob + ":\n  stage: .post\n  script: [wait]\n"
	}
	repo := b.NewRepo(with(append(more, fleet, files{".gitlab-ci.yml": ci})...))
	repo.SetGitLab(func(project *forgetest.GitLabProject) { *project = g.project })
	return repo
}

// patient has the wait for CI outlast a test.
func patient(settings *config.Server) { settings.GitLabCI.Wait = time.Hour }

// askVerdict asks as the gate's job does.
func (b *bot) askVerdict(repo *forgetest.Repo, commit string) vcs.State {
	_, line := b.get(fmt.Sprint(vcs.VerdictPath, repo.ID, "/", commit))
	return vcs.State(strings.TrimSpace(line))
}

// startAndCatchUp starts the server, and waits until it has dealt with what it missed.
func (b *bot) startAndCatchUp() {
	before := len(b.Requests())
	b.start()
	b.Eventually("the catch-up", func() bool {
		return slices.ContainsFunc(b.Requests()[before:], func(r forgetest.Request) bool {
			return strings.HasSuffix(r.Path, "/merge_requests") || strings.HasSuffix(r.Path, "/pulls")
		})
	})
	b.settle()
}

func TestARequestWithoutAPipelineIsNotBlockedForGood(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitLab), func(s *config.Server) { s.GitLabCI.Wait = 2 * time.Second })
	repo, opened := gitLabGate{}.newRepo(b), time.Now()
	mr := repo.Open(change{Files: files{"README.md": "More.\n"}})
	if b.await(mr, vcs.StateSuccess); mr.Openings()[0].At.Sub(opened) < b.settings.GitLabCI.Wait {
		t.Error("the request was mergeable while CI could still start")
	}

	b.stop()
	b.settings.GitLabCI = config.GitLabCI{Required: []string{"**"}}
	b.startAndCatchUp()
	if wantText(t, b.summary(mr), "CI has made no pipeline", "override"); mr.Mergeable() {
		t.Error("the request is mergeable without the pipeline that it requires")
	}
	b.say(mr, forgetest.Maintainer, "/leadline override no job is for this")
	if wantNoText(t, b.summary(mr), "no pipeline"); !mr.Mergeable() {
		t.Error("the override did not get through")
	}
}

func TestAPipelineIsJoinedCheaplyAndEvenIfItsEventIsLost(t *testing.T) {
	longParallel(t)
	b := startBot(t, forgetest.Start(t, forgetest.GitLab))
	mr := gitLabGate{}.newRepo(b).Open(change{Files: brokenCart})
	b.await(mr, vcs.StateFailure)
	before := len(b.Requests())
	for _, kind := range []forgetest.PipelineKind{
		forgetest.BranchPipeline, forgetest.RequestPipeline, forgetest.MergedResults,
	} {
		mr.RunPipeline(kind, forgetest.CIPasses)
		if b.await(mr, vcs.StateFailure); mr.Mergeable() {
			t.Fatalf("a %s pipeline let the fault through", kind)
		}
	}
	if slices.ContainsFunc(b.Requests()[before:], func(r forgetest.Request) bool {
		return strings.HasSuffix(r.Path, "/discussions")
	}) || b.metric("leadline_reviews_total") != 1 {
		t.Error("a pipeline had the request reviewed or published again")
	}

	// A pass is not for a pipeline that the server has yet to hear of, which its job alone could make green.
	repo := jobGate.newRepo(b)
	passed, ask := repo.Open(change{Files: soundShop}), func(q string) vcs.State { return b.askVerdict(repo, q) }
	passed.RunPipeline(forgetest.BranchPipeline, forgetest.CIFails)
	b.await(passed, vcs.StateSuccess)
	b.SendWebhooksTo("")
	passed.RunPipeline(forgetest.RequestPipeline, forgetest.CIManual)
	if b.RunGateJobs(ask); passed.Mergeable() {
		t.Error("the gate's job made a skipped pipeline green")
	}

	b.stop()
	b.settings.CatchUpEvery = 3 * time.Second
	before = len(b.Requests())
	b.start()
	b.SendWebhooksTo("")
	// On a slow machine the queue is never empty between two catch-ups.
	b.Eventually("a second catch-up", func() bool {
		return len(slices.DeleteFunc(b.Requests()[before:], func(r forgetest.Request) bool {
			return !strings.HasSuffix(r.Path, fmt.Sprintf("/%d/merge_requests", mr.Ref.Repo.ID))
		})) > 1
	})
	mr.RunPipeline(forgetest.RequestPipeline, forgetest.CIPasses)
	mr.AwaitStatus(vcs.StateFailure)
}
