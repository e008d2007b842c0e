package schema

import (
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// jsonKeys lists the fields of a struct of which only one may be set.
func jsonKeys[T any]() []string {
	var keys []string
	for field := range reflect.TypeFor[T]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}

func volumeConstraints(t table) {
	mode := between(0, 0o777)
	modes, usualMode := checks{"defaultMode": mode}, defaults{"defaultMode": int64(0o644)}
	file := checks{"path": relativePath.value, "mode": mode}
	on[corev1.Volume](t, constraints{
		required: need("name"), checks: checks{"name": dnsLabel.value}, whole: atMostOne(jsonKeys[corev1.VolumeSource]()...),
		defaults: defaults{"emptyDir": computed(emptyDirByDefault)},
	})
	on[corev1.KeyToPath](t, constraints{required: need("key", "path"), checks: file})
	on[corev1.SecretVolumeSource](t, constraints{required: need("secretName"), checks: modes, defaults: usualMode})
	on[corev1.ConfigMapVolumeSource](t, constraints{required: need("name"), checks: modes, defaults: usualMode})
	on[corev1.ProjectedVolumeSource](t, constraints{checks: modes, defaults: usualMode})
	on[corev1.DownwardAPIVolumeSource](t, constraints{checks: modes, defaults: usualMode})
	on[corev1.DownwardAPIVolumeFile](t, constraints{
		required: need("path"), checks: file,
		whole: all(exactlyOne("fieldRef", "resourceFieldRef"), at("resourceFieldRef", with("containerName")),
			at("fieldRef.fieldPath", podField("metadata.labels", "metadata.annotations"))),
	})
	on[corev1.VolumeProjection](t, constraints{whole: atMostOne(jsonKeys[corev1.VolumeProjection]()...)})
	on[corev1.SecretProjection](t, constraints{required: need("name")})
	on[corev1.ConfigMapProjection](t, constraints{required: need("name")})
	on[corev1.ServiceAccountTokenProjection](t, constraints{
		required: need("path"), checks: checks{"path": relativePath.value, "expirationSeconds": between(600, 1<<32)},
		defaults: defaults{"expirationSeconds": int64(3600)},
	})
	on[corev1.EmptyDirVolumeSource](t, constraints{checks: checks{"sizeLimit": quantityNotNegative}})
	on[corev1.HostPathVolumeSource](t, constraints{
		required: need("path"), checks: checks{"path": noBackstep.value}, defaults: defaults{"type": ""},
		whole: at("type", oneOf("Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice")),
	})
	on[corev1.PersistentVolumeClaimVolumeSource](t, constraints{required: need("claimName")})
	on[corev1.NFSVolumeSource](t, constraints{required: need("server", "path"), checks: checks{"path": absolutePath.value}})
	on[corev1.CSIVolumeSource](t, constraints{required: need("driver")})
	on[corev1.EphemeralVolumeSource](t, constraints{required: need("volumeClaimTemplate")})
	on[corev1.PersistentVolumeClaimTemplate](t, constraints{required: need("spec"), checks: checks{"metadata": labelsAndAnnotations}})
}

func emptyDirByDefault(volume object.Node) any {
	if len(written(volume, jsonKeys[corev1.VolumeSource]())) > 0 {
		return nil
	}
	return map[string]any{}
}
