package setup_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gt "code.gitea.io/sdk/gitea"

	"github.com/leadline-bot/leadline/bot"
	"github.com/leadline-bot/leadline/cmd/leadline/internal/setup"
	"github.com/leadline-bot/leadline/deploy/testprogram"
	"github.com/leadline-bot/leadline/deploy/testprogram/giteatest"
)

func TestGiteaIsSetUpOnceAndMendedAfterwards(t *testing.T) {
	t.Parallel()
	server := giteatest.Start(t)
	api := must[*gt.Client](t)(gt.NewClient(server.URL, gt.SetToken(server.Token)))
	ok := func(_ *gt.Response, err error) { t.Helper(); testprogram.Must(t, err) }
	const owner = giteatest.Admin
	_, resp, err := api.AdminCreateUser(gt.CreateUserOption{
		Username: "leadline", Email: "bot@example.com", Password: giteatest.Password, MustChangePassword: new(false),
	})
	ok(resp, err)
	for _, name := range []string{"fleet", "guarded"} {
		_, resp, err = api.CreateRepo(gt.CreateRepoOption{Name: name, Private: true, AutoInit: true})
		ok(resp, err)
		ok(api.AddCollaborator(owner, name, "leadline", gt.AddCollaboratorOption{Permission: new(gt.AccessModeAdmin)}))
	}
	_, resp, err = api.CreateBranchProtection(owner, "guarded", gt.CreateBranchProtectionOption{
		RuleName: "ma*", RequiredApprovals: 2, EnableStatusCheck: true, StatusCheckContexts: []string{"ci/*"},
	})
	ok(resp, err)
	asBot := must[*gt.Client](t)(gt.NewClient(server.URL, gt.SetBasicAuth("leadline", giteatest.Password)))
	token, resp, err := asBot.CreateAccessToken(gt.CreateAccessTokenOption{
		Name: "bot", Scopes: []gt.AccessTokenScope{"write:repository", "write:issue", "read:user"},
	})
	ok(resp, err)

	file := filepath.Join(t.TempDir(), "settings.yaml")
	env := map[string]string{"LEADLINE_GITEA_TOKEN": token.Token}
	g := setup.Gitea{
		Repositories: []string{owner + "/fleet", server.URL + "/" + owner + "/guarded.git"},
		URL:          server.URL, PublicURL: server.URL + "/bot", File: setup.SettingsFile(file),
		Getenv: func(name string) string { return env[name] },
	}
	var all strings.Builder
	run := func(yes bool, wants ...string) string {
		t.Helper()
		var out strings.Builder
		if err := g.Run(t.Context(), setup.Console{Out: &out, Yes: yes}); err != nil {
			out.WriteString("error: " + err.Error())
		}
		all.WriteString(out.String())
		for _, want := range wants {
			if !strings.Contains(out.String(), want) {
				t.Fatalf("no %q in:\n%s", want, &out)
			}
		}
		return out.String()
	}
	hook := func() *gt.Hook {
		t.Helper()
		hooks, _, err := api.ListRepoHooks(owner, "fleet", gt.ListHooksOptions{})
		if err != nil || len(hooks) != 1 {
			t.Fatalf("%d webhooks: %v", len(hooks), err)
		}
		return hooks[0]
	}

	run(false, "will  add a webhook", "will  add a rule for main", "will  create an OAuth", "nothing was changed")
	if _, err := os.Stat(file); err == nil {
		t.Fatal("the settings were saved without consent")
	}
	run(true, "have the rule for ma* require", "error: signing in", "write:user, in GITEA_TOKEN")
	env["GITEA_TOKEN"] = server.Token
	t.Log(run(true, "done  signing in to private reports: create an OAuth application that operator owns"))
	if again := run(false); strings.Contains(again, "will") || strings.Contains(again, "error") {
		t.Errorf("a second run has work:\n%s", again)
	}
	rule, resp, err := api.GetBranchProtection(owner, "guarded", "ma*")
	ok(resp, err)
	requiresBoth := slices.Equal(rule.StatusCheckContexts, []string{"ci/*", "leadline"})
	if !requiresBoth || rule.RequiredApprovals != 2 || rule.EnablePush {
		t.Errorf("the rule is now %+v", rule)
	}

	first := hook().ID
	ok(api.EditRepoHook(owner, "fleet", first, gt.EditHookOption{Active: new(false), Events: []string{"push"}}))
	run(true, "done  operator/fleet: have the webhook send")
	env["LEADLINE_GITEA_WEBHOOK_SECRET"] = "the-next-secret"
	if run(true, "remove the webhook"); hook().ID == first {
		t.Error("the webhook keeps its former secret")
	}
	g.PublicURL = server.URL + "/moved"
	run(true, "done  signing in to private reports: have the OAuth application redirect to "+g.PublicURL)

	settings, err := g.File.Load(func(string) string { return "" })
	testprogram.Must(t, err)
	var checks strings.Builder
	_, err = bot.Examination{Settings: settings, Repositories: g.Repositories}.Run(t.Context(), &checks)
	for _, line := range []string{"ok gate", "ok webhook", "ok reports: served to those who sign in"} {
		if err != nil || strings.Count(strings.Join(strings.Fields(checks.String()), " "), line) != 2 {
			t.Errorf("the doctor lacks %q: %v\n%s", line, err, &checks)
		}
	}
	_, resp, err = api.EditBranchProtection(owner, "guarded", "ma*",
		gt.EditBranchProtectionOption{EnableStatusCheck: new(true), StatusCheckContexts: []string{"*"}})
	ok(resp, err)
	_, err = bot.Examination{Settings: settings, Repositories: g.Repositories}.Run(t.Context(), &checks)
	if err != nil || !strings.Contains(checks.String(), "does not need the status") {
		t.Errorf("the doctor rests on a pattern that any status matches: %v\n%s", err, &checks)
	}
	saved := string(must[[]byte](t)(os.ReadFile(file)))
	for _, secret := range []string{server.Token, token.Token, settings.Gitea.ClientSecret, "the-next-secret"} {
		if strings.Contains(all.String(), secret) || strings.Contains(saved, secret) == (secret == server.Token) {
			t.Errorf("a secret is shown, or the wrong ones are saved:\n%s", saved)
		}
	}
}
