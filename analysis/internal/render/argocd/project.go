package argocd

import (
	"regexp"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/catalog"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// permits matches a pattern of an AppProject, which a leading "!" negates.
func permits(pattern, text string, separators ...rune) bool {
	if denied, negated := strings.CutPrefix(pattern, "!"); negated {
		return !Matches(denied, text, separators...)
	}
	return pattern == "*" || Matches(pattern, text, separators...)
}

func forbids(pattern, text string, separators ...rune) bool {
	return strings.HasPrefix(pattern, "!") && !permits(pattern, text, separators...)
}

func holdsUnfilled(settings object.Node) bool {
	return settings.Any(func(below object.Node) bool { return object.Unfilled(below.Str()) })
}

// DeniesSource reports whether a project is known to forbid a repository.
func DeniesSource(project *object.Object, url string) bool {
	patterns := project.Get("spec", "sourceRepos")
	if url == "" || object.Unfilled(url) || holdsUnfilled(patterns) {
		return false
	}
	allowed := false
	for _, pattern := range patterns.Strings() {
		if forbids(comparableURL(pattern), comparableURL(url), '/') {
			return true
		}
		allowed = allowed || permits(comparableURL(pattern), comparableURL(url), '/')
	}
	return !allowed
}

// scpAddress matches the start of "git@host:path".
var scpAddress = regexp.MustCompile(`^([^/:]*@[^/:]*):`)

// comparableURL drops the differences that Argo CD ignores. It does not take SSH and HTTPS for the same.
func comparableURL(url string) string {
	url = scpAddress.ReplaceAllString(strings.ToLower(strings.TrimSpace(url)), "$1/")
	return strings.TrimSuffix(strings.Replace(url, "ssh://", "", 1), ".git")
}

// DeniesDestination reports whether a project is known to forbid a namespace of an Application's cluster.
func DeniesDestination(project *object.Object, destination object.Node, namespace string) bool {
	entries := project.Get("spec", "destinations")
	if object.Unfilled(namespace) || holdsUnfilled(entries) || holdsUnfilled(destination) {
		return false
	}
	// An Application gives its cluster's name or its address. The other is known only to Argo CD.
	key, otherKey := "server", "name"
	if destination.Get(key).Str() == "" {
		key, otherKey = otherKey, key
	}
	cluster := strings.TrimRight(destination.Get(key).Scalar(), "/")
	allowed := false
	for _, entry := range entries.Items() {
		pattern, other := entry.Get(key).Scalar(), entry.Get(otherKey).Scalar()
		namespaces := entry.Get("namespace").Scalar()
		isCluster := pattern != "" && permits(strings.TrimRight(pattern, "/"), cluster)
		couldBeCluster := other != "" && (pattern == "" || strings.Contains(other, "*"))
		switch {
		case (isCluster || couldBeCluster) && permits(namespaces, namespace):
			allowed = true
		case forbids(pattern, cluster) && permits(namespaces, namespace),
			isCluster && key == "server" && forbids(namespaces, namespace):
			return true
		}
	}
	return !allowed
}

// ListThatDeniesKind names the list of a project that is known to keep an object out, or returns "".
func ListThatDeniesKind(project, o *object.Object) string {
	byCluster, byNamespace := listThatDenies(project, "cluster", o), listThatDenies(project, "namespace", o)
	switch scope := o.Catalog().Scope(o.GroupKind()); {
	case scope == catalog.Cluster:
		return byCluster
	case scope == catalog.Namespaced || o.Get("metadata", "namespace").Exists() || byCluster != "":
		return byNamespace
	}
	// A custom kind that names no namespace could be cluster-scoped, and is then allowed.
	return ""
}

func listThatDenies(project *object.Object, scope string, o *object.Object) string {
	allow, deny := project.Get("spec", scope+"ResourceWhitelist"), project.Get("spec", scope+"ResourceBlacklist")
	lists := func(list object.Node) bool {
		return slices.ContainsFunc(list.Items(), func(entry object.Node) bool {
			name := entry.Get("name").Scalar()
			return Matches(entry.Get("group").Str(), o.Group) &&
				Matches(entry.Get("kind").Str(), o.Kind) &&
				(name == "" || Matches(name, o.Name))
		})
	}
	switch {
	case lists(deny):
		return deny.Key()
	case !lists(allow) && !holdsUnfilled(allow) && (len(allow.Items()) > 0 || scope == "cluster"):
		return allow.Key()
	}
	return ""
}

// AddsToProject reports whether an object gives a project a "repository" or a "cluster" of its own,
// or hides which project it belongs to.
func AddsToProject(o *object.Object, secretType, project string) bool {
	s := secretOf(o)
	named := s.plain.Get("project").Exists() || s.encoded.Get("project").Exists()
	return s.isOfType(secretType) && named && (s.value("project") == project || s.value("project") == "")
}
