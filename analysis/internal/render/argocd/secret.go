package argocd

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/render/argocd/applicationset"
)

const secretTypeLabel = "argocd.argoproj.io/secret-type"

// secret is a Secret that configures Argo CD, or the template from which an operator makes one.
type secret struct {
	name     string
	metadata object.Node
	// plain and encoded hold its keys, as text and as base64.
	plain, encoded object.Node
}

// secretOf reads a Secret, a SealedSecret or an ExternalSecret. For any other object, the secret has no type.
func secretOf(o *object.Object) secret {
	switch o.Kind {
	case "Secret":
		return secret{o.Name, o.Get("metadata"), o.Get("stringData"), o.Get("data")}
	case "SealedSecret":
		template := o.Get("spec", "template")
		return secret{name: o.Name, metadata: template.Get("metadata"), plain: template.Get("data")}
	}
	target := o.Get("spec", "target")
	template := target.Get("template")
	return secret{
		name:     cmp.Or(target.Get("name").Str(), o.Name),
		metadata: template.Get("metadata"),
		plain:    template.Get("data"),
	}
}

func (s secret) isOfType(wanted string) bool {
	return s.metadata.Get("labels", secretTypeLabel).Str() == wanted
}

// value is empty for a key that is absent, encrypted or filled in later.
func (s secret) value(key string) string {
	text := s.plain.Get(key).Scalar()
	if decoded, err := base64.StdEncoding.DecodeString(s.encoded.Get(key).Str()); text == "" && err == nil {
		text = string(decoded)
	}
	if object.Unfilled(text) {
		return ""
	}
	return strings.TrimSpace(text)
}

func (s secret) cluster() applicationset.Cluster {
	name := cmp.Or(s.value("name"), s.name)
	annotations := s.metadata.Get("annotations").StringMap()
	// That annotation repeats the Secret's values.
	delete(annotations, "kubectl.kubernetes.io/last-applied-configuration")
	return applicationset.Cluster{
		Name:        name,
		Server:      strings.TrimRight(cmp.Or(s.value("server"), applicationset.UnknownServer(name)), "/"),
		Project:     s.value("project"),
		Labels:      s.metadata.Get("labels").StringMap(),
		Annotations: annotations,
	}
}
