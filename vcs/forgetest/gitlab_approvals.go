package forgetest

import (
	"net/http"
	"slices"
)

// Approve gives or withdraws a person's approval on GitLab.
func (m *MergeRequest) Approve(by User, approves bool) {
	m.forge.t.Helper()
	g := m.forge.gitLab()
	defer g.lock()()
	g.setApproval(m.request.(*fakeRequest), by, approves)
}

func (g *fakeGitLab) setApproval(r *fakeRequest, by User, approves bool) {
	attributes := g.hookRequest(r)
	attributes["action"] = "unapproval"
	g.approvals[r] = slices.DeleteFunc(g.approvals[r], func(user User) bool { return user == by })
	if approves {
		attributes["action"], g.approvals[r] = "approval", append(g.approvals[r], by)
	}
	g.emit(r.repo, "Merge Request Hook", by, object{"object_kind": "merge_request", "object_attributes": attributes})
}

// resetApprovals follows a push or a new target. A push that leaves the diff as it was keeps them.
func (g *fakeGitLab) resetApprovals(r *fakeRequest, retargeted bool) {
	if len(g.approvals[r]) == 0 || !g.settings(r.repo).ResetApprovalsOnPush {
		return
	}
	diff := func(v version) string { return g.git(r.repo, "diff", "--raw", v.base, v.head) }
	if retargeted || diff(r.former) != diff(r.version) {
		g.approvals[r] = nil
	}
}

func (g *fakeGitLab) approvalRules(repo *fakeRepo) []ApprovalRule {
	if settings := g.settings(repo); settings.Plan >= Premium {
		return settings.ApprovalRules
	}
	return nil
}

// void reports whether nobody is left who may approve, in which case GitLab takes the rule for approved.
func (rule ApprovalRule) void() bool { return rule.Users != nil && len(rule.Users) == 0 }

// counted returns the approvals that count for a rule. The bot's counts like anyone's.
func (rule ApprovalRule) counted(approvals []User) []User {
	return slices.DeleteFunc(slices.Clone(approvals), func(user User) bool {
		return rule.Users != nil && !slices.Contains(rule.Users, user)
	})
}

func (rule ApprovalRule) kind() string {
	if rule.Users == nil {
		return "any_approver"
	}
	return "regular"
}

func (g *fakeGitLab) usersJSON(users []User) []object {
	list := []object{}
	for _, user := range users {
		list = append(list, g.userJSON(user))
	}
	return list
}

func (g *fakeGitLab) getApprovalSettings(c apiCall) answer {
	settings := g.settings(c.repo)
	if settings.Plan < Premium {
		return notFound
	}
	return ok(object{
		"reset_approvals_on_push":                        settings.ResetApprovalsOnPush,
		"disable_overriding_approvers_per_merge_request": settings.RulesAreLocked,
		"require_password_to_approve":                    settings.ApprovalNeedsPassword,
		"merge_requests_disable_committers_approval":     settings.CommittersCannotApprove,
	})
}

func (g *fakeGitLab) getApprovalState(c apiCall) answer {
	if g.settings(c.repo).Plan < Premium {
		return notFound
	}
	rules := []object{}
	for _, rule := range g.approvalRules(c.repo) {
		counted := rule.counted(g.approvals[c.request])
		rules = append(rules, object{
			"id": rule.ID, "name": rule.Name, "rule_type": rule.kind(), "approvals_required": rule.Required,
			"users": g.usersJSON(rule.Users), "eligible_approvers": g.usersJSON(rule.Users),
			"approved_by": g.usersJSON(counted), "approved": len(counted) >= rule.Required || rule.void(),
		})
	}
	return ok(object{"approval_rules_overwritten": false, "rules": rules})
}

func (g *fakeGitLab) approve(c apiCall) answer {
	switch sent := decode[struct{ SHA string }](c); {
	case sent.SHA != "" && sent.SHA != c.request.version.head:
		return refuse(http.StatusConflict, "SHA does not match HEAD of source branch")
	case slices.Contains(g.approvals[c.request], bot), g.settings(c.repo).ApprovalNeedsPassword, g.barsBot(c.request):
		return unauthorized
	}
	g.setApproval(c.request, bot, true)
	return created(object{})
}

func (g *fakeGitLab) unapprove(c apiCall) answer {
	if !slices.Contains(g.approvals[c.request], bot) {
		return notFound
	}
	g.setApproval(c.request, bot, false)
	return created(object{})
}

// UseProjectToken gives the bot the kind of account that GitLab makes for a project's token, and deletes with it.
func (f *Forge) UseProjectToken() {
	f.t.Helper()
	g := f.gitLab()
	defer g.lock()()
	g.botLogin = "project_7_bot_4ffca233"
}
