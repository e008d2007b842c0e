package doctor_test

import (
	"net/http"
	"testing"

	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestGitHubsRulesForTheSourceAndTheQueue(t *testing.T) {
	for _, kind := range []forgetest.Kind{forgetest.GitHubApp, forgetest.GitHubToken} {
		t.Run(string(kind), func(t *testing.T) {
			f := forgetest.Start(t, kind)
			p := newFixture(t, f, http.StatusAccepted)
			if kind == forgetest.GitHubApp {
				p.shows(t, true, "ok source: only this App")
				f.Grant("statuses", "")
				p.shows(t, true, "warning rights: Commit statuses: write", "warning source: anyone who may write")
			}
			p.repo.PinStatus(99)
			p.shows(t, false, "broken source: main takes the status only from another App")
			p.repo.PinStatus(0)

			p.repo.RequireQueue()
			p.shows(t, true, "ok queue")
			f.Inject(forgetest.Fault{Path: "/hooks?(/config)?$", Status: http.StatusForbidden})
			p.shows(t, true, "unknown queue", "Merge group")
			f.Unsubscribe("merge_group")
			p.shows(t, false, "broken queue: main has a merge queue", "Merge group")
			if kind == forgetest.GitHubApp {
				f.Grant("merge_queues", "")
				p.shows(t, false, "broken queue", "Merge queues: read")
			}
		})
	}
}

func TestARepositoryOutsideTheAppsOwner(t *testing.T) {
	f := forgetest.Start(t, forgetest.GitHubApp)
	p := newFixture(t, f, http.StatusAccepted)
	p.Repositories, p.Settings.AllowFix = []string{f.NewStrangersRepo(nil).Path}, false
	p.shows(t, false, "broken settings", "its account does not own the App", "LEADLINE_REPOSITORIES")
	p.Settings.Repositories = []string{"*/stranger/*", "**/gitops"}
	p.shows(t, true, "warning settings: if the App is public, strangers who install it are served by **/gitops Name")
}
