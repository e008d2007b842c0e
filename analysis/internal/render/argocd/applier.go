package argocd

import (
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

const toolName = "Argo CD"

var firstWithHelm4 = unit.MinorOf(3, 5)

// applierOf is how Argo CD syncs an Application.
func applierOf(world unit.World, application *object.Object) unit.Applier {
	written := application.Get("spec", "syncPolicy", "syncOptions")
	options := syncOptions(written.Strings())
	approach := unit.Approach{Method: options.method(nil), Assumed: !written.AllKnown()}
	return unit.Applier{
		Tool: toolName, OnRefusal: "the sync will fail",
		Install: approach, Update: approach,
		Helm:    world.Installation().Helm(world.Cluster().HelmVersion, firstWithHelm4),
		Prunes:  Automated(application).Get("prune").Bool(),
		ByHand:  !Automated(application).Exists(),
		Readers: []unit.ObjectReader{options},
	}
}

// generatorOf is how the ApplicationSet controller keeps its Applications.
func generatorOf(set *object.Object) unit.Applier {
	policy := set.Get("spec", "syncPolicy", "applicationsSync").Str()
	approach := unit.Approach{Method: unit.Replace}
	return unit.Applier{
		Tool: toolName, OnRefusal: "the ApplicationSet cannot make it",
		Install: approach, Update: approach, Typed: true,
		Prunes: policy != "create-only" && policy != "create-update",
	}
}

// syncOptions are those of an Application, which an object's annotation adds to.
type syncOptions []string

// method is how an object with those options of its own is sent. Replace wins over server-side apply.
func (shared syncOptions) method(own []string) unit.Method {
	has := func(option string) bool { return slices.Contains(own, option) || slices.Contains(shared, option) }
	switch {
	case has("Replace=true"):
		return unit.Replace
	case has("ServerSideApply=true") && !slices.Contains(own, "ServerSideApply=false"):
		return unit.ServerSide
	}
	return unit.ClientSide
}

// value is that of an option, which the object's own annotation decides if it has one.
func (shared syncOptions) value(own []string, option string) string {
	for _, written := range slices.Concat(own, shared) {
		if value, found := strings.CutPrefix(written, option+"="); found {
			return value
		}
	}
	return ""
}

// Read implements unit.ObjectReader.
func (shared syncOptions) Read(o *object.Object, handling *unit.Handling) {
	own := Listed(o, SyncOptionsAnnotation)
	handling.Method = shared.method(own)
	handling.Hook = IsHook(o)
	if handling.Hook && len(Phases(o)) == 0 && !runsAtDeletion(o) {
		handling.Ignored = "Argo CD runs no such hook"
	}
	handling.Partial = handling.Method == unit.ServerSide &&
		(slices.Contains(own, "ServerSideApply=true") || shared.value(own, "Validate") == "false")
	// Force is read from the object alone. Among an Application's options it does nothing.
	switch force := slices.Contains(own, "Force=true"); {
	case force && handling.Method == unit.ClientSide:
		handling.Recreate = unit.WhenRefused
	// Argo CD replaces these two kinds with a plain update.
	case force && handling.Method == unit.Replace && !isDefinition(o) && o.Kind != "Namespace":
		handling.Recreate = unit.Always
	}
	waitsOrStays := func(option string) bool {
		return slices.Contains([]string{"false", "confirm"}, shared.value(own, option))
	}
	handling.Keep = waitsOrStays("Prune")
	handling.KeepWithoutOwner = waitsOrStays("Delete") || isDefinition(o) ||
		slices.Contains(Listed(o, "helm.sh/resource-policy"), "keep")
}

func isDefinition(o *object.Object) bool {
	return o.Is("apiextensions.k8s.io", "CustomResourceDefinition")
}

// runsAtDeletion reports whether a hook runs when its Application is deleted.
func runsAtDeletion(o *object.Object) bool {
	return slices.ContainsFunc(slices.Concat(Listed(o, hookAnnotation), Listed(o, helmHookAnnotation)),
		func(event string) bool {
			return slices.Contains([]string{"PreDelete", "PostDelete", "pre-delete", "post-delete"}, event)
		})
}
