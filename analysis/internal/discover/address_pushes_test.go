package discover

import (
	"strings"
	"testing"
)

func FuzzPushes(f *testing.F) {
	f.Add("A=oci://r.test/$B\nB=$A$A\nflux push artifact $A:v1 --path=../${B}\n")
	f.Add("uses: controlplaneio-fluxcd/distribution/actions/push\n repository: r.test/${{ x }}\n path: /${{ x }}")
	f.Fuzz(func(t *testing.T, script string) {
		for _, one := range pushesIn(script, nil) {
			if dir, _ := one.folderFor(nameOf("oci://r.test/a/b")); strings.HasPrefix(dir, "/") {
				t.Errorf("the folder %q is absolute", dir)
			}
		}
	})
}
