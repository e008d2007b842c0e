package setup_test

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leadline-bot/leadline/bot"
	"github.com/leadline-bot/leadline/cmd/leadline/internal/setup"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
	"github.com/leadline-bot/leadline/vcs/connect"
	"github.com/leadline-bot/leadline/vcs/forgetest"
)

type project = forgetest.GitLabProject

var withCI = forgetest.Files{".gitlab-ci.yml": "test:\r\n  script: [make]"}

// operator has a project with no webhook and no gate, in which the bot is a Developer.
type operator struct {
	setup.GitLab
	t     *testing.T
	forge *forgetest.Forge
	repo  *forgetest.Repo
	env   map[string]string
}

func newOperator(t *testing.T, files forgetest.Files, adjust func(*project)) *operator {
	t.Parallel()
	o := &operator{t: t, forge: forgetest.Start(t, forgetest.GitLab)}
	o.repo = o.forge.NewRepo(files)
	o.repo.RemoveWebhook()
	o.repo.RequireStatus(false)
	o.repo.SetGitLab(func(p *project) { p.BotIsDeveloper = true })
	if adjust != nil {
		o.repo.SetGitLab(adjust)
	}
	var known config.Server
	o.forge.Configure(&known)
	o.env = map[string]string{"LEADLINE_GITLAB_TOKEN": known.GitLab.Token, "GITLAB_TOKEN": forgetest.MaintainerToken}
	o.GitLab = setup.GitLab{
		Projects: []string{o.repo.Path}, URL: o.forge.URL, Getenv: func(name string) string { return o.env[name] },
		File: setup.SettingsFile(filepath.Join(t.TempDir(), "settings.yaml")),
	}
	o.PublicURL = o.serve()
	return o
}

// serve stands in for a server that has the saved settings.
func (o *operator) serve() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		settings, _ := o.File.Load(func(string) string { return "" })
		forges, _ := connect.Forges(settings, nil, nil)
		body, _ := io.ReadAll(r.Body)
		if forges[vcs.GitLab] == nil {
			w.WriteHeader(http.StatusBadGateway)
		} else if _, err := forges[vcs.GitLab].ParseWebhook(r.Header, body); errors.Is(err, vcs.ErrSignature) {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	o.t.Cleanup(server.Close)
	return server.URL
}

func (o *operator) saved() config.Server {
	return must[config.Server](o.t)(o.File.Load(func(string) string { return "" }))
}

func (o *operator) writes() int {
	return len(slices.DeleteFunc(o.forge.Requests(), func(r forgetest.Request) bool {
		return r.Method == http.MethodGet || strings.HasSuffix(r.Path, "/ci/lint")
	}))
}

func (o *operator) wantText(text string, parts []string) {
	o.t.Helper()
	for _, part := range parts {
		unwanted, negated := strings.CutPrefix(part, "NOT ")
		if strings.Contains(strings.Join(strings.Fields(text), " "), unwanted) == negated {
			o.t.Errorf("want %s in:\n%s", part, text)
		}
	}
}

// runs sets the project up, and sees that a second run changes nothing.
func (o *operator) runs(says ...string) {
	o.t.Helper()
	var first, second strings.Builder
	if err := o.Run(o.t.Context(), setup.Console{Out: &first, Yes: true}); err != nil {
		o.t.Fatalf("%v\n%s", err, &first)
	}
	o.wantText(first.String(), append(says, "NOT glpat-", "NOT gloas-", "NOT "+o.saved().GitLab.WebhookSecret))
	writes := o.writes()
	if err := o.Run(o.t.Context(), setup.Console{Out: &second}); err != nil || o.writes() != writes {
		o.t.Errorf("the second run ended with %v:\n%s", err, &second)
	}
}

// refuses sees that a run fails before it changes anything.
func (o *operator) refuses(console setup.Console, says string) {
	o.t.Helper()
	console.Out = io.Discard
	err := o.Run(o.t.Context(), console)
	_, missing := os.Stat(string(o.File))
	if err == nil || !strings.Contains(err.Error(), says) || o.writes() > 0 || !errors.Is(missing, fs.ErrNotExist) {
		o.t.Errorf("want %q and no change, got %v after %d writes", says, err, o.writes())
	}
}

func (o *operator) doctor(healthy bool, says ...string) {
	o.t.Helper()
	var out strings.Builder
	examination := bot.Examination{Settings: o.saved(), Repositories: o.Projects, GitLabToken: o.env["GITLAB_TOKEN"]}
	if got, err := examination.Run(o.t.Context(), &out); err != nil || got != healthy {
		o.t.Errorf("healthy %v, error %v:\n%s", got, err, &out)
	}
	o.wantText(out.String(), says)
}

