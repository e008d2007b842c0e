package rules

import (
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Runs reports whether an object of head is applied as it stands: it is no patch and no test of a chart,
// and its applier does not ignore it.
func (p *Pass) Runs(o *object.Object) bool {
	_, handling := p.Applier(o)
	return !o.Origin.Fragment && !handling.Partial && handling.Ignored == "" &&
		!strings.Contains(o.Annotation("helm.sh/hook"), "test")
}
