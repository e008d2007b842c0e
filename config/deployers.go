package config

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	// gitAddress matches an HTTP or SSH address with no password in it, and gives its host and its path.
	gitAddress = regexp.MustCompile(`^(?:(?:https?|ssh)://(?:\w[\w.-]*@)?(\w[\w.-]*|\[[\da-fA-F:.]+\])(?::\d+)?/|` +
		`\w[\w.-]*@(\w[\w.-]*)[:/]/?)([\w~.][\w~.%+@/-]*)$`)
	branchName = regexp.MustCompile(`^[^\x00-\x20\x7f~^:?*\[\\$/-][^\x00-\x20\x7f~^:?*\[\\$]*$`)
)

func (d Deployer) validate() error {
	switch host, _ := SplitGitAddress(d.URL); {
	case d.URL == "":
		return errors.New("an entry of `deployedBy` needs a `url`")
	case host == "":
		// The address is not quoted, since it can hold a password.
		return errors.New("the `url` of an entry of `deployedBy` must be a git repository's HTTPS or SSH address, " +
			"with no password, folder or query")
	case d.Branch != "" && (!branchName.MatchString(d.Branch) || strings.Contains(d.Branch, "..")):
		return fmt.Errorf("`%s` is not the name of a branch", d.Branch)
	}
	return nil
}

// SplitGitAddress returns a repository's host and path, which are the same over HTTPS and SSH. Both are empty for
// anything but a plain address.
func SplitGitAddress(address string) (host, path string) {
	parts := gitAddress.FindStringSubmatch(address)
	if parts == nil {
		return "", ""
	}
	path = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(parts[3]), "/"), ".git")
	isStep := func(segment string) bool { return strings.Trim(segment, ".") == "" }
	if slices.ContainsFunc(strings.Split(path, "/"), isStep) {
		return "", ""
	}
	return strings.ToLower(parts[1] + parts[2]), path
}

// Grants reports whether the operator lets the readers of a repository ("host/owner/name") see the git repository
// at an address. That takes a credential for that very one: a login for a whole host or group is not enough.
func (s Sources) Grants(repository, address string) bool {
	host, path := SplitGitAddress(address)
	lists := func(glob string) bool {
		return doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(repository))
	}
	return host != "" && slices.ContainsFunc(s.Credentials, func(credential Credential) bool {
		grantedHost, grantedPath := SplitGitAddress(credential.URL)
		return grantedHost == host && grantedPath == path && slices.ContainsFunc(credential.Repositories, lists)
	})
}