func (o *operator) wantDeliveries() {
	o.t.Helper()
	o.repo.Commit("main", nil)
	if sent := o.forge.Deliveries(); sent[len(sent)-1].Status != http.StatusOK {
		o.t.Errorf("the server answered the webhook with %d", sent[len(sent)-1].Status)
	}
}

// wantShut opens a request whose own CI passes, while no server runs.
func (o *operator) wantShut() {
	o.t.Helper()
	request := o.repo.Open(forgetest.Change{Files: forgetest.Files{"a": "b"}})
	request.RunPipeline(forgetest.RequestPipeline, forgetest.CIPasses)
	if request.Mergeable() {
		o.t.Error("a request can merge without the bot")
	}
}

// mergeJob merges the request that adds the job, and returns its CI file.
func (o *operator) mergeJob(number int) string {
	request := o.repo.Opened(number)
	file := request.File(".gitlab-ci.yml")
	o.repo.Commit("main", forgetest.Files{".gitlab-ci.yml": file})
	request.Close()
	return file
}

func TestUltimateGetsTheStatusCheck(t *testing.T) {
	o := newOperator(t, withCI, func(p *project) { p.Plan = forgetest.Ultimate })
	o.repo.Open(forgetest.Change{Files: forgetest.Files{"a": "b"}})
	o.runs("add the status check", "Status checks must succeed", "does not cover 1 of the open merge requests: !1",
		"NOT Pipelines must", "NOT approval", "NOT job", "NOT OAuth")
	o.doctor(true, "ok gate: a merge into main waits for the status check leadline", "ok webhook")
	o.wantDeliveries()
	o.wantShut()

	o.repo.SetGitLab(func(p *project) {
		p.CheckBranches, p.Trains = []string{"release/*"}, true
		p.ApprovalRules = []forgetest.ApprovalRule{
			{ID: 7, Name: "leadline", Required: 1, Users: []forgetest.User{forgetest.Reader}},
		}
	})
	o.runs("for all branches", "puts the job leadline-gate in", "mend the approval rule", "NOT Pipelines must")
	o.mergeJob(3)
	o.doctor(true, "waits for the status check")
}

func TestPremiumGetsTheApprovalRule(t *testing.T) {
	theirs := forgetest.ApprovalRule{ID: 1, Name: "All Members", Required: 0}
	o := newOperator(t, withCI, func(p *project) {
		p.Plan, p.SelectiveReset, p.ApprovalRules = forgetest.Premium, true, []forgetest.ApprovalRule{theirs}
	})
	o.runs("add the approval rule leadline: one approval, by leadline alone", "not only those of code owners",
		"prevent editing", "NOT Pipelines must", "NOT job")
	o.doctor(true, "ok gate: a merge into main waits for the approval rule leadline")
	o.wantShut()

	o.repo.SetGitLab(func(p *project) { p.ApprovalRules[1].Users = []forgetest.User{forgetest.Reader} })
	o.doctor(false, "can never open: the approval rule leadline names reader, and the bot is leadline")
	o.runs("mend the approval rule")
	o.doctor(true)

	o.repo.SetGitLab(func(p *project) { p.ApprovalNeedsPassword = true })
	o.doctor(false, "can never open: an approver must authenticate again")
	o.runs("remove the approval rule", "Pipelines must succeed", "puts the job")
	o.mergeJob(2)
	o.doctor(true, "waits for the job")
	o.repo.SetGitLab(func(p *project) {
		if len(p.ApprovalRules) != 1 || p.ApprovalRules[0].Name != theirs.Name {
			t.Errorf("the rules are %v", p.ApprovalRules)
		}
	})
}

func TestARuleThatEndsWithItsTokenGetsTheJobBesideIt(t *testing.T) {
	o := newOperator(t, withCI, func(p *project) { p.Plan = forgetest.Premium })
	o.forge.UseProjectToken()
	o.runs("add the approval rule", "Pipelines must succeed", "puts the job", "service account")
	o.doctor(false, "broken gate: GitLab deletes the bot's account")
	o.mergeJob(1)
	o.doctor(true, "waits for the job")
}

