package validity

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

var _ = Family.Add(&rules.Rule{
	ID:       "labels-lost",
	Severity: model.Warning,
	Summary:  "Labels that an object had are now its annotations.",
	Why: "A line put between `labels:` and its content takes that content over. The object still applies, " +
		"but selectors, policies and dashboards that go by those labels no longer find it.",
	Remedy: "Put `annotations:` before `labels:`, or after the last label.",
	Example: `-- shop/account.yaml --
 apiVersion: v1
 kind: ServiceAccount
 metadata:
   name: shop
   labels:
+  annotations:
+    owner: checkout
     team: web
`,
	Transition: true,
	YieldsTo:   []string{"schema-invalid"},
	Alone:      true,
	Check:      checkLostLabels,
})

func checkLostLabels(pass *rules.Pass) {
	for _, change := range pass.Changes {
		if change.Before == nil || change.After == nil {
			continue
		}
		for _, now := range metadataOf(change.After) {
			was := change.Before.Root().At(now.Path())
			var moved []object.Node
			for _, key := range was.Get("labels").Keys() {
				annotation := now.Get("annotations", key)
				becameAnnotation := annotation.Exists() && !was.Get("annotations", key).Exists()
				if becameAnnotation && !now.Get("labels", key).Exists() && !isKnownAnnotation(key) {
					moved = append(moved, annotation)
				}
			}
			if len(moved) > 0 {
				pass.Report(lostLabels(change.After, now, moved))
			}
		}
	}
}

func lostLabels(o *object.Object, metadata object.Node, moved []object.Node) model.Problem {
	what := fmt.Sprintf("The label `%s`", moved[0].Key())
	became := "is now an annotation"
	if len(moved) > 1 {
		what, became = fmt.Sprintf("%s and %d more", what, len(moved)-1), "are now annotations"
	}
	whose := "`" + o.String() + "`"
	if len(metadata.Path()) > 1 {
		whose = "the pods of " + whose
	}
	return model.Problem{
		Message: fmt.Sprintf("%s of %s %s, which no selector can match.", what, whose, became),
		At:      model.Field(metadata.Get("annotations")),
		Also:    []model.Subject{model.Field(moved[0])},
	}
}

// metadataOf lists an object's metadata and that of its pods.
func metadataOf(o *object.Object) []object.Node {
	found := []object.Node{o.Get("metadata")}
	if pods := o.PodTemplate().Get("metadata"); pods.Exists() && o.Kind != "Pod" {
		found = append(found, pods)
	}
	return found
}
