package forgetest

import (
	"maps"
	"net/http"
	"slices"
)

// The tokens of people on GitLab, for changing its settings.
const (
	MaintainerToken = "glpat-token-of-the-maintainer"
	AdminToken      = "glpat-token-of-the-administrator"
)

// GitLabSettings holds what only setting a project up, and checking that, looks at.
type GitLabSettings struct {
	// BotIsDeveloper takes the Maintainer role from the bot.
	BotIsDeveloper bool
	AutoDevOps     bool
	// CIFile is the path of the CI file, if it is not the usual one.
	CIFile string
	// Ignored lists the keys of the settings whose change GitLab accepts and does not make.
	Ignored []string

	// SelectiveReset removes only the approvals of code owners on a push.
	SelectiveReset bool
	// InstanceLocksRules lets only an administrator edit approval rules.
	InstanceLocksRules bool
	// CheckBranches and RuleBranches limit all status checks, and all approval rules, to these protected branches.
	CheckBranches, RuleBranches []string

	// Hook has the attributes in which the webhook differs from a sound one, its token too.
	Hook map[string]string
}

func (g *fakeGitLab) routeSettings() {
	const project = "/projects/{project}"
	for _, route := range []struct {
		method, path string
		handle       handler
	}{
		{"PUT", project, g.maintains(g.editProject)},
		{"POST", project + "/hooks", g.maintains(g.saveHook)},
		{"PUT", project + "/hooks/{id}", g.maintains(g.saveHook)},
		{"POST", project + "/hooks/{id}/test/push_events", g.maintains(g.testHook)},
		{"GET", project + "/external_status_checks", g.listChecks},
		{"POST", project + "/external_status_checks", g.maintains(g.saveCheck)},
		{"PUT", project + "/external_status_checks/{id}", g.maintains(g.saveCheck)},
		{"GET", project + "/approval_rules", g.listRules},
		{"POST", project + "/approval_rules", g.maintains(g.saveRule)},
		{"PUT", project + "/approval_rules/{id}", g.maintains(g.saveRule)},
		{"DELETE", project + "/approval_rules/{id}", g.maintains(g.deleteRule)},
		{"GET", project + "/merge_request_approval_setting", g.maintains(g.getInheritedSettings)},
		{"POST", project + "/approvals", g.maintains(g.changeApprovalSettings)},
		{"GET", project + "/repository/files/{path}/raw", g.getRawFile},
		{"POST", project + "/ci/lint", g.lintInclude},
		{"POST", project + "/merge_requests", g.createRequest},
		{"GET", "/applications", g.applications(AdminToken)},
		{"POST", "/applications", g.applications(AdminToken)},
		{"GET", "/user/applications", g.applications(MaintainerToken)},
		{"POST", "/user/applications", g.applications(MaintainerToken)},
	} {
		g.Handle(route.method+" /api/v4"+route.path, g.api(g.admit, route.handle))
	}
}

func (c apiCall) gitLabUser() (_ User, known bool) {
	user, known := map[string]User{
		gitLabToken: bot, MaintainerToken: Maintainer, AdminToken: Maintainer,
	}[c.Header.Get("Private-Token")]
	return user, known
}

func (c apiCall) byAdmin() bool { return c.Header.Get("Private-Token") == AdminToken }

func (g *fakeGitLab) getUser(c apiCall) answer {
	user, _ := c.gitLabUser()
	self := g.userJSON(user)
	if c.byAdmin() {
		self["is_admin"] = true
	}
	return ok(self)
}

func (g *fakeGitLab) byMaintainer(c apiCall) bool {
	user, _ := c.gitLabUser()
	return user == Maintainer || !g.settings(c.repo).BotIsDeveloper
}

func (g *fakeGitLab) maintains(handle handler) handler {
	return func(c apiCall) answer {
		if !g.byMaintainer(c) {
			return forbidden
		}
		return handle(c)
	}
}

func (g *fakeGitLab) settingsJSON(repo *fakeRepo) object {
	settings := g.settings(repo)
	project := object{
		"forks_count": 0, "auto_devops_enabled": settings.AutoDevOps, "ci_config_path": settings.CIFile,
		"repository_access_level": "enabled",
	}
	if repo.audience.visibility == MembersOnly {
		project["repository_access_level"] = "private"
	}
	if repo.fork != nil {
		project["forks_count"] = 1
	}
	return project
}

