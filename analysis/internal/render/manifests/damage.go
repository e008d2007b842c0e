package manifests

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// manifestKeys lists the keys that make a document a manifest.
var manifestKeys = []string{"apiVersion", "kind", "metadata"}

// Damage returns an error if a change has broken a manifest, so that renderers would pass over it
// as they do over YAML that never was one.
// before is the file at base, or nil. The error is a *object.DecodeError.
func Damage(before, after []byte) error {
	had, othersBefore, faultBefore := classify(before, object.Origin{})
	has, others, fault := classify(after, object.Origin{})
	if fault != nil {
		if len(had) > 0 && faultBefore == nil {
			return fault
		}
		return nil
	}
	lost := len(has) < len(had)
	known := map[string]int{}
	for _, document := range othersBefore {
		known[mistakeIn(object.WrapJSON(document.JSON), lost)]++
	}
	for _, document := range others {
		mistake := mistakeIn(object.WrapJSON(document.JSON), lost)
		if known[mistake]--; mistake != "" && known[mistake] < 0 {
			return &object.DecodeError{Line: document.Line, Err: errors.New("the document is no manifest: " + mistake)}
		}
	}
	return nil
}

// mistakeIn says what keeps a document from being a manifest, if it was meant as one.
// lost means that the file has fewer objects than before, and then less evidence is needed.
func mistakeIn(document object.Node, lost bool) string {
	lacking := slices.DeleteFunc(slices.Clone(manifestKeys), func(key string) bool {
		return document.Get(key).Exists()
	})
	switch version := document.Get("apiVersion").Scalar(); {
	case isMarkedForTool(document), len(lacking) == len(manifestKeys):
		return ""
	case len(lacking) == 0 && (lost || builtInWithoutSlash.MatchString(version)):
		return fmt.Sprintf("`%s` with the kind `%s` names no API", version, document.Get("kind").Scalar())
	case len(lacking) == 0:
		return ""
	}
	for _, key := range document.Keys() {
		if (lost || len(lacking) == 1) && key != lacking[0] && spelling.Distance(key, lacking[0]) <= maxTypoEdits {
			return fmt.Sprintf("it has `%s` in place of `%s`", key, lacking[0])
		}
	}
	if lost {
		return fmt.Sprintf("it has no `%s`", lacking[0])
	}
	return ""
}

var builtInWithoutSlash = regexp.MustCompile(`^(V1|(apps|batch|policy|autoscaling|.*\.k8s\.io)\W?(v\d)?)$`)

// maxTypoEdits is how far a key may be from the one that was meant.
const maxTypoEdits = 2
