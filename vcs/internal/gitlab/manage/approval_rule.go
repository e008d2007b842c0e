package manage

import (
	"context"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"

	gl "github.com/xanzy/go-gitlab"

	"github.com/leadline-bot/leadline/vcs"
)

const ruleName = "the approval rule " + vcs.CheckName

// approvals holds our rule, whose ID is 0 where the project has none, and the settings around it.
type approvals struct {
	rule approvalRule
	// settings is nil if the token may not read them.
	settings *approvalSettings
}

type approvalRule struct {
	ID           int64
	Name         string
	Required     int `json:"approvals_required"`
	Users        []account
	Groups       []struct{}
	HiddenGroups bool              `json:"contains_hidden_groups"`
	Branches     protectedBranches `json:"protected_branches"`
	AllProtected bool              `json:"applies_to_all_protected_branches"`
}

func (r approvalRule) names(user account) bool {
	return slices.ContainsFunc(r.Users, func(named account) bool { return named.ID == user.ID })
}

func (r approvalRule) hasOneUser() bool {
	return len(r.Users) == 1 && len(r.Groups) == 0 && !r.HiddenGroups
}

func (r approvalRule) soundFor(bot account) bool {
	return r.names(bot) && r.hasOneUser() && r.Required == 1 && len(r.Branches) == 0 && !r.AllProtected
}

// approvalSettings are those that hold, be they the project's own, its group's or the instance's.
type approvalSettings struct {
	Editable       approvalSetting `json:"allow_overrides_to_approver_list_per_merge_request"`
	Retained       approvalSetting `json:"retain_approvals_on_push"`
	Selective      approvalSetting `json:"selective_code_owner_removals"`
	Password       approvalSetting `json:"require_password_to_approve"`
	Reauthenticate approvalSetting `json:"require_reauthentication_to_approve"`
}

type approvalSetting struct {
	Value bool
	From  string `json:"inherited_from"`
}

func (s *approvalSettings) stopsBots() bool { return s.Password.Value || s.Reauthenticate.Value }

const botCannotApprove = "an approver must authenticate again, which a bot cannot"

func (p *project) readApprovals(ctx context.Context) error {
	if !p.offersRules() {
		return nil
	}
	rules, err := list[approvalRule](ctx, p.api, p.root+"/approval_rules")
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(rules, func(rule approvalRule) bool { return rule.Name == vcs.CheckName }); i >= 0 {
		p.approvals.rule = rules[i]
	}
	if p.approvals.settings, err = p.readApprovalSettings(ctx); denied(err) {
		return nil
	}
	return err
}

func (p *project) readApprovalSettings(ctx context.Context) (*approvalSettings, error) {
	return get[*approvalSettings](ctx, p.api, p.root+"/merge_request_approval_setting")
}

func (p *project) ruleGate() gate {
	rule, settings := p.approvals.rule, p.approvals.settings
	if rule.ID == 0 {
		return gate{}
	}
	g := gate{name: ruleName, waits: rule.Required > 0}
	g.leaksIf(p.ruleLimit() != "", p.ruleLimit())
	if len(rule.Users) > 0 && !rule.names(p.botAccount) {
		g.jams = append(g.jams, ruleName+" names "+rule.Users[0].Username+", and the bot is "+p.botAccount.Username)
	}
	g.leaksIf(rule.Required == 0, ruleName+" needs no approval")
	g.leaksIf(!rule.hasOneUser(), ruleName+" can be satisfied without the bot")
	g.leaksIf(rule.hasOneUser() && rule.Required > 1,
		ruleName+" needs more approvals than it has approvers, so GitLab takes it for approved")
	g.leaksIf(!rule.Branches.cover(p.branch) || rule.AllProtected && len(rule.Branches) == 0,
		ruleName+" is not for "+p.branch)
	if settings == nil {
		g.unread = []string{"the token cannot read whether " + ruleName + " is reset on a push and safe from edits"}
		return g
	}
	if settings.stopsBots() && g.waits {
		g.jams = append(g.jams, botCannotApprove)
	}
	g.leaksIf(settings.Retained.Value, "the bot's approval is not reset on a push")
	g.leaksIf(settings.Editable.Value, "an author can edit "+ruleName+" out of a merge request")
	g.leaksIf(p.botsOwnRequests() != "", p.botsOwnRequests())
	return g
}

// tokenAccount matches the account that a project or group token brings with it.
var tokenAccount = regexp.MustCompile(`^(project|group)_\d+_bot`)

// ruleLimit says why the rule can end with the bot's token, or nothing if it cannot.
func (p *project) ruleLimit() string {
	if !tokenAccount.MatchString(p.botAccount.Username) {
		return ""
	}
	return "GitLab deletes the bot's account after its token expires, and " + ruleName + " then holds nothing"
}

