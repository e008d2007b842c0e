package references

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// checkSelectedPorts looks at the changed objects that name ports of what they select, such as monitors, and at
// those whose Services or pods lost a port's name.
func checkSelectedPorts(pass *rules.Pass) {
	suspects, searched := slices.Collect(pass.Changed()), map[string]bool{}
	for _, change := range pass.Changes {
		if o := change.After; o != nil && change.Before != nil && !searched[o.Cluster] &&
			len(without(namedPorts(change.Before), namedPorts(o))) > 0 {
			searched[o.Cluster] = true
			suspects = append(suspects, pass.Head.Cluster(o.Cluster).List(pass.Head.Catalog().Selecting()...)...)
		}
	}
	for _, o := range suspects {
		if selectionOf(o).Ports == "" || !isSelecting(o) {
			continue
		}
		for _, port := range o.Root().Find(selectionOf(o).Ports) {
			checkSelectedPort(pass, port)
		}
	}
}

func namedPorts(o *object.Object) (names []string) {
	if !o.Is("", "Service") {
		return portNames(o)
	}
	for _, name := range o.Root().Find("spec.ports[].name") {
		names = append(names, name.Str())
	}
	return names
}

// lacking lists all that an object selects, if none of it has a port of that name.
func lacking(side model.Revision, o *object.Object, name string) []*object.Object {
	mayHave := func(c *object.Object) bool {
		// A mesh adds a container with ports of its own.
		return selects(o, c) != selector.No && (slices.Contains(namedPorts(c), name) || hasUnknownPorts(c) ||
			!c.Get("spec", "ports").AllKnown() || c.IsWorkload() && len(namedPorts(c)) > 0 && isSidecarPort(name))
	}
	if own := side.Unit(o.Unit); own != nil && slices.ContainsFunc(own.Objects, mayHave) {
		return nil
	}
	candidates := side.Cluster(o.Cluster).List(among(o)...)
	if slices.ContainsFunc(candidates, mayHave) {
		return nil
	}
	return slices.DeleteFunc(candidates, func(c *object.Object) bool { return selects(o, c) != selector.Yes })
}

func isSidecarPort(name string) bool { return name == "http-envoy-prom" || name == "linkerd-admin" }

func checkSelectedPort(pass *rules.Pass, port object.Node) {
	o, name := port.Object, port.Str()
	if name == "" || !port.Known() {
		return
	}
	selected := lacking(pass.Head, o, name)
	if len(selected) == 0 {
		return
	}
	if old := pass.Base.Cluster(o.Cluster).Get(o.ID); old != nil && names(old, name) &&
		len(lacking(pass.Base, old, name)) > 0 {
		return
	}
	// A vendor's monitor often lists every port that its chart can have.
	severity := model.Warning
	if o.Origin.Remote && len(o.Root().Find(selectionOf(o).Ports)) > 1 {
		severity = model.Note
	}
	pass.Report(model.Problem{
		Severity: severity, At: model.Field(port), Also: []model.Subject{model.Object(selected[0])},
		Message: fmt.Sprintf("%s names the port `%s`, and %s, which it selects, has none of that name, so %s there.",
			o.Title(), name, selected[0].Title(), selectionOf(o).Otherwise),
		Fixes: partFixes(port, namedPorts(selected[0]), namedPorts(selected[0])),
	})
}
