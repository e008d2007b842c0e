package desk

import (
	"cmp"
	"context"
	"slices"

	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/publish"
	"github.com/leadline-bot/leadline/vcs"
)

func (c call) decision(reason string) gate.Decision {
	return gate.Decision{By: c.comment.Author.Login, Reason: shorten(reason), At: c.at}
}

func (v *visit) mayAccept(ctx context.Context, c call) error {
	if c.standing.Result == nil {
		return errNoReview
	}
	policy, least := c.standing.Result.Accept, vcs.RoleWrite
	if policy.RequireMaintainer {
		least = vcs.RoleMaintain
	}
	if err := v.need(ctx, c, least); err != nil {
		return err
	}
	if policy.RequireNonAuthor && v.byAuthor(c) {
		return refusal("Nothing was changed: in this repository someone other than the author has to accept a finding.")
	}
	return nil
}

func (v *visit) accept(ctx context.Context, c call) (string, error) {
	if err := v.mayAccept(ctx, c); err != nil {
		return "", err
	}
	name, reason, err := c.name()
	if err != nil {
		return "", err
	}
	findings, err := c.findings(name)
	if err != nil {
		return "", err
	}
	if name == "" && len(findings) > 1 {
		if blocking := c.standing.Judgement().Blocking; len(blocking) == 1 {
			findings = blocking
		} else {
			return "", refusal("Say which finding, as in `/leadline accept RULE REASON`. The last review has " + findingNames(findings) + ".")
		}
	}
	if reason == "" {
		return "", refusal("An acceptance needs a reason, as in `/leadline accept " + findings[0].Rule + " we recreate it by hand`.")
	}
	decision := c.decision(reason)
	for _, f := range findings {
		v.Acceptances = append(v.Acceptances, c.standing.Accept(f, decision))
		v.Metrics.Acceptances.WithLabelValues(f.Rule).Inc()
	}
	v.Unpublished = true
	return decision.Markdown("Accepted") + "\n\nThis covers " + findingNames(findings) + ", and no finding that comes later.", nil
}

func (v *visit) unaccept(ctx context.Context, c call) (string, error) {
	if err := v.need(ctx, c, vcs.RoleWrite); err != nil {
		return "", err
	}
	name, err := c.onlyName()
	if err != nil {
		return "", err
	}
	// An acceptance can be taken back while its finding is gone, so having none is no refusal.
	findings, _ := c.findings(name)
	name = cmp.Or(name, c.finding)
	kept := slices.DeleteFunc(slices.Clone(v.Acceptances), func(a gate.Acceptance) bool {
		return name == "" || name == a.Fingerprint || name == a.Rule && c.finding == "" || slices.ContainsFunc(findings, a.Touches)
	})
	taken := len(v.Acceptances) - len(kept)
	if taken == 0 {
		return "", refusal("There is no such acceptance to take back.")
	}
	v.Acceptances, v.Unpublished = kept, true
	return "Took back " + gate.Count(taken, "acceptance") + ".", nil
}

func (v *visit) override(ctx context.Context, c call) (string, error) {
	if err := v.need(ctx, c, vcs.RoleMaintain); err != nil {
		return "", err
	}
	if c.Arguments == "" {
		return "", refusal("An override needs a reason, as in `/leadline override the chart registry is down`.")
	}
	head := publish.ShortCommit(v.Request.Head)
	// Letters are read in order, so this is the head as it was when the comment came.
	if seen := v.Announced.Head; seen != "" && seen != v.Request.Head {
		v.Announced = positionOf(v.Request)
		return "", refusal("Nothing was changed, because the branch has just moved to " + head + ". Say it again to pass that commit.")
	}
	v.Override, v.Unpublished = new(c.decision(c.Arguments)), true
	return v.Override.Markdown("Commit "+head+" was passed") + "\n\nThe next push is judged as usual.", nil
}
