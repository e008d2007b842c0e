package forgetest

import (
	"net/http"
	"slices"
)

// WorkflowRun is a run of GitHub Actions that has one job.
type WorkflowRun struct {
	// Event started it, and Workflow is the file that it comes from.
	Event    string
	Workflow int
	// Job is the job's name. A run that waits for its turn lists none.
	Job    string
	Passed bool
	// Reads is how many listings still show it unfinished.
	Reads int
	// Expired makes it too old to run again.
	Expired bool
}

type workflowRun struct {
	WorkflowRun
	id, jobID int64
	commit    string
	reruns    int
}

// AddWorkflowRun adds a run for the head, and returns what counts how often its job was run again.
func (m *MergeRequest) AddWorkflowRun(run WorkflowRun) (reruns func() int) {
	m.forge.t.Helper()
	g := offering[*fakeGitHub](m.forge, "workflows", m.forge.backend)
	added := &workflowRun{WorkflowRun: run, id: newID(), jobID: newID(), commit: m.Head()}
	defer g.lock()()
	g.workflowRuns = append(g.workflowRuns, added)
	return func() int {
		defer g.lock()()
		return added.reruns
	}
}

func (g *fakeGitHub) listWorkflowRuns(c apiCall) answer {
	runs := []object{}
	for _, run := range slices.Backward(g.workflowRuns) {
		if run.commit == c.query("head_sha") {
			status := "completed"
			if run.Reads--; run.Reads >= 0 {
				status = "in_progress"
			}
			runs = append(runs, object{"id": run.id, "workflow_id": run.Workflow, "event": run.Event, "status": status})
		}
	}
	return ok(object{"total_count": len(runs), "workflow_runs": runs})
}

func (g *fakeGitHub) listWorkflowJobs(c apiCall) answer {
	jobs := []object{}
	for _, run := range g.workflowRuns {
		if formatID(run.id) == c.PathValue("id") && run.Job != "" {
			job := object{"id": run.jobID, "name": run.Job, "conclusion": nil}
			if run.Reads < 0 {
				job["conclusion"] = map[bool]string{true: "success", false: "failure"}[run.Passed]
			}
			jobs = append(jobs, job)
		}
	}
	return ok(object{"total_count": len(jobs), "jobs": jobs})
}

func (g *fakeGitHub) rerunJob(c apiCall) answer {
	for _, run := range g.workflowRuns {
		switch {
		case formatID(run.jobID) != c.PathValue("id"):
		case run.Reads >= 0:
			return refuse(http.StatusForbidden, "The workflow run containing this job is already running")
		case run.Expired:
			return refuse(http.StatusForbidden, "This workflow run was created over a month ago")
		default:
			run.reruns++
			return created(object{})
		}
	}
	return notFound
}
