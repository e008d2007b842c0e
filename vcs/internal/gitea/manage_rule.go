package gitea

import (
	"context"
	"slices"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/vcs"
)

// planRule has a merge into the branch need the status, and lets nothing through that was blocked before.
func (m *Manager) planRule(ctx context.Context, plan *vcs.Plan, repo vcs.Repo, name string) error {
	if m.settings.Shadow {
		plan.Notes = append(plan.Notes, "Shadow mode sets no status, so none is required. Run this again when it ends.")
		return nil
	}
	s := m.admin.session(ctx, repo)
	branch, _, err := s.GetRepoBranch(s.owner, s.name, name)
	switch {
	case err != nil:
		return err
	case !branch.Protected:
		what := "add a rule for " + name + " that requires the status " + vcs.CheckName + ". Writers can still push, " +
			"but not with force"
		plan.Add(what, func(ctx context.Context) error {
			_, _, err := m.admin.session(ctx, repo).CreateBranchProtection(s.owner, s.name,
				gt.CreateBranchProtectionOption{
					RuleName: name, EnablePush: true,
					EnableStatusCheck: true, StatusCheckContexts: []string{vcs.CheckName},
				})
			return err
		})
		return nil
	case branch.EnableStatusCheck && slices.Contains(branch.StatusCheckContexts, vcs.CheckName):
		// A pattern would not do: any other status that matches it satisfies the rule while ours is missing.
		return nil
	}

	required := []string{vcs.CheckName}
	if branch.EnableStatusCheck {
		required = append(branch.StatusCheckContexts, vcs.CheckName)
		if len(branch.StatusCheckContexts) == 0 {
			// With an empty list, Gitea requires every status that a commit has.
			required = append(required, "*")
		}
	}
	// Only the first rule that matches holds, so a new one for this branch would lift what a pattern's rule demands.
	rule := branch.EffectiveBranchProtectionName
	plan.Add("have the rule for "+rule+" require the status "+vcs.CheckName, func(ctx context.Context) error {
		_, _, err := m.admin.session(ctx, repo).EditBranchProtection(s.owner, s.name, rule,
			gt.EditBranchProtectionOption{EnableStatusCheck: new(true), StatusCheckContexts: required})
		return err
	})
	return nil
}
