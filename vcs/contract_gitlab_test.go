package vcs_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

const ciFile = ".gitlab-ci.yml"

var (
	withCI      = forgetest.Files{ciFile: "test: {script: [make]}\n"}
	withGateJob = forgetest.Files{ciFile: withCI[ciFile] + vcs.GateJob + ": {stage: .post, script: [wait]}\n"}
	anyChange   = forgetest.Files{"b.yaml": "b: 1\n"}
)

// onGitLab opens a request in a project with these files and settings.
func onGitLab(
	t *testing.T, files forgetest.Files, project forgetest.GitLabProject, change forgetest.Change,
) gitLabFixture {
	f := forgetest.Start(t, forgetest.GitLab)
	repo := f.NewRepo(files)
	repo.SetGitLab(func(p *forgetest.GitLabProject) { *p = project })
	if change.Files == nil {
		change.Files = anyChange
	}
	return gitLabFixture{fixture{repo.Open(change), repo, f.Client()}, f, t}
}

type gitLabFixture struct {
	fixture
	forge *forgetest.Forge
	t     *testing.T
}

// set sets a status twice, and returns what hindered it. The second time must write nothing.
func (s gitLabFixture) set(status vcs.Status) (hindrance vcs.Hindrance) {
	s.t.Helper()
	status.Commit, status.Number = s.Head(), s.Ref.Number
	err := s.client.SetStatus(s.t.Context(), s.Ref.Repo, status)
	if found, ok := errors.AsType[*vcs.Hindrance](err); ok {
		hindrance, err = *found, nil
	}
	check(s.t, err)
	if before := writes(s.forge); hindrance.Notice == "" && !hindrance.Refused {
		_ = s.client.SetStatus(s.t.Context(), s.Ref.Repo, status)
		equal(s.t, "writes after a repeat", writes(s.forge), before)
	}
	return hindrance
}

// judge sets the states in turn, and checks after each whether GitLab would merge.
func (s gitLabFixture) judge(mergesOnSuccess bool, states ...vcs.State) (last vcs.Hindrance) {
	s.t.Helper()
	for _, state := range states {
		last = s.set(vcs.Status{State: state})
		equal(s.t, "mergeable after "+string(state), s.Mergeable(), mergesOnSuccess && state == vcs.StateSuccess)
	}
	return last
}

func (s gitLabFixture) wantNotice(hindrance vcs.Hindrance, words string) {
	s.t.Helper()
	if !strings.Contains(hindrance.Notice, words) {
		s.t.Fatalf("the notice is %q, and lacks %q", hindrance.Notice, words)
	}
}

func (s gitLabFixture) lastEvent() vcs.Event {
	s.t.Helper()
	deliveries := s.forge.Deliveries()
	last := deliveries[len(deliveries)-1]
	event, err := s.client.ParseWebhook(last.Header, last.Body)
	check(s.t, err)
	return event
}

var everyTurn = []vcs.State{vcs.StatePending, vcs.StateSuccess, vcs.StateFailure, vcs.StateSuccess}

func TestGitLabsStatusFollowsTheHeadPipeline(t *testing.T) {
	s := onGitLab(t, withCI, forgetest.GitLabProject{}, forgetest.Change{})
	for _, kind := range []forgetest.PipelineKind{
		forgetest.BranchPipeline, forgetest.RequestPipeline, forgetest.MergedResults,
	} {
		s.RunPipeline(kind, forgetest.CIPasses)
		equal(t, "the event", s.lastEvent().Kind, vcs.GateChanged)
		s.forge.Inject(forgetest.Fault{Method: http.MethodPost, Status: http.StatusConflict})
		s.judge(true, vcs.StateFailure, vcs.StateSuccess)
	}
}

