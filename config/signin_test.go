package config

import (
	"strings"
	"testing"
)

func TestAnOAuthClientNeedsItsIDAndItsSecret(t *testing.T) {
	for _, forge := range []string{"GITHUB", "GITLAB", "GITEA"} {
		validate := func(keys ...string) error {
			env := environment{"LEADLINE_" + forge + "_URL": "https://forge.example.test"}
			for _, key := range append(keys, "TOKEN", "WEBHOOK_SECRET") {
				env["LEADLINE_"+forge+"_"+key] = "set"
			}
			s, err := LoadServer("", env.get, testRules)
			if err != nil {
				t.Fatal(err)
			}
			return s.Validate()
		}
		if err := validate("CLIENT_ID", "CLIENT_SECRET"); err != nil {
			t.Errorf("%s with both: %v", forge, err)
		}
		for _, alone := range []string{"CLIENT_ID", "CLIENT_SECRET"} {
			if err := validate(alone); err == nil || !strings.Contains(err.Error(), forge+"_CLIENT_SECRET") {
				t.Errorf("%s with %s alone: %v", forge, alone, err)
			}
		}
	}
}
