package security

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "new-exposure",
	Severity: model.Note,
	Summary:  "Something becomes reachable from outside the cluster.",
	Why: "A Service type, a host name or a host port is one short line, " +
		"and it is easy to miss that it opens a way in.",
	Remedy: "Check that it is meant, and that what answers there asks for a login.",
	Example: `
-- shop/admin.yaml --
 apiVersion: v1
 kind: Service
 metadata: {name: admin}
 spec:
+  type: LoadBalancer
   ports: [{port: 8080}]
`,
	Check: checkExposure,
})

func checkExposure(pass *rules.Pass) {
	exposed := func(at object.Node, how string) {
		pass.Report(model.Problem{
			Message: fmt.Sprintf("%s `%s` %s.", at.Object.Kind, at.Object.Name, how),
			At:      model.Field(at), Key: at.Scalar(),
		})
	}
	for o := range pass.Changed() {
		kind := o.Get("spec", "type")
		if o.Is("", "Service") && (kind.Str() == "LoadBalancer" || kind.Str() == "NodePort") {
			exposed(kind, fmt.Sprintf("can now be reached from outside the cluster, as a %s", kind.Str()))
		}
		if pattern, routes := hostNames[o.Kind]; routes {
			for _, host := range o.Root().Find(pattern) {
				exposed(host, fmt.Sprintf("now answers on `%s`", host.Str()))
			}
		}
		for _, container := range o.Containers() {
			for _, port := range container.Find("ports[].hostPort") {
				exposed(port, fmt.Sprintf("now listens on port %s of its node", port.Scalar()))
			}
		}
	}
}

// hostNames says where each kind of route lists its hosts.
var hostNames = map[string]string{
	"Ingress":   "spec.rules[].host",
	"HTTPRoute": "spec.hostnames[]",
	"GRPCRoute": "spec.hostnames[]",
	"TLSRoute":  "spec.hostnames[]",
	"Route":     "spec.host",
}
