package validity

import (
	"bytes"
	"slices"

	"github.com/leadline-bot/leadline/analysis/internal/kube/schema"
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
	"github.com/leadline-bot/leadline/analysis/internal/rules"
	"github.com/leadline-bot/leadline/analysis/internal/rules/internal/delivery"
)

// differsUnseen reports whether an object can have new faults that no changed field shows:
// it is sent in another way or to another Kubernetes, or has other nulls, which a diff takes for absent fields.
func differsUnseen(pass *rules.Pass, change model.Change) bool {
	before, after := change.Before, change.After
	if before == nil {
		return false
	}
	return delivery.Differs(pass, change) || (!schema.Custom(after) && pass.Upgraded(after.Cluster)) ||
		(!bytes.Equal(before.JSON, after.JSON) && !slices.Equal(nulls(before), nulls(after)))
}

// nulls lists the fields that are null.
func nulls(o *object.Object) (fields []string) {
	if !bytes.Contains(o.JSON, []byte(`":null`)) {
		return nil
	}
	o.Root().Walk(func(n object.Node) bool {
		if !n.Exists() {
			fields = append(fields, n.Path().String())
		}
		return true
	})
	return fields
}
