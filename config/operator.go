package config

import (
	"cmp"
	"maps"
)

// Rule is what the configuration needs to know of a rule.
type Rule struct {
	ID, Family string
	// Default is the rule's severity when nothing sets it, or Off.
	Default Level
}

// RuleNames lists the ids and families by which a configuration can name these rules.
func RuleNames(rules []Rule) []string {
	var names []string
	for _, rule := range rules {
		names = append(names, rule.ID, rule.Family)
	}
	return names
}

// RepoConfig reads a repository's file over the operator's defaults, and enforces the operator's minimums.
// With a faulty file it returns the error together with the configuration for a repository without one.
func (s Server) RepoConfig(data []byte, rules []Rule) (Repo, error) {
	repo := s.Defaults
	repo.Rules = nil
	err := decodeStrict(data, &repo, checker{rules: RuleNames(rules)})
	if err != nil {
		repo = s.Defaults
		repo.Rules = nil
	}

	floor := s.Minimums
	floor.Rules = map[string]Level{}
	own := repo.Rules
	repo.Rules = map[string]Level{}
	maps.Copy(repo.Rules, own)
	for _, rule := range rules {
		if level := s.Defaults.Rules[rule.Family]; level != "" && own[rule.Family] == "" {
			repo.Rules[rule.Family] = level
		}
		if level := s.Defaults.Rules[rule.ID]; level != "" && own[rule.ID] == "" && own[rule.Family] == "" {
			repo.Rules[rule.ID] = level
		}
		if least := cmp.Or(s.Minimums.Rules[rule.ID], s.Minimums.Rules[rule.Family]); least != "" {
			floor.Rules[rule.ID] = least
			// A minimum below the rule's own severity must not lower it.
			if repo.Rules[rule.ID] == "" && repo.Rules[rule.Family] == "" {
				repo.Rules[rule.ID] = rule.Default
			}
		}
	}
	repo.floor = &floor
	repo.FailOnSkipped = repo.FailOnSkipped || floor.FailOnSkipped
	repo.Accept.RequireMaintainer = repo.Accept.RequireMaintainer || floor.Accept.RequireMaintainer
	repo.Accept.RequireNonAuthor = repo.Accept.RequireNonAuthor || floor.Accept.RequireNonAuthor
	if floor.ForbidIgnore {
		repo.Ignore = s.Defaults.Ignore
	}
	return repo, err
}
