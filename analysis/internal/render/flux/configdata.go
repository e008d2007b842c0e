package flux

import (
	"encoding/base64"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/kube/reference"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// data is what git shows of a ConfigMap or a Secret.
type data struct {
	id      object.ID
	entries map[string]entry
	// open means that the cluster can hold keys beyond these.
	open bool
}

// entry is the value of one key.
type entry struct {
	text string
	// known is false when only the key is in git.
	known bool
	// field holds the value, if it is written there as it is.
	field object.Path
}

// data looks up an item of substituteFrom or valuesFrom.
func (p planner) data(item object.Node) data {
	d := data{
		id:      object.ID{Kind: item.Get("kind").Str(), Namespace: p.owner.Namespace, Name: item.Get("name").Scalar()},
		entries: map[string]entry{},
	}
	if o := p.world.Find(d.id); o != nil {
		d.id = o.ID
		d.read(o)
	} else if d.id.Kind == "Secret" {
		for _, maker := range append(p.world.List("external-secrets.io", "ExternalSecret"), p.world.List("bitnami.com", "SealedSecret")...) {
			if made, _ := reference.MadeSecret(maker); made.Name == d.id.Name && (made.Namespace == "" || made.Namespace == d.id.Namespace) {
				d.readMaker(maker)
			}
		}
	}
	// One without keys is made by hand, or is a shell that a controller fills.
	d.open = d.open || len(d.entries) == 0
	return d
}

func (d *data) read(o *object.Object) {
	for _, section := range []string{"data", "stringData"} {
		for key, field := range o.Get(section).Fields() {
			e := entry{text: field.Scalar(), known: !strings.HasPrefix(field.Scalar(), "ENC["), field: field.Path()}
			if o.Kind == "Secret" && section == "data" {
				decoded, err := base64.StdEncoding.DecodeString(e.text)
				e.text, e.known = string(decoded), err == nil
			}
			d.entries[key] = e
			d.open = d.open || object.HasPlaceholder(key)
		}
	}
}

// readMaker takes the key names from an ExternalSecret or a SealedSecret.
func (d *data) readMaker(maker *object.Object) {
	spec := maker.Get("spec")
	template := spec.Get("target", "template")
	keys := append(spec.Get("encryptedData").Keys(), spec.Get("template", "data").Keys()...)
	keys = append(keys, template.Get("data").Keys()...)
	if !template.Get("data").Exists() || template.Get("mergePolicy").Str() == "Merge" {
		for _, key := range spec.Find("data[].secretKey") {
			keys = append(keys, key.Scalar())
		}
		d.open = d.open || spec.Get("dataFrom").Exists()
	}
	d.open = d.open || template.Get("templateFrom").Exists() || spec.Get("target", "creationPolicy").Str() == "Merge"
	for _, key := range keys {
		d.entries[key] = entry{}
	}
}
