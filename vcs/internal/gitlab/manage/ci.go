package manage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab/gatejob"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// ciKind is what makes a project's pipelines, apart from the bot.
type ciKind int

const (
	noCI ciKind = iota
	outsideCI
	// The rest are GitLab's own CI.
	autoDevOps
	fileHere
	fileElsewhere
)

type ciSetup struct {
	kind ciKind
	// file is the text of a file that is here.
	file string
	// job is nil if the configuration has none, or if unread says why that is not known.
	job    *gatejob.Job
	unread string
	// outside is a status that an outside CI reported, and outsideWaits tells that it reports the gate's job too.
	outside      string
	outsideWaits bool
}

func (p *project) readCI(ctx context.Context) error {
	if !p.RunsCI() {
		return p.readPipelines(ctx)
	}
	if p.CIIsElsewhere() {
		// The check of a project's own configuration reads only a file of its repository.
		content, err := json.Marshal(map[string]map[string]string{"include": includeOf(p.CIFile)})
		p.ci.kind = fileElsewhere
		return errors.Join(err, p.findJob(ctx, http.MethodPost, lintOptions{Content: string(content)}))
	}
	file, _, err := p.api.RepositoryFiles.GetRawFile(
		int(p.ID), p.CIPath(), &gl.GetRawFileOptions{Ref: &p.tip}, gl.WithContext(ctx))
	if errors.Is(err, vcs.ErrNotFound) {
		return p.readPipelines(ctx)
	} else if err != nil {
		return err
	}
	p.ci.kind, p.ci.file = fileHere, string(file)
	if p.branch == p.DefaultBranch {
		return p.findJob(ctx, http.MethodGet, lintOptions{})
	}
	return p.findJob(ctx, http.MethodGet, lintOptions{Revision: p.tip})
}

// includeOf returns the include for a file that is kept elsewhere.
func includeOf(path string) map[string]string {
	if strings.Contains(path, "://") {
		return map[string]string{"remote": path}
	}
	file, place, _ := strings.Cut(path, "@")
	other, ref, _ := strings.Cut(place, ":")
	return map[string]string{"file": file, "project": other, "ref": cmp.Or(ref, "HEAD")}
}

type lintOptions struct {
	Revision string `url:"content_ref,omitempty" json:"-"`
	Content  string `url:"-" json:"content"`
}

// findJob reads the whole configuration, with all that it includes.
func (p *project) findJob(ctx context.Context, method string, options lintOptions) error {
	result, err := send[struct {
		Merged string `json:"merged_yaml"`
		Errors []string
	}](ctx, p.api, method, p.root+"/ci/lint", options)
	if err != nil && !denied(err) {
		return err
	}
	job, parseErr := gatejob.Find(cmp.Or(result.Merged, p.ci.file))
	if p.ci.job = job; job == nil && (result.Merged == "" || parseErr != nil) {
		why := cmp.Or(err, parseErr, errors.New(cmp.Or(strings.Join(result.Errors, "; "), "it is empty")))
		p.ci.unread = "the whole CI configuration cannot be read: " + rest.OneLine(why.Error(), 300)
	}
	return nil
}

// readPipelines looks for the signs of a CI that needs no file. Auto DevOps is on by default on many instances, and
// makes pipelines only for what it can build.
func (p *project) readPipelines(ctx context.Context) (err error) {
	if p.AutoDevOps && p.RunsCI() {
		type pipeline struct{ Source string }
		recent, err := get[[]pipeline](ctx, p.api, p.root+"/pipelines")
		if err != nil || slices.ContainsFunc(recent, func(made pipeline) bool { return made.Source != "external" }) {
			p.ci.kind = autoDevOps
			return err
		}
	}
	p.ci.outside, p.ci.outsideWaits, err = p.maintainer.OutsideCI(ctx, vcs.Repo{ID: p.ID})
	if p.ci.outside != "" {
		p.ci.kind = outsideCI
	}
	return err
}

func (p *project) trainsNeedJob() bool { return p.Trains && p.ci.kind >= autoDevOps }

// jobFault says why CI does not wait for the server at publicURL, or for any server with "". It is empty if CI does.
func (p *project) jobFault(publicURL string) string {
	const job = "the job " + vcs.GateJob
	switch ci := p.ci; {
	case ci.kind == noCI, ci.kind == outsideCI && ci.outsideWaits:
		return ""
	case ci.kind == outsideCI:
		return fmt.Sprintf("an outside CI, which reports %q, can pass a pipeline without the bot", ci.outside)
	case ci.job == nil:
		return "CI can pass a pipeline without the bot, since " + p.branch + " lacks " + job
	case ci.job.MayFail:
		return job + " is allowed to fail"
	case !ci.job.Asks(gatejob.Address(publicURL, p.ID)):
		return job + " does not ask for this project's verdicts"
	}
	return ""
}

const freeLimit = "while the server is down, this gate cannot hold a merge request that edits the job away, " +
	"whose branch is older than the job, or that comes from the default branch"

func (p *project) pipelineGate() gate {
	g := gate{name: "the job " + vcs.GateJob, limit: freeLimit, waits: p.ci.job != nil || p.ci.outsideWaits}
	if p.ci.kind == noCI {
		g.name, g.waits = "the bot's own pipeline", p.PipelinesMustSucceed
		g.limit = "while the server is down, this gate cannot hold a merge request that brings a CI file of its own"
	}
	if !p.PipelinesMustSucceed && !g.waits {
		return gate{}
	}
	g.leaksIf(!p.PipelinesMustSucceed, g.name+" blocks nothing, since "+pipelinesMustSucceed.label+" is off")
	g.leaksIf(p.SkippedPipelinesPass,
		"a commit that says [skip ci] can merge, since "+skippedPipelinesPass.label+" is on")
	g.leaksIf(p.Forks > 0 && !p.ThreadsMustResolve,
		"a fork's own pipeline can pass its merge request, since "+threadsMustResolve.label+" is off")
	if p.ci.unread != "" {
		g.unread = []string{p.ci.unread}
	} else {
		g.leaksIf(p.jobFault("") != "", p.jobFault(""))
	}
	return g
}
