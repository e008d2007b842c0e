package gitlab

import (
	"cmp"
	"context"
	"errors"
	"slices"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

// standInForCI gives a request that has no pipeline one of our own, which p is if it exists. That passes only once no
// other is to come, since it would let a request through that CI has yet to test.
func (v *verdict) standInForCI(ctx context.Context, p *pipeline) error {
	passed := p != nil && p.Status == string(gl.Success)
	switch {
	case v.State == vcs.StatePending && p == nil:
		// A missing pipeline blocks the merge too.
		if expected, err := v.expectsCI(ctx); expected || err != nil {
			return err
		}
	case v.passes() && !v.Override && (!passed || v.NeedsCI):
		if wait, err := v.awaitsCI(ctx); err != nil || wait {
			// A fork's pipeline can be hidden from us, and its gate's job must be able to pass.
			v.hindrance.Withheld = !v.fromFork()
			if err != nil || p == nil {
				return err
			}
			return v.postJob(ctx, p, gl.Canceled)
		}
	}
	err := v.postJob(ctx, p, jobStates[v.State])
	if v.hindrance.Refused && v.passes() && v.settings.PipelinesMustSucceed {
		v.hindrance.Notice = "The merge needs a pipeline. leadline sees none, and cannot make one, because " +
			v.whyRefused() + ". If CI makes none, a maintainer can push its commits to a branch of this project."
	}
	return err
}

// awaitsCI reports whether a pass has to wait for CI's pipeline, and notes why.
func (v *verdict) awaitsCI(ctx context.Context) (bool, error) {
	if expected, err := v.expectsCI(ctx); !expected || err != nil {
		return false, err
	}
	if v.AwaitCI > 0 {
		v.hindrance.Recheck = v.AwaitCI
		return true, nil
	}
	const notice = "This pass does not open the merge, because CI has made no pipeline"
	const remedy = ". A maintainer can pass this commit without one, with `/leadline override REASON`."
	if v.NeedsCI {
		v.hindrance.Notice = notice + remedy
		return true, nil
	}
	changed, _, err := v.changesCI(ctx)
	if changed {
		v.hindrance.Notice = notice + ", and the request changes the CI configuration" + remedy
	}
	return changed, err
}

// expectsCI reports whether the project shows any sign of pipelines, GitLab's or an outside CI's.
func (v *verdict) expectsCI(ctx context.Context) (bool, error) {
	runs := v.settings.RunsCI()
	if v.NeedsCI || (runs && (v.settings.AutoDevOps || v.settings.CIIsElsewhere())) {
		return true, nil
	}
	if runs {
		// The target branch counts too, so that deleting the file does not make ours the only pipeline.
		for _, revision := range []string{v.mr.TargetBranch, v.head} {
			if blob, err := v.ciBlob(ctx, revision); err != nil || blob != "" {
				return err == nil, err
			}
		}
	}
	status, _, err := v.OutsideCI(ctx, v.ref.Repo)
	return status != "", err
}

// ciBlob returns the id of the CI file's content at a revision, or "" where there is none.
func (v *verdict) ciBlob(ctx context.Context, revision string) (string, error) {
	file, _, err := v.api.RepositoryFiles.GetFileMetaData(
		project(v.ref.Repo), v.settings.CIPath(), &gl.GetFileMetaDataOptions{Ref: &revision}, gl.WithContext(ctx),
	)
	if errors.Is(err, vcs.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return file.BlobID, nil
}

// changesCI reports whether the request changes the CI file, or what that includes. It is not sure of the second where
// GitLab cannot put the configuration together for us, as when that includes a project that is hidden from the bot.
func (v *verdict) changesCI(ctx context.Context) (changed, sure bool, err error) {
	if v.settings.CIIsElsewhere() {
		return false, true, nil
	}
	var sides [2][]string
	for i, revision := range []string{cmp.Or(v.mr.DiffRefs.BaseSha, v.mr.TargetBranch), v.head} {
		blob, err := v.ciBlob(ctx, revision)
		if err != nil {
			return false, false, err
		}
		options := &gl.ProjectLintOptions{ContentRef: &revision}
		whole, _, err := v.api.Validate.ProjectLint(project(v.ref.Repo), options, gl.WithContext(ctx))
		if unavailable(err) {
			whole = &gl.ProjectLintResult{}
		} else if err != nil {
			return false, false, err
		}
		sides[i], sure = append(whole.Errors, whole.MergedYaml, blob), whole.MergedYaml != ""
	}
	return !slices.Equal(sides[0], sides[1]), sure, nil
}
