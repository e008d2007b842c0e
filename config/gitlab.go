package config

import "time"

// GitLabCI says how long a merge request without a pipeline waits for one, before the bot makes its own.
type GitLabCI struct {
	Wait time.Duration `yaml:"wait"`
	// Required lists globs of the projects ("host/group/name") whose requests wait for good.
	Required []string `yaml:"required" check:"glob"`
}

// Requires reports whether a project's requests need a pipeline of its own CI.
func (c GitLabCI) Requires(project string) bool { return matchesRepository(c.Required, project) }
