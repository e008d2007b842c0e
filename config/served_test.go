package config

import (
	"slices"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestMayServeUnder(t *testing.T) {
	for glob, want := range map[string]bool{
		"github.com/Acme/fleet": true, "github.com/acme/*": true, "github.com/acme/**": true, "github.com/**": true,
		"**": true, "**/fleet": true, "*/{acme,other}/*": true, "github.com/{other/a,acme/b}": true,
		"github.com/acme2/*": false, "github.com/other/**": false, "gitlab.com/**": false,
		"github.com/acme/fleet/**": true,
	} {
		if got := (Server{Repositories: []string{glob}}).MayServeUnder("github.com/acme"); got != want {
			t.Errorf("%s: got %t", glob, got)
		}
	}
}

func TestWildcardAccounts(t *testing.T) {
	open := []string{"**", "**/fleet", "GitHub.com/**", "*/*/fleet", "github.com/acme-*/fleet"}
	named := []string{"github.com/acme/*", "**/acme/*", "*/{acme,other}/**", "gitlab.com/**"}
	s := Server{Repositories: slices.Concat(open, named)}
	if got := s.WildcardAccounts("github.com"); !slices.Equal(got, open) {
		t.Errorf("got %q", got)
	}
}

func FuzzMayServeUnder(f *testing.F) {
	for _, glob := range []string{"a/b/c", "a/b/c/**", "**/c", "a/**/c", "*/{b,x}/[a-c]", "{a/b,x}/c", "a/{x/y,b/?}"} {
		f.Add(glob)
	}
	f.Fuzz(func(t *testing.T, glob string) {
		s := Server{Repositories: []string{glob}}
		if doublestar.ValidatePattern(glob) && s.Serves("a/b/c") && !s.MayServeUnder("a/b") {
			t.Errorf("%q serves a repository of an account that it rules out", glob)
		}
	})
}
