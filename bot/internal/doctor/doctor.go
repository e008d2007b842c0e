// Package doctor checks that the bot is set up to work on a forge, and says how
// to mend what is not. It changes nothing.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// Outcome is the word that a check is listed under.
type Outcome string

// The outcomes. Only Broken fails the examination.
const (
	OK      Outcome = "ok"
	Unknown Outcome = "unknown"
	Warning Outcome = "warning"
	Broken  Outcome = "broken"
)

// Check is one thing that was looked at.
type Check struct {
	Outcome Outcome
	Subject string
	Found   string
	// Remedy is empty when the outcome is OK.
	Remedy string
}

// Forge is what the doctor asks of a forge.
type Forge interface {
	Account(ctx context.Context) (string, error)
	Inspect(ctx context.Context, repo vcs.Repo, branch string) (vcs.Setup, error)
	CloneAccess(ctx context.Context, repo vcs.Repo) (vcs.CloneAccess, error)
}

// Doctor examines one forge.
type Doctor struct {
	// Name is vcs.GitHub, vcs.GitLab or vcs.Gitea.
	Name     string
	Forge    Forge
	Settings config.Server
	Token    Token
	Client   *http.Client
	// GitLab is nil for another forge.
	GitLab GitLabSettings
}

// variable names one of this forge's settings.
func (d Doctor) variable(key string) string {
	return "LEADLINE_" + strings.ToUpper(d.Name) + "_" + key
}

func (d Doctor) isApp() bool { return d.Name == vcs.GitHub && d.Settings.GitHub.AppID != 0 }

func (d Doctor) advice() advice {
	if d.isApp() {
		return appAdvice
	}
	return tokenAdvice[d.Name]
}

// Credentials checks that the forge accepts the bot.
func (d Doctor) Credentials(ctx context.Context) Check {
	const subject = "credentials"
	login, err := d.Forge.Account(ctx)
	switch {
	case err == nil:
		return Check{OK, subject, "signed in as " + login, ""}
	case errors.Is(err, vcs.ErrUnauthorized), errors.Is(err, vcs.ErrForbidden):
		return Check{Broken, subject, err.Error(), d.advice().credentials}
	}
	return Check{Broken, subject, err.Error(),
		"Check " + d.variable("URL") + ", and the way there from this machine."}
}

// Repository checks all that reviews of merge requests into a branch need.
func (d Doctor) Repository(ctx context.Context, repo vcs.Repo, branch string) []Check {
	setup, err := d.Forge.Inspect(ctx, repo, branch)
	if err != nil {
		return []Check{{Broken, "rights", err.Error(), "Check the repository's name. " + d.advice().access}}
	}
	checks := append(d.rights(setup), d.git(ctx, repo))
	if d.GitLab != nil {
		return append(checks, d.gitLabChecks(ctx, repo, branch, setup)...)
	}
	checks = append(checks, d.webhook(setup), d.gate(setup))
	return append(checks, d.gitHubRules(setup)...)
}

func (d Doctor) rights(setup vcs.Setup) (checks []Check) {
	for _, right := range setup.Lacks {
		check := Check{Broken, "rights", right.Name + " is missing, and is needed to " + right.For, d.advice().rights}
		if needed := right.ForFixes && d.Settings.AllowFix; right.Optional && !needed {
			check.Outcome = Warning
		}
		checks = append(checks, check)
	}
	if checks == nil {
		return []Check{{OK, "rights", "the forge shows none missing", ""}}
	}
	return checks
}

// git makes the first request of a fetch.
func (d Doctor) git(ctx context.Context, repo vcs.Repo) Check {
	const subject = "git"
	access, err := d.Forge.CloneAccess(ctx, repo)
	if err == nil {
		err = d.offersFetch(ctx, access)
	}
	if err != nil {
		return Check{Broken, subject, "cannot fetch: " + err.Error(), d.advice().rights}
	}
	return Check{OK, subject, "can fetch", ""}
}

func (d Doctor) offersFetch(ctx context.Context, access vcs.CloneAccess) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, access.URL+"/info/refs?service=git-upload-pack", nil)
	if err != nil {
		return err
	}
	req.SetBasicAuth(access.Username, access.Password)
	return d.expect(req, http.StatusOK)
}

func (d Doctor) expect(req *http.Request, status int) error {
	resp, err := d.Client.Do(req)
	if err != nil {
		return err
	}
	if resp.StatusCode != status {
		err = fmt.Errorf("%s answered %s", req.URL.Host, resp.Status)
	}
	return errors.Join(err, resp.Body.Close())
}

func (d Doctor) gate(setup vcs.Setup) Check {
	const subject = "gate"
	merge := "a merge into " + setup.Branch
	switch {
	case setup.RequiredErr != nil:
		return Check{Unknown, subject, fmt.Sprintf("cannot read the rules of %s: %v", setup.Branch, setup.RequiredErr),
			"Check the branch's name. " + d.advice().gate}
	case setup.Required && d.Settings.Shadow:
		return Check{Broken, subject, merge + " needs the status, which shadow mode never sets",
			"Unset LEADLINE_SHADOW, or do not require the status yet."}
	case setup.Required:
		return Check{OK, subject, merge + " needs the status", ""}
	case d.Settings.Shadow:
		return Check{OK, subject, "the status is not required, as shadow mode needs", ""}
	}
	return Check{Broken, subject, merge + " does not need the status, so it can go unreviewed", d.advice().gate}
}
