package discover

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
)

// This file says what a cluster takes from its snapshot. What git has on this side or at base is git's, so that a
// snapshot never hides what a change removes.

// Snapshot implements model.Inventory.
func (c *cluster) Snapshot() *snapshot.Snapshot { return c.workspace.options.Snapshots.Of(c.config) }

// Outside implements model.Inventory.
func (c *cluster) Outside(like object.ID) []*object.Object {
	base := c.atBase()
	return slices.DeleteFunc(c.Snapshot().Objects(like), func(o *object.Object) bool {
		return c.Get(o.ID) != nil || base != nil && base.Get(o.ID) != nil
	})
}

// atBase returns the same cluster at base, if this is a head that knows its base.
func (c *cluster) atBase() *cluster {
	if base := c.workspace.known.base; base != nil {
		return base.clusters[c.config.Name]
	}
	return nil
}

// addedAPIs lists what a snapshot serves beyond Kubernetes itself, whose APIs follow from the version.
func (w *workspace) addedAPIs(live *snapshot.Snapshot) []string {
	// It cannot fail, since nothing cancels the wait.
	apis, _ := w.snapshotAPIs.Get(context.Background(), live, func() (apis []string, _ error) {
		for version, api := range live.APIs {
			for _, kind := range slices.Concat(api.Namespaced, api.Cluster) {
				if schema.Custom(&object.Object{
					ID: object.ID{Group: object.GroupOf(version), Kind: kind}, APIVersion: version,
				}) {
					apis = append(apis, version, version+"/"+kind)
				}
			}
		}
		slices.Sort(apis)
		return slices.Compact(apis), nil
	})
	return apis
}

// withoutRemovedAPIs takes out the snapshot's APIs that git defined at base. Head's CRDs say whether those remain.
func (c *cluster) withoutRemovedAPIs(apis []string) []string {
	base := c.atBase()
	if base == nil || c.Snapshot() == nil {
		return apis
	}
	gits := map[string]bool{}
	for _, api := range base.defined().apis {
		gits[api] = true
	}
	for _, api := range c.workspace.configured(c.config.Name).APIVersions {
		delete(gits, api)
	}
	// A group's version stays as long as one of its kinds does.
	for _, api := range apis {
		if version := path.Dir(api); strings.Contains(version, "/") && !gits[api] {
			delete(gits, version)
		}
	}
	return slices.DeleteFunc(slices.Clone(apis), func(api string) bool { return gits[api] })
}

// argoSecretsOutside lists the Secrets of Argo CD's clusters that only the snapshot has.
func (p *pendingOwner) argoSecretsOutside() (secrets []*object.Object) {
	c := p.holder.cluster
	if len(c.argoSecrets()) == 0 {
		return nil
	}
	inGit := slices.Concat(p.ask(object.ID{Kind: "Secret"}), p.List("bitnami.com", "SealedSecret"),
		p.List("external-secrets.io", "ExternalSecret"), c.atBase().declaredSecrets())
	for _, secret := range c.argoSecrets() {
		if !givesSecret(inGit, secret.ID) {
			secrets, c.shown[secret.ID] = append(secrets, secret), true
		}
	}
	return secrets
}

// declaredSecrets lists the Secrets, and what makes them, in the files of a cluster, which can be nil.
func (c *cluster) declaredSecrets() []*object.Object {
	if c == nil {
		return nil
	}
	return c.secrets()
}

func (c *cluster) findDeclaredSecrets() []*object.Object {
	return slices.Concat(c.Declared("Secret"), c.Declared("SealedSecret"), c.Declared("ExternalSecret"))
}

func givesSecret(objects []*object.Object, secret object.ID) bool {
	return slices.ContainsFunc(objects, func(o *object.Object) bool {
		id := o.ID
		if made := reference.Made(o, "Secret"); len(made) > 0 {
			id = made[0].ID
		}
		return id.Name == secret.Name && (id.Namespace == "" || id.Namespace == secret.Namespace)
	})
}

// snapshotsOutdated reports whether a cluster was built with another snapshot than it would get now, or took from it
// what turns out to be git's at base.
func (g *Graph) snapshotsOutdated() bool {
	for name, c := range g.clusters {
		isGits := func(id object.ID) bool { return givesSecret(c.atBase().declaredSecrets(), id) }
		if c.config.Snapshot != g.configured(name).Snapshot ||
			slices.ContainsFunc(slices.Collect(maps.Keys(c.shown)), isGits) {
			return true
		}
	}
	return false
}

// Snapshots lists the snapshots that the unit's own cluster, and those of the units above it, have.
func (n *Node) Snapshots() (all []*snapshot.Snapshot) {
	for ; n != nil; n = n.parent {
		if live := n.cluster.Snapshot(); live != nil {
			all = append(all, live)
		}
	}
	return all
}

// Snapshots lists those that the graph's units have, and can list one twice.
func (g *Graph) Snapshots() (all []*snapshot.Snapshot) {
	for _, c := range g.clusters {
		if live := c.Snapshot(); live != nil && len(c.nodes) > 0 {
			all = append(all, live)
		}
	}
	return all
}
