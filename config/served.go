package config

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// MayServeUnder reports whether Serves can hold for any repository of the account "host/owner".
func (s Server) MayServeUnder(account string) bool {
	return len(s.Repositories) == 0 || slices.ContainsFunc(s.Repositories, func(glob string) bool {
		host, rest, _ := strings.Cut(strings.ToLower(glob), "/")
		owner, _, _ := strings.Cut(rest, "/")
		// Any account may fit where the first part can span a slash, or the cuts fall between braces.
		whole := doublestar.ValidatePattern(host) && doublestar.ValidatePattern(owner)
		return !whole || strings.Contains(host, "**") || matches(host+"/"+owner, strings.ToLower(account))
	})
}

// WildcardAccounts returns the entries of the setting repositories that leave the account on a host open.
func (s Server) WildcardAccounts(host string) []string {
	return slices.DeleteFunc(slices.Clone(s.Repositories), func(glob string) bool {
		first, rest, _ := strings.Cut(strings.ToLower(glob), "/")
		account, _, named := strings.Cut(rest, "/")
		open := strings.ContainsAny(account, "*?[") || (first == "**" && !named)
		return !open || !matches(first, strings.ToLower(host))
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
