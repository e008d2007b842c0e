package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/leadline-bot/leadline/vcs"
)

// PipelineKind is what a GitLab pipeline runs on.
type PipelineKind string

// The kinds of pipeline. All but the first outrank a branch's and an external one.
const (
	BranchPipeline  PipelineKind = "branch"
	RequestPipeline PipelineKind = "head"
	MergedResults   PipelineKind = "merge"
	MergeTrain      PipelineKind = "train"
)

// ciJob is the name of the project's own job.
const ciJob = "test"

type pipeline struct {
	id               int64
	project          *fakeRepo
	source, ref, sha string
	// request is nil unless it is a merge request's. head is the commit that it tests.
	request *fakeRequest
	head    string
	// jobs has the newest of each name.
	jobs map[string]job
}

type job struct {
	id                      int64
	state, description, url string
}

func (p *pipeline) state() string {
	for _, state := range []string{"running", "pending", "failed", "canceled"} {
		for _, j := range p.jobs {
			if j.state == state {
				return state
			}
		}
	}
	return "success"
}

func (p *pipeline) json() object {
	return object{
		"id": p.id, "project_id": p.project.ID, "source": p.source,
		"ref": p.ref, "sha": p.sha, "status": p.state(), "tag": false,
	}
}

func (p *pipeline) jobJSON(name string) object {
	j := p.jobs[name]
	return object{
		"id": j.id, "name": name, "status": j.state, "description": orNull(j.description),
		"target_url": orNull(j.url),
		"sha":        p.sha, "ref": p.ref, "pipeline_id": p.id,
	}
}

// headPipeline returns the pipeline that gates that head. Until the head has one,
// GitLab goes on showing that of an earlier head.
func (g *fakeGitLab) headPipeline(r *fakeRequest, head string) (best *pipeline) {
	bestRank := 0
	for _, p := range g.pipelines {
		rank := 0
		if p.request == r {
			rank = 2
		} else if p.project == r.source && p.ref == r.Branch {
			rank = 1
		}
		if rank > 0 && p.head == head {
			rank += 2
		}
		if rank > 0 && rank >= bestRank {
			best, bestRank = p, rank
		}
	}
	return best
}

func (g *fakeGitLab) startPipeline(r *fakeRequest, kind PipelineKind) {
	defer g.lock()()
	head := r.version.head
	p := &pipeline{
		id: newID(), project: r.source, source: "push", ref: r.Branch, sha: head, head: head,
		jobs: map[string]job{ciJob: {id: newID(), state: "success"}},
	}
	if kind != BranchPipeline {
		p.request, p.source, p.ref = r, "merge_request_event", fmt.Sprintf("refs/merge-requests/%d/%s", r.number, kind)
	}
	if kind == MergedResults || kind == MergeTrain {
		p.project, p.sha = r.repo, r.mergeCommit()
		g.git(r.repo, "update-ref", p.ref, p.sha)
	}
	g.pipelines = append(g.pipelines, p)
	g.pipelineChanged(p)
}

func (g *fakeGitLab) pipelineChanged(p *pipeline) {
	payload := object{"object_kind": "pipeline", "object_attributes": p.json(), "merge_request": nil}
	builds := []object{}
	for name := range p.jobs {
		builds = append(builds, p.jobJSON(name))
	}
	payload["builds"] = builds
	if p.request != nil {
		payload["merge_request"] = g.hookRequest(p.request)
	}
	g.emit(p.project, "Pipeline Hook", Author, payload)
}

func (g *fakeGitLab) getCommit(c apiCall) answer {
	commit := c.PathValue("sha")
	if !c.repo.has(commit) {
		return notFound
	}
	return ok(object{"id": commit, "parent_ids": strings.Fields(g.git(c.repo, "rev-parse", commit+"^@"))})
}

func (g *fakeGitLab) listJobs(c apiCall) answer {
	if !c.repo.has(c.PathValue("sha")) {
		return notFound
	}
	var jobs []object
	for _, p := range g.pipelines {
		for name := range p.jobs {
			if p.project == c.repo && p.sha == c.PathValue("sha") && cmp.Or(c.query("name"), name) == name {
				jobs = append(jobs, p.jobJSON(name))
			}
		}
	}
	return g.page(c, jobs)
}

type jobRequest struct {
	Name, State, Description, Ref string
	TargetURL                     string `json:"target_url"`
	PipelineID                    int64  `json:"pipeline_id"`
}

// refusedTransitions lists, for the state of a job, the states that it cannot be set to.
var refusedTransitions = map[string][]string{"pending": {"pending"}, "running": {"pending", "running"}}

func (g *fakeGitLab) setJob(c apiCall) answer {
	sent, commit := decode[jobRequest](c), c.PathValue("sha")
	switch {
	case !c.repo.has(commit):
		return notFound
	case !slices.Contains([]string{"pending", "running", "success", "failed", "canceled"}, sent.State):
		return badRequest("state does not have a valid value")
	case max(utf8.RuneCountInString(sent.Description), len(sent.TargetURL), len(sent.Ref)) > 255:
		return badRequest("is too long (maximum is 255 characters)")
	case sent.Name == ciJob, !validURL(sent.TargetURL):
		return badRequest("name or target_url is invalid")
	}
	p := g.pipelineFor(c.repo, commit, sent)
	if p == nil {
		return refuse(http.StatusNotFound, "404 Pipeline for pipeline_id, sha and ref Not Found")
	}
	last, before := p.jobs[sent.Name], p.state()
	if slices.Contains(refusedTransitions[last.state], sent.State) {
		return refuse(http.StatusBadRequest, "Cannot transition status via :enqueue from :"+last.state)
	}
	if last.state != "pending" && last.state != "running" {
		last.id = newID()
	}
	p.jobs[sent.Name] = job{last.id, sent.State, sent.Description, sent.TargetURL}
	if p.state() != before {
		g.pipelineChanged(p)
	}
	return created(p.jobJSON(sent.Name))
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
		id: newID(), project: project, source: "external", ref: ref, sha: commit, head: commit, jobs: map[string]job{},
	}
	g.pipelines = append(g.pipelines, p)
	return p
}

var jobStates = map[string]vcs.State{
	"pending": vcs.StatePending, "running": vcs.StatePending, "success": vcs.StateSuccess,
}

func (p *pipeline) status() vcs.Status {
	j, found := p.jobs[vcs.CheckName]
	if !found {
		return vcs.Status{}
	}
	return vcs.Status{
		Commit: p.head, State: cmp.Or(jobStates[j.state], vcs.StateFailure), Description: j.description, URL: j.url,
	}
}

func (g *fakeGitLab) status(repo vcs.Repo, commit string) vcs.Status {
	defer g.lock()()
	for _, p := range slices.Backward(g.pipelines) {
		if status := p.status(); p.project.Path == repo.Path && status.Commit == commit {
			return status
		}
	}
	return vcs.Status{}
}

func (g *fakeGitLab) gateOf(r *fakeRequest) vcs.Status {
	if p := g.headPipeline(r, r.version.head); p != nil && p.head == r.version.head {
		return p.status()
	}
	return vcs.Status{}
}

// mergeable is "Pipelines must succeed", which knows nothing of the bot.
func (g *fakeGitLab) mergeable(r *fakeRequest) bool {
	p := g.headPipeline(r, r.version.head)
	return p != nil && p.head == r.version.head && p.state() == "success"
}
