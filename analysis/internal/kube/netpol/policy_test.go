package netpol

import (
	"testing"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Whatever a spec holds, reading it gives ranges that are in order, and rules that point into their object.
func FuzzRead(f *testing.F) {
	for _, spec := range []string{
		`{podSelector: {}, ingress: [{from: [{ipBlock: {cidr: x, except: [1]}}, 7], ports: [{port: 9, endPort: 2}]}]}`,
		`{endpointSelector: x, egress: [{toServices: [{}], toCIDRSet: [[]], toPorts: [{ports: [{port: "-1"}, 0]}]}]}`,
		`{endpointSelector: {matchExpressions: [{}]}, ingressDeny: [null, {fromEntities: [null, cluster, all]}]}`,
		`{endpointSelector: {}, ingress: [{toPorts: [{ports: [{port: "70000"}]}]}]}`,
	} {
		f.Add(spec)
	}
	kinds := []string{"networking.k8s.io/v1, kind: NetworkPolicy", "cilium.io/v2, kind: " + ClusterwideKind}
	f.Fuzz(func(t *testing.T, spec string) {
		for _, kind := range kinds {
			text := "{apiVersion: " + kind + ", metadata: {name: a}, spec: " + spec + "}"
			// What does not decode is no policy.
			objects, _ := object.Decode([]byte(text), object.Origin{})
			for _, o := range objects {
				for _, p := range Read(o) {
					checkRules(t, o, append(p.Rules(Ingress), p.Rules(Egress)...))
				}
			}
		}
	})
}

func checkRules(t *testing.T, o *object.Object, rules []Rule) {
	for _, rule := range rules {
		for _, ports := range rule.Ports {
			if ports.First < 0 || ports.First > ports.Last || ports.Last > LastPort || ports.Field.Object != o {
				t.Errorf("%s has the range %d to %d", rule.JSON(), ports.First, ports.Last)
			}
		}
		for _, peer := range rule.Peers {
			if peer.Object != o {
				t.Errorf("a peer of %s lies outside it", rule.JSON())
			}
		}
	}
}
