package helm

import (
	"errors"
	"slices"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/render/helm/syntax"
)

// restsOn reports whether a failure could come from a function or field, such as lookup: the action that
// failed uses what it gives, or runs only because of that.
func (r *render) restsOn(err error, source string) bool {
	failure, ran := errors.AsType[*runFailure](err)
	inValues := strings.Contains(r.valuesCode, source)
	if !ran || (!inValues && !mentions(charts(r.root), source)) {
		return false
	}
	sources := []string{source}
	if inValues {
		sources = append(sources, "tpl")
	}
	files := map[string]*syntax.File{}
	flow := syntax.NewFlow(sources...)
	for name, t := range r.templates {
		if file, err := syntax.Parse(t.text); err == nil {
			files[name] = file
			flow.Add(file)
		}
	}
	for i, at := range failure.frames {
		if files[at.template] == nil {
			continue
		}
		if slices.ContainsFunc(flow.On(files[at.template], at.line), func(step syntax.Step) bool {
			switch {
			case failure.NeedsValues:
				return flow.Stops(step, failure.message)
			case i < len(failure.frames)-1:
				return flow.Passes(step)
			}
			return flow.Reaches(step)
		}) {
			return true
		}
	}
	return false
}
