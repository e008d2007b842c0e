package forgetest

import (
	"fmt"

	gt "code.gitea.io/sdk/gitea"
)

// JoinTeam gives a user on Gitea the right to read these units of the repository through a team.
func (r *Repo) JoinTeam(user User, units ...gt.RepoUnitType) {
	r.forge.t.Helper()
	owner, name := offering[*realGitea](r.forge, "teams", r.forge.backend).current(r.Repo)
	api := giteaAs("")
	team, _, err := api.CreateTeam(owner, gt.CreateTeamOption{
		Name: fmt.Sprint("team-", serial.Add(1)), Permission: gt.AccessModeRead, Units: units,
	})
	r.forge.must(err)
	_, err = api.AddTeamMember(team.ID, string(user))
	r.forge.must(err)
	_, err = api.AddTeamRepository(team.ID, owner, name)
	r.forge.must(err)
}

// AddWritingTeam gives users on Gitea write access through a team with rights for each unit, as its pages make one.
func (r *Repo) AddWritingTeam(members ...User) {
	r.forge.t.Helper()
	owner, name := offering[*realGitea](r.forge, "teams", r.forge.backend).current(r.Repo)
	api := giteaAs("")
	team, _, err := api.CreateTeam(owner, gt.CreateTeamOption{
		Name: fmt.Sprint("team-", serial.Add(1)), Permission: gt.AccessModeRead,
		UnitsMap: map[string]string{"repo.code": "write", "repo.pulls": "write", "repo.wiki": "read"},
	})
	r.forge.must(err)
	for _, user := range members {
		_, err = api.AddTeamMember(team.ID, string(user))
		r.forge.must(err)
	}
	_, err = api.AddTeamRepository(team.ID, owner, name)
	r.forge.must(err)
}
