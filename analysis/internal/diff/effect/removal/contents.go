package removal

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/kube/stateful"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// container is a Namespace or a CRD that leaves git and is deleted. No mark saves what it holds.
type container struct {
	*object.Object
	fate
}

// scopeOf is what a container holds: a namespace, or a group and kind. It is empty for any other object.
func scopeOf(o *object.Object) place {
	switch {
	case o.Is("", "Namespace"):
		return place{o.Cluster, object.ID{Namespace: o.Name}}
	case o.Kind == schema.CRDKind:
		spec := o.Get("spec")
		return place{o.Cluster, object.ID{Group: spec.Get("group").Str(), Kind: spec.Get("names", "kind").Str()}}
	}
	return place{}
}

func (d *deriver) findContainers() {
	// Files that are judged alone show no unit, and so nothing of what leaves one.
	if len(d.Units) == 0 {
		return
	}
	for _, change := range d.Changes {
		o := change.Before
		if change.After != nil || scopeOf(o).ID == (object.ID{}) {
			continue
		}
		if f := d.fateOf(o); f.kept == "" && d.Head.Cluster(o.Cluster).Get(o.ID) == nil {
			d.containers[scopeOf(o)] = container{o, f}
		}
	}
}

// takenBy returns the container that deletes an object more surely than its own fate does.
func (d *deriver) takenBy(o *object.Object, own fate) (container, bool) {
	namespace, found := d.containers[place{o.Cluster, object.ID{Namespace: o.Namespace}}]
	if found && (own.kept != "" || namespace.certainty > own.certainty) {
		return namespace, true
	}
	definition, found := d.containers[place{o.Cluster, object.ID{Group: o.Group, Kind: o.Kind}}]
	return definition, found && own.kept != ""
}

// deletionWith is the effect on an object that goes with a container.
func (d *deriver) deletionWith(holder container, o *object.Object) model.Effect {
	e := d.deletion(model.EffectDelete, o, model.Removal{
		Way: model.TakenAlong, Running: o, Certainty: holder.certainty,
	})
	name := "its Namespace"
	if holder.Kind == schema.CRDKind {
		name = "its CRD"
	}
	switch {
	case holder.assumed:
		e.Certainty = model.Possible
	case d.mayMove(holder.Object):
		e.Certainty = min(e.Certainty, model.Probable)
	}
	e.Detail, e.Causes = e.Detail+because(e.Certainty, name), d.causes(holder.Object)
	return e
}

func because(certainty model.Certainty, deleted string) string {
	if certainty < model.Certain {
		return ", if " + deleted + " is"
	}
	return ", since " + deleted + " is"
}

// takeAlong adds what stays in git, and yet goes with a container or an owner. What it adds can take more along.
func (d *deriver) takeAlong() {
	for i := 0; i < len(d.effects); i++ {
		e := d.effects[i]
		if e.Removal == nil || e.Removal.Way == model.Reinstalled || e.Removal.Way == model.Remedied {
			continue
		}
		running := e.Removal.Running
		if holder := d.containers[scopeOf(running)]; holder.Object == running {
			for _, o := range d.unaffected(d.contentsOf(holder)) {
				d.add(d.deletionWith(holder, o))
			}
		}
		for _, o := range d.unaffected(DeletedWith(d.Base, running)) {
			along := d.deletion(e.Kind, o, model.Removal{Way: model.TakenAlong, Running: o, Certainty: e.Certainty})
			along.Detail, along.Causes = along.Detail+because(e.Certainty, "its "+running.Kind), e.Causes
			d.add(along)
		}
	}
}

// unaffected returns the running objects, of those of base, that stay in git and have no effect yet.
func (d *deriver) unaffected(objects []*object.Object) []*object.Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o *object.Object) bool {
		_, handling := d.ApplierAtBase(o)
		return d.affected[placeOf(o)] || d.leavesGit(o) || handling.Hook || handling.Ignored != "" ||
			(d.Head.Unit(o.Unit) == nil && d.inReached(o) == nil)
	})
}

// contentsOf lists what base has in a container.
func (d *deriver) contentsOf(holder container) (contents []*object.Object) {
	cluster, scope := d.Base.Cluster(holder.Cluster), scopeOf(holder.Object)
	if holder.Kind == schema.CRDKind {
		isOther := func(o *object.Object) bool { return o.Group != scope.Group }
		return slices.DeleteFunc(cluster.List(scope.Kind), isOther)
	}
	uses := map[string]bool{holder.Unit: true}
	for _, o := range stateful.NamespaceUsers(cluster) {
		uses[o.Unit] = uses[o.Unit] || o.Namespace == holder.Name
	}
	for _, u := range cluster.Units() {
		if !uses[u.ID] && u.Namespace != holder.Name {
			continue
		}
		for _, o := range d.Base.Unit(u.ID).Objects {
			if o.Namespace == holder.Name {
				contents = append(contents, o)
			}
		}
	}
	return contents
}

// DeletedWith lists the objects that an owner of base takes along when it is deleted. Some can be owners too.
func DeletedWith(base model.Revision, owner *object.Object) []*object.Object {
	u := base.OwnedBy(owner)
	// A root that installs itself would lead back to itself.
	if u == nil || !u.Applier.Cascades || u.Parent == nil || u.Parent.ID != owner.Unit {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(base.Unit(u.ID).Objects), func(o *object.Object) bool {
		return u.Applier.Updating(o).KeepWithoutOwner
	})
}
