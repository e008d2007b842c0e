package review

import (
	"regexp"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
)

// lackedMetadata matches what a template leaves of a cluster's label or annotation that it did not get.
var lackedMetadata = regexp.MustCompile(regexp.QuoteMeta(snapshot.Hidden) +
	`|\{\{ *metadata\.|<no value>|\.metadata\.[^>]*>: map has no entry`)

// lowerSnapshotGap makes a warning of an error that comes of a label or an annotation which the snapshot hides, or
// which one of Argo CD's clusters may have gained since.
func (c *comparison) lowerSnapshotGap(found *model.Found) {
	if found.Severity != model.Error || !lackedMetadata.MatchString(found.Message) {
		return
	}
	u := c.head.Unit(found.At.Unit)
	if u == nil {
		return
	}
	for above := u.Unit; above != nil; above = above.Parent {
		if !above.Generator || !above.Owner.Get("spec", "generators").Any(asksForClusters) {
			continue
		}
		if live := c.head.Cluster(above.Owner.Cluster).Snapshot(); live != nil && len(live.ArgoClusters) > 0 {
			found.Severity, found.IfKeyWritten = model.Warning, ""
			found.Message += " That goes by the labels and annotations in " + live.String() + ". " + live.IfOutdated()
			return
		}
	}
}

func asksForClusters(field object.Node) bool { return field.Key() == "clusters" }
