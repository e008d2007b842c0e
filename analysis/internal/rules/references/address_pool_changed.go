package references

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "address-pool-changed",
	Severity: model.Note,
	Summary:  "A load balancer pool loses addresses, or they are announced in another way.",
	Why: "Services that hold those addresses get new ones, and DNS records and firewall rules still name the old. " +
		"A Service that asks for a fixed address outside every pool stays pending, which is a warning.",
	Remedy: "Add the new range first, move the Services, and then remove the old one.",
	Example: `
-- network/pool.yaml --
 apiVersion: metallb.io/v1beta1
 kind: IPAddressPool
 metadata: {name: main}
 spec:
   addresses:
-    - 192.0.2.0/27
+    - 192.0.2.0/28
`,
	Transition: true,
	Check: func(pass *rules.Pass) {
		for _, change := range pass.Changes {
			kept := spansOf(change.After)
			for _, old := range spansOf(change.Before) {
				if old.known() && !old.coveredBy(kept) {
					reportLostSpan(pass, change, old)
				}
			}
		}
		for _, wanted := range gainedClaims(pass, fixedAddresses) {
			service, address := wanted.at.Object, parseSpan(wanted.what, wanted.at)
			if pools, complete := poolsOf(pass, service.Cluster); complete && len(pools) > 0 && address.known() && !address.coveredBy(pools) {
				reportStranded(pass, wanted)
			}
		}
		reportNewAnnouncement(pass)
	},
})

func poolsOf(pass *rules.Pass, cluster string) (pools []span, complete bool) {
	pools = spansOf(pass.Head.Cluster(cluster).List(poolKinds...)...)
	return pools, !slices.ContainsFunc(pools, func(s span) bool { return !s.known() })
}

func reportStranded(pass *rules.Pass, wanted claim, causes ...model.Subject) {
	pass.Report(model.Problem{
		Severity: model.Warning,
		Message:  fmt.Sprintf("`%s` asks for the address `%s`, which is in no pool, so it will have none.", wanted.at.Object.ID, wanted.what),
		At:       model.Field(wanted.at), Also: causes,
	})
}

func reportLostSpan(pass *rules.Pass, change model.Change, old span) {
	cluster := change.Before.Cluster
	pools, complete := poolsOf(pass, cluster)
	if !complete || old.coveredBy(pools) {
		return
	}
	at := model.Field(old.at).AtBase()
	if field := change.After.Root().At(old.at.Path()); field.Exists() {
		at = model.Field(field)
	}
	stranded := false
	for _, service := range pass.Head.Cluster(cluster).List("Service") {
		for _, wanted := range fixedAddresses(service) {
			if address := parseSpan(wanted.what, wanted.at); old.holds(address.first) && !address.coveredBy(pools) {
				stranded = true
				reportStranded(pass, wanted, at)
			}
		}
	}
	if !stranded {
		pass.Report(model.Problem{
			Message: fmt.Sprintf("%s no longer holds all of `%s`, so Services with those addresses get new ones.", titled(change.Before), old.text),
			At:      at, Key: old.text,
		})
	}
}

func reportNewAnnouncement(pass *rules.Pass) {
	dropped := map[string]string{}
	for _, change := range pass.Changes {
		if before, _ := announcement(change.Before); before != "" {
			if after, _ := announcement(change.After); after != before {
				dropped[change.Before.Cluster] = before
			}
		}
	}
	for o := range pass.Changed() {
		if way, at := announcement(o); way != "" && dropped[o.Cluster] != "" && dropped[o.Cluster] != way {
			pass.Report(model.Problem{
				Message: fmt.Sprintf("Load balancer addresses are now announced by %s in place of %s. They are unreachable unless the network is ready for that.", way, dropped[o.Cluster]),
				At:      model.Field(at), Group: "announcement",
			})
		}
	}
}
