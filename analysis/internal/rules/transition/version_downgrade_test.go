package transition

import (
	"strings"
	"testing"
)

func TestGoesDown(t *testing.T) {
	for want, pairs := range map[bool][]string{
		true: {
			"1.10.0 1.9.2", "v2.0.0 1.9.0", "16 15", "16.2-alpine 15.9-alpine", "2025.3.1 2024.12.4",
			"1.2.0 1.2.0-rc.1", "20250301 20240101", "release-1.4 release-1.3",
		},
		false: {
			"1.9.2 1.10.0", "1.2.3 1.2", "1.2.3 1.2.3-alpine", "latest 1.0.0",
			"9f3c1aa 1b2c3d4", "9876543 1234567", "sha-9876 sha-1234",
			"2021.12.16 4.0.1", ">=2.0.0 >=1.0.0", "main-9 dev-1", "1.2.0-rc.1 1.2.0", "${TAG} 1.0",
		},
	} {
		for _, pair := range pairs {
			if before, after, _ := strings.Cut(pair, " "); goesDown(before, after) != want {
				t.Errorf("from %s to %s: want %t", before, after, want)
			}
		}
	}
}
