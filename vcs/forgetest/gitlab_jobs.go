package forgetest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/leadline-bot/leadline/vcs"
)

func (p *pipeline) jobJSON(j job) object {
	return object{
		"id": j.id, "name": j.name, "status": j.state, "allow_failure": j.optional,
		"description": orNull(j.description), "target_url": orNull(j.url),
		"sha": p.sha, "ref": p.ref, "pipeline_id": p.id,
	}
}

func (g *fakeGitLab) listJobs(c apiCall) answer {
	if !c.repo.has(c.PathValue("sha")) {
		return notFound
	}
	var listed []object
	for _, p := range g.pipelines {
		jobs := slices.Collect(maps.Values(p.jobs))
		if c.query("all") == "true" {
			jobs = append(jobs, p.retried...)
		}
		for _, j := range jobs {
			if p.project == c.repo && p.sha == c.PathValue("sha") && cmp.Or(c.query("name"), j.name) == j.name {
				listed = append(listed, p.jobJSON(j))
			}
		}
	}
	return g.page(c, listed)
}

type jobRequest struct {
	Name, State, Description, Ref string
	TargetURL                     string `json:"target_url"`
	PipelineID                    int64  `json:"pipeline_id"`
}

// refusedTransitions lists, for the state of a job, the states that it cannot be set to.
var refusedTransitions = map[string][]string{"pending": {"pending"}, "running": {"pending", "running"}}

func (g *fakeGitLab) postStatus(c apiCall) answer {
	return g.report(c.repo, c.PathValue("sha"), decode[jobRequest](c))
}

// ReportFromOutside has a CI other than GitLab's report its result on a branch's tip.
func (r *Repo) ReportFromOutside(branch string, result CIResult) {
	r.forge.t.Helper()
	g := r.forge.gitLab()
	defer g.lock()()
	project := g.find(r.Path)
	g.report(project, project.branches[branch], jobRequest{Name: "jenkins", State: string(result), Ref: branch})
}

func (g *fakeGitLab) report(project *fakeRepo, commit string, sent jobRequest) answer {
	switch {
	case !project.has(commit):
		return notFound
	case !slices.Contains([]string{"pending", "running", "success", "failed", "canceled"}, sent.State):
		return badRequest("state does not have a valid value")
	case max(utf8.RuneCountInString(sent.Description), len(sent.TargetURL), len(sent.Ref)) > 255:
		return badRequest("is too long (maximum is 255 characters)")
	case sent.Name == ciJob, !validURL(sent.TargetURL):
		return badRequest("name or target_url is invalid")
	}
	p := g.pipelineFor(project, commit, sent)
	if p == nil {
		return refuse(http.StatusNotFound, "404 Pipeline for pipeline_id, sha and ref Not Found")
	}
	last := p.jobs[sent.Name]
	switch {
	case !g.mayUpdate(p):
		return forbidden
	case slices.Contains(refusedTransitions[last.state], sent.State):
		return refuse(http.StatusBadRequest, "Cannot transition status via :enqueue from :"+last.state)
	case last.state != "pending" && last.state != "running":
		last.id = newID()
	}
	g.setJob(p, job{
		id: last.id, name: sent.Name, state: sent.State, description: sent.Description, url: sent.TargetURL,
	})
	return created(p.jobJSON(p.jobs[sent.Name]))
}

// pipelineFor returns the pipeline that a job joins, which may be a new, external one.
func (g *fakeGitLab) pipelineFor(project *fakeRepo, commit string, sent jobRequest) *pipeline {
	for _, p := range slices.Backward(g.pipelines) {
		named := cmp.Or(sent.Ref, p.ref) == p.ref && cmp.Or(sent.PipelineID, p.id) == p.id
		if p.project == project && p.sha == commit && named {
			return p
		}
	}
	ref := sent.Ref
	if ref == "" {
		ref = g.git(
			project, "for-each-ref", "--count=1", "--format=%(refname:lstrip=2)",
			"--contains", commit, "refs/heads",
		)
	}
	if sent.PipelineID != 0 || ref == "" {
		return nil
	}
	p := &pipeline{
		id: newID(), project: project, source: "external", ref: ref, sha: commit, head: commit,
		status: "created", jobs: map[string]job{},
	}
	g.pipelines = append(g.pipelines, p)
	return p
}