// setSwitches sets those that a call names.
func (g *fakeGitLab) setSwitches(c apiCall, switches map[string]*bool) {
	for key, on := range decode[map[string]bool](c) {
		if switches[key] == nil {
			g.t.Errorf("the fake has no setting %s", key)
		} else if !slices.Contains(g.settings(c.repo).Ignored, key) {
			*switches[key] = on
		}
	}
}

func (g *fakeGitLab) editProject(c apiCall) answer {
	settings, required := g.settings(c.repo), c.repo.required[mainBranch]
	g.setSwitches(c, map[string]*bool{
		"only_allow_merge_if_pipeline_succeeds":            &required,
		"allow_merge_on_skipped_pipeline":                  &settings.SkippedPipelinesPass,
		"only_allow_merge_if_all_discussions_are_resolved": &settings.ThreadsMustResolve,
		"only_allow_merge_if_all_status_checks_passed":     &settings.StatusChecksMustPass,
	})
	c.repo.required[mainBranch] = required
	return g.getProject(c)
}

// saveHook keeps the project's one webhook. A new address without a token drops the token.
func (g *fakeGitLab) saveHook(c apiCall) answer {
	sent, settings := decode[object](c), g.settings(c.repo)
	address, _ := sent["url"].(string)
	if address == "" || !validURL(address) {
		return refuse(http.StatusUnprocessableEntity, "Invalid url given")
	}
	if c.Method == http.MethodPost && c.repo.hooked {
		g.t.Errorf("%s got a second webhook", c.repo.Path)
	}
	target, _, _ := g.hooks.state()
	hook := map[string]string{}
	maps.Copy(hook, settings.Hook)
	if c.Method == http.MethodPost || address != target {
		hook["token"] = ""
	}
	for _, event := range []string{"merge_requests_events", "note_events", "pipeline_events", "push_events"} {
		if sent[event] == true {
			delete(hook, event)
		} else if c.Method == http.MethodPost {
			hook[event] = "false"
		}
	}
	for key, value := range sent {
		if text, isText := value.(string); isText && key != "url" {
			hook[key] = text
		}
	}
	settings.Hook, c.repo.hooked = hook, true
	g.hooks.mu.Lock()
	defer g.hooks.mu.Unlock()
	g.hooks.target = address
	return created(object{"id": 1})
}

// hookAttributes never shows the token.
func (g *fakeGitLab) hookAttributes(repo *fakeRepo) object {
	hook := object{"name": nil, "description": nil}
	for key, text := range g.settings(repo).Hook {
		if hook[key] = text; text == "false" {
			hook[key] = false
		}
	}
	delete(hook, "token")
	return hook
}

func (g *fakeGitLab) hookToken(repo *fakeRepo) string {
	if token, set := g.settings(repo).Hook["token"]; set {
		return token
	}
	return webhookSecret
}

// testHook switches the webhook on again only if the test is answered.
func (g *fakeGitLab) testHook(c apiCall) answer {
	target, _, _ := g.hooks.state()
	header := http.Header{"X-Gitlab-Event": {"Push Hook"}, "X-Gitlab-Token": {g.hookToken(c.repo)}}
	if g.hooks.post(target, Delivery{Header: header, Body: []byte(`{"object_kind":"push"}`)})/100 != 2 {
		return refuse(http.StatusUnprocessableEntity, "Hook execution failed")
	}
	g.hooks.mu.Lock()
	defer g.hooks.mu.Unlock()
	g.hooks.failures = 0
	return created(object{"message": "201 Created"})
}

// applications serves the OAuth applications that the holder of a token may make.
func (g *fakeGitLab) applications(token string) handler {
	return func(c apiCall) answer {
		sent := decode[struct {
			Name, Scopes string
			Redirect     string `json:"redirect_uri"`
		}](c)
		switch {
		case c.Header.Get("Private-Token") != token:
			return forbidden
		case c.Method == http.MethodGet:
			return ok([]object{})
		case sent.Name == "" || sent.Scopes == "" || sent.Redirect == "":
			return badRequest("name, scopes or redirect_uri is missing")
		}
		// The id tells a test what was asked for.
		return created(object{"application_id": sent.Scopes + " " + sent.Redirect, "secret": "gloas-of-the-test"})
	}
}
