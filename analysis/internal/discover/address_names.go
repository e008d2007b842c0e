package discover

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// repoName is an address without what differs between HTTPS and SSH. A source whose address is not in git has no host.
type repoName struct{ host, path string }

var addressParts = regexp.MustCompile(`^(?:[a-z0-9+]+://)?(?:[^/]*@)?([^/:]*)(?::\d+/|[:/])?([^?#]*)`)

func nameOf(address string) repoName {
	parts := addressParts.FindStringSubmatch(strings.ToLower(strings.TrimSpace(address)))
	if parts == nil {
		return repoName{path: address}
	}
	return repoName{host: parts[1], path: strings.TrimSuffix(strings.Trim(parts[2], "/"), ".git")}
}

func (n repoName) String() string { return path.Join(n.host, n.path) }

// segments leaves out what Bitbucket and Azure DevOps put into only one of a repository's two addresses.
func (n repoName) segments() []string {
	all := strings.Split(n.path, "/")
	if len(all) > 2 && (all[0] == "scm" || all[0] == "v3") {
		all = all[1:]
	}
	return slices.DeleteFunc(all, func(segment string) bool { return segment == "_git" })
}

// sameProject reports whether two addresses have the same owner and name, as with a mirror or an SSH alias.
func (n repoName) sameProject(other repoName) bool {
	return strings.Contains(n.path, "/") && slices.Equal(n.segments(), other.segments())
}

// namedAfter reports whether an artifact's address holds both the owner and the name of a repository.
func (n repoName) namedAfter(repository repoName) bool {
	have, want := n.segments(), repository.segments()
	return len(want) > 1 && slices.Contains(have, want[0]) && slices.Contains(have, want[len(want)-1])
}

// isLocal reports whether an address can differ from the origin's whichever repository it means: that of a Service
// in the cluster, an alias, or one that something fills in.
func (n repoName) isLocal() bool {
	inCluster := strings.HasSuffix(n.host, ".svc") || strings.Contains(n.host, ".svc.")
	return n.host != "" && (inCluster || !strings.Contains(n.host, ".") || strings.ContainsAny(n.String(), "<{$"))
}

var publicForges = []string{"github.com", "gitlab.com", "bitbucket.org", "codeberg.org"}
