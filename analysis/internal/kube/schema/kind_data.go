package schema

import (
	"encoding/base64"
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func dataConstraints() table {
	quotaName := syntax{"a resource such as `requests.cpu`, `pods` or `count/jobs.batch`", quotaResource}
	return table{
		reflect.TypeFor[corev1.ConfigMap](): {
			checks: checks{"data": dataKey.keys, "binaryData": dataKey.keys},
			whole:  configMap,
		},
		reflect.TypeFor[corev1.Secret](): {
			checks:   checks{"data": dataKey.keys, "stringData": dataKey.keys},
			whole:    secret,
			defaults: defaults{"type": "Opaque"},
		},
		reflect.TypeFor[corev1.Namespace](): {whole: podSecurityLabels},
		reflect.TypeFor[corev1.ResourceQuotaSpec](): {
			checks: checks{
				"hard": all(quotaName.keys, quantitiesNotNegative),
				"scopes": each(oneOf(
					"Terminating", "NotTerminating", "BestEffort", "NotBestEffort", "PriorityClass",
					"CrossNamespacePodAffinity", "VolumeAttributesClass",
				)),
			},
		},
		reflect.TypeFor[corev1.LimitRangeSpec](): {checks: checks{"limits": unique("type")}},
		reflect.TypeFor[corev1.LimitRangeItem](): {
			required: need("type"),
			whole:    limitRange,
		},
	}
}

// payload returns the bytes under each key of a ConfigMap or Secret, with the field that holds them.
func payload(o *object.Object) map[string]payloadItem {
	plain, encoded := "data", "binaryData"
	if o.Kind == "Secret" {
		plain, encoded = "stringData", "data"
	}
	items := map[string]payloadItem{}
	for key, field := range o.Get(encoded).Fields() {
		// What is not base64 is reported as such, or is unknown.
		decoded, _ := base64.StdEncoding.DecodeString(field.Str())
		items[key] = payloadItem{field, string(decoded)}
	}
	for key, field := range o.Get(plain).Fields() {
		items[key] = payloadItem{field, field.Scalar()}
	}
	return items
}

// payloadItem is one key of a ConfigMap or Secret.
type payloadItem struct {
	Field object.Node
	Text  string
}

func (c *checker) payloadSize(root object.Node, items map[string]payloadItem) {
	size := 0
	for _, item := range items {
		size += len(item.Text)
	}
	if size > corev1.MaxSecretSize {
		c.fail(root.Get("data"), "may hold at most %d bytes, and holds %d", corev1.MaxSecretSize, size)
	}
}

func configMap(c *checker, root object.Node) {
	c.payloadSize(root, payload(root.Object))
	for key, field := range root.Get("binaryData").Fields() {
		if twin := root.Get("data", key); twin.Written() {
			c.conflict(field, twin, "is also a key of `data`")
		}
	}
}

var secretKeys = map[string][]string{
	"kubernetes.io/tls":              {"tls.crt", "tls.key"},
	"kubernetes.io/dockerconfigjson": {".dockerconfigjson"},
	"kubernetes.io/dockercfg":        {".dockercfg"},
	"kubernetes.io/ssh-auth":         {"ssh-privatekey"},
}

func secret(c *checker, root object.Node) {
	items, kind := payload(root.Object), root.Get("type")
	c.payloadSize(root, items)
	holder := root.Get("data")
	if root.Get("stringData").Exists() {
		holder = root.Get("stringData")
	}
	if !keysKnown(root.Get("data")) || !keysKnown(root.Get("stringData")) {
		return
	}
	for _, key := range secretKeys[kind.Str()] {
		switch item, has := items[key]; {
		case !has:
			c.conflict(holder.Get(key), kind, "is required in a Secret of type %s", Quote(kind))
		case key[0] == '.' && !object.HasPlaceholder(item.Text) && !isJSONObject(item.Text):
			c.conflict(item.Field, kind, "must hold a JSON object in a Secret of type %s", Quote(kind))
		}
	}
	switch kind.Str() {
	case "kubernetes.io/basic-auth":
		if !items["username"].Field.Written() && !items["password"].Field.Written() {
			c.conflict(holder.Get("password"), kind, "or `username` is required in a Secret of type %s", Quote(kind))
		}
	case "kubernetes.io/service-account-token":
		with(corev1.ServiceAccountNameKey)(c, root.Get("metadata", "annotations"))
	}
}

func isJSONObject(text string) bool { return json.Unmarshal([]byte(text), new(map[string]any)) == nil }

func podSecurityLabels(c *checker, namespace object.Node) {
	for _, mode := range []string{"enforce", "audit", "warn"} {
		if level := namespace.Get("metadata", "labels", "pod-security.kubernetes.io/"+mode); level.Exists() {
			oneOf("privileged", "baseline", "restricted")(c, level)
		}
	}
}

var plainQuota = regexp.MustCompile(`^((requests\.|limits\.)?(cpu|memory|ephemeral-storage)|` +
	`(requests\.)?(storage|hugepages-.+)|pods|services(\.nodeports|\.loadbalancers)?|` +
	`replicationcontrollers|resourcequotas|secrets|configmaps|persistentvolumeclaims)$`)

func quotaResource(name string) bool {
	return plainQuota.MatchString(name) || (strings.Contains(name, "/") && labelKey.valid(name))
}

func limitRange(c *checker, item object.Node) {
	if !strings.Contains(item.Get("type").Str(), "/") {
		at("type", oneOf("Container", "Pod", "PersistentVolumeClaim"))(c, item)
	}
	when("type", "Pod", onlyWhen("type", is("Container"), "default", "defaultRequest"))(c, item)
	rising := []string{"min", "defaultRequest", "default", "max"}
	for i, lower := range rising {
		if kind := item.Get("type").Str(); kind == "Container" || kind == "Pod" {
			resourceNames(c, item.Get(lower))
		}
		for name, amount := range item.Get(lower).Fields() {
			for _, higher := range rising[i+1:] {
				if bound := item.Get(higher, name); exceeds(amount, bound) {
					c.conflict(amount, bound, "is %s, which is above `%s` of %s", Quote(amount), higher, Quote(bound))
				}
			}
		}
	}
}
