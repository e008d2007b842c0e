// Package bestpractice holds the checks of good practice that linters make. They say nothing of what
// will break, so they are off unless the configuration turns them on.
package bestpractice

import "github.com/leadline-bot/leadline/analysis/internal/rules"

// Family holds the rules, each of which adds itself.
var Family = &rules.Family{Name: "best-practice"}
