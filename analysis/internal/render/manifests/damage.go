package manifests

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/config/spelling"
)

// frame lists the keys that make a document a manifest.
var frame = []string{"apiVersion", "kind", "metadata"}

// Damage tells a manifest that a slip has spoilt from YAML that never was one, which renderers pass over alike.
// before is the file at base, or nil. The error is a *object.DecodeError.
func Damage(before, after []byte) error {
	had, othersBefore, faultBefore := sorted(before, object.Origin{})
	has, others, fault := sorted(after, object.Origin{})
	if fault != nil {
		if len(had) > 0 && faultBefore == nil {
			return fault
		}
		return nil
	}
	lost := len(has) < len(had)
	known := map[string]int{}
	for _, document := range othersBefore {
		known[slipIn(object.WrapJSON(document.JSON), lost)]++
	}
	for _, document := range others {
		slip := slipIn(object.WrapJSON(document.JSON), lost)
		if known[slip]--; slip != "" && known[slip] < 0 {
			return &object.DecodeError{Line: document.Line, Err: errors.New("the document is no manifest: " + slip)}
		}
	}
	return nil
}

// slipIn says what keeps a document from being a manifest, if it was meant as one. It takes
// less evidence where the file has lost an object.
func slipIn(document object.Node, lost bool) string {
	lacking := slices.DeleteFunc(slices.Clone(frame), func(key string) bool { return document.Get(key).Exists() })
	switch version := document.Get("apiVersion").Scalar(); {
	case isMarkedForTool(document), len(lacking) == len(frame):
		return ""
	case len(lacking) == 0 && (lost || builtInWithoutSlash.MatchString(version)):
		return fmt.Sprintf("`%s` with the kind `%s` names no API", version, document.Get("kind").Scalar())
	case len(lacking) == 0:
		return ""
	}
	for _, key := range document.Keys() {
		if (lost || len(lacking) == 1) && key != lacking[0] && isSlipFor(key, lacking[0]) {
			return fmt.Sprintf("it has `%s` in place of `%s`", key, lacking[0])
		}
	}
	if lost {
		return fmt.Sprintf("it has no `%s`", lacking[0])
	}
	return ""
}

var builtInWithoutSlash = regexp.MustCompile(`^(V1|(apps|batch|policy|autoscaling|.*\.k8s\.io)\W?(v\d)?)$`)

func isSlipFor(written, meant string) bool {
	const mostEdits = 2
	return spelling.Distance(written, meant) <= mostEdits
}