// botsOwnRequests tells of the requests whose author is the rule's only approver. GitLab takes a rule for approved
// when nobody is left who may approve.
func (p *project) botsOwnRequests() string {
	own := slices.DeleteFunc(slices.Clone(p.requests), func(request *gl.MergeRequest) bool {
		return request.Author == nil || int64(request.Author.ID) != p.botAccount.ID
	})
	if len(own) == 0 {
		return ""
	}
	return ruleName + " does not hold what the bot's own account opens, such as " + numbers(own)
}

// ruleObstacle says why the rule cannot be the gate, or nothing if it can.
func (p *project) ruleObstacle(maintainer account) string {
	switch settings := p.approvals.settings; {
	case !p.offersRules():
		return "the project's plan has no approval rules"
	case settings == nil:
		return "GitLab does not show the project's approval settings"
	case settings.stopsBots():
		return botCannotApprove
	case p.rulesLockedFor(maintainer) && !p.approvals.rule.soundFor(p.botAccount):
		return "on this instance only an administrator may edit approval rules"
	}
	return ""
}

func (p *project) rulesLockedFor(maintainer account) bool {
	settings := p.approvals.settings
	return settings != nil && settings.Editable.From == "instance" && !maintainer.IsAdmin
}

func (p *project) planRule(plan *vcs.Plan) {
	settings := p.approvals.settings
	if settings.Retained.Value {
		change := map[string]bool{"reset_approvals_on_push": true}
		what := "remove all approvals when a commit is added"
		if settings.Selective.Value {
			change["selective_code_owner_removals"], what = false, what+", and not only those of code owners"
		}
		plan.Add(what, p.changeApprovals(change, func(s *approvalSettings) bool { return !s.Retained.Value }))
	}
	if settings.Editable.Value {
		plan.Add("prevent editing approval rules in merge requests", p.changeApprovals(
			map[string]bool{"disable_overriding_approvers_per_merge_request": true},
			func(s *approvalSettings) bool { return !s.Editable.Value }))
	}
	p.planRuleItself(plan)
	if limit := p.ruleLimit(); limit != "" {
		plan.Notes = append(plan.Notes,
			"The pipeline is a gate too, since "+limit+". With the token of a service account the rule is enough.")
		p.planPipelineGate(plan)
	}
	if own := p.botsOwnRequests(); own != "" {
		plan.Notes = append(plan.Notes, "Give the bot an account of its own: "+own+".")
	}
}

func (p *project) changeApprovals(
	change map[string]bool, made func(*approvalSettings) bool,
) func(context.Context) error {
	return func(ctx context.Context) error {
		if _, err := send[struct{}](ctx, p.api, http.MethodPost, p.root+"/approvals", change); err != nil {
			return err
		}
		after, err := p.readApprovalSettings(ctx)
		if err == nil && (after == nil || !made(after)) {
			return errIgnored
		}
		return err
	}
}

func (p *project) planRuleItself(plan *vcs.Plan) {
	rule := p.approvals.rule
	if rule.soundFor(p.botAccount) {
		return
	}
	verb := "add "
	if rule.ID != 0 {
		verb = "mend "
	}
	what := verb + ruleName + ": one approval, by " + p.botAccount.Username + " alone, for all branches"
	plan.Add(what, func(ctx context.Context) error {
		method, path := target(p.root+"/approval_rules", rule.ID)
		after, err := send[approvalRule](ctx, p.api, method, path, struct {
			Name         string  `json:"name"`
			Required     int     `json:"approvals_required"`
			Users        []int64 `json:"user_ids"`
			Groups       []int64 `json:"group_ids"`
			Branches     []int64 `json:"protected_branch_ids"`
			AllProtected bool    `json:"applies_to_all_protected_branches"`
			NoHidden     bool    `json:"remove_hidden_groups,omitempty"`
		}{vcs.CheckName, 1, []int64{p.botAccount.ID}, []int64{}, []int64{}, false, rule.HiddenGroups})
		if err == nil && !after.soundFor(p.botAccount) {
			return errors.New("GitLab saved another rule than it was given; check it under Settings > Merge requests")
		}
		return err
	})
}

// planSpareRule keeps a rule that is not the gate from blocking for good.
func (p *project) planSpareRule(plan *vcs.Plan, maintainer account) {
	jams, settings := p.ruleGate().jams, p.approvals.settings
	switch {
	case len(jams) == 0:
	case p.rulesLockedFor(maintainer):
		plan.Notes = append(plan.Notes,
			"Have an administrator remove "+ruleName+", which blocks every merge: "+strings.Join(jams, "; ")+".")
	case settings != nil && settings.stopsBots():
		plan.Add("remove "+ruleName+", since "+botCannotApprove, func(ctx context.Context) error {
			_, err := p.api.Projects.DeleteProjectApprovalRule(int(p.ID), int(p.approvals.rule.ID), gl.WithContext(ctx))
			return err
		})
	default:
		p.planRuleItself(plan)
	}
}
