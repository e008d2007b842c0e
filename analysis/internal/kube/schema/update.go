package schema

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// immutableFields lists, by built-in kind, the fields that never change once an object exists.
var immutableFields = map[string][]string{
	"Deployment":  {"spec.selector"},
	"DaemonSet":   {"spec.selector"},
	"ReplicaSet":  {"spec.selector"},
	"StatefulSet": {"spec.selector", "spec.serviceName", "spec.podManagementPolicy", "spec.volumeClaimTemplates"},
	"Job": {
		"spec.selector", "spec.completionMode", "spec.podFailurePolicy", "spec.backoffLimitPerIndex",
		"spec.managedBy", "spec.successPolicy",
	},
	"RoleBinding":        {"roleRef"},
	"ClusterRoleBinding": {"roleRef"},
	"Secret":             {"type"},
	"PersistentVolumeClaim": {
		"spec.accessModes", "spec.volumeMode", "spec.selector", "spec.dataSource", "spec.dataSourceRef",
	},
	"PersistentVolume":         {"spec.volumeMode"},
	"StorageClass":             {"provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"},
	"VolumeAttributesClass":    {"driverName", "parameters"},
	"CSIDriver":                {"spec.attachRequired", "spec.volumeLifecycleModes"},
	"PriorityClass":            {"value", "preemptionPolicy"},
	"RuntimeClass":             {"handler"},
	"IngressClass":             {"spec.controller"},
	"EndpointSlice":            {"addressType"},
	"ResourceQuota":            {"spec.scopes"},
	"ResourceClaim":            {"spec"},
	"ResourceClaimTemplate":    {"spec"},
	"CustomResourceDefinition": {"spec.scope", "spec.names.kind"},
}

// immutableOnceSet lists the fields that the cluster may fill in, so that adding one need not change it.
var immutableOnceSet = map[string][]string{
	"PersistentVolumeClaim": {"spec.storageClassName", "spec.volumeName"},
	"PersistentVolume":      {"spec.nodeAffinity"},
}

// update is the step between two versions of a built-in object.
type update struct {
	checker
	before, after *object.Object
}

// CheckBuiltInUpdate returns the reasons why the API server would not turn one valid built-in object into another.
func CheckBuiltInUpdate(before, after *object.Object) []Fault {
	// Two API versions cannot be compared, except in RBAC: fields move between the versions of a resource claim,
	// and the betas of workloads had other defaults.
	sameFields := before.APIVersion == after.APIVersion || after.Group == "rbac.authorization.k8s.io"
	if builtInType(after.APIVersion, after.Kind) == nil || !sameFields {
		return nil
	}
	u := &update{before: before, after: after}
	for _, field := range immutableFields[after.Kind] {
		u.mustKeep(field)
	}
	for _, field := range immutableOnceSet[after.Kind] {
		if before.Root().At(pathOf(field)).Exists() {
			u.mustKeep(field)
		}
	}
	switch after.Kind {
	case "Job":
		u.job()
	case "Pod":
		u.mustKeep("spec",
			"image", "activeDeadlineSeconds", "tolerations", "terminationGracePeriodSeconds", "schedulingGates")
	case "Service":
		u.service()
	case CRDKind:
		u.storedVersion()
	case "ConfigMap", "Secret":
		u.immutableData()
	case "PersistentVolumeClaim":
		u.mustKeep("spec.resources", "storage")
		size := pathOf("spec.resources.requests.storage")
		if was, now := before.Root().At(size), after.Root().At(size); exceeds(was, now) {
			u.fail(now, "cannot shrink from %s to %s", Quote(was), Quote(now))
		}
	case "PersistentVolume":
		for _, source := range jsonKeys[corev1.PersistentVolumeSource]() {
			u.mustKeep("spec."+source, "controllerExpandSecretRef")
		}
	}
	return u.faults
}

func pathOf(dotted string) object.Path { return object.Keys(strings.Split(dotted, ".")...) }

