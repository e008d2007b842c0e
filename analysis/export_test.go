package analysis

import "github.com/leadline-bot/leadline/analysis/internal/rules"

// UseRules has a review run these rules in place of the built-in ones.
func UseRules(options *Options, families []*rules.Family) { options.families = families }
