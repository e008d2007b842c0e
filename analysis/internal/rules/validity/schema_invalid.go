package validity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
)

var _ = Family.Add(&rules.Rule{
	ID:       "schema-invalid",
	Severity: model.Error,
	Summary:  "The API server would refuse an object, or drop a field of it.",
	Why: "A refused object stops the sync or the upgrade that holds it. A field that the kind does not have is " +
		"refused or silently dropped, depending on the client, so the probe or the security setting that it meant " +
		"never applies.\n\n" +
		"Built-in kinds are judged for the cluster's Kubernetes version. A custom resource is judged by the " +
		"definition that its cluster renders, or else by the locations in `schemas`; schemas for Flux and Argo CD " +
		"are bundled. A changed definition is held against the objects that use it.",
	Remedy: "Correct the field. If the cluster runs another version than the one assumed, set its `kubernetesVersion`.",
	Example: `-- shop/service.yaml --
 apiVersion: v1
 kind: Service
 metadata:
   name: shop
 spec:
   ports:
     - port: 80
+      protocol: tcp
`,
	Fixes:    true,
	Alone:    true,
	Requires: definitions.Work,
	Check:    checkSchemas,
})

func checkSchemas(pass *rules.Pass) {
	finder := definitions.NewFinder(pass)
	judged := map[*object.Object]bool{}
	for _, instance := range finder.Redefined() {
		o := instance.Object
		if definition := finder.FromCRD(instance.CRD, o); definition != nil {
			judged[o] = true
			for _, fault := range definition.Check(pass.Context, o) {
				problem := problemOf(pass, o, fault)
				problem.Also = append(problem.Also, model.Field(schema.VersionIn(instance.CRD, o.Version())))
				pass.Report(problem)
			}
		}
	}
	for _, change := range pass.Changes {
		if o := change.After; o != nil && o.Group == "kustomize.config.k8s.io" {
			pass.Report(model.Problem{
				At: model.Field(o.Get("kind")), Key: "not served",
				Message: "This " + o.Kind + " is applied as a manifest, and the API server will refuse it. Kustomize " +
					"takes it only as `kustomization.yaml`, in the folder that is built or one listed there.",
			})
		} else if o != nil && !judged[o] {
			for _, fault := range withoutUnfinished(pass, o, faultsOf(pass, finder, change)) {
				pass.Report(problemOf(pass, o, fault))
			}
		}
	}
}

func faultsOf(pass *rules.Pass, finder *definitions.Finder, change model.Change) []schema.Fault {
	o := change.After
	if definitions.OnlyMetadataChanged(change) && (schema.Custom(o) || o.Kind == schema.CRDKind) {
		return schema.CheckMetadata(o)
	}
	if faults, builtIn := schema.CheckBuiltIn(o, finder.Release(o)); builtIn {
		return faults
	}
	if schema.Custom(o) {
		// Flux and Argo CD objects are in nearly every change, so the cluster is searched only to confirm a fault.
		definition := schema.Bundled(o.APIVersion, o.Kind)
		if definition != nil && len(definition.Check(pass.Context, o)) == 0 {
			return nil
		}
		if crd := finder.CRD(o); crd != nil {
			definition = finder.FromCRD(crd, o)
		} else if definition == nil || pass.Config.Schemas != nil {
			definition = cmp.Or(finder.FromLocations(o), definition)
		}
		if definition != nil {
			return definition.Check(pass.Context, o)
		}
	}
	pass.Unchecked(o.Kind)
	return schema.CheckMetadata(o)
}

func problemOf(pass *rules.Pass, o *object.Object, fault schema.Fault) model.Problem {
	at, name, orDrop := model.Field(fault.At), schema.Name(fault.At.Path()), ""
	if fault.Dropped {
		orDrop = " or drop the field"
	}
	// The key holds the API version, so that an old fault counts as new when the object moves to another version.
	problem := model.Problem{At: at, Key: o.APIVersion + " " + fault.Code}
	problem.Message = fmt.Sprintf("The API server will refuse `%s`%s: %s %s.", o.ID, orDrop, name, fault.Text)
	switch {
	case fault.Doubt == schema.OtherRelease && releaseAssumed(pass, o):
		problem.Severity = model.Warning
		problem.Message += assumedReleaseHint
	case fault.Doubt == schema.OtherSchema:
		problem.Severity = model.Warning
		problem.Message += " The cluster's own definition of the kind is not in sight; " +
			"a location in `schemas` would settle it."
	}
	for _, other := range fault.Also {
		problem.Also = append(problem.Also, model.Field(other))
	}
	switch {
	case len(fault.MeantPaths) > 0:
		hint, title := describeMove(at.Field, fault.MeantPaths)
		problem.Message += " " + hint
		if len(fault.MeantPaths) == 1 && !credential.InField(fault.At) {
			problem.Fixes = model.FixBy(title, model.Edit{Op: model.Move, At: at, To: fault.MeantPaths[0]})
		}
	case fault.Value != nil:
		problem.Fixes = model.FixBy(describeValue(fault), model.Edit{Op: model.Set, At: at, Value: fault.Value})
	}
	return problem
}

const mostPathsNamed = 3

func describeMove(from object.Path, meant []object.Path) (hint, title string) {
	if key := meant[0].LastKey(); key != from.LastKey() {
		return "Did you mean `" + key + "`?", "Rename it to `" + key + "`"
	}
	var parents []string
	for _, to := range meant[:min(len(meant), mostPathsNamed)] {
		if len(to) == 1 {
			return "It belongs at the top level.", "Move it to the top level"
		}
		parents = append(parents, to[:len(to)-1].String())
	}
	where := schema.Alternatives(slices.Compact(parents))
	return "It belongs under " + where + ".", "Move it under " + where
}

func describeValue(fault schema.Fault) string {
	meant := object.Wrap(fault.Value)
	switch {
	case meant.Scalar() != fault.At.Scalar():
		return "Write `" + meant.Scalar() + "`"
	case meant.Str() != "":
		return "Quote the value"
	}
	return "Remove the quotes"
}
