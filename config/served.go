package config

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MayServeUnder reports whether Serves can hold for any repository of the account "host/owner".
func (s Server) MayServeUnder(account string) bool {
	return len(s.Repositories) == 0 || slices.ContainsFunc(s.Repositories, func(glob string) bool {
		if last := strings.LastIndex(glob, "/"); last >= 0 && glob[last+1:] != "**" {
			glob = glob[:last]
		}
		// A cut between braces leaves no glob, and then any account may fit.
		return !doublestar.ValidatePattern(glob) || matches(strings.ToLower(glob), strings.ToLower(account))
	})
}

// NamedRepositories returns the paths on a host that the setting repositories spells out, without a wildcard.
func (s Server) NamedRepositories(host string) (paths []string) {
	for _, glob := range s.Repositories {
		first, path, _ := strings.Cut(glob, "/")
		if strings.EqualFold(first, host) && strings.Contains(path, "/") && !strings.ContainsAny(path, `*?[{\`) {
			paths = append(paths, path)
		}
	}
	return paths
}
