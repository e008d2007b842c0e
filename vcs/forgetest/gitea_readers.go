package forgetest

import (
	"fmt"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/deploy/testprogram/giteatest"
	"github.com/leadline-bot/leadline/vcs"
)

// current returns a repository under the owner and the name that it has now.
func (g *realGitea) current(repo vcs.Repo) (owner, name string) {
	now, _, err := giteaAs("").GetRepoByID(repo.ID)
	g.forge.must(err)
	return now.Owner.UserName, now.Name
}

func (g *realGitea) setVisibility(repo vcs.Repo, v Visibility) {
	api := giteaAs("")
	owner, name := g.current(repo)
	_, _, err := api.EditRepo(owner, name, gt.EditRepoOption{Private: new(v == Private || v == MembersOnly)})
	g.forge.must(err)
	if v == Internal {
		limited := fmt.Sprint("staff-", serial.Add(1))
		_, _, err = api.CreateOrg(gt.CreateOrgOption{Name: limited, Visibility: gt.VisibleTypeLimited})
		g.forge.must(err)
		_, _, err = api.TransferRepo(owner, name, gt.TransferRepoOption{NewOwner: limited})
		g.forge.must(err)
		// The test's own cleaning up goes by the first name.
		g.forge.t.Cleanup(func() {
			_, _, err = api.TransferRepo(limited, name, gt.TransferRepoOption{NewOwner: owner})
			g.forge.must(err)
		})
	}
}

func (g *realGitea) takeCodeFrom(repo vcs.Repo, user User) {
	api := giteaAs("")
	owner, name := g.current(repo)
	_, err := api.DeleteCollaborator(owner, name, string(user))
	g.forge.must(err)
	team, _, err := api.CreateTeam(owner, gt.CreateTeamOption{
		Name: fmt.Sprint("guests-", serial.Add(1)), Permission: gt.AccessModeRead,
		Units: []gt.RepoUnitType{gt.RepoUnitIssues},
	})
	g.forge.must(err)
	_, err = api.AddTeamMember(team.ID, string(user))
	g.forge.must(err)
	_, err = api.AddTeamRepository(team.ID, owner, name)
	g.forge.must(err)
}

func (g *realGitea) giveNameAway(repo vcs.Repo) {
	owner, name := g.current(repo)
	g.removeWebhook(repo)
	_, _, err := giteaAs("").EditRepo(owner, name, gt.EditRepoOption{Name: new(name + "-renamed")})
	g.forge.must(err)
	_, _, err = giteaAs("").CreateOrgRepo(owner, gt.CreateRepoOption{Name: name, AutoInit: true})
	g.forge.must(err)
}

func (g *realGitea) readerToken(user User) string {
	api := giteaAs("")
	api.SetBasicAuth(string(user), giteatest.Password)
	token, _, err := api.CreateAccessToken(gt.CreateAccessTokenOption{
		Name: fmt.Sprint("reader-", serial.Add(1)), Scopes: []gt.AccessTokenScope{"read:repository"},
	})
	g.forge.must(err)
	return token.Token
}

func (g *realGitea) registerOAuthClient(redirectURL string) (id, secret string) {
	app, _, err := giteaAs("").CreateOauth2(gt.CreateOauth2Option{
		Name: vcs.CheckName, ConfidentialClient: true, RedirectURIs: []string{redirectURL},
	})
	g.forge.must(err)
	return app.ClientID, app.ClientSecret
}