func TestGitLabsPipelineIsNeverMadeGreener(t *testing.T) {
	s := onGitLab(t, withCI, forgetest.GitLabProject{}, forgetest.Change{})
	for _, result := range []forgetest.CIResult{forgetest.CISkipped, forgetest.CIInvalid, forgetest.CIManual} {
		s.RunPipeline(forgetest.BranchPipeline, result)
		s.wantNotice(s.judge(false, everyTurn...), "no job of its own")
		s.set(vcs.Status{State: vcs.StateSuccess, Override: true})
		equal(t, "mergeable after an override of a pipeline that is "+string(result), s.Mergeable(), false)
	}
	s.RunPipeline(forgetest.BranchPipeline, forgetest.CIFails)
	s.judge(false, everyTurn...)

	s.repo.SetGitLab(func(p *forgetest.GitLabProject) { p.SkippedPipelinesPass = true })
	s.RunPipeline(forgetest.BranchPipeline, forgetest.CIInvalid)
	s.judge(false, everyTurn...)
	s.RunPipeline(forgetest.BranchPipeline, forgetest.CISkipped)
	s.judge(true, everyTurn...)
	s.repo.SetGitLab(func(p *forgetest.GitLabProject) { p.SkippedPipelinesPass = false })
	s.judge(false, vcs.StateSuccess)

	s.Push(withGateJob)
	s.RunPipeline(forgetest.BranchPipeline, forgetest.CIManual)
	s.forge.RunGateJobs(func(string) vcs.State { return vcs.StateSuccess })
	equal(t, "mergeable by the gate's job alone", s.Mergeable(), true)
	s.judge(false, vcs.StateSuccess)
}

func TestGitLabsPipelineIsFoundBeforeItIsTheHeadPipeline(t *testing.T) {
	s := onGitLab(t, withCI, forgetest.GitLabProject{}, forgetest.Change{})
	link := s.RunUnlinkedPipeline(forgetest.RequestPipeline, forgetest.CIFails)
	s.judge(false, vcs.StateSuccess)
	link()
	link = s.RunUnlinkedPipeline(forgetest.RequestPipeline, forgetest.CIPasses)
	s.judge(false, vcs.StateFailure)
	link()
	equal(t, "mergeable once it is the head pipeline", s.Mergeable(), false)
}

func TestGitLabGetsOurOwnPipelineOnlyWhenCIMakesNone(t *testing.T) {
	waiting := vcs.Status{State: vcs.StateSuccess, AwaitCI: time.Minute}
	s := onGitLab(t, withCI, forgetest.GitLabProject{}, forgetest.Change{})
	s.RunPipeline(forgetest.MergedResults, forgetest.CIPasses)
	s.Push(forgetest.Files{"c.yaml": "c: 1\n"})
	for _, before := range []vcs.State{vcs.StatePending, vcs.StateFailure} {
		s.judge(false, before)
		equal(t, "while CI may come", s.set(waiting), vcs.Hindrance{Withheld: true, Recheck: time.Minute})
		equal(t, "mergeable", s.Mergeable(), false)
	}
	s.wantNotice(s.set(vcs.Status{State: vcs.StateSuccess, NeedsCI: true}), "no pipeline")
	equal(t, "mergeable where CI is required", s.Mergeable(), false)
	s.judge(true, vcs.StateSuccess)

	// A request must not get around CI by switching it off.
	s.Push(forgetest.Files{ciFile: forgetest.Deleted})
	s.wantNotice(s.judge(false, vcs.StateSuccess), "changes the CI configuration")
	s.set(vcs.Status{State: vcs.StateSuccess, Override: true, AwaitCI: time.Minute, NeedsCI: true})
	equal(t, "mergeable after an override", s.Mergeable(), true)
}

func TestGitLabWaitsForAnOutsideCI(t *testing.T) {
	waiting := vcs.Status{State: vcs.StateSuccess, AwaitCI: time.Minute}
	s := onGitLab(t, forgetest.Files{"a.yaml": ""}, forgetest.GitLabProject{}, forgetest.Change{Branch: "work"})
	s.set(waiting)
	equal(t, "mergeable with no sign of CI", s.Mergeable(), true)

	s.repo.ReportFromOutside("main", forgetest.CIPasses)
	s.Push(forgetest.Files{"c.yaml": "c: 1\n"})
	s.set(waiting)
	equal(t, "mergeable before CI has reported", s.Mergeable(), false)
	s.repo.ReportFromOutside("work", forgetest.CIPasses)
	s.judge(true, vcs.StateFailure)
	s.set(waiting)
	equal(t, "mergeable after it has", s.Mergeable(), true)
}

