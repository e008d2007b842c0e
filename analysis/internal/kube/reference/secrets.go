package reference

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// MadeSecret returns the Secret that a controller makes of an object, if it makes one.
func MadeSecret(o *object.Object) (object.ID, bool) {
	var name string
	switch {
	case o.Is(externalSecrets, "ExternalSecret"):
		name = cmp.Or(o.Get("spec", "target", "name").Str(), o.Name)
	case o.Is("bitnami.com", "SealedSecret"):
		name = o.Name
	case o.Is(certManager, "Certificate"):
		name = o.Get("spec", "secretName").Str()
	}
	return object.ID{Kind: "Secret", Namespace: o.Namespace, Name: name}, name != ""
}

// SecretMakers lists the kinds for which MadeSecret can be true.
var SecretMakers = []string{"ExternalSecret", "SealedSecret", "Certificate"}

// KeysOf lists the keys of a ConfigMap, a Secret, or the Secret that an object makes.
// Unless the list is complete, the cluster can hold other keys, and one that is not listed is no error.
func KeysOf(o *object.Object) (keys []string, complete bool) {
	spec := o.Get("spec")
	switch o.Kind {
	case "ConfigMap", "Secret":
		keys = slices.Concat(o.Get("data").Keys(), o.Get("binaryData").Keys(), o.Get("stringData").Keys())
		complete = o.Get("type").Str() != "kubernetes.io/service-account-token"
	case "SealedSecret":
		keys = append(spec.Get("encryptedData").Keys(), spec.Get("template", "data").Keys()...)
		complete = o.Annotation("sealedsecrets.bitnami.com/patch") == ""
	case "ExternalSecret":
		template := spec.Get("target", "template")
		keys = template.Get("data").Keys()
		complete = !template.Get("templateFrom").Exists() && spec.Get("target", "creationPolicy").Str() != "Merge"
		// A template's keys replace the fetched ones, unless it asks for both.
		if len(keys) == 0 || template.Get("mergePolicy").Str() == "Merge" {
			complete = complete && !spec.Get("dataFrom").Exists()
			for _, key := range spec.Find("data[].secretKey") {
				keys = append(keys, key.Scalar())
			}
		}
	}
	// An object with no keys is there for a controller to fill.
	return keys, complete && len(keys) > 0 && !slices.ContainsFunc(keys, object.Unfilled)
}
