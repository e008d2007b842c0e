package whatif

import (
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Subject points at a key in the layer that decides its value, or else in the chart's own values.
func (r *Release) Subject(key object.Path) model.Subject {
	for i := range slices.Backward(r.Layers) {
		if object.WrapJSON(r.Layers[i].Values).At(key).Written() {
			return model.Value(r.Unit.ID, r.Release, &r.Layers[i], key)
		}
	}
	return model.Value(r.Unit.ID, r.Release, nil, key)
}

// SubjectOf is Subject for a node of the release's values.
func (r *Release) SubjectOf(value object.Node) model.Subject { return r.Subject(value.Path()) }

// IsSecret reports whether a key's value comes from a Secret, and must not be shown.
func (r *Release) IsSecret(key object.Path) bool {
	layer := r.Subject(key).Layer
	return layer != nil && layer.Secret
}
