package rollout

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/diff/difftest"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// example is a change with what one rule says of head: for each problem, its severity and a part of its message.
type example struct {
	name string
	// stays is in a unit that the change does not reach.
	stays, before, after string
	want                 []string
}

func run(t *testing.T, id string, examples []example) {
	t.Helper()
	rule := Family.Rules[slices.IndexFunc(Family.Rules, func(r *rules.Rule) bool { return r.ID == id })]
	for _, e := range examples {
		delta := difftest.Delta(t, difftest.Unit{Before: e.before, After: e.after},
			difftest.Unit{ID: "platform", Before: e.stays, After: e.stays})
		var got []string
		rule.Check(&rules.Pass{
			Rule: rule, Base: delta.Base, Head: delta.Head, OriginalBase: delta.Base,
			Changes: delta.Changes, Units: delta.Units,
			Note: func(text string) { got = append(got, "skipped "+text) },
			Report: func(p model.Problem) {
				got = append(got, fmt.Sprint(cmp.Or(p.Severity, rule.Severity), " ", p.Message))
			},
		})
		if !slices.EqualFunc(got, e.want, func(said, wanted string) bool {
			severity, part, _ := strings.Cut(wanted, " ")
			return strings.HasPrefix(said, severity) && strings.Contains(said, part)
		}) {
			t.Errorf("%s: got %q, want %q", e.name, got, e.want)
		}
	}
}

func says(problems ...string) []string { return problems }

var versions = map[string]string{
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "Job": "batch/v1",
	"Rollout": "argoproj.io/v1alpha1", "PodDisruptionBudget": "policy/v1", "ScaledObject": "keda.sh/v1alpha1",
	"HorizontalPodAutoscaler": "autoscaling/v2", "StorageClass": "storage.k8s.io/v1",
}

func manifest(kind, name, rest string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\n%s\n---\n",
		cmp.Or(versions[kind], "v1"), kind, name, rest)
}

// workload is called shop. Each part is empty, or fields that end in a comma.
func workload(kind, spec, pod, container string) string {
	return manifest(kind, "shop", fmt.Sprintf("spec: {%s template: {metadata: {labels: {app: shop}}, "+
		"spec: {%s containers: [{%s name: app, image: 'shop:1'}]}}}", spec, pod, container))
}

func deployment(spec, pod, container string) string {
	return workload("Deployment", spec, pod, container)
}

func autoscaler(kind, spec string) string {
	return manifest(kind, "shop",
		"spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}, "+spec+"}")
}

func TestProbePorts(t *testing.T) {
	const probe = "readinessProbe: {httpGet: {port: http}},"
	with := func(container string) string { return deployment("", "", container) }
	run(t, "probe-port-missing", []example{
		{name: "declared", after: with(probe + "ports: [{name: http, containerPort: 80}],")},
		{name: "a number", after: with("readinessProbe: {tcpSocket: {port: 80}},")},
		{name: "an unknown name", after: with(probe + "ports: [{name: '${PORT}', containerPort: 80}],")},
		{name: "Istio's gateway", after: strings.Replace(with(probe), "shop:1", "auto", 1)},
		{name: "no ports", after: with(probe), want: says("error never ready")},
		{name: "a sidecar's port", want: says("error readiness probe of container `app`"), after: deployment("",
			"initContainers: [{name: proxy, image: p, ports: [{name: http, containerPort: 80}]}],", probe)},
		{name: "liveness", after: with("livenessProbe: {tcpSocket: {port: web}},"), want: says("warning never run")},
		{name: "hooks", after: with("lifecycle: {postStart: {httpGet: {port: a}}, preStop: {httpGet: {port: b}}},"),
			want: says("error killed", "warning stops without")},
	})
}

func TestContainers(t *testing.T) {
	const nonRoot, declared = "securityContext: {runAsNonRoot: true},", "ports: [{containerPort: 80}],"
	const port = declared + "readinessProbe: {tcpSocket: {port: 80}},"
	beside := func(more string) string { return "initContainers: [{" + more + port + " name: proxy, image: p}]," }
	run(t, "container-cannot-start", []example{
		{name: "root", after: deployment("", nonRoot, "securityContext: {runAsUser: 0},"), want: says("error kubelet")},
		{name: "root allowed", after: deployment("", nonRoot, "securityContext: {runAsUser: 0, runAsNonRoot: false},")},
		{name: "mount", after: deployment("", "", "volumeMounts: [{name: v, mountPath: /}],"), want: says("error `/`")},
		{name: "a line", after: deployment("", "", "command: ['sh -c run'],"), want: says("warning No shell")},
		{name: "a script", after: deployment("", "", "command: [sh, -c, 'run it'],")},
		{name: "Windows", after: deployment("", "", `command: ['C:\Program Files\a.exe'],`)},
		{name: "one port", after: deployment("", beside("restartPolicy: Always,"), port),
			want: says("warning Port 80")},
		{name: "only declared", after: deployment("", beside("restartPolicy: Always,"), declared)},
		{name: "one after the other", after: deployment("", beside(""), port)},
		{name: "a proxy", after: deployment("", beside("restartPolicy: Always, args: ['127.0.0.1:80'],"), port)},
	})
}

