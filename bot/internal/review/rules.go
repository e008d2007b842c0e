package review

import (
	"github.com/leadline-bot/leadline/analysis"
	"github.com/leadline-bot/leadline/config"
)

// Rules lists the rules as the configuration needs to know them.
func Rules() (rules []config.Rule) {
	for _, rule := range analysis.Rules() {
		level := config.Level(rule.Severity)
		if rule.OptIn {
			level = config.Off
		}
		rules = append(rules, config.Rule{ID: rule.ID, Family: rule.Family, Default: level})
	}
	return rules
}
