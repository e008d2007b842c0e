package schema

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

func containerConstraints(t table) {
	singleSuccess := at("successThreshold", between(0, 1))
	on[corev1.Container](t, constraints{
		required: need("name", "image"),
		checks: checks{
			"name": dnsLabel.value, "imagePullPolicy": oneOf("Always", "IfNotPresent", "Never"),
			"terminationMessagePolicy": oneOf("File", "FallbackToLogsOnError"), "restartPolicy": oneOf("Always", "OnFailure", "Never"),
			"ports": unique("name"), "volumeMounts": unique("mountPath"), "livenessProbe": singleSuccess, "startupProbe": singleSuccess,
			"readinessProbe": at("terminationGracePeriodSeconds", forbidden("in a readiness probe")),
		},
		whole:    mountPropagation,
		defaults: defaults{"terminationMessagePath": "/dev/termination-log", "terminationMessagePolicy": "File", "imagePullPolicy": computed(pullPolicy)},
	})
	on[corev1.ContainerPort](t, constraints{
		required: need("containerPort"),
		checks:   checks{"name": portName.value, "containerPort": portNumber, "hostPort": portNumber, "protocol": protocol},
		defaults: defaults{"protocol": "TCP"},
	})
	on[corev1.ContainerResizePolicy](t, constraints{
		required: need("resourceName", "restartPolicy"),
		checks:   checks{"resourceName": oneOf("cpu", "memory"), "restartPolicy": oneOf("NotRequired", "RestartContainer")},
	})
	on[corev1.VolumeMount](t, constraints{
		required: need("name", "mountPath"),
		checks: checks{
			"subPath": relativePath.value, "subPathExpr": relativePath.value, "mountPropagation": oneOf("None", "HostToContainer", "Bidirectional"),
			"recursiveReadOnly": oneOf("Disabled", "IfPossible", "Enabled"),
		},
		whole: atMostOne("subPath", "subPathExpr"),
	})
	on[corev1.VolumeDevice](t, constraints{required: need("name", "devicePath")})
	on[corev1.ResourceRequirements](t, constraints{checks: checks{"limits": computeResources, "requests": computeResources}, whole: requestsWithinLimits})
	on[corev1.SecurityContext](t, constraints{
		checks: checks{"runAsUser": userID, "runAsGroup": userID, "procMount": oneOf("Default", "Unmasked")},
		whole:  escalation,
	})
	environmentConstraints(t)
	probeConstraints(t)
}

func environmentConstraints(t table) {
	on[corev1.EnvVar](t, constraints{required: need("name"), checks: checks{"name": envName.value}, whole: atMostOne("value", "valueFrom")})
	on[corev1.EnvVarSource](t, constraints{
		checks: checks{"fieldRef": at("fieldPath", podField("spec.nodeName", "spec.serviceAccountName", "status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"))},
		whole:  exactlyOne("secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"),
	})
	on[corev1.EnvFromSource](t, constraints{checks: checks{"prefix": envName.value}, whole: exactlyOne("configMapRef", "secretRef")})
	key := constraints{required: need("name", "key"), checks: checks{"name": dnsName.value, "key": dataKey.value}}
	on[corev1.SecretKeySelector](t, key)
	on[corev1.ConfigMapKeySelector](t, key)
	source := constraints{required: need("name"), checks: checks{"name": syntax{dnsName.wanted, func(name string) bool {
		return dnsName.valid(strings.TrimSuffix(name, "-"))
	}}.value}}
	on[corev1.SecretEnvSource](t, source)
	on[corev1.ConfigMapEnvSource](t, source)
	on[corev1.ObjectFieldSelector](t, constraints{required: need("fieldPath"), checks: checks{"apiVersion": oneOf("v1")}, defaults: defaults{"apiVersion": "v1"}})
	on[corev1.ResourceFieldSelector](t, constraints{required: need("resource"), checks: checks{"resource": syntax{
		"a request or limit such as `limits.memory`", regexp.MustCompile(`^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.+)$`).MatchString,
	}.value}})
}

