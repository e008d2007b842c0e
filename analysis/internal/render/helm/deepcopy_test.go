package helm

import (
	"reflect"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
)

func TestDeepCopyIsSprigs(t *testing.T) {
	inner := map[string]any{"port": 80.0, "none": nil, "empty": map[string]any(nil)}
	top := common.Values{
		"Values": common.Values{"list": []any{inner, nil}, "web": inner},
		"Files":  map[string][]byte{"a": []byte("b")}, "Capabilities": &common.Capabilities{},
	}
	copied, want := deepCopy(top), sprigDeepCopy()(top)
	inner["port"] = 443.0
	if !reflect.DeepEqual(copied, want) {
		t.Errorf("got %#v, want %#v", copied, want)
	}
}
