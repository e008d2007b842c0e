package forgetest

import (
	"net/http"
	"slices"
)

func branchesJSON(names []string) []object {
	list := []object{}
	for _, name := range names {
		list = append(list, object{"name": name})
	}
	return list
}

func (g *fakeGitLab) checkJSON(repo *fakeRepo, check StatusCheck) object {
	return object{
		"id": check.ID, "name": check.Name, "external_url": check.URL,
		"protected_branches": branchesJSON(g.settings(repo).CheckBranches),
	}
}

// listChecks answers 401 both to a lower plan and to a lower role.
func (g *fakeGitLab) listChecks(c apiCall) answer {
	if g.settings(c.repo).Plan < Ultimate || !g.byMaintainer(c) {
		return unauthorized
	}
	var checks []object
	for _, check := range g.settings(c.repo).StatusChecks {
		checks = append(checks, g.checkJSON(c.repo, check))
	}
	return g.page(c, checks)
}

func (g *fakeGitLab) saveCheck(c apiCall) answer {
	settings := g.settings(c.repo)
	sent := decode[struct {
		Name     string
		URL      string  `json:"external_url"`
		Branches []int64 `json:"protected_branch_ids"`
	}](c)
	i := slices.IndexFunc(settings.StatusChecks, func(s StatusCheck) bool { return s.Name == sent.Name })
	switch {
	case settings.Plan < Ultimate:
		return unauthorized
	case c.Method == http.MethodPost && i >= 0:
		return badRequest("name has already been taken")
	case c.Method == http.MethodPost:
		i = len(settings.StatusChecks)
		settings.StatusChecks = append(settings.StatusChecks,
			StatusCheck{ID: newID(), Name: sent.Name, Spared: len(c.repo.requests)})
	case i < 0 || formatID(settings.StatusChecks[i].ID) != c.PathValue("id"):
		return notFound
	}
	if settings.StatusChecks[i].URL = sent.URL; sent.Branches != nil {
		settings.CheckBranches = nil
	}
	return created(g.checkJSON(c.repo, settings.StatusChecks[i]))
}

func (g *fakeGitLab) ruleJSON(repo *fakeRepo, rule ApprovalRule) object {
	return object{
		"id": rule.ID, "name": rule.Name, "rule_type": rule.kind(), "approvals_required": rule.Required,
		"users": g.usersJSON(rule.Users), "groups": []object{}, "contains_hidden_groups": false,
		"protected_branches": branchesJSON(g.settings(repo).RuleBranches), "applies_to_all_protected_branches": false,
	}
}

func (g *fakeGitLab) listRules(c apiCall) answer {
	var rules []object
	for _, rule := range g.settings(c.repo).ApprovalRules {
		rules = append(rules, g.ruleJSON(c.repo, rule))
	}
	return g.page(c, rules)
}

// saveRule takes a rule on any plan, although the free one does not enforce it.
func (g *fakeGitLab) saveRule(c apiCall) answer {
	settings := g.settings(c.repo)
	sent := decode[struct {
		Name     string
		Required int     `json:"approvals_required"`
		Users    []int64 `json:"user_ids"`
		Branches []int64 `json:"protected_branch_ids"`
	}](c)
	i := slices.IndexFunc(settings.ApprovalRules, func(rule ApprovalRule) bool { return rule.Name == sent.Name })
	switch {
	case settings.InstanceLocksRules && !c.byAdmin():
		return forbidden
	case c.Method == http.MethodPost && i >= 0:
		return badRequest("name has already been taken")
	case c.Method == http.MethodPost:
		i = len(settings.ApprovalRules)
		settings.ApprovalRules = append(settings.ApprovalRules, ApprovalRule{ID: newID(), Name: sent.Name})
	case i < 0 || formatID(settings.ApprovalRules[i].ID) != c.PathValue("id"):
		return notFound
	}
	rule := &settings.ApprovalRules[i]
	rule.Required, rule.Users = sent.Required, nil
	for _, user := range users {
		if slices.Contains(sent.Users, g.account(user).ID) {
			rule.Users = append(rule.Users, user)
		}
	}
	if sent.Branches != nil {
		settings.RuleBranches = nil
	}
	return created(g.ruleJSON(c.repo, *rule))
}

func (g *fakeGitLab) deleteRule(c apiCall) answer {
	settings := g.settings(c.repo)
	if settings.InstanceLocksRules && !c.byAdmin() {
		return forbidden
	}
	settings.ApprovalRules = slices.DeleteFunc(settings.ApprovalRules, func(rule ApprovalRule) bool {
		return formatID(rule.ID) == c.PathValue("id")
	})
	return answer{status: http.StatusNoContent}
}

func (g *fakeGitLab) getInheritedSettings(c apiCall) answer {
	settings := g.settings(c.repo)
	if settings.Plan < Premium {
		return notFound
	}
	own := func(value bool) object { return object{"value": value, "locked": false, "inherited_from": nil} }
	editable := own(!settings.RulesAreLocked)
	if settings.InstanceLocksRules {
		editable = object{"value": false, "locked": true, "inherited_from": "instance"}
	}
	return ok(object{
		"allow_overrides_to_approver_list_per_merge_request": editable,

		"allow_author_approval":               own(false),
		"allow_committer_approval":            own(!settings.CommittersCannotApprove),
		"retain_approvals_on_push":            own(!settings.ResetApprovalsOnPush),
		"selective_code_owner_removals":       own(settings.SelectiveReset),
		"require_password_to_approve":         own(settings.ApprovalNeedsPassword),
		"require_reauthentication_to_approve": own(settings.ApprovalNeedsPassword),
	})
}

func (g *fakeGitLab) changeApprovalSettings(c apiCall) answer {
	next := *g.settings(c.repo)
	g.setSwitches(c, map[string]*bool{
		"reset_approvals_on_push":                        &next.ResetApprovalsOnPush,
		"selective_code_owner_removals":                  &next.SelectiveReset,
		"disable_overriding_approvers_per_merge_request": &next.RulesAreLocked,
	})
	if next.ResetApprovalsOnPush && next.SelectiveReset {
		return badRequest("selective_code_owner_removals needs reset_approvals_on_push to be off")
	}
	*g.settings(c.repo) = next
	return created(object{})
}
