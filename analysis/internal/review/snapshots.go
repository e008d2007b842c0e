package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/snapshot"
)

// snapshotFailures lists the snapshots that cannot be used. A change that stops naming one is not held up by it.
func (r *run) snapshotFailures(change Change) (failures []error) {
	for _, fault := range r.Discovery.Snapshots.Faults() {
		if slices.Contains(snapshot.NamedAfter(r.Discovery.Config, change.Base, change.Head), fault.Path) {
			failures = append(failures, fault)
		}
	}
	return failures
}

// snapshotNotes gives the date of each snapshot that the review rests on, and tells of those that it could not use.
func (r *run) snapshotNotes(c *comparison) (notes []string) {
	used := map[*snapshot.Snapshot]bool{}
	for _, pair := range c.pairs {
		for _, live := range pair.Either().Snapshots() {
			used[live] = true
		}
	}
	for _, entry := range r.Discovery.Config.Clusters {
		switch live := r.Discovery.Snapshots.Of(entry); {
		case entry.Snapshot == "":
		case live == nil:
			notes = append(notes, fmt.Sprintf("Cluster `%s` is judged without its snapshot.", entry.Name))
		case used[live] || live.Edited:
			notes = append(notes, describeSnapshot(live))
		case !slices.Contains(append(c.head.Snapshots(), c.base.Snapshots()...), live):
			notes = append(notes, fmt.Sprintf("The snapshot `%s` is not used, since no unit is in cluster `%s`. "+
				"Give that cluster its `paths` or its `server`.", live.Path, entry.Name))
		}
	}
	for _, deployer := range c.head.Deployers() {
		for _, live := range deployer.Snapshots() {
			notes = append(notes, "A repository under `deployedBy` has a snapshot that was taken on "+live.Taken+".")
		}
	}
	return notes
}

func describeSnapshot(live *snapshot.Snapshot) string {
	text := fmt.Sprintf("The snapshot `%s` was taken on %s.", live.Path, live.Taken)
	var gaps []string
	for _, gap := range live.NotListed {
		gaps = append(gaps, "`"+gap.What+"`")
	}
	if most := 5; len(gaps) > most {
		gaps = append(gaps[:most], fmt.Sprintf("%d more", len(gaps)-most))
	}
	if len(gaps) > 0 {
		text += " It does not list all " + strings.Join(gaps, ", ") + ", so those are unknown."
	}
	if live.Edited {
		text += " This change edits it: what it adds counts now, and what it alters once it is merged."
	}
	return text
}
