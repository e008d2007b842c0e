package references

import (
	"fmt"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/selector"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/config/spelling"
)

// checkTargetPorts looks at the Services that changed their ports, and at those whose pods lost a port's name.
func checkTargetPorts(pass *rules.Pass) {
	var services []*object.Object
	for _, change := range pass.Changes {
		switch o := change.After; {
		case o == nil:
		case o.Is("", "Service") && change.Touches(object.Keys("spec", "ports")):
			services = append(services, o)
		case change.Before != nil && len(without(portNames(change.Before), portNames(o))) > 0:
			services = append(services, pass.Head.Cluster(o.Cluster).List("Service")...)
		}
	}
	checked := map[*object.Object]bool{}
	for _, service := range services {
		if !checked[service] && service.Group == "" && isSelecting(service) {
			checked[service] = true
			for _, target := range namedTargets(service) {
				checkTargetPort(pass, service, target)
			}
		}
	}
}

// checkTargetPort reports a port name that the pods lost, or a new one that looks like a typo.
// Any other name is let through, since an injected sidecar may declare it.
func checkTargetPort(pass *rules.Pass, service *object.Object, target object.Node) {
	name, workloads := target.Str(), servedBy(pass.Head, service)
	offered := portNames(workloads...)
	if len(workloads) == 0 || slices.Contains(offered, name) || slices.ContainsFunc(workloads, hasUnknownPorts) {
		return
	}
	had := portNames(servedBy(pass.Base, service)...)
	if !slices.Contains(had, name) && (spelling.Nearest(name, offered) == "" || targeted(pass.Base, service, name)) {
		return
	}
	declares := func(o *object.Object) bool {
		return selects(service, o) != selector.No && slices.Contains(portNames(o), name)
	}
	if slices.ContainsFunc(pass.Head.Cluster(service.Cluster).Workloads(), declares) {
		return
	}
	pass.Report(model.Problem{
		Message: fmt.Sprintf("%s sends traffic to the port named `%s`, which %s does not declare, "+
			"so that traffic goes nowhere.", service.Title(), name, workloads[0].Title()),
		At:    model.Field(target),
		Also:  []model.Subject{model.Object(workloads[0])},
		Fixes: partFixes(target, offered, without(offered, had)),
	})
}

func namedTargets(service *object.Object) []object.Node {
	return slices.DeleteFunc(service.Root().Find("spec.ports[].targetPort"), func(target object.Node) bool {
		return target.Str() == "" || !target.Known()
	})
}

// targeted reports whether the Service has that target on the given side too.
func targeted(side model.Revision, service *object.Object, name string) bool {
	same := side.Cluster(service.Cluster).Get(service.ID)
	return same != nil && slices.ContainsFunc(namedTargets(same), func(target object.Node) bool {
		return target.Str() == name
	})
}

// servedBy lists the workloads of a Service's own unit that it selects, which spares rendering the others.
func servedBy(side model.Revision, service *object.Object) []*object.Object {
	own := side.Unit(service.Unit)
	if own == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(own.Objects), func(o *object.Object) bool {
		return selects(service, o) != selector.Yes
	})
}

func portNames(workloads ...*object.Object) (names []string) {
	for _, workload := range workloads {
		for _, container := range workload.Containers() {
			for _, name := range container.Find("ports[].name") {
				names = append(names, name.Str())
			}
		}
	}
	return names
}

func hasUnknownPorts(workload *object.Object) bool {
	return slices.ContainsFunc(workload.Containers(), func(container object.Node) bool {
		return container.Get("ports").Exists() && !container.Get("ports").AllKnown()
	})
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