// mustKeep reports a field that differs, unless it does so only under one of the mutable keys.
func (u *update) mustKeep(field string, mutable ...string) {
	isMutable := func(step object.Step) bool { return slices.Contains(mutable, step.Key) }
	changed := slices.DeleteFunc(differences(u.before, u.after, pathOf(field)), func(path object.Path) bool {
		// The server restores a service account that is left out from the copy under its old key.
		restored := strings.HasPrefix(path.LastKey(), "serviceAccount") &&
			!u.after.PodTemplate().Get("spec", "serviceAccountName").Exists()
		return restored || slices.ContainsFunc(path, isMutable)
	})
	if len(changed) > 0 {
		u.refuse(field, changed)
	}
}

func (u *update) refuse(field string, changed []object.Path) {
	was, now := u.before.Root().At(changed[0]), u.after.Root().At(changed[0])
	step := "changes"
	switch {
	case !was.Exists():
		step = "is added"
	case !now.Exists():
		step = "is removed"
	case !now.IsMap() && !now.IsList() && Quote(was) != Quote(now):
		step = "goes from " + Quote(was) + " to " + Quote(now)
	}
	fault := Fault{At: now, Code: field, Text: step + ", and it is immutable"}
	if changed[0].String() != field {
		fault.Text = step + ", and `" + field + "` is immutable"
	}
	for _, path := range changed[1:] {
		fault.Also = append(fault.Also, u.after.Root().At(path))
	}
	u.faults = append(u.faults, fault)
}

func (u *update) job() {
	if u.before.Get("spec", "suspend").Bool() {
		u.mustKeep("spec.template",
			"metadata", "nodeSelector", "nodeAffinity", "affinity", "tolerations", "schedulingGates")
	} else {
		u.mustKeep("spec.template")
	}
	if u.after.Get("spec", "completionMode").Str() != "Indexed" && u.after.Get("spec", "completions").Exists() {
		u.mustKeep("spec.completions")
	}
}

func (u *update) service() {
	was, now := u.before.Get("spec"), u.after.Get("spec")
	if was.Get("type").Str() == "ExternalName" || now.Get("type").Str() == "ExternalName" {
		return
	}
	// An address that is left out is kept, and one that is written out may be the one that the Service has.
	address := now.Get("clusterIP").Str()
	writtenOnBothSides := address != "" && was.Get("clusterIP").Str() != ""
	if address == "None" || writtenOnBothSides {
		u.mustKeep("spec.clusterIP")
	}
	kind := now.Get("type")
	if staysHeadless(u.before, u.after) && (kind.Str() == "NodePort" || kind.Str() == "LoadBalancer") {
		u.fail(kind, "cannot become %s, since the running Service stays headless", Quote(kind))
	}
	if was.Get("type").Str() == "LoadBalancer" && now.Get("type").Str() == "LoadBalancer" {
		u.mustKeep("spec.loadBalancerClass")
		if !isZero(was.Get("healthCheckNodePort").Value) && !isZero(now.Get("healthCheckNodePort").Value) {
			u.mustKeep("spec.healthCheckNodePort")
		}
	}
}

// storedVersion refuses a definition without the version that objects have been stored in until now.
// Older ones may be in status.storedVersions too, but git does not show that.
func (u *update) storedVersion() {
	versions := u.after.Get("spec", "versions")
	for _, version := range u.before.Get("spec", "versions").Items() {
		name := version.Get("name")
		keepsIt := func(n object.Node) bool { return n.Str() == name.Str() || !n.Known() }
		if version.Get("storage").Bool() && name.Known() && !slices.ContainsFunc(versions.Find("[].name"), keepsIt) {
			u.faults = append(u.faults, Fault{
				At: versions, Code: "stored version",
				Text: "drops " + Quote(name) + ", in which its objects are stored. Keep that version listed until " +
					"they are migrated and it has left `status.storedVersions`",
			})
		}
	}
}

func (u *update) immutableData() {
	if !u.before.Get("immutable").Bool() {
		return
	}
	u.mustKeep("immutable")
	was, now := payload(u.before), payload(u.after)
	either := maps.Clone(was)
	maps.Copy(either, now)
	for _, key := range slices.Sorted(maps.Keys(either)) {
		differs := was[key].Text != now[key].Text || was[key].Field.Written() != now[key].Field.Written()
		if differs && was[key].Field.Known() && now[key].Field.Known() {
			u.fail(u.after.Root().At(either[key].Field.Path()), "changes, and the object is marked `immutable`")
			return
		}
	}
}
