package bestpractice

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
)

// reportFunc reports a field of a container, with the rest of a sentence about the container.
type reportFunc func(at object.Node, what string)

// eachContainer makes a check of every container of the changed workloads.
func eachContainer(check func(container object.Node, report reportFunc)) func(*rules.Pass) {
	return func(pass *rules.Pass) {
		for o := range pass.Changed(pass.Head.Catalog().Workloads()...) {
			for _, container := range o.Containers() {
				name := container.Get("name").Str()
				check(container, func(at object.Node, what string) {
					pass.Report(model.Problem{
						Message: fmt.Sprintf("Container `%s` of %s `%s` %s.", name, o.Kind, o.Name, what),
						At:      model.Field(at), Group: o.Kind + "/" + o.Name + "/" + name,
					})
				})
			}
		}
	}
}
