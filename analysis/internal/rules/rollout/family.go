// Package rollout holds the rules about objects that the cluster accepts, and whose pods then cannot start,
// be replaced or be evicted.
package rollout

import "github.com/leadline-bot/leadline/analysis/internal/rules"

// Family holds the rules, each of which adds itself.
var Family = &rules.Family{Name: "rollout"}
