package helm

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/model/unit"
)

// valuesFile is the YAML of some values, which can have several documents.
type valuesFile struct {
	documents []object.Document
	// laterFault is what is wrong after the first document. It is a *object.DecodeError.
	laterFault error
}

// decodeValues fails only for a fault in the first document. An error is a *object.DecodeError.
func decodeValues(text []byte) (valuesFile, error) {
	documents, err := object.Documents(text)
	if i := slices.IndexFunc(documents, func(d object.Document) bool { return d.JSON[0] != '{' }); i >= 0 {
		documents, err = documents[:i], &object.DecodeError{
			Line: documents[i].Line, Err: errors.New("values must be a map"),
		}
	}
	if len(documents) == 0 {
		return valuesFile{documents: []object.Document{{JSON: []byte("{}")}}}, err
	}
	return valuesFile{documents, err}, nil
}

// fill gives a layer the values of the first document, or of all.
func (f valuesFile) fill(layer *unit.Layer, all bool) error {
	layer.Values, layer.Duplicates = f.documents[0].JSON, f.documents[0].Duplicates
	for _, later := range f.documents[1:] {
		if !all {
			layer.Ignored = mergeJSON(layer.Ignored, later.JSON)
			continue
		}
		layer.Values, layer.Merged = mergeJSON(layer.Values, later.JSON), true
		layer.Duplicates = slices.Concat(layer.Duplicates, later.Duplicates)
	}
	if all {
		return f.laterFault
	}
	return nil
}

func mergeJSON(below, above []byte) []byte {
	// What was decoded from JSON always encodes.
	merged, _ := json.Marshal(Merge([]unit.Layer{{Values: below, Integers: true}, {Values: above, Integers: true}}))
	return merged
}

// DefaultsOf reads the values.yaml of a chart in the repository as a release does.
// One that does not parse has no values.
func DefaultsOf(release unit.Release, name string, text []byte) unit.Layer {
	layer, loading := unit.Layer{File: name}, loadingOf(release)
	file, err := decodeValues(text)
	if err != nil || file.fill(&layer, loading.AllDocuments || loading.OwnDocuments) != nil {
		return unit.Layer{File: name}
	}
	return layer
}