func TestGitLabsSupersededJobIsClosed(t *testing.T) {
	s := onGitLab(t, withCI, forgetest.GitLabProject{}, forgetest.Change{})
	former := s.Head()
	s.RunPipeline(forgetest.MergedResults, forgetest.CIPasses)
	s.judge(true, vcs.StatePending)
	s.Push(forgetest.Files{"c.yaml": "c: 1\n"})
	cancelled := vcs.Status{Commit: former, Number: 1, State: vcs.StateCancelled}
	check(t, s.client.SetStatus(t.Context(), s.Ref.Repo, cancelled))
	equal(t, "the former head's job", s.repo.Status(former).State, vcs.StateFailure)
}

var (
	ourRule  = forgetest.ApprovalRule{Name: vcs.CheckName, Required: 1, Users: []forgetest.User{forgetest.Bot}}
	ultimate = forgetest.GitLabProject{
		Plan: forgetest.Ultimate, StatusChecksMustPass: true,
		StatusChecks: []forgetest.StatusCheck{{ID: 7, Name: vcs.CheckName}},
	}
	premium = forgetest.GitLabProject{
		Plan: forgetest.Premium, ResetApprovalsOnPush: true, ApprovalRules: []forgetest.ApprovalRule{ourRule},
	}
)

func TestGitLabHoldsWhatItsPipelineCannot(t *testing.T) {
	sources := map[string]forgetest.Change{"fork": {Fork: true}, "protected": {Branch: "staging"}}
	for name, project := range map[string]forgetest.GitLabProject{
		"status check": ultimate, "approval": premium, "thread": {ThreadsMustResolve: true},
		"thread, since the rule has lost its approver": {
			Plan: forgetest.Premium, ThreadsMustResolve: true,
			ApprovalRules: []forgetest.ApprovalRule{{Name: vcs.CheckName, Required: 1, Users: []forgetest.User{}}},
		},
	} {
		for source, change := range sources {
			t.Run(name+"/"+source, func(t *testing.T) {
				t.Parallel()
				project := project
				project.Protected = []string{"staging"}
				s := onGitLab(t, withCI, project, change)
				s.RunPipeline(forgetest.BranchPipeline, forgetest.CIPasses)
				s.judge(true, everyTurn...)
				equal(t, "the notice", s.judge(true, vcs.StateFailure).Notice, "")
				s.ResolveAll(forgetest.Outsider)
				s.judge(true, vcs.StateFailure, vcs.StateSuccess)
			})
		}
	}
}

func TestGitLabSaysWhenNothingHoldsAFork(t *testing.T) {
	s := onGitLab(t, withCI, forgetest.GitLabProject{}, forgetest.Change{Fork: true})
	s.wantNotice(s.set(vcs.Status{State: vcs.StateSuccess}), "push its commits to a branch of this project")
	s.RunPipeline(forgetest.RequestPipeline, forgetest.CIPasses)
	s.wantNotice(s.set(vcs.Status{State: vcs.StateFailure}), "does not gate the merge")
	s.RunPipeline(forgetest.MergedResults, forgetest.CIPasses)
	s.judge(true, everyTurn...)

	s.Push(withGateJob)
	s.RunPipeline(forgetest.RequestPipeline, forgetest.CIPasses)
	equal(t, "the notice while the gate's job waits", s.judge(false, vcs.StateFailure).Notice, "")
}

func TestGitLabsBotNeverApprovesInAPersonsPlace(t *testing.T) {
	project := premium
	project.ApprovalRules = []forgetest.ApprovalRule{ourRule, {Name: "All Members", Required: 1}}
	s := onGitLab(t, withCI, project, forgetest.Change{})
	s.RunPipeline(forgetest.BranchPipeline, forgetest.CIPasses)
	s.judge(false, vcs.StateSuccess)
	s.Approve(forgetest.Writer, true)
	s.judge(true, vcs.StateSuccess)
	s.Approve(forgetest.Writer, false)
	event := s.lastEvent()
	equal(t, "the withdrawal", fmt.Sprint(event.Kind, event.Number), fmt.Sprint(vcs.GateChanged, s.Ref.Number))
	s.judge(false, vcs.StateSuccess)

	s.Approve(forgetest.Writer, true)
	s.repo.SetGitLab(func(p *forgetest.GitLabProject) { p.ApprovalNeedsPassword = true })
	s.wantNotice(s.judge(false, vcs.StateSuccess), "does not let leadline approve")
}

