package controllers

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/discover"
	"github.com/leadline-bot/leadline/analysis/internal/discover/scan"
	"github.com/leadline-bot/leadline/analysis/internal/model/find"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd"
)

// argoSecrets is mentioned by what can render the Secret of a cluster or a repository.
const argoSecrets = "+argocd-secret"

// argoInstalled is mentioned by what can show Argo CD's version.
const argoInstalled = "+argocd-installed"

// argoConfigured is mentioned by what can bear on argocd-cm.
const argoConfigured = "+argocd-configured"

var argoSigns = discover.Signs{
	Marks: append([]scan.Mark{
		// Argo Rollouts and Workflows share the group.
		{Text: argocd.Group + "/v", Kinds: []string{"Application", "ApplicationSet", scan.AnyKind}, Word: scan.Owners},
		{Text: "argocd-apps", Word: scan.Owners},
		{Text: "argocd.argoproj.io/secret-type", Word: argoSecrets},
		{Text: argocd.ChartName, Word: argoInstalled},
		{Text: "argoproj/argocd", Word: argoInstalled},
	}, marksFor(argoConfigured, argocd.SettingsTexts)...),
	Installed:  argoInstalled,
	Configured: argoConfigured,
	Reader:     argocd.Marks{},
	LookUps:    map[string]string{"Secret": argoSecrets},
}

func marksFor(word string, texts []string) (marks []scan.Mark) {
	for _, text := range texts {
		marks = append(marks, scan.Mark{Text: text, Word: word})
	}
	return marks
}

type argoCD struct{ argocd.Controller }

var (
	_ discover.Placer             = argoCD{}
	_ discover.InstallationReader = argoCD{}
	_ discover.SettingsReader     = argoCD{}
)

func (argoCD) Signs() discover.Signs { return argoSigns }

// Place takes all Applications to share one Argo CD, unless their folder names an environment or their names clash.
func (argoCD) Place(site discover.Site) (discover.Placement, bool) {
	if !slices.ContainsFunc(site.Owners, func(o *object.Object) bool { return o.Group == argocd.Group }) {
		return discover.Placement{}, false
	}
	// This is Argo CD's name for the cluster that it runs in.
	found := discover.Placement{Cluster: "in-cluster", Evidence: "its Applications are taken to share one Argo CD"}
	if name := site.Environment(); name != "" {
		found = discover.Placement{Cluster: name, Evidence: "its folder names the cluster"}
	}
	isFollowed := func(o *object.Object) bool { return site.Followed(found.Cluster, o.ID) }
	if namesake := find.First(site.Owners, isFollowed); namesake != nil {
		found = discover.Placement{
			Cluster: site.OwnCluster, Name: site.NameApartFrom(found.Cluster, namesake.ID),
			Evidence: "its Applications have namesakes elsewhere, so they belong to another Argo CD",
		}
	}
	return found, true
}
