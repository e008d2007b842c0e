package rules

import (
	"iter"
	"strings"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// ImagesIn yields the images that Helm values name, each with the key that holds its tag.
// It goes by the usual shapes, and is for a chart that is out of reach.
func ImagesIn(layer *unit.Layer) iter.Seq2[object.Path, string] {
	return func(yield func(object.Path, string) bool) {
		values, going := object.WrapJSON(layer.Values), !layer.Secret
		values.Walk(func(n object.Node) bool {
			if going && (n.Key() == "tag" || n.Key() == "image") {
				if image := ImageAt(values, n.Path()); image != "" {
					going = yield(n.Path(), image)
				}
			}
			return going
		})
	}
}

// ImageAt reads `image: name:tag`, or `tag` with the `repository` beside it. It returns "" for anything else.
func ImageAt(values object.Node, at object.Path) string {
	n, above := values.At(at), values.At(at[:len(at)-1])
	switch {
	case n.Key() == "image" && strings.Contains(n.Str(), ":"):
		return n.Str()
	case n.Key() != "tag" || n.Scalar() == "":
		return ""
	case above.Get("repository").Str() != "":
		return above.Get("repository").Str() + ":" + n.Scalar()
	case above.Key() == "image":
		return above.Path().String() + ":" + n.Scalar()
	}
	return ""
}
