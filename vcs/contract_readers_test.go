package vcs_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

func TestOnlyThoseWhoReadTheCodeAreShownIt(t *testing.T) {
	t.Parallel()
	forgetest.Each(t, func(t *testing.T, f *forgetest.Forge) {
		client, repo := f.Client(), f.NewRepo(forgetest.Files{"a.yaml": "a: 1\n"})
		tokens := map[string]string{
			"nobody": "", "outsider": f.ReaderToken(forgetest.Outsider), "reader": f.ReaderToken(forgetest.Reader),
			"revoked": "no-longer-a-token",
		}
		want := func(when string, repo vcs.Repo, readers ...string) {
			t.Helper()
			for _, who := range slices.Sorted(maps.Keys(tokens)) {
				shown, err := client.ShowsCode(t.Context(), repo, tokens[who])
				if err != nil || shown != slices.Contains(readers, who) {
					t.Errorf("%s, %s is shown the code: %t, %v", when, who, shown, err)
				}
			}
		}
		want("public", vcs.Repo{Path: repo.Path}, "nobody", "outsider", "reader")
		if f.Name == vcs.GitHub {
			f.RequireSignIn()
			want("in private mode", repo.Repo, "outsider", "reader")
		}
		repo.SetVisibility(forgetest.MembersOnly)
		want("for members", repo.Repo, "reader")
		repo.SetVisibility(forgetest.Private)
		repo.GiveNameAway()
		want("private and renamed", repo.Repo, "reader")
		if now, err := client.Locate(t.Context(), repo.Repo); now.ID != repo.ID || now.Path != repo.Path+"-renamed" {
			t.Errorf("it is located at %+v: %v", now, err)
		}
		repo.TakeCodeFrom(forgetest.Reader)
		want("with the least role", repo.Repo)
		repo.SetVisibility(forgetest.Internal)
		want("internal", repo.Repo, "outsider", "reader")

		for _, fault := range []forgetest.Fault{{Times: 100}, {Times: 100, Status: 200}} {
			f.Inject(fault)
			if shown, err := client.ShowsCode(t.Context(), repo.Repo, tokens["reader"]); shown || err == nil {
				t.Errorf("with the fault %+v: %t, %v", fault, shown, err)
			}
			f.Heal()
		}
	})
}
