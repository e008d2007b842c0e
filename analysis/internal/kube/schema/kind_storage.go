package schema

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func storageConstraints() table {
	volumeMode := oneOf("Filesystem", "Block")
	return table{
		reflect.TypeFor[corev1.PersistentVolumeClaim](): {
			required: need("spec"),
			defaults: defaults{"apiVersion": "v1", "kind": "PersistentVolumeClaim"},
		},
		reflect.TypeFor[corev1.PersistentVolumeClaimSpec](): {
			required: need("accessModes"),
			checks:   checks{"accessModes": accessModes, "volumeMode": volumeMode},
			whole:    all(at("storageClassName", dnsName.value), requestsStorage),
			defaults: defaults{"volumeMode": "Filesystem"},
		},
		reflect.TypeFor[corev1.TypedLocalObjectReference](): {required: need("kind", "name")},
		reflect.TypeFor[corev1.TypedObjectReference]():      {required: need("kind", "name")},
		reflect.TypeFor[corev1.PersistentVolume]():          {required: need("spec")},
		reflect.TypeFor[corev1.PersistentVolumeSpec](): {
			required: need("accessModes"),
			checks: checks{
				"accessModes":                   accessModes,
				"volumeMode":                    volumeMode,
				"storageClassName":              dnsName.value,
				"persistentVolumeReclaimPolicy": oneOf("Retain", "Delete", "Recycle"),
			},
			whole:    all(atMostOne(jsonKeys[corev1.PersistentVolumeSource]()...), persistentVolume),
			defaults: defaults{"volumeMode": "Filesystem"},
		},
		reflect.TypeFor[corev1.VolumeNodeAffinity](): {required: need("required")},
		reflect.TypeFor[corev1.LocalVolumeSource](): {
			required: need("path"),
			checks:   checks{"path": noBackstep.value},
		},
		reflect.TypeFor[corev1.CSIPersistentVolumeSource](): {required: need("driver", "volumeHandle")},
		reflect.TypeFor[storagev1.StorageClass](): {
			required: need("provisioner"),
			checks: checks{
				"provisioner":       annotationKey.value,
				"volumeBindingMode": oneOf("Immediate", "WaitForFirstConsumer"),
			},
			whole:    at("reclaimPolicy", oneOf("Delete", "Retain")),
			defaults: defaults{"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
		},
		reflect.TypeFor[storagev1.CSIDriverSpec](): {
			checks: checks{
				"fsGroupPolicy":        oneOf("ReadWriteOnceWithFSType", "File", "None"),
				"volumeLifecycleModes": each(oneOf("Persistent", "Ephemeral")),
			},
			defaults: defaults{"attachRequired": true, "volumeLifecycleModes": []any{"Persistent"}},
		},
	}
}

func requestsStorage(c *checker, spec object.Node) {
	quantityAboveZero(c, spec.Get("resources", "requests", "storage"))
}

func accessModes(c *checker, n object.Node) {
	each(oneOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"))(c, n)
	if modes := slices.Compact(n.Strings()); len(modes) > 1 && slices.Contains(modes, "ReadWriteOncePod") {
		c.fail(n, "cannot hold `ReadWriteOncePod` together with another mode")
	}
}

func persistentVolume(c *checker, spec object.Node) {
	quantityAboveZero(c, spec.Get("capacity", "storage"))
	if len(written(spec, jsonKeys[corev1.PersistentVolumeSource]())) == 0 {
		c.fail(spec, "needs a source, such as `csi` or `nfs`")
	}
	if spec.Get("local").Exists() {
		with("nodeAffinity")(c, spec)
	}
}
