package doctor_test

import (
	"net/http"
	"testing"

	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestItSaysWhoCanOpenTheReports(t *testing.T) {
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		p := newFixture(t, f, http.StatusAccepted)
		p.shows(t, true, "ok reports: served to anyone")
		p.repo.SetVisibility(forgetest.Private)
		p.shows(t, true, "warning reports: neither served nor linked", p.Settings.PublicURL+"/reviews/sign-in/"+f.Name)
		f.ConfigureSignIn(&p.Settings)
		p.shows(t, true, "ok reports: served to those who sign in")
		s := &p.Settings
		for _, secret := range []*string{&s.GitHub.ClientSecret, &s.GitLab.ClientSecret, &s.Gitea.ClientSecret} {
			if *secret != "" {
				*secret = "a-wrong-secret"
			}
		}
		p.shows(t, true, "warning reports: linked, but nobody can sign in")
	})
}
