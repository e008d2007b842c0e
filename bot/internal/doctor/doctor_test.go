package doctor_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/bot"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestMain(m *testing.M) { forgetest.Main(m) }

// fixture is an examination of a repository whose server gives webhooks one fixed answer.
type fixture struct {
	bot.Examination
	repo *forgetest.Repo
}

func newFixture(t *testing.T, f *forgetest.Forge, answer int) *fixture {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength == 0 {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.WriteHeader(answer)
	}))
	t.Cleanup(server.Close)
	f.SendWebhooksTo(server.URL + "/webhooks/" + f.Name)
	p := &fixture{repo: f.NewRepo(nil)}
	p.Settings, p.Repositories = config.DefaultServer(), []string{p.repo.Path}
	p.Settings.PublicURL, p.Settings.AllowFix = server.URL, true
	f.Configure(&p.Settings)
	f.Deliveries()
	return p
}

func (p *fixture) shows(t *testing.T, healthy bool, lines ...string) string {
	t.Helper()
	var out strings.Builder
	got, err := p.Run(t.Context(), &out)
	if err != nil || got != healthy {
		t.Fatalf("healthy %v, error %v:\n%s", got, err, &out)
	}
	for _, line := range lines {
		if !strings.Contains(strings.Join(strings.Fields(out.String()), " "), line) {
			t.Errorf("no %q in:\n%s", line, &out)
		}
	}
	return out.String()
}

func TestEachFaultIsNamedOnEveryForge(t *testing.T) {
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		p := newFixture(t, f, http.StatusAccepted)
		sound := []string{
			"ok credentials: signed in as leadline", "ok receiver", "ok rights", "ok git: can fetch",
			"ok webhook", "ok gate",
		}
		t.Log(p.shows(t, true, sound...))
		p.Repositories = []string{f.URL + "/" + p.repo.Path + ".git"}
		p.shows(t, true, sound...)

		p.Settings.Shadow = true
		p.shows(t, false, "broken gate", "LEADLINE_SHADOW")
		p.repo.RequireStatus(false)
		p.shows(t, true, "ok gate")
		p.Settings.Shadow = false
		remedy := "Under Settings >"
		if f.Kind == forgetest.GitLab {
			remedy = "leadline setup gitlab " + p.repo.Path
		}
		p.shows(t, false, "broken gate: a merge into main does not need the status", remedy)
		p.repo.RequireStatus(true)

		if f.Kind != forgetest.GitHubApp {
			p.repo.RemoveWebhook()
			p.shows(t, true, "warning webhook", p.Settings.PublicURL+"/webhooks/"+f.Name+" with the secret")
		}
		f.Inject(forgetest.Fault{Path: "/hooks?(/config)?$", Status: http.StatusForbidden, Times: 2})
		p.shows(t, true, "unknown webhook")
		f.Inject(forgetest.Fault{Path: "/info/refs", Status: http.StatusForbidden, Times: 9})
		p.shows(t, false, "broken git: cannot fetch")
		f.Heal()

		p.Settings.Repositories = []string{"other.example.com/**"}
		p.shows(t, false, "broken settings", "LEADLINE_REPOSITORIES")
		p.Repositories = []string{"acme/misspelt"}
		p.shows(t, false, "broken rights", "Check the repository's name")

		const wrong = "a-wrong-token"
		for _, token := range []*string{&p.Settings.GitHub.Token, &p.Settings.GitLab.Token, &p.Settings.Gitea.Token} {
			if *token != "" {
				*token = wrong
			}
		}
		if f.Kind == forgetest.GitHubApp {
			p.Settings.GitHub.AppID++
		}
		out := p.shows(t, false, "broken credentials", "LEADLINE_"+strings.ToUpper(f.Name))
		if strings.Contains(out, wrong) {
			t.Errorf("the token is shown:\n%s", out)
		}
	})
}

func TestAnAppsPermissions(t *testing.T) {
	f := forgetest.Start(t, forgetest.GitHubApp)
	p := newFixture(t, f, http.StatusAccepted)
	f.Grant("contents", "read")
	p.shows(t, false, "broken rights: Contents: write is missing")
	p.Settings.AllowFix = false
	p.shows(t, true, "warning rights: Contents: write is missing")
	f.Grant("checks", "read")
	p.shows(t, false, "broken rights: Checks: write is missing")
}

func TestAReadOnlyToken(t *testing.T) {
	for kind, right := range map[forgetest.Kind]string{
		forgetest.GitHubToken: "write access", forgetest.GitLab: "the api scope",
	} {
		f := forgetest.Start(t, kind)
		p := newFixture(t, f, http.StatusAccepted)
		f.ReadOnly()
		p.shows(t, false, "broken rights: "+right+" is missing")
	}
}

func TestAWebhookWithAnotherSecret(t *testing.T) {
	for kind, want := range map[forgetest.Kind]string{
		forgetest.GitHubApp: "the same secret", forgetest.GitHubToken: "the same secret",
		forgetest.GitLab: "switched off",
	} {
		f := forgetest.Start(t, kind)
		p := newFixture(t, f, http.StatusUnauthorized)
		for range 3 {
			p.repo.Commit("main", nil)
		}
		f.Deliveries()
		p.shows(t, false, "broken webhook", want)
	}
}

func TestARepositoryOnAnotherHostIsRefused(t *testing.T) {
	p := newFixture(t, forgetest.Start(t, forgetest.GitLab), http.StatusAccepted)
	for _, address := range []string{"https://other.example.com/acme/fleet", "fleet"} {
		p.Repositories = []string{address}
		if _, err := p.Run(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "no configured forge") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
