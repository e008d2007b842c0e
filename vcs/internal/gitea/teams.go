package gitea

import (
	"errors"
	"fmt"
	"net/http"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/internal/rest"
)

// teams lists those that have the repository. One of a user has none.
func (s session) teams() ([]*gt.Team, error) {
	teams, _, err := s.GetRepoTeams(s.owner, s.name)
	if rest.Refused(err, http.StatusMethodNotAllowed, "") {
		return nil, nil
	}
	return teams, err
}

// writesThroughTeam looks for a user in the teams that may write the code. A user's permission leaves out a team that
// has its rights unit by unit.
func (s session) writesThroughTeam(user vcs.User) (bool, error) {
	teams, unseen := s.teams()
	for _, team := range teams {
		code := gt.AccessMode(team.UnitsMap[string(gt.RepoUnitCode)])
		if roles[team.Permission] >= vcs.RoleWrite || code != gt.AccessModeWrite {
			continue
		}
		switch _, _, err := s.GetTeamMember(team.ID, user.Login); {
		case err == nil:
			return true, nil
		case !errors.Is(err, vcs.ErrNotFound):
			unseen = fmt.Errorf("to see who is in the team %s, the bot must be in it, "+
				"and its token needs read:organization: %w", team.Name, err)
		}
	}
	return false, unseen
}
