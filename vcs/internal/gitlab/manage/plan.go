package manage

import (
	"context"
	"errors"
	"fmt"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/gitlab/gatejob"
)

// Wish is how to set a project up.
type Wish struct {
	// Branch gets the job. It is the default branch when empty.
	Branch string
	// Gate is the strongest that the project can have when empty.
	Gate vcs.GateKind
	// NewSecret tells that no webhook can have the settings' secret yet.
	NewSecret bool
}

// Plan returns the changes that give a project its webhook and its gate, and whether its code is private.
func (m *Manager) Plan(ctx context.Context, path string, wish Wish) (plan *vcs.Plan, private bool, err error) {
	if !gatejob.Takes(m.settings.PublicURL) {
		return nil, false, errors.New("the server's address may have only a host, a port and a plain path")
	}
	if err := m.checkBot(ctx, path); err != nil {
		return nil, false, err
	}
	maintainer, err := get[account](ctx, m.api, "user")
	if err != nil {
		return nil, false, fmt.Errorf("the token in GITLAB_TOKEN: %w", err)
	}
	p, err := m.read(ctx, path, wish.Branch)
	if err != nil {
		return nil, false, err
	}
	hooks, err := list[hook](ctx, m.api, p.root+"/hooks")
	if denied(err) {
		return nil, false, fmt.Errorf("%s is no Maintainer: put a Maintainer's token with the api scope "+
			"in GITLAB_TOKEN, which is not saved", maintainer.Username)
	} else if err != nil {
		return nil, false, err
	}
	plan, private = &vcs.Plan{Subject: p.Path}, p.Visibility != "public" || p.CodeAccess == "private"
	p.planHook(plan, hooks, wish.NewSecret)
	if m.settings.Shadow {
		plan.Notes = append(plan.Notes,
			"Shadow mode never opens a gate, so none is made. Run this again once it is off.")
		return plan, private, nil
	}
	return plan, private, p.planGate(ctx, plan, wish.Gate, maintainer)
}

// checkBot refuses to shut a gate that the bot could not open.
func (m *Manager) checkBot(ctx context.Context, path string) error {
	setup, err := m.bot.Inspect(ctx, vcs.Repo{Path: path}, "")
	if err != nil {
		return fmt.Errorf("the bot cannot read the project; check its name, and the bot's token and role: %w", err)
	}
	for _, right := range setup.Lacks {
		if !right.Optional {
			return fmt.Errorf("the bot lacks %s, which it needs to %s", right.Name, right.For)
		}
	}
	return nil
}

func (p *project) planGate(ctx context.Context, plan *vcs.Plan, kind vcs.GateKind, maintainer account) error {
	switch obstacle := p.ruleObstacle(maintainer); {
	case kind == vcs.GateByStatusCheck && !p.offersChecks():
		return errors.New("the project's plan has no status checks")
	case kind == vcs.GateByApprovalRule && obstacle != "":
		return errors.New("an approval rule cannot be the gate: " + obstacle)
	case kind != "":
	case p.offersChecks():
		kind = vcs.GateByStatusCheck
	case obstacle == "":
		kind = vcs.GateByApprovalRule
	default:
		if kind = vcs.GateByJob; p.offersRules() {
			plan.Notes = append(plan.Notes, "The pipeline is the gate, and no approval rule: "+obstacle+".")
		}
	}
	switch kind {
	case vcs.GateByStatusCheck:
		if err := p.planCheck(ctx, plan); err != nil {
			return err
		}
	case vcs.GateByApprovalRule:
		p.planRule(plan)
	case vcs.GateByJob:
		p.planPipelineGate(plan)
	default:
		return fmt.Errorf("there is no gate %q: name %s, %s or %s",
			kind, vcs.GateByStatusCheck, vcs.GateByApprovalRule, vcs.GateByJob)
	}
	// A job that asks another server would fail every pipeline, whatever the gate.
	planned := kind == vcs.GateByJob || (kind == vcs.GateByApprovalRule && p.ruleLimit() != "")
	if !planned && (p.trainsNeedJob() || p.ci.job != nil) {
		p.planJob(plan)
	}
	if kind != vcs.GateByApprovalRule {
		p.planSpareRule(plan, maintainer)
	}
	return nil
}