func TestGitLabsGateJobIsStartedAgainForAPass(t *testing.T) {
	s := onGitLab(t, withGateJob, forgetest.GitLabProject{}, forgetest.Change{})
	answer := func(state vcs.State) bool { return s.forge.RunGateJobs(func(string) vcs.State { return state }) }
	s.RunPipeline(forgetest.BranchPipeline, forgetest.CIPasses)
	s.judge(false, vcs.StateFailure)
	runs := 0
	for answer(vcs.StateFailure) && runs < 10 {
		runs++
		s.set(vcs.Status{State: vcs.StateSuccess})
	}
	equal(t, "runs of a job that always fails", runs, 4)
	s.wantNotice(s.judge(false, vcs.StateSuccess), "Run the job")

	// The job would run as the bot, and this request may have rewritten it.
	s.Push(forgetest.Files{ciFile: withGateJob[ciFile] + "variables: {A: b}\n"})
	s.RunPipeline(forgetest.BranchPipeline, forgetest.CIPasses)
	answer(vcs.StateFailure)
	s.wantNotice(s.judge(false, vcs.StateSuccess), "Run the job")
	equal(t, "the job ran", answer(vcs.StateSuccess), false)
	s.set(vcs.Status{State: vcs.StateSuccess, Override: true})
	equal(t, "mergeable after an override", answer(vcs.StateSuccess) && s.Mergeable(), true)

	s.repo.Commit("early", anyChange)
	s.repo.RunPipeline("early", forgetest.CIPasses)
	s.MergeRequest = s.repo.Open(forgetest.Change{Branch: "early"})
	// Without the whole configuration, a change to an included file would not show.
	s.forge.Inject(forgetest.Fault{Path: "/ci/lint$", Status: http.StatusForbidden, Times: 2})
	s.wantNotice(s.judge(false, vcs.StateSuccess), "Run the job")
	s.judge(false, vcs.StateSuccess)
	equal(t, "mergeable after a pipeline from before the request", answer(vcs.StateSuccess) && s.Mergeable(), true)
}

func TestGitLabsTrainTakesOnlyItsOwnPass(t *testing.T) {
	s := onGitLab(t, withCI, forgetest.GitLabProject{Plan: forgetest.Premium, Trains: true}, forgetest.Change{})
	second := s.repo.Open(forgetest.Change{Files: forgetest.Files{"c.yaml": "c: 1\n"}})
	want := []vcs.QueueEntry{
		{Number: 1, Commit: s.Enqueue(), GitRef: "refs/merge-requests/1/train"},
		{Number: 2, Commit: second.Enqueue(), GitRef: "refs/merge-requests/2/train"},
	}
	entries, err := s.client.Queue(t.Context(), s.Ref.Repo, "main")
	check(t, err)
	equal(t, "the train", entries, want)
	event := awaitEvent(t, s.forge, vcs.MergeQueued, func(e vcs.Event) bool { return e.Number == 1 })
	equal(t, "the event", vcs.QueueEntry{Number: 1, Commit: event.Head, GitRef: event.GitRef}, want[0])
	equal(t, "its branch", event.Branch, "main")

	check(t, s.client.SetStatus(t.Context(), s.Ref.Repo, vcs.Status{Commit: event.Head, State: vcs.StatePending}))
	s.set(vcs.Status{State: vcs.StateSuccess})
	equal(t, "merged on the request's pass", s.repo.RunTrain(), nil)
	check(t, s.client.SetStatus(t.Context(), s.Ref.Repo, vcs.Status{Commit: event.Head, State: vcs.StateSuccess}))
	equal(t, "the train's status", s.repo.Status(event.Head).State, vcs.StateSuccess)
}