func TestBudgets(t *testing.T) {
	budget := func(name, spec string) string {
		return manifest(budgetKind, name, "spec: {selector: {matchLabels: {app: shop}}, "+spec+"}")
	}
	replicas := func(count string) string { return deployment("replicas: "+count+",", "", "") }
	two, none := budget("shop", "minAvailable: 2"), budget("shop", "maxUnavailable: 0%")
	run(t, "budget-blocks-drain", []example{
		{name: "room", stays: two, after: replicas("3")},
		{name: "scaled down", stays: two, before: replicas("3"), after: replicas("2"),
			want: says("warning 2 replicas")},
		{name: "stopped", stays: none, after: replicas("0")},
		{name: "an unknown count", stays: two, after: replicas("'${COUNT}'")},
		{name: "a share rounds up", after: replicas("3") + budget("shop", "minAvailable: 67%"),
			want: says("warning 67%")},
		{name: "a smaller share", after: replicas("3") + budget("shop", "minAvailable: 66%")},
		{name: "none unavailable", after: none, want: says("warning no eviction")},
		{name: "pods out of sight", after: two},
		{name: "a Job", after: none + workload("Job", "", "", "")},
		{name: "two workloads", stays: two + workload("StatefulSet", "", "", ""), after: replicas("2")},
		{name: "a Rollout", stays: two, after: workload("Rollout", "replicas: 2,", "", ""),
			want: says("warning Rollout")},
		{name: "autoscaled above", stays: two + replicas("1"),
			after: autoscaler("HorizontalPodAutoscaler", "minReplicas: 3")},
		{name: "autoscaled down", stays: two + replicas("5"), want: says("warning when it is scaled down"),
			after: autoscaler("ScaledObject", "minReplicaCount: 2")},
		{name: "two budgets", stays: two + replicas("5"), after: budget("all", "maxUnavailable: 1"),
			want: says("warning `all` and `shop`")},
	})
}

func TestQuotas(t *testing.T) {
	const cpu = "resources: {requests: {cpu: 200m}},"
	quota := func(spec string) string { return manifest("ResourceQuota", "team", "spec: {"+spec+"}") }
	half, two := quota("hard: {requests.cpu: 500m}"), deployment("replicas: 2,", "", cpu)
	claim := "{resources: {requests: {storage: 4Gi}}}"
	run(t, "quota-exceeded", []example{
		{name: "room", stays: half, after: deployment("", "", cpu)},
		{name: "no surge", stays: half, after: two, want: says("warning needs 200m more before")},
		{name: "makes room", stays: half, after: deployment("replicas: 2, strategy: {type: Recreate},", "", cpu)},
		{name: "too many", stays: half, after: deployment("replicas: 3,", "", cpu), want: says("error at least 600m")},
		{name: "cut", stays: two, after: quota("hard: {cpu: 300m}"), want: says("warning What runs stays")},
		{name: "a new image", stays: half, before: two, after: strings.Replace(two, "shop:1", "shop:2", 1)},
		{name: "autoscaled", stays: half + deployment("", "", cpu), want: says("error at least 800m"),
			after: autoscaler("HorizontalPodAutoscaler", "minReplicas: 4")},
		{name: "blue and green", stays: quota("hard: {cpu: 700m}"), want: says("warning needs 400m more"),
			after: workload("Rollout", "replicas: 2, strategy: {blueGreen: {}},", "", cpu)},
		{name: "a Job", stays: quota("hard: {cpu: 100m}"), after: workload("Job", "", "", cpu),
			want: says("warning A pod of Job")},
		{name: "another scope", stays: quota("hard: {cpu: 100m}, scopes: [Terminating]"), after: two},
		{name: "no request", stays: half, after: deployment("", "", ""), want: says("warning no `cpu` request")},
		{name: "a default", after: deployment("", "", ""),
			stays: half + manifest("LimitRange", "team", "spec: {limits: [{type: Container, default: {cpu: 100m}}]}")},
		{name: "unknown", stays: half, after: deployment("", "", "resources: {requests: {cpu: '${CPU}'}},"),
			want: says("skipped does not show")},
		{name: "claims", stays: quota("hard: {requests.storage: 10Gi}"), want: says("error at least 12Gi"),
			after: workload("StatefulSet", "replicas: 3, volumeClaimTemplates: [{spec: "+claim+"}],", "", "")},
		{name: "a claim made ahead", stays: quota("hard: {requests.storage: 4Gi}"),
			after: manifest(claimKind, "d-shop-0", "spec: "+claim) +
				workload("StatefulSet", "volumeClaimTemplates: [{metadata: {name: d}, spec: "+claim+"}],", "", "")},
		{name: "a count", stays: quota("hard: {services.loadbalancers: 0}"), want: says("error Service `shop`"),
			before: manifest("Service", "shop", "spec: {}"),
			after:  manifest("Service", "shop", "spec: {type: LoadBalancer}")},
	})
}

