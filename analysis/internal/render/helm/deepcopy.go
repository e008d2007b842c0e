package helm

import (
	"reflect"
	"sync"

	"github.com/Masterminds/sprig/v3"
	"helm.sh/helm/v4/pkg/chart/common"
)

var sprigDeepCopy = sync.OnceValue(func() func(any) any { return sprig.TxtFuncMap()["deepCopy"].(func(any) any) })

// deepCopy gives what Sprig's function of that name does. That one visits each byte of a chart's files by
// reflection, so `deepCopy .` can take seconds. No template can change those files, so here they are shared.
func deepCopy(value any) any {
	switch typed := value.(type) {
	case string, bool, float64, int64:
		return value
	case map[string]any:
		return copyFields(typed)
	case common.Values:
		return common.Values(copyFields(typed))
	}
	if t := reflect.TypeOf(value); t != nil && t.Kind() == reflect.Map && t.Elem() == reflect.TypeFor[[]byte]() {
		return value
	}
	return sprigDeepCopy()(value)
}

func copyFields(fields map[string]any) map[string]any {
	if fields == nil {
		return nil
	}
	copied := make(map[string]any, len(fields))
	for key, value := range fields {
		if value != nil {
			value = deepCopy(value)
		}
		copied[key] = value
	}
	return copied
}