func probeConstraints(t table) {
	on[corev1.Probe](t, constraints{
		checks: checks{
			"initialDelaySeconds": notNegative, "timeoutSeconds": notNegative, "periodSeconds": notNegative,
			"successThreshold": notNegative, "failureThreshold": notNegative, "terminationGracePeriodSeconds": positive,
		},
		whole:    exactlyOne("httpGet", "tcpSocket", "exec", "grpc"),
		defaults: defaults{"timeoutSeconds": int64(1), "periodSeconds": int64(10), "successThreshold": int64(1), "failureThreshold": int64(3)},
	})
	on[corev1.LifecycleHandler](t, constraints{whole: exactlyOne("exec", "httpGet", "tcpSocket", "sleep")})
	on[corev1.ExecAction](t, constraints{required: need("command")})
	on[corev1.SleepAction](t, constraints{checks: checks{"seconds": notNegative}})
	on[corev1.TCPSocketAction](t, constraints{required: need("port"), checks: checks{"port": port}})
	on[corev1.GRPCAction](t, constraints{required: need("port"), checks: checks{"port": portNumber}})
	on[corev1.HTTPGetAction](t, constraints{
		required: need("port"), checks: checks{"port": port, "scheme": oneOf("HTTP", "HTTPS")}, defaults: defaults{"scheme": "HTTP", "path": "/"},
	})
	on[corev1.HTTPHeader](t, constraints{required: need("name"), checks: checks{"name": headerName.value}})
}

func forbidden(where string) check {
	return func(c *checker, n object.Node) { c.fail(n, "may not be set %s", where) }
}

func pullPolicy(container object.Node) any {
	if image := object.ParseImage(container.Get("image").Str()); image.Tag == "latest" || image.Tag == "" && image.Digest == "" {
		return "Always"
	}
	return "IfNotPresent"
}

var oneLabel = regexp.MustCompile(`^metadata\.(labels|annotations)\['.+'\]$`)

// podField checks a path of the downward API.
func podField(more ...string) check {
	listed := oneOf(append(is("metadata.name", "metadata.namespace", "metadata.uid"), more...)...)
	return func(c *checker, n object.Node) {
		// The server still reads spec.host as spec.nodeName.
		if !oneLabel.MatchString(n.Str()) && n.Str() != "spec.host" {
			listed(c, n)
		}
	}
}

func mountPropagation(c *checker, container object.Node) {
	privileged := container.Get("securityContext", "privileged")
	for _, n := range container.Find("volumeMounts[].mountPropagation") {
		if n.Str() == "Bidirectional" && !privileged.Bool() {
			c.conflict(n, privileged, "may be `Bidirectional` only in a privileged container")
		}
	}
}

func escalation(c *checker, context object.Node) {
	allowed := context.Get("allowPrivilegeEscalation")
	if allowed.Value != false {
		return
	}
	if context.Get("privileged").Bool() {
		c.conflict(allowed, context.Get("privileged"), "cannot be false in a privileged container")
	}
	if added := context.Get("capabilities", "add"); slices.Contains(added.Strings(), "CAP_SYS_ADMIN") {
		c.conflict(allowed, added, "cannot be false in a container that adds `CAP_SYS_ADMIN`")
	}
}

var standardResources = []string{"cpu", "memory", "ephemeral-storage"}

var computeResources = all(resourceNames, quantitiesNotNegative)

func resourceNames(c *checker, list object.Node) {
	for name, amount := range list.Fields() {
		if strings.Contains(name, "/") || strings.HasPrefix(name, "hugepages-") || slices.Contains(standardResources, name) || object.HasPlaceholder(name) {
			continue
		}
		fault := Fault{At: amount, Code: "resource", Text: "is not a resource: a container has " + Alternatives(standardResources) + ", or a name with a domain"}
		if near := spelling.Nearest(name, standardResources); near != "" && !list.Get(near).Exists() {
			fault.Places = []object.Path{list.Path().Child(near)}
		}
		c.faults = append(c.faults, fault)
	}
}

func quantitiesNotNegative(c *checker, list object.Node) {
	for _, amount := range list.Fields() {
		quantityNotNegative(c, amount)
	}
}

func quantityNotNegative(c *checker, n object.Node) {
	if quantity, ok := parseQuantity(n.Scalar()); ok && quantity.Sign() < 0 {
		c.fail(n, "must not be negative")
	}
}

// Exceeds reports whether both fields hold quantities, and the first is the greater.
func Exceeds(a, b object.Node) bool {
	first, okA := parseQuantity(a.Scalar())
	second, okB := parseQuantity(b.Scalar())
	return okA && okB && first.Cmp(second) > 0
}

func requestsWithinLimits(c *checker, resources object.Node) {
	for name, request := range resources.Get("requests").Fields() {
		limit := resources.Get("limits", name)
		exclusive := strings.HasPrefix(name, "hugepages-") || strings.Contains(name, "/") && !strings.Contains(name, "kubernetes.io/")
		switch {
		case Exceeds(request, limit):
			c.conflict(request, limit, "is %s, which is above its limit of %s", Quote(request), Quote(limit))
		case exclusive && (!limit.Written() || Exceeds(limit, request)):
			c.conflict(request, limit, "needs an equal limit, since this resource cannot be overcommitted")
		}
	}
}
