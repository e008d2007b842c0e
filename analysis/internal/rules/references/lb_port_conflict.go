package references

import (
	"fmt"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "lb-port-conflict",
	Severity: model.Error,
	Summary:  "Two LoadBalancer Services want one port under k3s's ServiceLB.",
	Why: "ServiceLB gives out no addresses: it takes the Service's ports on the nodes themselves. The second Service to ask for a port " +
		"stays pending for good. k3s's bundled Traefik holds 80 and 443 without being in git, which is a warning.",
	Remedy: "Use another port, put the Service behind the ingress, or run a load balancer with addresses of its own. " +
		"Set the cluster's `loadBalancer` in the configuration if it has one that git does not show.",
	Example: `
-- .leadline.yaml --
 clusters:
   - {name: edge, paths: [edge], distribution: k3s}
-- edge/services.yaml --
 apiVersion: v1
 kind: Service
 metadata: {name: gateway}
 spec: {type: LoadBalancer, ports: [{port: 443}]}
 ---
 apiVersion: v1
 kind: Service
 metadata: {name: console}
 spec:
+  type: LoadBalancer
   ports: [{port: 443}]
`,
	Transition: true,
	Check: func(pass *rules.Pass) {
		facts := map[string]serviceLB{}
		gained := slices.DeleteFunc(gainedClaims(pass, hostPorts), func(c claim) bool {
			cluster := c.at.Object.Cluster
			if _, known := facts[cluster]; !known {
				facts[cluster] = findServiceLB(pass.Head, cluster)
			}
			return facts[cluster].evidence == ""
		})
		contested := map[*object.Object]bool{}
		for mine, theirs := range rivals(pass, gained, hostPorts) {
			service, other := mine.at.Object, theirs.at.Object
			contested[service], contested[other] = true, true
			if pool, otherPool := service.Labels()[nodePool], other.Labels()[nodePool]; pool == otherPool || pool == "" || otherPool == "" {
				pass.Report(portProblem(mine, model.Error, fmt.Sprintf("`%s` and `%s` both want port %s. ServiceLB (%s) takes it on the nodes themselves, so the later one stays pending.",
					service.ID, other.ID, mine.what, facts[service.Cluster].evidence), model.Field(theirs.at)))
			}
		}
		for _, c := range gained {
			if service := c.at.Object; isWebPort(c) && !contested[service] && facts[service.Cluster].traefik && !replacesTraefik(pass, service) {
				pass.Report(portProblem(c, model.Warning, fmt.Sprintf("`%s` wants port %s, which k3s's bundled Traefik holds on every node (%s), so it stays pending "+
					"unless k3s runs with `--disable traefik`. The cluster's `loadBalancer` in the configuration settles it if ServiceLB is not in use.",
					service.ID, c.what, facts[service.Cluster].evidence)))
			}
		}
	},
})

const nodePool = "svccontroller.k3s.cattle.io/lbpool"

func hostPorts(o *object.Object) []claim {
	if !isLoadBalancer(o) || o.Get("spec", "loadBalancerClass").Exists() {
		return nil
	}
	return portClaims(o)
}

func isWebPort(c claim) bool { return c.what == "80/TCP" || c.what == "443/TCP" }

// replacesTraefik holds for Traefik itself, and where git held a web port already, which shows that the bundled one is off.
func replacesTraefik(pass *rules.Pass, service *object.Object) bool {
	return strings.Contains(service.Name, "traefik") || service.Labels()[nodePool] != "" ||
		slices.ContainsFunc(pass.Base.Cluster(service.Cluster).List("Service"), func(o *object.Object) bool { return slices.ContainsFunc(hostPorts(o), isWebPort) })
}

func portProblem(c claim, severity model.Severity, message string, others ...model.Subject) model.Problem {
	service := c.at.Object
	return model.Problem{
		Severity: severity, Message: message, Group: service.String(),
		At: model.Field(c.at), Also: append([]model.Subject{model.Field(service.Get("spec", "type"))}, others...),
	}
}
