package forgetest

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/leadline-bot/leadline/config"
)

// fakeGitHub is a GitHub Enterprise Server on which the bot is an App or has a token.
type fakeGitHub struct {
	*fake
	mergeQueues
	installations
	isApp, privateMode bool
	// permissions and events are the App's.
	permissions map[string]string
	events      []string
	tokens      map[string]installationToken
	terms       tokenTerms
	pins        map[*fakeRepo]int64
	manifests   map[string]manifest
	statuses    []commitStatus
	runs        []*checkRun
	reviews     []*review

	activityHidden bool

	workflowRuns       []*workflowRun
	threadsMustResolve []*fakeRepo
}

func newFakeGitHub(f *Forge) *fakeGitHub {
	g := &fakeGitHub{
		isApp: f.Kind == GitHubApp, tokens: map[string]installationToken{}, manifests: map[string]manifest{},
		terms: tokenTerms{life: time.Hour}, pins: map[*fakeRepo]int64{},
		events: []string{
			"issue_comment", "merge_group", "pull_request", "pull_request_review",
			"pull_request_review_comment", "push",
		},
		permissions: map[string]string{
			"checks": "write", "contents": "write", "statuses": "write",
			"issues": "read", "merge_queues": "read", "metadata": "read", "pull_requests": "write",
		},
	}
	g.fake, g.hasQueue = newFake(f, g), map[repoBranch]bool{}
	const repo, pull = "/repos/{owner}/{repo}", "/repos/{owner}/{repo}/pulls/{number}"
	// Each route names the App permission that it needs.
	for _, route := range []struct {
		method, path, permission string
		handle                   handler
	}{
		{"GET", "/app", asApp, g.getApp},
		{"GET", "/app/installations", asApp, g.listInstallations},
		{"GET", "/installation/repositories", "metadata", g.listInstalledRepos},
		{"GET", "/app/hook/config", asApp, g.getAppHook},
		{"GET", "/app/hook/deliveries", asApp, g.listAppDeliveries},
		{"POST", "/app/installations/{id}/access_tokens", asApp, g.createToken},
		{"POST", "/app-manifests/{code}/conversions", asAnyone, g.convertManifest},
		{"GET", repo + "/installation", asApp, g.getInstallation},
		{"GET", repo, "metadata", g.getRepo},
		{"GET", repo + "/branches/{branch}", "contents", g.getBranch},
		{"GET", repo + "/git/matching-refs/{ref...}", "contents", g.listMatchingRefs},
		{"GET", repo + "/git/commits/{sha}", "contents", g.getGitCommit},
		{"POST", repo + "/git/blobs", "contents", g.createBlob},
		{"POST", repo + "/git/trees", "contents", g.createTree},
		{"POST", repo + "/git/commits", "contents", g.createGitCommit},
		{"GET", repo + "/git/ref/{ref...}", "contents", g.getRef},
		{"PATCH", repo + "/git/refs/{ref...}", "contents", g.updateRef},
		{"GET", repo + "/rules/branches/{branch}", "metadata", g.listRules},
		{"GET", repo + "/hooks", "repository_hooks", g.listHooks},
		{"GET", repo + "/collaborators/{user}/permission", "metadata", g.getPermission},
		{"GET", repo + "/activity", "contents", g.listActivity},
		{"GET", repo + "/pulls", "pull_requests", g.listPulls},
		{"GET", pull, "pull_requests", g.getPull},
		{"GET", pull + "/files", "pull_requests", g.listFiles},
		{"GET", pull + "/reviews", "pull_requests", g.listReviews},
		{"POST", pull + "/reviews", "pull_requests", g.createReview},
		{"DELETE", pull + "/reviews/{id}", "pull_requests", g.deleteReview},
		{"GET", pull + "/comments", "pull_requests", g.listComments(true)},
		{"POST", pull + "/comments", "pull_requests", g.createReply},
		{"PATCH", repo + "/pulls/comments/{id}", "pull_requests", g.editComment(true)},
		{"POST", repo + "/pulls/comments/{id}/reactions", "pull_requests", g.createReaction(true)},
		{"GET", repo + "/issues/{number}/comments", "pull_requests", g.listComments(false)},
		{"POST", repo + "/issues/{number}/comments", "pull_requests", g.createComment},
		{"PATCH", repo + "/issues/comments/{id}", "pull_requests", g.editComment(false)},
		{"POST", repo + "/issues/comments/{id}/reactions", "pull_requests", g.createReaction(false)},
		{"DELETE", repo + "/pulls/comments/{id}", "pull_requests", g.deleteOfKind(true)},
		{"DELETE", repo + "/issues/comments/{id}", "pull_requests", g.deleteOfKind(false)},
		{"GET", repo + "/actions/runs", "actions", g.listWorkflowRuns},
		{"GET", repo + "/actions/runs/{id}/jobs", "actions", g.listWorkflowJobs},
		{"POST", repo + "/actions/jobs/{id}/rerun", "actions", g.rerunJob},
		{"GET", repo + "/commits/{sha}/statuses", "statuses", g.listStatuses},
		{"POST", repo + "/statuses/{sha}", "statuses", g.createStatus},
		{"GET", repo + "/commits/{sha}/check-runs", "checks", g.listCheckRuns},
		{"POST", repo + "/check-runs", "checks", g.saveCheckRun},
		{"PATCH", repo + "/check-runs/{id}", "checks", g.saveCheckRun},
	} {
		g.Handle(route.method+" /api/v3"+route.path, g.api(func(c apiCall) *answer {
			if err := checkAgainstDescription(c); err != nil {
				g.t.Errorf("%s %s breaks GitHub's API description: %v", c.Method, c.URL.Path, err)
			}
			return g.admit(c, route.permission, c.Method != http.MethodGet)
		}, route.handle))
	}
	g.Handle("POST /api/graphql", g.api(func(c apiCall) *answer { return g.admit(c, "metadata", false) }, g.graphQL))
	g.HandleFunc("POST /settings/apps/new", g.registerApp)
	g.HandleFunc("POST /organizations/{organization}/settings/apps/new", g.registerApp)
	return g
}

