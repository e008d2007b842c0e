package manage

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab/gatejob"
)

// autoDevOpsFile keeps the pipeline that a project has for as long as it has no file.
const autoDevOpsFile = "include:\n  - template: Auto-DevOps.gitlab-ci.yml\n"

const (
	jobTitle       = "Wait for leadline's verdict in CI"
	jobDescription = "The job `" + vcs.GateJob + "` keeps a pipeline from passing until leadline has passed " +
		"its commit. So a merge request stays blocked while the server is down.\n\n" +
		"A branch that is older than the job gets it with a rebase."
)

func (p *project) planPipelineGate(plan *vcs.Plan) {
	p.planSetting(plan, pipelinesMustSucceed, p.PipelinesMustSucceed, true)
	p.planSetting(plan, skippedPipelinesPass, p.SkippedPipelinesPass, false)
	if p.Forks > 0 {
		p.planSetting(plan, threadsMustResolve, p.ThreadsMustResolve, true)
	}
	p.planJob(plan)
}

// planJob proposes the job in a merge request, or says how to add it where that cannot be done.
func (p *project) planJob(plan *vcs.Plan) {
	fault, address := p.jobFault(p.settings.PublicURL), gatejob.Address(p.settings.PublicURL, p.ID)
	job, file, action := gatejob.Text(address), p.ci.file, gl.FileUpdate
	switch {
	case fault == "":
		return
	case p.ci.kind == outsideCI:
		// A pipeline of our job alone would be green before that CI has reported.
		plan.Notes = append(plan.Notes, "The gate is not shut yet: "+fault+".\nHave that CI first report a status "+
			vcs.GateJob+" as pending, and pass it once this answers \"success\":\n"+address+"COMMIT")
		return
	case p.ci.kind == fileElsewhere:
		plan.Notes = append(plan.Notes, "The gate is not shut yet: the CI file is kept in "+p.CIPath()+
			".\nAdd this job there. It is for this project alone, so no other may share that file.\n\n"+job)
		return
	case p.ci.kind == autoDevOps:
		file, action = autoDevOpsFile, gl.FileCreate
	}
	edited, err := gatejob.Put(file, job)
	switch {
	case err != nil:
		plan.Notes = append(plan.Notes,
			fmt.Sprintf("The gate is not shut yet: add this job to %s by hand, since %v.\n\n%s", p.CIPath(), err, job))
	case edited == file:
		plan.Notes = append(plan.Notes, "The gate is not shut yet: "+fault+", by a file that "+p.CIPath()+" includes.")
	default:
		p.planRequest(plan, job, &gl.CommitActionOptions{Action: &action, FilePath: new(p.CIPath()), Content: &edited})
	}
}

func (p *project) planRequest(plan *vcs.Plan, job string, edit *gl.CommitActionOptions) {
	// The name is that of this very change, so the branch holds nobody's work, and a second run finds its request.
	digest := sha256.Sum256([]byte(p.branch + "\n" + job))
	branch := fmt.Sprintf("%s-%x", vcs.GateJob, digest[:4])
	remind := func(request *gl.MergeRequest) {
		plan.Notes = append(plan.Notes, "Once the server runs, merge the job: "+request.WebURL)
	}
	if i := slices.IndexFunc(p.requests, func(request *gl.MergeRequest) bool {
		return request.SourceBranch == branch && int64(request.SourceProjectID) == p.ID
	}); i >= 0 {
		remind(p.requests[i])
		return
	}
	plan.Add("open a merge request that puts the job "+vcs.GateJob+" in "+p.CIPath(), func(ctx context.Context) error {
		_, _, err := p.api.Commits.CreateCommit(int(p.ID), &gl.CreateCommitOptions{
			Branch: &branch, StartSHA: &p.tip, Force: new(true), CommitMessage: new(jobTitle),
			Actions: []*gl.CommitActionOptions{edit},
		}, gl.WithContext(ctx))
		if err != nil {
			return err
		}
		request, _, err := p.api.MergeRequests.CreateMergeRequest(int(p.ID), &gl.CreateMergeRequestOptions{
			SourceBranch: &branch, TargetBranch: &p.branch, TargetProjectID: new(int(p.ID)),
			Title: new(jobTitle), Description: new(jobDescription), RemoveSourceBranch: new(true),
		}, gl.WithContext(ctx))
		if err == nil {
			remind(request)
		}
		return err
	})
}
