package rollout

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/quota"
	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "quota-exceeded",
	Severity: model.Error,
	Summary:  "A ResourceQuota has no room for what its namespace runs, or for the extra pod of an update.",
	Why: "Pods, claims and other objects beyond a quota are refused. An update that must start a new pod before it " +
		"stops an old one hangs when that pod does not fit. A quota on CPU or memory also refuses a container " +
		"that sets none, unless a LimitRange gives it a default.\n\n" +
		"The sums count only what git shows, with each autoscaler at its minimum, so the real use can be higher. " +
		"It is an error when the change touches something that does not fit, and otherwise a warning.",
	Remedy: "Raise the quota, or ask for less. `maxUnavailable: 1` lets an update make room for itself.",
	Example: `
-- shop/shop.yaml --
 apiVersion: v1
 kind: ResourceQuota
 metadata: {name: shop}
 spec:
   hard: {requests.cpu: "1"}
 ---
 apiVersion: apps/v1
 kind: Deployment
 metadata: {name: shop}
 spec:
-  replicas: 1
+  replicas: 2
   selector: {matchLabels: {app: shop}}
   template:
     metadata: {labels: {app: shop}}
     spec:
       containers: [{name: shop, image: "shop:1.4", resources: {requests: {cpu: 400m}}}]
`,
	Check: checkQuotas,
})

func checkQuotas(pass *rules.Pass) {
	s := newSurvey(pass, func(change model.Change) bool {
		return change.Before == nil || change.After == nil || altersLimits(change) ||
			(change.After.Is("", "Service") && touchesSpec(change, "type", "ports", "allocateLoadBalancerNodePorts"))
	})
	counted := func(at place) []string {
		kinds := slices.Clone(quota.Kinds)
		for _, change := range s.changes[at] {
			kinds = append(kinds, change.Either().Kind)
		}
		return kinds
	}
	for _, namespace := range s.governed("ResourceQuota", counted) {
		workloads := map[*object.Object]scaling.Workload{}
		for _, pod := range namespace.Pods {
			workloads[pod.Object] = pod.Workload
		}
		for _, o := range namespace.Objects {
			if !o.Is("", "ResourceQuota") {
				continue
			}
			for _, pod := range namespace.Pods {
				for _, refusal := range pod.Lacks(o) {
					problem := s.refused(pod, refusal)
					problem.Message += " No LimitRange in git gives it one."
					pass.Report(problem)
				}
			}
			for _, account := range namespace.Accounts(o) {
				if account.Over() {
					pass.Report(s.over(account, workloads))
					continue
				}
				for _, extra := range account.Extras {
					if !account.Takes(extra) {
						pass.Report(noRoom(account, extra))
					}
				}
			}
		}
	}
}

// mostCauses bounds the objects that one problem names as its causes.
const mostCauses = 8

func (s *survey) over(account quota.Account, workloads map[*object.Object]scaling.Workload) model.Problem {
	problem, causes := model.Problem{At: model.Field(account.Field)}, 0
	for _, o := range account.Users {
		if w, is := workloads[o]; is && s.isRescaled(w) {
			problem.Also, causes = append(problem.Also, demandFields(w)...), causes+1
		} else if s.isChanged(o) {
			problem.Also, causes = append(problem.Also, model.Object(o)), causes+1
		}
		if causes == mostCauses {
			break
		}
	}
	users, follows := "the namespace", "What does not fit is refused"
	if len(account.Users) == 1 {
		users = account.Users[0].Title()
	}
	if causes == 0 {
		problem.Severity, follows = model.Warning, "What runs stays, but is not replaced once it goes"
	}
	problem.Message = fmt.Sprintf("%s allows %s of `%s`, and %s needs at least %s. %s.",
		account.Field.Object.Title(), account.Field.Scalar(), account.Field.Key(), users, &account.Used, follows)
	return problem
}

func noRoom(account quota.Account, extra quota.Extra) model.Problem {
	follows := fmt.Sprintf("An update of %s needs %s more before it stops an old pod, so it will hang",
		extra.Title(), &extra.Amount)
	if extra.Least == 0 {
		follows = fmt.Sprintf("A pod of %s needs %s more, so it is refused", extra.Title(), &extra.Amount)
	}
	return model.Problem{
		Severity: model.Warning, At: model.Field(account.Field), Key: extra.ID.String(),
		Also: demandFields(extra.Workload),
		Message: fmt.Sprintf("%s allows %s of `%s`, of which at least %s is in use. %s.",
			account.Field.Object.Title(), account.Field.Scalar(), account.Field.Key(), &account.Used, follows),
	}
}

// demandFields lists the fields that decide how much a workload needs.
func demandFields(w scaling.Workload) []model.Subject {
	fields := countFields(w)
	for _, container := range w.Template.Object.Containers() {
		fields = append(fields, model.Field(container.Get("resources")))
	}
	return fields
}
