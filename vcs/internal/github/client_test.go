package github

import (
	"testing"

	"github.com/leadline-bot/leadline/config"
)

func TestEachEditionsAddresses(t *testing.T) {
	for address, want := range map[string][3]string{
		"": {
			"https://github.com", "https://api.github.com/", "https://api.github.com/graphql",
		},
		"https://api.github.com/": {
			"https://github.com", "https://api.github.com/", "https://api.github.com/graphql",
		},
		"https://acme.ghe.com": {
			"https://acme.ghe.com", "https://api.acme.ghe.com/", "https://api.acme.ghe.com/graphql",
		},
		"https://git.example.com/api/v3/": {
			"https://git.example.com", "https://git.example.com/api/v3/", "https://git.example.com/api/graphql",
		},
		"https://api.example.com": {
			"https://api.example.com", "https://api.example.com/api/v3/", "https://api.example.com/api/graphql",
		},
	} {
		s, err := ParseSite(address)
		if err != nil {
			t.Fatal(err)
		}
		if got := [3]string{s.Web, s.api.String(), s.graphQL}; got != want {
			t.Errorf("%q: got %q", address, got)
		}
	}
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	for name, settings := range map[string]config.GitHub{
		"no credentials":         {},
		"both kinds":             {Token: "t", AppID: 1},
		"a key that is a path":   {AppID: 1, PrivateKey: "key.pem"},
		"an address of no kind":  {Token: "t", URL: "git.example.com"},
		"a token in the address": {Token: "t", URL: "https://user:t@git.example.com"},
	} {
		if _, err := New(settings, nil, nil); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
