package analysis_test

import (
	"fmt"
	"strings"
	"testing"
)

// crowdedNamespace has that many workloads, each with a Service and with policies that name its neighbours.
// The change gives each a new version and a further port.
func crowdedNamespace(size int) *reviewCase {
	side := func(version string, ports ...int) files {
		var all []string
		for i := range size {
			name := fmt.Sprint("w", i)
			from, to := fmt.Sprint("app: w", (i+size-1)%size), fmt.Sprint("app: w", (i+1)%size)
			out := ciliumOf("app: "+name, "egress: [{toEndpoints: [{matchLabels: {"+to+"}}]}, "+
				"{toPorts: [{ports: [{port: '53'}]}]}]")
			all = append(all, strings.Replace(deployment("shop/"+name, "app: "+name, 8080), "1.0.0", version, 1),
				serviceOf(name, "ports: [{port: 80, targetPort: 8080}]"),
				ingressOf(name, podRule("from", from, ports...)),
				strings.Replace(out, "name: cilium", "name: "+name, 1))
		}
		return files{"shop.yaml": "---\n" + strings.Join(all, "\n---\n")}
	}
	return &reviewCase{base: side("1.0.0", 8080), head: side("1.0.1", 8080, 9090)}
}

func TestWorkGrowsWithTheWorkloadsOfANamespace(t *testing.T) {
	allocations := func(size int) float64 {
		c := crowdedNamespace(size)
		return testing.AllocsPerRun(1, func() {
			if result := c.review(t, c.head); len(result.Findings) > 0 || len(result.Effects) != 2*size {
				t.Fatalf("%d workloads have %d effects, and the findings %v",
					size, len(result.Effects), result.Findings)
			}
		})
	}
	if small, large := allocations(20), allocations(120); large > 6.5*small {
		t.Errorf("six times the workloads take %.1f times the allocations", large/small)
	}
}

func BenchmarkCrowdedNamespace(b *testing.B) {
	for _, size := range []int{100, 600} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			c := crowdedNamespace(size)
			b.ReportAllocs()
			for b.Loop() {
				c.review(b, c.head)
			}
		})
	}
}
