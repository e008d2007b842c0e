package rollout

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/diff/effect/internal/phrase"
	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// config is a ConfigMap or Secret whose data changes while its name stays.
type config struct {
	id object.ID
	// change is its own, or that of the SealedSecret that it is made of.
	change model.Change
	// keys lists the keys that are added, removed or changed, in order.
	keys []string
	// encrypted is set when the values may only have been encrypted anew.
	encrypted bool
}

func (c config) title() string { return c.id.Kind + " " + phrase.Quoted(c.id.Name) }

// cause is the part of the change that lies at some keys.
func (c config) cause(keys []string) []model.Cause {
	var fields []object.Path
	for _, holder := range dataFields {
		for _, key := range keys {
			fields = append(fields, holder.Child(key))
		}
	}
	return causeIn(c.change, fields...)
}

// dataFields lists the maps that hold keys. Where two have the same key, the later wins.
var dataFields = []object.Path{
	object.Keys("binaryData"), object.Keys("data"), object.Keys("stringData"), object.Keys("spec", "encryptedData"),
}

// changedConfigs finds the changed configuration that each workload refers to or could watch, and those workloads.
func (s *step) changedConfigs() (configs map[key][]config, workloads []*object.Object) {
	configs = map[key][]config{}
	for _, change := range s.Changes {
		c := configOf(change)
		if len(c.keys) == 0 || !s.isUpdated(change) || s.isRefused(change) {
			continue
		}
		around := s.namespaceOf(change.After)
		for _, o := range slices.Concat(around.readers[c.id], around.watchers) {
			known := configs[keyOf(o)]
			if len(known) == 0 {
				workloads = append(workloads, o)
			}
			if len(known) == 0 || known[len(known)-1].id != c.id {
				configs[keyOf(o)] = append(known, c)
			}
		}
	}
	return configs, workloads
}

// configOf has no keys for any other change.
func configOf(change model.Change) config {
	before, after := change.Before, change.After
	if before == nil || after == nil || before.Name != after.Name {
		return config{}
	}
	c := config{id: after.ID, change: change, encrypted: after.Encrypted()}
	if made := reference.Made(after, "Secret"); len(made) > 0 && after.Kind == "SealedSecret" {
		c.id, c.encrypted = made[0].ID, true
	} else if !after.Is("", "ConfigMap") && !after.Is("", "Secret") {
		return config{}
	}
	old, now := dataOf(before), dataOf(after)
	either := maps.Clone(old)
	maps.Copy(either, now)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		was, had := old[key]
		if is, has := now[key]; had != has || was != is {
			c.keys = append(c.keys, key)
		}
	}
	return c
}

// dataOf returns the values as a pod gets them, so that moving one from data to stringData changes nothing.
func dataOf(o *object.Object) map[string]string {
	data := map[string]string{}
	for _, holder := range dataFields {
		encoded := holder.LastKey() == "binaryData" || (holder.LastKey() == "data" && o.Kind == "Secret")
		for key, value := range o.Root().At(holder).StringMap() {
			data[key] = value
			if !encoded {
				continue
			}
			if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
				data[key] = string(decoded)
			}
		}
	}
	return data
}
