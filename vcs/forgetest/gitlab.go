package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/config"
)

const gitLabToken = "glpat-token-of-the-test"

// fakeGitLab is a GitLab on which the bot is a Maintainer of every project but forks.
type fakeGitLab struct {
	*fake
	projects  map[*fakeRepo]*GitLabProject
	pipelines []*pipeline
	// unlinked holds the pipelines that are not yet any request's head pipeline.
	unlinked  map[*pipeline]bool
	cars      []*car
	responses map[checkResponse]string
	approvals map[*fakeRequest][]User
	openings  map[*fakeRequest][]Opening
}

var accessLevels = map[User]int{Reader: 20, Author: 30, Writer: 30, Maintainer: 40, bot: 40, former: 30}

func newFakeGitLab(f *Forge) *fakeGitLab {
	g := &fakeGitLab{
		projects: map[*fakeRepo]*GitLabProject{}, unlinked: map[*pipeline]bool{}, responses: map[checkResponse]string{},
		approvals: map[*fakeRequest][]User{}, openings: map[*fakeRequest][]Opening{},
	}
	g.fake = newFake(f, g)
	g.hooks.pauseAfter = 4
	const project, request = "/projects/{project}", "/projects/{project}/merge_requests/{number}"
	for _, route := range []struct {
		method, path string
		handle       handler
	}{
		{"GET", "/user", g.getUser},
		{"GET", "/personal_access_tokens/self", g.getToken},
		{"GET", project, g.getProject},
		{"GET", project + "/approvals", g.maintains(g.getApprovalSettings)},
		{"GET", project + "/hooks", g.maintains(g.listHooks)},
		{"GET", project + "/members/all/{user}", g.getMember},
		{"HEAD", project + "/repository/files/{path}", g.findFile},
		{"GET", project + "/repository/branches/{branch}", g.getBranch},
		{"POST", project + "/repository/commits", g.commitOrBranch},
		{"GET", project + "/repository/commits/{sha}", g.getCommit},
		{"GET", project + "/repository/commits/{sha}/statuses", g.listJobs},
		{"POST", project + "/statuses/{sha}", g.postStatus},
		{"GET", project + "/pipelines", g.listPipelines},
		{"POST", project + "/jobs/{id}/play", g.restartJob("manual")},
		{"POST", project + "/jobs/{id}/retry", g.restartJob("failed", "canceled", "success")},
		{"GET", project + "/ci/lint", g.lint},
		{"GET", project + "/merge_trains", g.listTrains},
		{"GET", request + "/pipelines", g.listRequestPipelines},
		{"GET", request + "/status_checks", g.listRequestChecks},
		{"POST", request + "/status_check_responses", g.respondToCheck},
		{"GET", request + "/approval_state", g.getApprovalState},
		{"POST", request + "/approve", g.approve},
		{"POST", request + "/unapprove", g.unapprove},
		{"GET", project + "/merge_requests", g.listRequests},
		{"GET", request, func(c apiCall) answer { return ok(g.requestJSON(c.request, c.request.read())) }},
		{"POST", request + "/notes", g.createNote},
		{"PUT", request + "/notes/{id}", g.editNote},
		{"DELETE", request + "/notes/{id}", g.deleteNote},
		{"POST", request + "/notes/{id}/award_emoji", g.awardEmoji},
		{"GET", request + "/discussions", g.listDiscussions},
		{"POST", request + "/discussions", g.createDiscussion},
		{"PUT", request + "/discussions/{id}", g.resolveDiscussion},
		{"POST", request + "/discussions/{id}/notes", g.createReply},
	} {
		g.Handle(route.method+" /api/v4"+route.path, g.api(g.admit, g.watched(route.handle)))
	}
	g.serveHistory()
	g.routeSettings()
	return g
}

func (g *fakeGitLab) admit(c apiCall) *answer {
	write := c.Method != http.MethodGet && c.Method != http.MethodHead
	switch _, known := c.gitLabUser(); {
	case !known:
		return &unauthorized
	case write && (g.readOnly || (c.repo != nil && c.repo.isFork())):
		return &forbidden
	}
	return nil
}