func TestFreeGetsTheJob(t *testing.T) {
	o := newOperator(t, withCI, func(p *project) { p.SkippedPipelinesPass = true })
	o.repo.Open(forgetest.Change{Files: forgetest.Files{"a": "b"}, Fork: true})
	o.runs(`turn on "Pipelines must succeed"`, `turn off "Skipped`, `turn on "All threads`, "merge_requests/2",
		"NOT approval")
	o.doctor(false, "broken gate: CI can pass a pipeline without the bot")
	if file := o.mergeJob(2); !strings.HasPrefix(file, withCI[".gitlab-ci.yml"]+"\r\n\r\nleadline-gate:\r\n") {
		t.Errorf("the CI file is %q", file)
	}
	o.runs("NOT will")
	o.doctor(true, "waits for the job leadline-gate", "cannot hold a merge request that edits the job away")
	o.wantShut()

	secret, former := o.saved().GitLab.WebhookSecret, o.PublicURL
	o.PublicURL = o.serve()
	o.runs("give the webhook the address", "puts the job")
	o.doctor(true, "warning gate: the job leadline-gate asks another address")
	if file := o.mergeJob(4); strings.Contains(file, former+"/") || o.saved().GitLab.WebhookSecret != secret {
		t.Errorf("the secret changed, or the former address is in:\n%s", file)
	}
	o.wantDeliveries()
}

func TestEachKindOfCI(t *testing.T) {
	t.Run("none", func(t *testing.T) {
		o := newOperator(t, nil, func(p *project) { p.AutoDevOps = true })
		o.runs("Pipelines must succeed", "NOT job", "NOT All threads")
		o.doctor(true, "waits for the bot's own pipeline")
	})
	t.Run("Auto DevOps", func(t *testing.T) {
		o := newOperator(t, nil, func(p *project) { p.AutoDevOps = true })
		o.repo.RunPipeline("main", forgetest.CIPasses)
		o.runs("puts the job")
		o.wantText(o.mergeJob(1), []string{"include: - template: Auto-DevOps.gitlab-ci.yml leadline-gate:"})
		o.doctor(true, "waits for the job")
	})
	t.Run("outside", func(t *testing.T) {
		o := newOperator(t, nil, nil)
		o.repo.ReportFromOutside("main", forgetest.CIPasses)
		o.runs("not shut yet", vcs.VerdictPath, "NOT open a merge request")
		o.doctor(false, `an outside CI, which reports "jenkins"`)
	})
	t.Run("in another project", func(t *testing.T) {
		o := newOperator(t, nil, nil)
		shared := o.forge.NewRepo(forgetest.Files{"ci.yml": "test: {script: [make]}\n"})
		o.repo.SetGitLab(func(p *project) { p.CIFile = "ci.yml@" + shared.Path + ":main" })
		o.runs("not shut yet", "leadline-gate: #", "NOT open a merge request")
		o.doctor(false, "lacks the job")
	})
	t.Run("written as JSON", func(t *testing.T) {
		o := newOperator(t, forgetest.Files{".gitlab-ci.yml": `{"test": {"script": ["make"]}}`}, nil)
		o.runs("add this job to .gitlab-ci.yml by hand", "NOT open a merge request")
	})
}

