package config

import "testing"

func TestMayServeUnder(t *testing.T) {
	for glob, want := range map[string]bool{
		"github.com/Acme/fleet": true, "github.com/acme/*": true, "github.com/acme/**": true, "github.com/**": true,
		"**": true, "**/fleet": true, "*/{acme,other}/*": true, "github.com/{other/a,acme/b}": true,
		"github.com/acme2/*": false, "github.com/other/**": false, "gitlab.com/**": false, "**/other/*": false,
	} {
		if got := (Server{Repositories: []string{glob}}).MayServeUnder("github.com/acme"); got != want {
			t.Errorf("%s: got %t", glob, got)
		}
	}
}
