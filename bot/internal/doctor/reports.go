package doctor

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"golang.org/x/oauth2"

	"github.com/leadline-bot/leadline/bot/internal/access"
	"github.com/leadline-bot/leadline/config"
	"github.com/leadline-bot/leadline/vcs"
)

// Reports checks that the readers of a repository can open its full reports. The gate holds without them.
func (d Doctor) Reports(ctx context.Context, forge access.Forge, repo vcs.Repo) Check {
	const subject = "reports"
	if d.Settings.PublicURL == "" {
		return Check{Warning, subject, "none is linked", "Set LEADLINE_PUBLIC_URL to the server's address."}
	}
	oauth := forge.OAuth()
	switch public, err := forge.ShowsCode(ctx, repo, ""); {
	case public:
		return Check{OK, subject, "served to anyone who has the link, since the repository is public", ""}
	case oauth.ClientID == "" && err != nil:
		return Check{Unknown, subject, "cannot tell whether the repository is public: " + err.Error(), d.signInAdvice()}
	case oauth.ClientID == "":
		return Check{Warning, subject,
			"neither served nor linked, since the repository is not public and nobody can sign in", d.signInAdvice()}
	case d.refusesClient(ctx, oauth):
		return Check{Warning, subject,
			"linked, but nobody can sign in: the forge refuses the OAuth application's id or secret", d.signInAdvice()}
	}
	return Check{OK, subject, "served to those who sign in and may read the code", ""}
}

// refusesClient offers a code that was never issued. A forge looks at the client first, and says if that is at fault.
func (d Doctor) refusesClient(ctx context.Context, oauth oauth2.Config) bool {
	oauth.RedirectURL = config.SignInURL(d.Settings.PublicURL, d.Name)
	_, err := access.Exchange(ctx, d.Client, oauth, "leadline-doctor", oauth2.GenerateVerifier())
	refusal, refused := errors.AsType[*oauth2.RetrieveError](err)
	return refused && (refusal.ErrorCode == "invalid_client" || refusal.ErrorCode == "incorrect_client_credentials" ||
		strings.Contains(refusal.ErrorDescription, "client secret") ||
		refusal.Response.StatusCode == http.StatusNotFound)
}

func (d Doctor) signInAdvice() string {
	callback := config.SignInURL(d.Settings.PublicURL, d.Name)
	set := "set " + d.variable("CLIENT_ID") + " and " + d.variable("CLIENT_SECRET") + "."
	switch {
	case d.isApp():
		return "In the App's settings, add the callback URL " + callback + " and make a client secret. Then " + set
	case d.Name == vcs.GitHub:
		return "Register an OAuth app with the callback URL " + callback + ", and " + set
	}
	return "Run `leadline setup " + d.Name + "`. Or add an OAuth application that redirects to " + callback +
		", and " + set
}