func TestAWeakerGateAndLockedSettings(t *testing.T) {
	t.Run("by choice", func(t *testing.T) {
		o := newOperator(t, nil, func(p *project) { p.Plan = forgetest.Ultimate })
		o.Gate = vcs.GateByApprovalRule
		o.runs("add the approval rule", "NOT status check")
	})
	t.Run("by the instance", func(t *testing.T) {
		o := newOperator(t, nil, func(p *project) { p.Plan, p.InstanceLocksRules = forgetest.Premium, true })
		o.runs("only an administrator may edit approval rules", "Pipelines must succeed")
		o.env["GITLAB_TOKEN"] = forgetest.AdminToken
		o.runs("add the approval rule", "NOT prevent editing")
	})
	t.Run("in shadow mode", func(t *testing.T) {
		o := newOperator(t, nil, nil)
		o.env["LEADLINE_SHADOW"] = "true"
		o.runs("add a webhook", "NOT Pipelines must")
	})
	for key, plan := range map[string]forgetest.Plan{
		"reset_approvals_on_push": forgetest.Premium, "only_allow_merge_if_pipeline_succeeds": forgetest.Free,
	} {
		t.Run(key, func(t *testing.T) {
			o := newOperator(t, nil, func(p *project) { p.Plan, p.Ignored = plan, []string{key} })
			err := o.Run(t.Context(), setup.Console{Out: io.Discard, Yes: true})
			if err == nil || !strings.Contains(err.Error(), "kept the setting as it was") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestAWebhookIsMendedAndItsSecretNeverLost(t *testing.T) {
	o := newOperator(t, nil, nil)
	o.runs()
	o.repo.SetGitLab(func(p *project) { p.Hook["note_events"], p.Hook["push_events_branch_filter"] = "false", "main" })
	o.runs("all the events")

	// A run that saves a new secret and fails leaves the webhook with the old one.
	must[int](t)(0, os.Remove(string(o.File)))
	o.forge.Inject(forgetest.Fault{Method: http.MethodPut, Status: http.StatusForbidden})
	if o.Run(t.Context(), setup.Console{Out: io.Discard, Yes: true}) == nil {
		t.Fatal("the fault went unnoticed")
	}
	for range 4 {
		o.repo.Commit("main", nil)
	}
	o.forge.Deliveries()
	o.doctor(false, "broken webhook: it is switched off")
	delete(o.env, "LEADLINE_GITLAB_TOKEN")
	o.URL, o.PublicURL = "", ""
	o.runs("the secret of these settings", "switch the webhook on", "NOT still off")
	o.wantDeliveries()
	if file := must[[]byte](t)(os.ReadFile(string(o.File))); strings.Contains(string(file), forgetest.MaintainerToken) {
		t.Errorf("the Maintainer's token is saved:\n%s", file)
	}
}

func TestAPrivateProjectGetsSignIn(t *testing.T) {
	for token, owner := range map[string]string{
		forgetest.MaintainerToken: "maintainer", forgetest.AdminToken: "the instance",
	} {
		t.Run(owner, func(t *testing.T) {
			o := newOperator(t, nil, nil)
			o.repo.SetVisibility(forgetest.MembersOnly)
			o.env["GITLAB_TOKEN"] = token
			o.runs("an OAuth application that " + owner + " owns")
			if got := o.saved().GitLab; got.ClientID != "read_api "+config.SignInURL(o.PublicURL, vcs.GitLab) ||
				got.ClientSecret == "" || got.WebhookSecret == "" {
				t.Errorf("saved %+v", got)
			}
		})
	}
	t.Run("by hand", func(t *testing.T) {
		o := newOperator(t, nil, nil)
		o.repo.SetVisibility(forgetest.Private)
		o.forge.Inject(forgetest.Fault{Path: "/user/applications", Status: http.StatusNotFound, Times: 9})
		o.runs("redirect URI "+config.SignInURL(o.PublicURL, vcs.GitLab), "LEADLINE_GITLAB_CLIENT_ID")
		o.env["LEADLINE_GITLAB_CLIENT_ID"], o.env["LEADLINE_GITLAB_CLIENT_SECRET"] = "id", "gloas-by-hand"
		o.runs("save gitlab.clientID, gitlab.clientSecret", "NOT redirect URI")
	})
}

func TestWhatCannotWorkIsRefusedBeforeAnyChange(t *testing.T) {
	o, yes := newOperator(t, withCI, nil), setup.Console{Yes: true}
	o.refuses(setup.Console{}, "--yes")
	o.refuses(setup.Console{In: strings.NewReader("n\n")}, "nothing was changed")
	sound := o.GitLab
	for says, spoil := range map[string]func(){
		"--public-url":        func() { o.PublicURL = "leadline.example.com" },
		"a plain path":        func() { o.PublicURL += "/it's" },
		"no status checks":    func() { o.Gate = vcs.GateByStatusCheck },
		"no approval rules":   func() { o.Gate = vcs.GateByApprovalRule },
		`no gate "rule"`:      func() { o.Gate = "rule" },
		"the branch misspelt": func() { o.Branch = "misspelt" },
		"check its name":      func() { o.Projects = []string{o.repo.Path, "acme/misspelt"} },
		"--gitlab-url":        func() { o.Projects = []string{"https://other.example.com/acme/fleet"} },
	} {
		spoil()
		o.refuses(yes, says)
		o.GitLab = sound
	}
	for _, c := range []struct{ variable, value, says string }{
		{"GITLAB_TOKEN", "", "leadline is no Maintainer"}, {"GITLAB_TOKEN", "wrong", "the token in GITLAB_TOKEN"},
		{"LEADLINE_GITLAB_TOKEN", "", "set LEADLINE_GITLAB_TOKEN"},
		{"LEADLINE_REPOSITORIES", "other.example.com/**", "the server ignores"},
	} {
		before := o.env[c.variable]
		o.env[c.variable] = c.value
		o.refuses(yes, c.says)
		o.env[c.variable] = before
	}
	o.forge.ReadOnly()
	o.refuses(yes, "the bot lacks the api scope")
}
