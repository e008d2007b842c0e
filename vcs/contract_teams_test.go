package vcs_test

import (
	"errors"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestGiteaCountsWriteAccessThatComesFromATeam(t *testing.T) {
	t.Parallel()
	f := forgetest.Start(t, forgetest.Gitea)
	repo, client := f.NewRepo(nil), f.Client()
	role := func(user forgetest.User) (vcs.Role, error) {
		return client.Role(t.Context(), repo.Repo, f.Account(user))
	}
	repo.AddWritingTeam(forgetest.Outsider, forgetest.Bot)
	for user, want := range map[forgetest.User]vcs.Role{
		forgetest.Outsider: vcs.RoleWrite, forgetest.Reader: vcs.RoleRead,
	} {
		got, err := role(user)
		check(t, err)
		equal(t, string(user), got, want)
	}

	repo.AddWritingTeam(forgetest.Reader)
	if got, err := role(forgetest.Reader); got != vcs.RoleNone || !errors.Is(err, vcs.ErrForbidden) {
		t.Errorf("in a team that the bot cannot see into: role %v, error %v", got, err)
	}
}
