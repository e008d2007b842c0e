package quota

import (
	"maps"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

func count(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.DecimalSI) }

// over lays lists over each other, the last on top.
func over(layers ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, layer := range layers {
		maps.Copy(merged, layer)
	}
	return merged
}

func sum(a, b corev1.ResourceList) corev1.ResourceList {
	total := over(a.DeepCopy())
	for name, amount := range b {
		with := total[name]
		with.Add(amount)
		total[name] = with
	}
	return total
}

func greater(a, b corev1.ResourceList) corev1.ResourceList {
	most := over(b, a)
	for name, amount := range b {
		if amount.Cmp(most[name]) > 0 {
			most[name] = amount
		}
	}
	return most
}

func scale(list corev1.ResourceList, n int64) corev1.ResourceList {
	scaled := list.DeepCopy()
	for name, amount := range scaled {
		amount.Mul(max(n, 0))
		scaled[name] = amount
	}
	return scaled
}
