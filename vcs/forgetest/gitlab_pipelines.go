package forgetest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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

// CIResult is how a pipeline ends by the project's own jobs.
type CIResult string

// The results. A pipeline that is skipped or invalid has no job. One whose only job is optional and manual is skipped.
const (
	CIPasses  CIResult = "success"
	CIFails   CIResult = "failed"
	CISkipped CIResult = "skipped"
	CIInvalid CIResult = "invalid"
	CIManual  CIResult = "manual"
)

const (
	// ciJob is the name of the project's own job.
	ciJob  = "test"
	ciFile = ".gitlab-ci.yml"
)

type pipeline struct {
	id               int64
	project          *fakeRepo
	source, ref, sha string
	created          time.Time
	// request is nil unless it is a merge request's. head is the commit that it tests.
	request *fakeRequest
	head    string
	// status is worked out afresh from the jobs whenever one changes. born is what it was without any.
	status, born string
	// jobs has the newest of each name, and retried those before.
	jobs    map[string]job
	retried []job
}

type job struct {
	id                            int64
	name, state, description, url string
	optional                      bool
}

// composite is the status that jobs give their pipeline.
func composite(jobs map[string]job) string {
	states := map[string]bool{}
	for _, j := range jobs {
		states[j.state] = states[j.state] || !j.optional
	}
	for _, state := range []string{"running", "pending", "manual", "failed", "canceled", "success"} {
		if states[state] {
			return state
		}
	}
	return "skipped"
}

// statusWithoutBot is empty for a pipeline that only the bot reported to.
func (p *pipeline) statusWithoutBot() string {
	jobs := maps.Clone(p.jobs)
	delete(jobs, vcs.CheckName)
	delete(jobs, vcs.GateJob)
	if len(jobs) == 0 {
		return p.born
	}
	return composite(jobs)
}

func (p *pipeline) json() object {
	pipeline := object{
		"id": p.id, "project_id": p.project.ID, "source": p.source,
		"ref": p.ref, "sha": p.sha, "status": p.status, "tag": false, "yaml_errors": nil, "created_at": p.created,
	}
	if p.born == "failed" {
		pipeline["yaml_errors"] = "jobs config should contain at least one visible job"
	}
	return pipeline
}

// setJob adds or replaces a job.
func (g *fakeGitLab) setJob(p *pipeline, j job) {
	if last, found := p.jobs[j.name]; found && last.id != j.id {
		p.retried = append(p.retried, last)
	}
	p.jobs[j.name] = j
	if status := composite(p.jobs); status != p.status {
		p.status = status
		g.pipelineChanged(p)
	}
}

// rankedPipelines lists a request's own pipelines and then its branch's, each newest first.
func (g *fakeGitLab) rankedPipelines(r *fakeRequest) []*pipeline {
	var own, ofBranch []*pipeline
	for _, p := range slices.Backward(g.pipelines) {
		if p.request == r {
			own = append(own, p)
		} else if p.project == r.source && p.ref == r.Branch {
			ofBranch = append(ofBranch, p)
		}
	}
	return append(own, ofBranch...)
}

// headPipeline returns the pipeline that gates that head. Until the head has one,
// GitLab goes on showing that of an earlier head.
func (g *fakeGitLab) headPipeline(r *fakeRequest, head string) *pipeline {
	ranked := slices.DeleteFunc(g.rankedPipelines(r), func(p *pipeline) bool { return g.unlinked[p] })
	if len(ranked) == 0 {
		return nil
	}
	return ranked[max(0, slices.IndexFunc(ranked, func(p *pipeline) bool { return p.head == head }))]
}

func (g *fakeGitLab) currentPipeline(r *fakeRequest) *pipeline {
	if p := g.headPipeline(r, r.version.head); p != nil && p.head == r.version.head {
		return p
	}
	return nil
}

// RunPipeline runs GitLab's CI for the head. It has the gate's job if the commit's CI file does.
func (m *MergeRequest) RunPipeline(kind PipelineKind, result CIResult) {
	m.forge.t.Helper()
	g := m.forge.gitLab()
	defer g.lock()()
	g.run(g.newPipeline(m.request.(*fakeRequest), kind), result, "running")
}

// RunUnlinkedPipeline is RunPipeline before GitLab has made it the head pipeline, which it does in the background.
// It does so when link is called.
func (m *MergeRequest) RunUnlinkedPipeline(kind PipelineKind, result CIResult) (link func()) {
	m.forge.t.Helper()
	g := m.forge.gitLab()
	defer g.lock()()
	p := g.newPipeline(m.request.(*fakeRequest), kind)
	g.unlinked[p] = true
	g.run(p, result, "running")
	return func() {
		defer g.lock()()
		delete(g.unlinked, p)
	}
}

