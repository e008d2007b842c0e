package rules

import (
	"github.com/leadline-bot/leadline/analysis/internal/model"
	"github.com/leadline-bot/leadline/analysis/internal/model/object"
)

// Outside returns the object with that identity if only the cluster's snapshot has it, or else nil.
func Outside(cluster model.Inventory, id object.ID) *object.Object {
	if id.Name == "" {
		return nil
	}
	if found := cluster.Outside(id); len(found) > 0 {
		return found[0]
	}
	return nil
}
