package routine

import (
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

var (
	checksumKey = regexp.MustCompile(`(?i)checksum|hash|sha\d*(sum)?\b|digest`)
	digest      = regexp.MustCompile(`^(sha\d+[:-])?[0-9a-f]{6,}$`)
)

func (m mark) isChecksum() bool {
	return checksumKey.MatchString(m.key) && digest.MatchString(m.was) && digest.MatchString(m.is)
}

// configs knows which ConfigMaps and Secrets really change, by unit.
type configs struct {
	changed map[string][]object.ID
	// used holds what the workloads of a unit refer to, if it has such a change.
	used map[string]map[object.ID]bool
}

func newConfigs(delta model.Delta, routine map[*object.Object][]bool) configs {
	c := configs{changed: map[string][]object.ID{}, used: map[string]map[object.ID]bool{}}
	for _, change := range delta.Changes {
		o := change.Either()
		if len(change.Fields) > 0 && !slices.Contains(routine[o], false) {
			continue
		}
		for _, p := range reference.Provided(o) {
			// A chart sums up what it prints, and an operator's Secrets do not follow its resource's text.
			if (p.Is("", "ConfigMap") || p.Is("", "Secret")) && (p.Made == nil || o.Entry().IsPassive()) {
				c.changed[o.Unit] = append(c.changed[o.Unit], p.ID)
			}
		}
	}
	for _, u := range delta.Units {
		if u.After == nil || len(c.changed[u.After.ID]) == 0 {
			continue
		}
		c.used[u.After.ID] = map[object.ID]bool{}
		for _, o := range u.After.Objects {
			for _, found := range reference.From(o) {
				c.used[u.After.ID][found.Target] = true
			}
		}
	}
	return c
}

// changeFor reports whether configuration changes that a checksum on an object could be of: what the object refers
// to, and what nothing refers to, since a program can read that from the API.
func (c configs) changeFor(o *object.Object) bool {
	own := reference.From(o)
	return slices.ContainsFunc(c.changed[o.Unit], func(id object.ID) bool {
		return !c.used[o.Unit][id] ||
			slices.ContainsFunc(own, func(r reference.Reference) bool { return r.Target == id })
	})
}
