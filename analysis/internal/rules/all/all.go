// Package all lists every rule.
package all

import (
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/bestpractice"
	"github.com/leadline-bot/leadline/analysis/internal/rules/gitops"
	"github.com/leadline-bot/leadline/analysis/internal/rules/network"
	"github.com/leadline-bot/leadline/analysis/internal/rules/references"
	"github.com/leadline-bot/leadline/analysis/internal/rules/rendering"
	"github.com/leadline-bot/leadline/analysis/internal/rules/rollout"
	"github.com/leadline-bot/leadline/analysis/internal/rules/security"
	"github.com/leadline-bot/leadline/analysis/internal/rules/transition"
	"github.com/leadline-bot/leadline/analysis/internal/rules/validity"
	"github.com/leadline-bot/leadline/analysis/internal/rules/values"
)

// Families lists the rules in the order of the rule reference.
var Families = []*rules.Family{
	rendering.Family,
	values.Family,
	validity.Family,
	transition.Family,
	references.Family,
	gitops.Family,
	rollout.Family,
	network.Family,
	security.Family,
	bestpractice.Family,
}