func TestLimitRanges(t *testing.T) {
	limits := func(item string) string { return manifest("LimitRange", "team", "spec: {limits: [{"+item+"}]}") }
	most := limits("type: Container, max: {memory: 1Gi}")
	asking := func(resources string) string { return deployment("", "", "resources: {"+resources+"},") }
	run(t, "limit-range-violated", []example{
		{name: "within", stays: most, after: asking("limits: {memory: 1024Mi}")},
		{name: "above", stays: most, after: asking("requests: {memory: 1Mi}, limits: {memory: 2Gi}"),
			want: says("error above the maximum of 1Gi")},
		{name: "tightened", stays: asking("requests: {memory: 2Gi}"), after: most, want: says("warning is 2Gi")},
		{name: "above the default", stays: limits("type: Container, default: {cpu: 1}"),
			after: asking("requests: {cpu: 2}"), want: says("error gets by default")},
		{name: "a pod's limit", stays: limits("type: Pod, max: {cpu: 1}"), after: asking(""),
			want: says("warning the pod has no `cpu` limit")},
		{name: "a claim", stays: limits("type: PersistentVolumeClaim, max: {storage: 1Gi}"), want: says("error 2Gi"),
			after: manifest(claimKind, "data", "spec: {resources: {requests: {storage: 2Gi}}}")},
	})
}

const pinned = "nodeSelector: {kubernetes.io/hostname: one},"

func TestVolumes(t *testing.T) {
	const volume = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}],"
	claim := func(mode, provisioner string) string {
		return manifest(claimKind, "data", "spec: {storageClassName: disk, accessModes: ["+mode+"]}") +
			manifest("StorageClass", "disk", "provisioner: "+provisioner)
	}
	block, user := claim("ReadWriteOnce", "rook-ceph.rbd.csi.ceph.com"), deployment("", volume, "")
	run(t, "single-node-volume", []example{
		{name: "block storage", stays: block, after: user, want: says("warning on another node waits")},
		{name: "the claim changes", stays: user, before: claim("ReadWriteMany", "driver.longhorn.io"),
			after: claim("ReadWriteOnce", "driver.longhorn.io"), want: says("warning hangs")},
		{name: "local", stays: claim("ReadWriteOnce", "rancher.io/local-path"), after: user},
		{name: "one pod", stays: claim("ReadWriteOncePod", "nfs.csi.k8s.io"), after: deployment("", volume+pinned, ""),
			want: says("warning only one pod")},
		{name: "recreated", stays: block, after: deployment("strategy: {type: Recreate},", volume, "")},
		{name: "a fixed node", stays: block, after: deployment("", volume+pinned, "")},
		{name: "affinity", stays: block, after: deployment("",
			volume+"affinity: {podAffinity: {"+required+": [{topologyKey: kubernetes.io/hostname}]}},", "")},
		{name: "a StatefulSet", stays: block, after: workload("StatefulSet", "", volume, "")},
		{name: "replicas", stays: block, after: workload("StatefulSet", "replicas: 2,", volume, ""),
			want: says("warning The 2 replicas")},
		{name: "made by hand", after: user, want: says("warning hangs"),
			stays: manifest(claimKind, "data", "spec: {volumeName: disk, accessModes: [ReadWriteOnce]}") +
				manifest("PersistentVolume", "disk",
					"spec: {accessModes: [ReadWriteOnce], csi: {driver: ebs.csi.aws.com}}")},
	})
}

func TestNodes(t *testing.T) {
	const port, surge = "ports: [{containerPort: 80}],", "updateStrategy: {rollingUpdate: {maxSurge: 10%}},"
	const apart = "affinity: {podAntiAffinity: {" + required +
		": [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: shop}}}]}},"
	run(t, "node-taken", []example{
		{name: "a surge", after: workload("DaemonSet", surge, "hostNetwork: true,", port),
			want: says("warning port 80")},
		{name: "no surge", after: workload("DaemonSet", "", "hostNetwork: true,", port)},
		{name: "the pod's own port", after: workload("DaemonSet", surge, "", port)},
		{name: "any node", after: deployment("", "hostNetwork: true,"+apart, port)},
		{name: "apart on one node", after: deployment("", pinned+apart, ""), want: says("warning anti-affinity")},
		{name: "replicas", after: deployment("replicas: 2,", pinned+"hostNetwork: true,", port),
			want: says("warning all but the first")},
	})
}
