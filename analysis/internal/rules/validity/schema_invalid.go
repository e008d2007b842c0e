package validity

import (
	"cmp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/operator"
	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/credential"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/definitions"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
)

var _ = Family.Add(&rules.Rule{
	ID:       "schema-invalid",
	Severity: model.Error,
	Summary:  "The API server would refuse an object or drop a field of it, or a value in it cannot be used.",
	Why: "A refused object stops the sync or the upgrade that holds it. What is refused depends on the " +
		"applier. Server-side apply also refuses an unknown field, two list items with one key, and a null " +
		"that a definition does not allow. Other appliers drop an unknown field, so the probe or the security " +
		"setting that it meant never applies. That is a warning, unless the change wrote a misspelt or misplaced " +
		"field.\n\n" +
		"Built-in kinds are judged for the cluster's Kubernetes version. A custom resource is judged by the " +
		"definition that its cluster renders, or else by its snapshot or the locations in `schemas`; schemas for " +
		"Flux and Argo CD are bundled, and the [catalog](catalog.md) outlines others and says what their operators' " +
		"webhooks refuse. A definition counts also inside another object, such as a ConfigMap that a Job applies. " +
		"With none, the metadata is still judged. A changed definition is held against the objects that use it.\n\n" +
		"The API server takes two things that no node can use: an image reference that does not parse, and an " +
		"amount of memory such as `512m`, which is half a byte. A placeholder that another tool fills in is let be. " +
		"Where no schema is at hand, as in the values of a chart that is out of reach, a plain slip in `resources` " +
		"or another familiar part of a pod is a warning.",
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
	checkUnrenderedValues(pass)
	judged := map[*object.Object]bool{}
	for _, instance := range finder.Redefined() {
		o := instance.Object
		if definition := finder.FromCRD(instance.CRD, o); definition != nil {
			judged[o] = true
			c := candidate{model.Change{After: o}, delivery.Of(pass, o)}
			for _, fault := range c.harmful(pass, definition.Check(pass.Context, o)) {
				problem := problemOf(pass, c, fault)
				problem.Also = append(problem.Also, instance.Cause)
				pass.Report(problem)
			}
		}
	}
	unchanged := slices.DeleteFunc(delivery.Unchanged(pass), func(pair model.Change) bool {
		return !differsUnseen(pass, pair)
	})
	for _, change := range slices.Concat(pass.Changes, unchanged) {
		if o := change.After; o != nil && o.Group == "kustomize.config.k8s.io" {
			pass.Report(model.Problem{
				At: model.Field(o.Get("kind")), Key: "not served",
				Message: "This " + o.Kind + " is applied as a manifest, and the API server will refuse it. Kustomize " +
					"takes it only as `kustomization.yaml`, in the folder that is built or one listed there.",
			})
		} else if o != nil && !judged[o] {
			c := candidate{change, delivery.Of(pass, o)}
			checkPassedOn(pass, finder, change)
			// A new object is created, and not replaced.
			c.way.Strict = c.way.Strict && change.Before != nil
			checkImages(pass, c)
			checkAmounts(pass, c)
			for _, fault := range withoutUnfinished(pass, c, c.harmful(pass, faultsOf(pass, finder, c))) {
				problem := problemOf(pass, c, fault)
				amended := finder.IfStale(o, problem)
				// A field that the new definition has is no slip.
				if amended.Message != problem.Message {
					amended.IfKeyWritten = ""
				}
				pass.Report(amended)
			}
		}
	}
}

func faultsOf(pass *rules.Pass, finder *definitions.Finder, c candidate) []schema.Fault {
	o := c.After
	isSlowToCheck := schema.Custom(o) || o.Kind == schema.CRDKind
	if isSlowToCheck && c.OnlyMetadata() && !differsUnseen(pass, c.Change) {
		return metadataFaults(pass, c)
	}
	if faults, builtIn := schema.CheckBuiltIn(o, finder.Release(o)); builtIn {
		if c.Before != nil && c.way.Applier.Known() && !c.way.Handling.Hook {
			return schema.AsUpdate(c.Before, o, finder.Release(o), faults)
		}
		return faults
	}
	if schema.Custom(o) {
		// Flux and Argo CD objects are in nearly every change, so the cluster is searched only to confirm a fault.
		definition := schema.Bundled(o.APIVersion, o.Kind)
		if definition != nil && len(c.harmful(pass, definition.Check(pass.Context, o))) == 0 {
			return nil
		}
		crd := finder.CRD(o)
		if crd != nil {
			definition = finder.FromCRD(crd, o)
		} else if definition == nil || pass.Config.Schemas != nil {
			definition = cmp.Or(finder.FromLocations(o), definition, schema.Outlined(o))
		}
		if definition != nil {
			return withRefusals(pass, o, definition.Check(pass.Context, o), crd != nil)
		}
	}
	pass.Unchecked(o.Kind)
	return withRefusals(pass, o, metadataFaults(pass, c), false)
}

// metadataFaults judges an object without its kind's schema. Its name is judged as that of a kind which a CRD
// defines, and that is in doubt where it may reach no cluster, or a server of its own.
func metadataFaults(pass *rules.Pass, c candidate) []schema.Fault {
	o, isApplied := c.After, c.way.Applier.Known()
	hasOwnServer := func() bool {
		return slices.ContainsFunc(pass.Head.Cluster(o.Cluster).List("APIService"), func(service *object.Object) bool {
			return service.Get("spec", "group").Str() == o.Group
		})
	}
	faults := slices.DeleteFunc(schema.CheckMetadata(o), func(fault schema.Fault) bool {
		// A tool's own settings often have a kind and no name.
		return fault.Missing() && fault.At.Key() == "name" && !isApplied
	})
	for i, fault := range faults {
		isName := fault.Code == "syntax" && (fault.At.Key() == "name" || fault.At.Key() == "generateName") &&
			len(fault.At.Path()) == 2
		if isName && (!isApplied || hasOwnServer()) {
			faults[i].Doubt = schema.OtherSchema
		}
	}
	return faults
}

// withRefusals adds what the catalog says that the kind's operator refuses, unless a field has the wrong shape there.
func withRefusals(pass *rules.Pass, o *object.Object, faults []schema.Fault, defined bool) []schema.Fault {
	refusals, err := operator.Refusals(nil, o, defined)
	if err != nil {
		pass.Note("An object was not checked in full: " + err.Error() + ".")
	}
	return append(faults, slices.DeleteFunc(refusals, func(refusal schema.Fault) bool {
		return slices.ContainsFunc(faults, func(known schema.Fault) bool {
			isExplained := known.Misshapen() && known.Doubt == schema.Certain
			return isExplained && known.At.Path().Overlaps(refusal.At.Path()) ||
				known.At.Path().String() == refusal.At.Path().String()
		})
	})...)
}

// doubtHint is the sentence that says why a fault may be none, or "" if it is proved.
func doubtHint(pass *rules.Pass, o *object.Object, fault schema.Fault) string {
	switch {
	case fault.Doubt == schema.OtherRelease && releaseAssumed(pass, o):
		return assumedReleaseHint
	case fault.Doubt == schema.OtherSchema:
		return " The cluster's own definition of the kind is not in sight; a location in `schemas` would settle it."
	case fault.Doubt == schema.OlderSchema:
		live := pass.Head.Cluster(o.Cluster).Snapshot()
		return " That goes by the definition in " + live.String() + ". " + live.IfOutdated()
	case fault.Doubt == schema.OtherOperator:
		return " Some versions or settings of its operator take it."
	case fault.Doubt == schema.NewerRelease:
		return " The cluster's Kubernetes is newer than leadline's schemas, and may have it."
	}
	return ""
}

func problemOf(pass *rules.Pass, c candidate, fault schema.Fault) model.Problem {
	at, problem := model.Field(fault.At), c.verdict(pass, fault)
	// The key holds the API version, so that an old fault counts as new when the object moves to another version.
	problem.At, problem.Key = at, c.After.APIVersion+" "+fault.Code
	if hint := doubtHint(pass, c.After, fault); hint != "" && problem.Severity != model.Note {
		problem.Severity, problem.IfKeyWritten = model.Warning, ""
		problem.Message += hint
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
	for _, item := range fault.Copies {
		remove := model.Edit{Op: model.Delete, At: model.Field(item)}
		problem.Fixes = append(problem.Fixes, model.FixBy("Delete the repeated item", remove)...)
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
