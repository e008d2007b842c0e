package gitlab

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// MergeSettings are the settings of a project that bear on the gates.
type MergeSettings struct {
	PipelinesMustSucceed bool `json:"only_allow_merge_if_pipeline_succeeds"`
	SkippedPipelinesPass bool `json:"allow_merge_on_skipped_pipeline"`
	ThreadsMustResolve   bool `json:"only_allow_merge_if_all_discussions_are_resolved"`
	// ChecksMustPass is nil where the plan has no status checks.
	ChecksMustPass *bool `json:"only_allow_merge_if_all_status_checks_passed"`

	CIAccess   gl.AccessControlValue `json:"builds_access_level"`
	CIFile     string                `json:"ci_config_path"`
	AutoDevOps bool                  `json:"auto_devops_enabled"`
}

// RunsCI reports whether GitLab's own CI is switched on.
func (s MergeSettings) RunsCI() bool { return s.CIAccess != gl.DisabledAccessControl }

// CIPath is where the CI configuration is kept.
func (s MergeSettings) CIPath() string { return cmp.Or(s.CIFile, ".gitlab-ci.yml") }

// CIIsElsewhere reports whether that is a URL or "FILE@PROJECT[:REF]", and so no file of the project.
func (s MergeSettings) CIIsElsewhere() bool {
	return strings.Contains(s.CIFile, "@") || strings.Contains(s.CIFile, "://")
}

func (c *Client) mergeSettings(ctx context.Context, repo vcs.Repo) (MergeSettings, error) {
	return get[MergeSettings](ctx, c.api, "projects/"+gl.PathEscape(project(repo)), gl.ListOptions{})
}

// get reads what the library's own calls and types fall short of.
func get[T any](ctx context.Context, api *gl.Client, path string, page gl.ListOptions) (answer T, err error) {
	req, err := api.NewRequest(http.MethodGet, path, page, []gl.RequestOptionFunc{gl.WithContext(ctx)})
	if err == nil {
		_, err = api.Do(req, &answer)
	}
	return answer, err
}

// OutsideCI looks through the last pipelines that statuses made, for one that an outside CI reported to. It returns
// the name of such a status, or "", and whether that CI reports the gate's job too.
func (c *Client) OutsideCI(ctx context.Context, repo vcs.Repo) (status string, waits bool, err error) {
	const recent = 10
	options := &gl.ListProjectPipelinesOptions{Source: new(external), ListOptions: gl.ListOptions{PerPage: recent}}
	listed, _, err := c.api.Pipelines.ListProjectPipelines(project(repo), options, gl.WithContext(ctx))
	if unavailable(err) {
		return "", false, nil
	}
	for _, info := range listed {
		p, err := c.withJobs(ctx, *info)
		if err != nil && !unavailable(err) {
			return "", false, err
		}
		if own := p.ownJobs(); len(own) > 0 {
			first := slices.MinFunc(own, func(a, b *gl.CommitStatus) int { return a.ID - b.ID })
			return first.Name, p.job(vcs.GateJob) != nil, nil
		}
	}
	return "", false, err
}
