package schema

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

func storageConstraints(t table) {
	volumeMode := oneOf("Filesystem", "Block")
	on[corev1.PersistentVolumeClaim](t, constraints{
		required: need("spec"),
		defaults: defaults{"apiVersion": "v1", "kind": "PersistentVolumeClaim"},
	})
	on[corev1.PersistentVolumeClaimSpec](t, constraints{
		required: need("accessModes"),
		checks:   checks{"accessModes": accessModes, "volumeMode": volumeMode},
		whole: all(at("storageClassName", dnsName.value), func(c *checker, spec object.Node) {
			quantityAboveZero(c, spec.Get("resources", "requests", "storage"))
		}),
		defaults: defaults{"volumeMode": "Filesystem"},
	})
	on[corev1.TypedLocalObjectReference](t, constraints{required: need("kind", "name")})
	on[corev1.TypedObjectReference](t, constraints{required: need("kind", "name")})
	on[corev1.PersistentVolume](t, constraints{required: need("spec")})
	on[corev1.PersistentVolumeSpec](t, constraints{
		required: need("accessModes"),
		checks: checks{
			"accessModes": accessModes, "volumeMode": volumeMode, "storageClassName": dnsName.value,
			"persistentVolumeReclaimPolicy": oneOf("Retain", "Delete", "Recycle"),
		},
		whole:    all(atMostOne(jsonKeys[corev1.PersistentVolumeSource]()...), persistentVolume),
		defaults: defaults{"volumeMode": "Filesystem"},
	})
	on[corev1.VolumeNodeAffinity](t, constraints{required: need("required")})
	on[corev1.LocalVolumeSource](t, constraints{required: need("path"), checks: checks{"path": noBackstep.value}})
	on[corev1.CSIPersistentVolumeSource](t, constraints{required: need("driver", "volumeHandle")})
	on[storagev1.StorageClass](t, constraints{
		required: need("provisioner"),
		checks: checks{
			"provisioner": annotationKey.value, "volumeBindingMode": oneOf("Immediate", "WaitForFirstConsumer"),
		},
		whole:    at("reclaimPolicy", oneOf("Delete", "Retain")),
		defaults: defaults{"reclaimPolicy": "Delete", "volumeBindingMode": "Immediate"},
	})
	on[storagev1.CSIDriverSpec](t, constraints{
		checks:   checks{"fsGroupPolicy": oneOf("ReadWriteOnceWithFSType", "File", "None"), "volumeLifecycleModes": each(oneOf("Persistent", "Ephemeral"))},
		defaults: defaults{"attachRequired": true, "volumeLifecycleModes": []any{"Persistent"}},
	})
}

func accessModes(c *checker, n object.Node) {
	each(oneOf("ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"))(c, n)
	if modes := slices.Compact(n.Strings()); len(modes) > 1 && slices.Contains(modes, "ReadWriteOncePod") {
		c.fail(n, "cannot hold `ReadWriteOncePod` together with another mode")
	}
}

func quantityAboveZero(c *checker, n object.Node) {
	if !n.Exists() {
		c.missing(n)
	} else if size, ok := parseQuantity(n.Scalar()); ok && size.Sign() <= 0 {
		c.fail(n, "must be above zero")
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
