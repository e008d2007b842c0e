package schema

import (
	"math"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

var (
	userID     = between(0, math.MaxInt32)
	sysctlName = syntax{
		"a name such as `net.core.somaxconn`",
		matching(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`),
	}
)

func podConstraints() table {
	profile := constraints{
		required: need("type"),
		checks:   checks{"type": oneOf("RuntimeDefault", "Localhost", "Unconfined")},
		whole: all(
			when("type", "Localhost", with("localhostProfile")),
			onlyWhen("type", is("Localhost"), "localhostProfile"),
		),
	}
	return table{
		reflect.TypeFor[corev1.Pod](): {required: need("spec")},
		reflect.TypeFor[corev1.PodTemplateSpec](): {
			required: need("spec"),
			checks:   checks{"metadata": labelsAndAnnotations},
		},
		reflect.TypeFor[corev1.PodSpec](): {
			required: need("containers"),
			checks: checks{
				"restartPolicy":             oneOf("Always", "OnFailure", "Never"),
				"dnsPolicy":                 oneOf("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
				"preemptionPolicy":          oneOf("PreemptLowerPriority", "Never"),
				"nodeSelector":              labels,
				"activeDeadlineSeconds":     between(1, math.MaxInt32),
				"serviceAccountName":        dnsName.value,
				"nodeName":                  dnsName.value,
				"priorityClassName":         dnsName.value,
				"runtimeClassName":          dnsName.value,
				"hostname":                  dnsLabel.value,
				"subdomain":                 dnsLabel.value,
				"volumes":                   unique("name"),
				"resourceClaims":            unique("name"),
				"topologySpreadConstraints": unique("topologyKey", "whenUnsatisfiable"),
				"schedulingGates":           unique("name"),
				"initContainers":            each(initContainer),
			},
			whole: all(containersOfPod, when("dnsPolicy", "None", hasNameservers), sharedProcesses),
			defaults: defaults{
				"restartPolicy":                 "Always",
				"dnsPolicy":                     "ClusterFirst",
				"schedulerName":                 "default-scheduler",
				"terminationGracePeriodSeconds": int64(30),
				"securityContext":               map[string]any{},
				"serviceAccountName":            sameAs("serviceAccount"),
				"serviceAccount":                sameAs("serviceAccountName"),
			},
		},
		reflect.TypeFor[corev1.PodSecurityContext](): {
			checks: checks{
				"runAsUser":                userID,
				"runAsGroup":               userID,
				"fsGroup":                  userID,
				"supplementalGroups":       each(userID),
				"sysctls":                  unique("name"),
				"fsGroupChangePolicy":      oneOf("OnRootMismatch", "Always"),
				"supplementalGroupsPolicy": oneOf("Merge", "Strict"),
				"seLinuxChangePolicy":      oneOf("Recursive", "MountOption"),
			},
		},
		reflect.TypeFor[corev1.Sysctl](): {
			required: need("name"),
			checks:   checks{"name": sysctlName.value},
		},
		reflect.TypeFor[corev1.SeccompProfile]():  profile,
		reflect.TypeFor[corev1.AppArmorProfile](): profile,
		reflect.TypeFor[corev1.PodDNSConfig](): {
			checks: checks{"nameservers": all(each(ipAddress.value), atMostItems(3)), "searches": atMostItems(32)},
		},
		reflect.TypeFor[corev1.PodDNSConfigOption](): {required: need("name")},
		reflect.TypeFor[corev1.HostAlias](): {
			required: need("ip"),
			checks:   checks{"ip": ipAddress.value, "hostnames": each(dnsName.value)},
		},
		reflect.TypeFor[corev1.PodOS](): {
			required: need("name"),
			checks:   checks{"name": oneOf("linux", "windows")},
		},
		reflect.TypeFor[corev1.PodReadinessGate](): {
			required: need("conditionType"),
			checks:   checks{"conditionType": labelKey.value},
		},
		reflect.TypeFor[corev1.PodSchedulingGate](): {
			required: need("name"),
			checks:   checks{"name": labelKey.value},
		},
		reflect.TypeFor[corev1.PodResourceClaim](): {
			required: need("name"),
			checks:   checks{"name": dnsLabel.value},
		},
	}
}

func hasNameservers(c *checker, spec object.Node) { with("nameservers")(c, spec.Get("dnsConfig")) }

func sharedProcesses(c *checker, spec object.Node) {
	if spec.Get("hostPID").Bool() && spec.Get("shareProcessNamespace").Bool() {
		c.conflict(spec.Get("shareProcessNamespace"), spec.Get("hostPID"), "cannot be on together with `hostPID`")
	}
}

// initContainer refuses what only a container that keeps running can have.
var initContainer = onlyWhen("restartPolicy", is("Always"),
	"livenessProbe", "readinessProbe", "startupProbe", "lifecycle")

// containersOfPod checks what containers share with each other and with their pod.
func containersOfPod(c *checker, spec object.Node) {
	containers := append(spec.Get("containers").Items(), spec.Get("initContainers").Items()...)
	c.distinct(containers, "name")
	c.distinct(spec.Find("containers[].ports[]"), "hostPort", "protocol", "hostIP")
	volumes := spec.Find("volumes[].name")
	if spec.Object.Kind == "StatefulSet" {
		volumes = append(volumes, spec.Object.Root().Find("spec.volumeClaimTemplates[].metadata.name")...)
	}
	for _, container := range containers {
		for _, name := range append(container.Find("volumeMounts[].name"), container.Find("volumeDevices[].name")...) {
			c.refers(name, volumes, spec.Get("volumes"), "volume")
		}
		for _, name := range container.Find("resources.claims[].name") {
			c.refers(name, spec.Find("resourceClaims[].name"), spec.Get("resourceClaims"), "resource claim")
		}
	}
	if spec.Get("hostNetwork").Bool() {
		for _, p := range spec.Find("containers[].ports[]") {
			host, own := p.Get("hostPort"), p.Get("containerPort")
			if !isZero(host.Value) && host.Scalar() != own.Scalar() {
				c.conflict(host, own, "must equal `containerPort` on the host's network")
			}
		}
	}
}

// refers checks that a name is one of those that a list of the pod declares.
func (c *checker) refers(name object.Node, declared []object.Node, list object.Node, what string) {
	var names []string
	for _, n := range declared {
		if !n.Known() || n.Str() == "" {
			return
		}
		names = append(names, n.Str())
	}
	checkable := name.Str() != "" && name.Known() && list.Known()
	if !checkable || slices.Contains(names, name.Str()) || injectsVolumes(name.Object) {
		return
	}
	text := "names " + Quote(name) + ", and the pod has no such " + what
	fault := Fault{At: name, Also: []object.Node{list}, Code: "undeclared", Text: text}
	if near := spelling.Nearest(name.Str(), names); near != "" {
		fault.Value = near
	}
	c.faults = append(c.faults, fault)
}

// injectsVolumes reports whether a webhook may add volumes before validation, which it does only to a bare Pod.
func injectsVolumes(o *object.Object) bool {
	return o.Kind == "Pod" && slices.ContainsFunc(o.Get("metadata", "annotations").Keys(), func(key string) bool {
		return strings.Contains(key, "inject")
	})
}