func (g *fakeGitHub) configure(settings *config.Server) {
	settings.GitHub = config.GitHub{URL: g.url, WebhookSecret: webhookSecret}
	if g.isApp {
		settings.GitHub.AppID, settings.GitHub.PrivateKey = appID, appKeyPEM()
	} else {
		settings.GitHub.Token = personalToken
	}
}

func (g *fakeGitHub) headRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

// page links to the next page, as GitHub does.
func (g *fakeGitHub) page(c apiCall, items []object) answer {
	items, next := page(c, items, 30)
	if next != 0 {
		query := c.URL.Query()
		query.Set("page", strconv.Itoa(next))
		c.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, g.url, c.URL.Path, query.Encode()))
	}
	return ok(items)
}

func invalid(problem string) answer {
	return answer{http.StatusUnprocessableEntity, object{
		"message": "Unprocessable Entity", "errors": []string{problem},
	}}
}

func (g *fakeGitHub) userJSON(user User) object {
	account := g.account(user)
	if (user == bot && g.isApp) || (user == former && g.formerIsBot) {
		return object{"id": account.ID, "login": account.Login + "[bot]", "type": "Bot"}
	}
	return object{"id": account.ID, "login": account.Login, "type": "User"}
}

func (g *fakeGitHub) repoJSON(repo *fakeRepo) object {
	visibility := map[Visibility]Visibility{Internal: Internal, Private: Private, MembersOnly: Private}
	return object{
		"id": repo.ID, "full_name": repo.Path, "default_branch": mainBranch,
		"private": !repo.audience.showsCodeTo(""), "visibility": cmp.Or(visibility[repo.audience.visibility], Public),
	}
}

func (g *fakeGitHub) pullJSON(r *fakeRequest, v version) object {
	state := "closed"
	if r.isOpen {
		state = "open"
	}
	return object{
		"number": r.number, "title": r.Title, "body": nil, "updated_at": r.history.updated,
		"state": state, "draft": r.Draft, "user": g.userJSON(r.Author),
		"html_url": fmt.Sprintf("%s/%s/pull/%d", g.url, r.repo.Path, r.number),
		"head":     object{"ref": r.Branch, "sha": v.head, "repo": g.repoJSON(r.source)},
		// This is neither the target's tip nor the merge base, once the target moves.
		"base": object{"ref": r.Target, "sha": v.start, "repo": g.repoJSON(r.repo)},
	}
}

func (g *fakeGitHub) getRepo(c apiCall) answer {
	repo := g.repoJSON(c.repo)
	if !g.isApp {
		repo["permissions"] = object{"pull": true, "push": !g.readOnly, "admin": !g.readOnly}
	}
	return ok(repo)
}

func (g *fakeGitHub) getPermission(c apiCall) answer {
	if !c.repo.audience.showsCodeTo(User(c.PathValue("user"))) {
		return ok(object{"permission": "none", "role_name": ""})
	}
	level, known := map[User][2]string{
		Outsider: {"read", "read"}, Reader: {"read", "triage"},
		Author: {"write", "write"}, Writer: {"write", "write"},
		Maintainer: {"write", "maintain"},
	}[User(c.PathValue("user"))]
	if !known {
		return notFound
	}
	return ok(object{"permission": level[0], "role_name": level[1]})
}

func (g *fakeGitHub) getPull(c apiCall) answer {
	v := c.request.read()
	if v.head == "" {
		return notFound
	}
	return ok(g.pullJSON(c.request, v))
}

func (g *fakeGitHub) listPulls(c apiCall) answer {
	var pulls []object
	for _, r := range c.repo.requests {
		if r.isOpen {
			pulls = append(pulls, g.pullJSON(r, r.version))
		}
	}
	return g.page(c, pulls)
}

func (g *fakeGitHub) listFiles(c apiCall) answer {
	var files []object
	v := c.request.version
	for _, file := range g.changedFiles(c.repo, v.base, v.head) {
		entry := object{"filename": file.newPath}
		if patch := g.patch(c.repo, v.base, v.head, file, shownContext); patch != "" && len(patch) <= maxPatch {
			entry["patch"] = patch
		}
		files = append(files, entry)
	}
	return g.page(c, files)
}

// validURL tells whether a link is absent or one that a forge takes.
func validURL(link string) bool {
	u, err := url.Parse(link)
	return link == "" || (err == nil && u.Host != "" && strings.HasPrefix(u.Scheme, "http"))
}
