package schema

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// Leftover is a default that the API server wrote into a running object, and that its new version cannot stand beside.
// No applier has set the field, so none removes it, and validation sees both.
type Leftover struct {
	// Field is the defaulted field, and Cause the one of the new version that it clashes with.
	Field, Cause object.Node
	Defect       unit.Defect
}

// Leftovers lists what before leaves behind that is in the way of after.
func Leftovers(before, after *object.Object) []Leftover {
	if !InClient(after) || before.APIVersion != after.APIVersion {
		return nil
	}
	found := leftoverVolumes(before, after)
	switch after.Kind {
	case "Deployment":
		was, now := before.Get("spec", "strategy"), after.Get("spec", "strategy")
		rolled := was.Get("type").Str() == "" || was.Get("type").Str() == "RollingUpdate"
		if rolled && leavesRollingUpdate(was, now, "Recreate") {
			found = append(found, Leftover{now.Get("rollingUpdate"), now.Get("type"), unit.LeftoverDefault})
		}
	case "StatefulSet":
		// The default is written only when the type is left out too.
		was, now := before.Get("spec", "updateStrategy"), after.Get("spec", "updateStrategy")
		if was.Get("type").Str() == "" && leavesRollingUpdate(was, now, "OnDelete") {
			// A Deployment's patch clears the other keys of its strategy. Here only a null does.
			defect := unit.StickyDefault
			if now.Get("rollingUpdate").Written() {
				defect = unit.LeftoverDefault
			}
			found = append(found, Leftover{now.Get("rollingUpdate"), now.Get("type"), defect})
		}
	}
	return found
}

func leavesRollingUpdate(was, now object.Node, strategy string) bool {
	return now.Get("type").Str() == strategy && was.AllKnown() &&
		!was.Get("rollingUpdate").Exists() && !now.Get("rollingUpdate").Exists()
}

// leftoverVolumes finds the volumes that named no source, and so became an emptyDir, and that now name one.
func leftoverVolumes(before, after *object.Object) []Leftover {
	// The volumes of these kinds cannot change at all.
	if after.Kind == "Pod" || after.Kind == "Job" {
		return nil
	}
	var found []Leftover
	for _, volume := range after.PodTemplate().Find("spec.volumes[]") {
		was, sources := before.Root().At(volume.Path()), written(volume, jsonKeys[corev1.VolumeSource]())
		defaulted := was.IsMap() && len(was.Map()) == 1 && was.Get("name").Str() == volume.Get("name").Str()
		if defaulted && len(sources) == 1 && sources[0].Key() != "emptyDir" {
			found = append(found, Leftover{volume.Get("emptyDir"), sources[0], unit.LeftoverDefault})
		}
	}
	return found
}
