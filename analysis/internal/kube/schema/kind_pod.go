package schema

import (
	"math"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

var (
	userID     = between(0, math.MaxInt32)
	sysctlName = syntax{"a name such as `net.core.somaxconn`", regexp.MustCompile(`^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$`).MatchString}
)

func podConstraints(t table) {
	on[corev1.Pod](t, constraints{required: need("spec")})
	on[corev1.PodTemplateSpec](t, constraints{required: need("spec"), checks: checks{"metadata": labelsAndAnnotations}})
	on[corev1.PodSpec](t, constraints{
		required: need("containers"),
		checks: checks{
			"restartPolicy": oneOf("Always", "OnFailure", "Never"), "dnsPolicy": oneOf("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
			"preemptionPolicy": oneOf("PreemptLowerPriority", "Never"), "nodeSelector": labels, "activeDeadlineSeconds": between(1, math.MaxInt32),
			"serviceAccountName": dnsName.value, "nodeName": dnsName.value, "priorityClassName": dnsName.value, "runtimeClassName": dnsName.value,
			"hostname": dnsLabel.value, "subdomain": dnsLabel.value, "volumes": unique("name"), "resourceClaims": unique("name"),
			"topologySpreadConstraints": unique("topologyKey", "whenUnsatisfiable"), "schedulingGates": unique("name"),
			"initContainers": each(initContainer),
		},
		whole: all(containersOfPod, when("dnsPolicy", "None", func(c *checker, n object.Node) { with("nameservers")(c, n.Get("dnsConfig")) }), sharedProcesses),
		defaults: defaults{
			"restartPolicy": "Always", "dnsPolicy": "ClusterFirst", "schedulerName": "default-scheduler", "terminationGracePeriodSeconds": int64(30),
			"securityContext": map[string]any{}, "serviceAccountName": sameAs("serviceAccount"), "serviceAccount": sameAs("serviceAccountName"),
		},
	})
	on[corev1.PodSecurityContext](t, constraints{checks: checks{
		"runAsUser": userID, "runAsGroup": userID, "fsGroup": userID, "supplementalGroups": each(userID), "sysctls": unique("name"),
		"fsGroupChangePolicy": oneOf("OnRootMismatch", "Always"), "supplementalGroupsPolicy": oneOf("Merge", "Strict"),
		"seLinuxChangePolicy": oneOf("Recursive", "MountOption"),
	}})
	on[corev1.Sysctl](t, constraints{required: need("name"), checks: checks{"name": sysctlName.value}})
	profile := constraints{
		required: need("type"),
		checks:   checks{"type": oneOf("RuntimeDefault", "Localhost", "Unconfined")},
		whole:    all(when("type", "Localhost", with("localhostProfile")), onlyWhen("type", is("Localhost"), "localhostProfile")),
	}
	on[corev1.SeccompProfile](t, profile)
	on[corev1.AppArmorProfile](t, profile)
	on[corev1.PodDNSConfig](t, constraints{checks: checks{"nameservers": all(each(ipAddress.value), atMostItems(3)), "searches": atMostItems(32)}})
	on[corev1.PodDNSConfigOption](t, constraints{required: need("name")})
	on[corev1.HostAlias](t, constraints{required: need("ip"), checks: checks{"ip": ipAddress.value, "hostnames": each(dnsName.value)}})
	on[corev1.PodOS](t, constraints{required: need("name"), checks: checks{"name": oneOf("linux", "windows")}})
	on[corev1.PodReadinessGate](t, constraints{required: need("conditionType"), checks: checks{"conditionType": labelKey.value}})
	on[corev1.PodSchedulingGate](t, constraints{required: need("name"), checks: checks{"name": labelKey.value}})
	on[corev1.PodResourceClaim](t, constraints{required: need("name"), checks: checks{"name": dnsLabel.value}})
}

func atMostItems(most int) check {
	return func(c *checker, n object.Node) {
		if len(n.Items()) > most {
			c.fail(n, "may have at most %d items", most)
		}
	}
}

func sharedProcesses(c *checker, spec object.Node) {
	if spec.Get("hostPID").Bool() && spec.Get("shareProcessNamespace").Bool() {
		c.conflict(spec.Get("shareProcessNamespace"), spec.Get("hostPID"), "cannot be on together with `hostPID`")
	}
}

// initContainer refuses what only a container that keeps running can have.
var initContainer = onlyWhen("restartPolicy", is("Always"), "livenessProbe", "readinessProbe", "startupProbe", "lifecycle")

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
			if host, own := p.Get("hostPort"), p.Get("containerPort"); !isZero(host.Value) && host.Scalar() != own.Scalar() {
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
	if name.Str() == "" || !name.Known() || !list.Known() || slices.Contains(names, name.Str()) || injectsVolumes(name.Object) {
		return
	}
	fault := Fault{At: name, Also: []object.Node{list}, Code: "undeclared", Text: "names " + Quote(name) + ", and the pod has no such " + what}
	if near := spelling.Nearest(name.Str(), names); near != "" {
		fault.Value = near
	}
	c.faults = append(c.faults, fault)
}

// injectsVolumes reports whether a webhook may add volumes before validation, which it does only to a bare Pod.
func injectsVolumes(o *object.Object) bool {
	return o.Kind == "Pod" && slices.ContainsFunc(o.Get("metadata", "annotations").Keys(), func(key string) bool { return strings.Contains(key, "inject") })
}
