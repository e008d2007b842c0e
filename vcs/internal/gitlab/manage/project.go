package manage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// project is all that bears on a merge into one branch.
type project struct {
	*Manager
	attributes
	// root is the project's path in the API.
	root        string
	branch, tip string
	botAccount  account
	requests    []*gl.MergeRequest

	check     statusCheck
	approvals approvals
	ci        ciSetup
}

type attributes struct {
	gitlab.MergeSettings
	ID            int64
	Path          string `json:"path_with_namespace"`
	DefaultBranch string `json:"default_branch"`
	Visibility    string
	CodeAccess    string `json:"repository_access_level"`
	Forks         int    `json:"forks_count"`
	Trains        bool   `json:"merge_trains_enabled"`
	// GitLab sends this only if the plan has approval rules. That is the sign to go by, since a project on the free
	// plan may take a rule and not enforce it.
	Approvals json.RawMessage `json:"approvals_before_merge"`
}

func (a attributes) offersChecks() bool   { return a.ChecksMustPass != nil }
func (a attributes) offersRules() bool    { return a.Approvals != nil }
func (a attributes) checksMustPass() bool { return a.offersChecks() && *a.ChecksMustPass }

// read looks at a project and one branch, the default one for "".
func (m *Manager) read(ctx context.Context, path, branch string) (_ *project, err error) {
	p := &project{Manager: m}
	if p.botAccount, err = get[account](ctx, m.bot.API(), "user"); err != nil {
		return nil, fmt.Errorf("the bot's token: %w", err)
	}
	if p.attributes, err = get[attributes](ctx, m.api, "projects/"+gl.PathEscape(path)); err != nil {
		return nil, err
	}
	p.root, p.branch = fmt.Sprint("projects/", p.ID), cmp.Or(branch, p.DefaultBranch)
	if p.branch == "" {
		return nil, errors.New("the project has no branch yet")
	}
	tip, _, err := m.api.Branches.GetBranch(int(p.ID), p.branch, gl.WithContext(ctx))
	if err != nil {
		return nil, fmt.Errorf("the branch %s: %w", p.branch, err)
	}
	if tip.Commit != nil {
		p.tip = tip.Commit.ID
	}
	if p.requests, err = openRequests(ctx, m.api, p.root); err != nil {
		return nil, err
	}
	return p, errors.Join(p.readCheck(ctx), p.readApprovals(ctx), p.readCI(ctx))
}

// mergeSetting is one of the boxes under Settings > Merge requests.
type mergeSetting struct{ key, label string }

var (
	pipelinesMustSucceed = mergeSetting{"only_allow_merge_if_pipeline_succeeds", `"Pipelines must succeed"`}
	skippedPipelinesPass = mergeSetting{
		"allow_merge_on_skipped_pipeline", `"Skipped pipelines are considered successful"`,
	}
	threadsMustResolve = mergeSetting{
		"only_allow_merge_if_all_discussions_are_resolved", `"All threads must be resolved"`,
	}
	checksMustPass = mergeSetting{"only_allow_merge_if_all_status_checks_passed", `"Status checks must succeed"`}
)

func (p *project) planSetting(plan *vcs.Plan, setting mergeSetting, is, wanted bool) {
	if is == wanted {
		return
	}
	verb := "turn off "
	if wanted {
		verb = "turn on "
	}
	plan.Add(verb+setting.label, func(ctx context.Context) error {
		change := map[string]bool{setting.key: wanted}
		after, err := send[map[string]json.RawMessage](ctx, p.api, http.MethodPut, p.root, change)
		if err == nil && string(after[setting.key]) != fmt.Sprint(wanted) {
			return errIgnored
		}
		return err
	})
}

// protectedBranches limits a check or a rule to some branches. Without any, it is for all.
type protectedBranches []struct{ Name string }

func (b protectedBranches) cover(branch string) bool {
	return len(b) == 0 || slices.ContainsFunc(b, func(protected struct{ Name string }) bool {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(protected.Name), `\*`, ".*")
		matches, _ := regexp.MatchString("^"+pattern+"$", branch) // it is quoted, so it compiles
		return matches
	})
}

func openRequests(ctx context.Context, api *gl.Client, root string) ([]*gl.MergeRequest, error) {
	return rest.Pages(func(page int) ([]*gl.MergeRequest, int, error) {
		filter := gl.ListProjectMergeRequestsOptions{State: new("opened")}
		filter.Page, filter.PerPage = page, 100
		return call[[]*gl.MergeRequest](ctx, api, http.MethodGet, root+"/merge_requests", filter)
	})
}

// numbers writes merge requests as people refer to them.
func numbers(requests []*gl.MergeRequest) string {
	var names []string
	for _, request := range requests {
		names = append(names, fmt.Sprint("!", request.IID))
	}
	return strings.Join(names, ", ")
}
