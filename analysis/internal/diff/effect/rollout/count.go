package rollout

import (
	"fmt"

	"github.com/leadline-bot/leadline/analysis/internal/kube/scaling"
)

// countSince words the step from one count to another.
func countSince(c, before scaling.Count) string {
	isUnknown := func(c scaling.Count) bool { return c.Least == scaling.Unknown && c.Most == scaling.Unknown }
	switch {
	case isUnknown(c) && c.Unset:
		return fmt.Sprintf("is no longer autoscaled (%s replicas)", before)
	case c.Unset && before.Least != before.Most:
		return fmt.Sprintf("is no longer autoscaled (%s replicas), and keeps the count that it has", before)
	case isUnknown(before):
		return fmt.Sprintf("scales to %s replicas", c)
	case c.String() == "1":
		return fmt.Sprintf("scales from %s to 1 replica", before)
	}
	return fmt.Sprintf("scales from %s to %s replicas", before, c)
}
