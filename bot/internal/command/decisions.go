package command

import (
	"context"
	"slices"

	"github.com/leadline-bot/leadline/analysis/report"
	"github.com/leadline-bot/leadline/bot/internal/gate"
	"github.com/leadline-bot/leadline/bot/internal/publish"
)

// These end the answers that grant a command. A job knows such an answer of the server's by them.
const (
	acceptedScope = ", and no finding that comes later."
	overrideScope = "\n\nThe next push is judged as usual."
)

func (c invocation) decision(reason string) gate.Decision {
	return gate.Decision{By: c.comment.Author.Login, Reason: shorten(reason), At: c.comment.Created}
}

func accept(ctx context.Context, c invocation) (string, error) {
	name, reason, err := c.name()
	if err != nil {
		return "", err
	}
	if gives(c.later, "unaccept") {
		return "", refusal("Nothing was changed, because a later `/leadline unaccept` was run first. " +
			"Say it again if it still holds.")
	}
	if c.standing.Result, err = c.seenReview(ctx); err != nil {
		return "", err
	}
	findings, err := c.findings(name)
	if err != nil {
		return "", err
	}
	if name == "" && len(findings) > 1 {
		blocking := slices.DeleteFunc(c.standing.Judgement().Blocking, func(f report.Finding) bool {
			return c.threadFindings != nil && !slices.Contains(c.threadFindings, f.Fingerprint)
		})
		if len(blocking) != 1 {
			return "", refusal("Say which finding, as in `/leadline accept RULE REASON`. " +
				"The last review has " + findingNames(findings) + ".")
		}
		findings = blocking
	}
	if reason == "" {
		return "", refusal("An acceptance needs a reason, " +
			"as in `/leadline accept " + findings[0].Rule + " we recreate it by hand`.")
	}
	decision := c.decision(reason)
	for _, f := range findings {
		c.State.Acceptances = append(c.State.Acceptances, c.standing.Accept(f, decision))
		c.Metrics.Acceptances.WithLabelValues(f.Rule).Inc()
	}
	c.State.Unpublished = true
	return decision.Markdown("Accepted") + "\n\nThis covers " + findingNames(findings) + acceptedScope, nil
}

func unaccept(_ context.Context, c invocation) (string, error) {
	name, err := c.onlyName()
	if err != nil {
		return "", err
	}
	// An acceptance can be taken back while its finding is gone, so having none is no refusal.
	findings, _ := c.findings(name)
	fingerprints := []string{name}
	if name == "" {
		fingerprints = c.threadFindings
	}
	kept := slices.DeleteFunc(slices.Clone(c.State.Acceptances), func(a gate.Acceptance) bool {
		if gives(c.later, "accept") && a.At.After(c.comment.Created) {
			return false
		}
		everywhere := c.threadFindings == nil && (name == "" || name == a.Rule)
		return everywhere || slices.Contains(fingerprints, a.Fingerprint) || slices.ContainsFunc(findings, a.Touches)
	})
	taken := len(c.State.Acceptances) - len(kept)
	if taken == 0 {
		return "", refusal("There is no such acceptance to take back.")
	}
	c.State.Acceptances, c.State.Unpublished = kept, true
	return "Took back " + gate.Count(taken, "acceptance") + ".", nil
}

func override(ctx context.Context, c invocation) (string, error) {
	if c.Arguments == "" {
		return "", refusal("An override needs a reason, as in `/leadline override the chart registry is down`.")
	}
	if err := c.requireSameHead(ctx); err != nil {
		return "", err
	}
	head := publish.ShortCommit(c.State.Request.Head)
	c.State.Override, c.State.Unpublished = new(c.decision(c.Arguments)), true
	return c.State.Override.Markdown("Commit "+head+" was passed") + overrideScope, nil
}