// restartJob plays a job that is manual, or retries one that has ended.
func (g *fakeGitLab) restartJob(from ...string) handler {
	return func(c apiCall) answer {
		for _, p := range g.pipelines {
			switch j := p.jobs[vcs.GateJob]; {
			case p.project != c.repo || formatID(j.id) != c.PathValue("id"):
			case !g.mayUpdate(p) || !slices.Contains(from, j.state):
				return forbidden
			default:
				return created(p.jobJSON(g.restartGate(p)))
			}
		}
		return notFound
	}
}

func (g *fakeGitLab) restartGate(p *pipeline) job {
	j := p.jobs[vcs.GateJob]
	if j.state != "manual" {
		j.id = newID()
	}
	j.state = "running"
	g.setJob(p, j)
	return j
}

// RestartGateJob has a person start the gate's job of the head pipeline, if it has failed or is manual.
func (m *MergeRequest) RestartGateJob() {
	m.forge.t.Helper()
	g := m.forge.gitLab()
	defer g.lock()()
	p := g.currentPipeline(m.request.(*fakeRequest))
	if p != nil && slices.Contains([]string{"failed", "manual"}, p.jobs[vcs.GateJob].state) {
		g.restartGate(p)
	}
}

// RunGateJobs has each running job of the gate ask once for the verdict on its commit, and reports whether any ended.
// It passes on success, goes on while that is pending, and fails on anything else. It asks as "COMMIT?pipeline=ID".
func (f *Forge) RunGateJobs(ask func(question string) vcs.State) (ended bool) {
	f.t.Helper()
	g := f.gitLab()
	g.mu.Lock()
	waiting := slices.DeleteFunc(slices.Clone(g.pipelines), func(p *pipeline) bool {
		return p.jobs[vcs.GateJob].state != "running"
	})
	g.mu.Unlock()
	for _, p := range waiting {
		commit := p.head
		if p.onTrain() {
			commit = p.sha
		}
		if verdict := ask(commit + "?pipeline=" + formatID(p.id)); verdict != vcs.StatePending {
			g.endGate(p, verdict == vcs.StateSuccess)
			ended = true
		}
	}
	return ended
}

func (g *fakeGitLab) endGate(p *pipeline, passes bool) {
	defer g.lock()()
	j := p.jobs[vcs.GateJob]
	j.state = "failed"
	if passes {
		j.state = "success"
	}
	g.setJob(p, j)
}

var jobStates = map[string]vcs.State{
	"pending": vcs.StatePending, "running": vcs.StatePending, "success": vcs.StateSuccess,
}

// botStatus returns the bot's job. That of a train is on the train's commit.
func (p *pipeline) botStatus() vcs.Status {
	j, found := p.jobs[vcs.CheckName]
	if !found {
		return vcs.Status{}
	}
	status := vcs.Status{
		Commit: p.head, State: cmp.Or(jobStates[j.state], vcs.StateFailure), Description: j.description, URL: j.url,
	}
	if p.onTrain() {
		status.Commit = p.sha
	}
	return status
}

func (g *fakeGitLab) status(repo vcs.Repo, commit string) vcs.Status {
	defer g.lock()()
	for _, p := range slices.Backward(g.pipelines) {
		if status := p.botStatus(); p.project.Path == repo.Path && status.Commit == commit {
			return status
		}
	}
	return vcs.Status{}
}

func (g *fakeGitLab) gateOf(r *fakeRequest) vcs.Status {
	if p := g.currentPipeline(r); p != nil {
		return p.botStatus()
	}
	return vcs.Status{}
}
