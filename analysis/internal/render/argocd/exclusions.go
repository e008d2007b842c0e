package argocd

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd/applicationset"
)

var firstWithExclusions = unit.MinorOf(3, 0)

// kindFilter is an entry of resource.exclusions or resource.inclusions. An empty list matches anything.
type kindFilter struct {
	APIGroups, Kinds, Clusters []string
}

type kindFilters []kindFilter

func filterOf(groups, kinds string) kindFilter {
	return kindFilter{APIGroups: strings.Split(groups, " "), Kinds: strings.Fields(kinds)}
}

var (
	// neverWatched is excluded whatever the settings say.
	neverWatched = kindFilters{
		filterOf("", "Event"), filterOf("events.k8s.io metrics.k8s.io", ""), filterOf("coordination.k8s.io", "Lease"),
	}
	// excludedByDefault is what Argo CD 3's manifests and chart write into argocd-cm.
	excludedByDefault = kindFilters{
		filterOf("", "Endpoints"), filterOf("discovery.k8s.io", "EndpointSlice"),
		filterOf("authentication.k8s.io", "SelfSubjectReview TokenReview"),
		filterOf("authorization.k8s.io",
			"LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview"),
		filterOf("certificates.k8s.io", "CertificateSigningRequest"), filterOf("cert-manager.io", "CertificateRequest"),
		filterOf("cilium.io", "CiliumEndpoint CiliumEndpointSlice CiliumIdentity"),
		filterOf("kyverno.io reports.kyverno.io wgpolicyk8s.io",
			"AdmissionReport BackgroundScanReport EphemeralReport PolicyReport UpdateRequest "+
				"ClusterAdmissionReport ClusterBackgroundScanReport ClusterEphemeralReport ClusterPolicyReport"),
	}
)

func (filters kindFilters) match(o *object.Object) bool {
	return slices.ContainsFunc(filters, func(f kindFilter) bool {
		return (len(f.Kinds) == 0 || slices.Contains(f.Kinds, o.Kind) || slices.Contains(f.Kinds, "*")) &&
			anyMatches(f.APIGroups, o.Group)
	})
}

func anyMatches(patterns []string, text string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool {
		return pattern == text || (strings.ContainsAny(pattern, globCharacters+"{") && Matches(pattern, text))
	})
}

// watchedKinds is the unit.ObjectReader for the kinds that Argo CD does not watch, and so never applies.
type watchedKinds struct {
	// Excluded and Included hold each list that may be in force. An object is ignored only if all of them say so.
	Excluded, Included []kindFilters
	// Defaults is set when argocd-cm is taken to hold Argo CD 3's own exclusions.
	Defaults bool
}

func watchedKindsOf(world unit.World, application *object.Object) watchedKinds {
	settings := world.Settings()
	lists := func(key string) (lists []kindFilters) {
		if slices.Contains(settings.Unread, key) {
			return nil
		}
		for _, text := range settings.Values[key] {
			var list kindFilters
			if json.Unmarshal([]byte(text), &list) != nil {
				return nil
			}
			lists = append(lists, list.forCluster(world, application, key == inclusionsKey))
		}
		return lists
	}
	ships, _ := world.Installation().Since(firstWithExclusions)
	replaced := settings.Blank || len(settings.Values[exclusionsKey]) > 0 ||
		slices.Contains(settings.Unread, exclusionsKey)
	return watchedKinds{Excluded: lists(exclusionsKey), Included: lists(inclusionsKey), Defaults: ships && !replaced}
}

// forCluster keeps the entries for an Application's destination. Where git does not show its address, an entry that
// names clusters excludes nothing, and a list of inclusions with such an entry is left out.
func (filters kindFilters) forCluster(world unit.World, application *object.Object, includes bool) (kept kindFilters) {
	for _, f := range filters {
		if len(f.Clusters) > 0 && !slices.Contains(f.Clusters, "*") {
			server := serverOf(world, application.Get("spec", "destination"))
			if object.Unfilled(server) && includes {
				return nil
			}
			if object.Unfilled(server) || !anyMatches(f.Clusters, server) {
				continue
			}
		}
		kept = append(kept, f)
	}
	return kept
}

// serverOf is a destination's address, or a placeholder.
func serverOf(world unit.World, destination object.Node) string {
	name, server := destination.Get("name").Scalar(), strings.TrimRight(destination.Get("server").Str(), "/")
	if server == "" && name == applicationset.LocalName {
		return applicationset.LocalServer
	}
	for _, cluster := range registeredClusters(world) {
		if server == "" && cluster.Name == name {
			server = cluster.Server
		}
	}
	return cmp.Or(server, applicationset.UnknownServer(name))
}

// Read implements unit.ObjectReader.
func (w watchedKinds) Read(o *object.Object, handling *unit.Handling) {
	allHold := func(lists []kindFilters, holds func(kindFilters) bool) bool {
		return len(lists) > 0 && !slices.ContainsFunc(lists, func(list kindFilters) bool { return !holds(list) })
	}
	switch {
	case handling.Ignored != "":
	case neverWatched.match(o):
		handling.Ignored = "Argo CD always excludes its kind"
	case w.Defaults && excludedByDefault.match(o):
		handling.Ignored = "Argo CD 3 excludes its kind, " +
			"unless `" + SettingsName + "` sets its own `" + exclusionsKey + "`"
	case allHold(w.Excluded, func(list kindFilters) bool { return list.match(o) }):
		handling.Ignored = "`" + exclusionsKey + "` in `" + SettingsName + "` lists its kind"
	case allHold(w.Included, func(list kindFilters) bool { return len(list) > 0 && !list.match(o) }):
		handling.Ignored = "`" + inclusionsKey + "` in `" + SettingsName + "` does not list its kind"
	}
}