// RunPipeline runs GitLab's CI for a branch that has no merge request.
func (r *Repo) RunPipeline(branch string, result CIResult) {
	r.forge.t.Helper()
	g := r.forge.gitLab()
	defer g.lock()()
	project := g.find(r.Path)
	tip := project.branches[branch]
	g.run(&pipeline{project: project, source: "push", ref: branch, sha: tip, head: tip}, result, "manual")
}

func (g *fakeGitLab) startPipeline(r *fakeRequest, kind PipelineKind) {
	defer g.lock()()
	g.run(g.newPipeline(r, kind), CIPasses, "running")
}

func (g *fakeGitLab) newPipeline(r *fakeRequest, kind PipelineKind) *pipeline {
	head := r.version.head
	p := &pipeline{project: r.source, source: "push", ref: r.Branch, sha: head, head: head}
	if kind != BranchPipeline {
		p.request, p.source, p.ref = r, "merge_request_event", fmt.Sprintf("refs/merge-requests/%d/%s", r.number, kind)
	}
	if kind == MergedResults || kind == MergeTrain {
		p.project, p.sha = r.repo, r.mergeCommit()
		g.git(r.repo, "update-ref", p.ref, p.sha)
	}
	return p
}

// run ends the project's own job at once. The gate's job comes after it, in the state gate.
func (g *fakeGitLab) run(p *pipeline, result CIResult, gate string) {
	p.id, p.jobs, p.created = newID(), map[string]job{}, g.stamp()
	switch result {
	case CISkipped:
		p.born, p.status = "skipped", "skipped"
	case CIInvalid:
		p.born, p.status = "failed", "failed"
	default:
		p.jobs[ciJob] = job{id: newID(), name: ciJob, state: string(result), optional: result == CIManual}
		if result == CIFails {
			gate = "skipped"
		}
		if config, _ := git(p.project.dir, "show", p.sha+":"+ciFile); strings.Contains(config, vcs.GateJob+":") {
			p.jobs[vcs.GateJob] = job{id: newID(), name: vcs.GateJob, state: gate}
		}
		p.status = composite(p.jobs)
	}
	g.pipelines = append(g.pipelines, p)
	g.pipelineChanged(p)
}

// pipelineChanged lists only CI's jobs under "builds", and never a status.
func (g *fakeGitLab) pipelineChanged(p *pipeline) {
	payload := object{"object_kind": "pipeline", "object_attributes": p.json(), "merge_request": nil}
	builds := []object{}
	for _, name := range []string{ciJob, vcs.GateJob} {
		if j, found := p.jobs[name]; found {
			builds = append(builds, p.jobJSON(j))
		}
	}
	payload["builds"] = builds
	if p.request != nil {
		payload["merge_request"] = g.hookRequest(p.request)
	}
	g.emit(p.project, "Pipeline Hook", Author, payload)
	for _, repo := range g.repos {
		g.noteOpenings(repo)
	}
}

func (g *fakeGitLab) listRequestPipelines(c apiCall) answer {
	var pipelines []object
	for _, p := range g.rankedPipelines(c.request) {
		pipelines = append(pipelines, p.json())
	}
	return g.page(c, pipelines)
}

func (g *fakeGitLab) listPipelines(c apiCall) answer {
	var pipelines []object
	for _, p := range slices.Backward(g.pipelines) {
		fits := func(filter, value string) bool { return cmp.Or(c.query(filter), value) == value }
		if p.project == c.repo && fits("sha", p.sha) && fits("ref", p.ref) && fits("source", p.source) {
			pipelines = append(pipelines, p.json())
		}
	}
	return g.page(c, pipelines)
}

func (g *fakeGitLab) getCommit(c apiCall) answer {
	commit := c.PathValue("sha")
	if !c.repo.has(commit) {
		return notFound
	}
	return ok(object{"id": commit, "parent_ids": strings.Fields(g.git(c.repo, "rev-parse", commit+"^@"))})
}

// lint gives the CI file for the whole configuration, since no test includes another.
func (g *fakeGitLab) lint(c apiCall) answer {
	config, err := git(c.repo.dir, "show", cmp.Or(c.query("content_ref"), mainBranch)+":"+ciFile)
	return ok(object{"valid": err == nil, "merged_yaml": orNull(config)})
}
