package rollout

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/kube/quota"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "limit-range-violated",
	Severity: model.Error,
	Summary:  "A LimitRange refuses a workload's pods, or a claim.",
	Why: "The workload itself is applied, and its controller then fails to create any pod. A request above the " +
		"range's default limit does that too. It is a warning where only the range changed, since running pods " +
		"stay, and where a default that git does not show could mend it.",
	Remedy: "Bring the requests and limits within the range, or widen it.",
	Example: `
-- shop/shop.yaml --
 apiVersion: v1
 kind: LimitRange
 metadata: {name: shop}
 spec:
   limits: [{type: Container, default: {memory: 512Mi}}]
 ---
 apiVersion: v1
 kind: Pod
 metadata: {name: shop}
 spec:
   containers:
     - name: shop
       image: shop:1.4.0
+      resources: {requests: {memory: 1Gi}}
`,
	Check: checkLimitRanges,
})

func checkLimitRanges(pass *rules.Pass) {
	s := newSurvey(pass, altersLimits)
	for at, namespace := range s.governed("LimitRange", func(place) []string { return nil }) {
		for _, pod := range namespace.Pods {
			for _, refusal := range pod.Outside(namespace.Ranges) {
				pass.Report(s.refused(pod, refusal))
			}
		}
		// A claim that exists is not judged again until it changes.
		for _, change := range s.changes[at] {
			o := change.After
			if o == nil || !pass.Runs(o) {
				continue
			}
			for _, refusal := range quota.ClaimsOutside(o, namespace.Ranges) {
				pass.Report(model.Problem{
					At: model.Field(refusal.At), Also: []model.Subject{model.Field(refusal.By)},
					Message: fmt.Sprintf("%s refuses the storage of %s: %s.",
						refusal.By.Object.Title(), o.Title(), refusal.Text),
				})
			}
		}
	}
}