func (g *fakeGitLab) configure(settings *config.Server) {
	settings.GitLab = config.Forge{URL: g.url, Token: gitLabToken, WebhookSecret: webhookSecret}
}

func (g *fakeGitLab) gitAccess(_ *fakeRepo, password string) (read, write bool) {
	return password == gitLabToken, true
}

func (g *fakeGitLab) headRef(number int) string {
	return fmt.Sprintf("refs/merge-requests/%d/head", number)
}

// page sends no totals, as GitLab does not for long lists.
func (g *fakeGitLab) page(c apiCall, items []object) answer {
	items, next := page(c, items, 20)
	if next != 0 {
		c.header.Set("X-Next-Page", strconv.Itoa(next))
	}
	return ok(items)
}

func badRequest(problem string) answer {
	return refuse(http.StatusBadRequest, "400 Bad request - "+problem)
}

func (g *fakeGitLab) userJSON(user User) object {
	return object{"id": g.account(user).ID, "username": g.account(user).Login, "state": "active"}
}

func (g *fakeGitLab) projectJSON(repo *fakeRepo) object {
	visibility := map[Visibility]Visibility{Internal: Internal, Private: Private}[repo.audience.visibility]
	return object{
		"id": repo.ID, "path_with_namespace": repo.Path, "default_branch": mainBranch,
		"visibility": cmp.Or(visibility, Public),
	}
}

func (g *fakeGitLab) getToken(apiCall) answer {
	token := object{"active": true, "scopes": []string{"api"}, "expires_at": g.expiryText(time.DateOnly)}
	if g.readOnly {
		token["scopes"] = []string{"read_api", "read_repository"}
	}
	return ok(token)
}

func (g *fakeGitLab) getMember(c apiCall) answer {
	for user, level := range accessLevels {
		if formatID(g.account(user).ID) == c.PathValue("user") {
			member := g.userJSON(user)
			member["access_level"] = level
			if user == bot && g.settings(c.repo).BotIsDeveloper {
				member["access_level"] = accessLevels[Writer]
			}
			if slices.Contains(c.repo.audience.withoutCode, user) {
				member["access_level"] = 10
			}
			return ok(member)
		}
	}
	return notFound
}

func (g *fakeGitLab) findFile(c apiCall) answer {
	blob, err := git(c.repo.dir, "rev-parse", "--verify", c.query("ref")+":"+c.PathValue("path"))
	if err != nil {
		return notFound
	}
	c.header.Set("X-Gitlab-Blob-Id", strings.TrimSpace(blob))
	return ok(nil)
}

func (g *fakeGitLab) requestJSON(r *fakeRequest, v version) object {
	request := object{
		"iid": r.number, "title": r.Title, "state": "closed", "draft": r.Draft,
		"author": g.userJSON(r.Author), "labels": []string{}, "updated_at": r.history.updated,
		"web_url":       fmt.Sprintf("%s/%s/-/merge_requests/%d", g.url, r.repo.Path, r.number),
		"source_branch": r.Branch, "target_branch": r.Target,
		"source_project_id": r.source.ID, "target_project_id": r.repo.ID,
		"sha": orNull(v.head), "diff_refs": nil, "head_pipeline": nil,
	}
	if r.isOpen {
		request["state"] = "opened"
	}
	if v.head != "" {
		request["diff_refs"] = object{"base_sha": v.base, "start_sha": v.start, "head_sha": v.head}
	}
	if p := g.headPipeline(r, v.head); p != nil {
		request["head_pipeline"] = p.json()
	}
	return request
}

func (g *fakeGitLab) listRequests(c apiCall) answer {
	var requests []object
	for _, r := range c.repo.requests {
		if r.isOpen || c.query("state") != "opened" {
			request := g.requestJSON(r, r.version)
			delete(request, "diff_refs")
			delete(request, "head_pipeline")
			requests = append(requests, request)
		}
	}
	return g.page(c, requests)
}
